import { defineRules } from '../../../model/rule';
import { field, MEMBER, startingWith, valueOf } from './fields';

const marker = { severity: 'marker', checks: [] as string[] } as const;

function alarm(name: string): string[] {
  return [
    `(?:alarm raised|serving /health false due to an alarm|/health error due to)(?=.*${name})`,
    `alarm ${name} raised by peer`,
  ];
}

/** One member's starts and stops, alarms and connections. */
export const MEMBER_RULES = defineRules([
  {
    ...marker,
    code: 'etcd-start',
    title: 'A new etcd process',
    explanation: 'Each process prints its version once, as it starts.',
    pattern: startingWith(
      `starting an etcd server${field('etcd-version', 'subject')}`,
      'etcd Version: (?<subject2>\\S+)',
    ),
    samples: ['I "starting an etcd server" etcd-version="3.5.16"', 'I etcd Version: 3.3.15'],
  },
  {
    ...marker,
    code: 'etcd-ready',
    title: 'etcd is ready',
    explanation: 'The member has joined a quorum, and now serves clients.',
    pattern: startingWith('ready to serve client requests'),
    samples: ['I ready to serve client requests'],
  },
  {
    ...marker,
    code: 'etcd-stop',
    title: 'An orderly stop of etcd',
    explanation: 'The member was told to stop. Its connections to the others break from here on.',
    pattern: startingWith('received signal; shutting down', 'received \\w+ signal, shutting down'),
    samples: [
      'I "received signal; shutting down" signal="terminated"',
      'I received terminated signal, shutting down...',
    ],
  },
  {
    code: 'etcd-no-space',
    severity: 'error',
    title: 'etcd reached its quota',
    explanation:
      'It refuses every write until space is freed and the alarm is cleared. This is the limit that ' +
      '--quota-backend-bytes sets, and not a full disk.',
    checks: ['Compact and defragment etcd, then run `etcdctl alarm disarm`.', 'Find which resource grew.'],
    pattern: startingWith(
      '(?:applying raft )?message exceeded backend quota',
      'failed to apply request(?=.*etcdserver: no space)',
      ...alarm('NOSPACE'),
    ),
    samples: [
      'W "message exceeded backend quota; raising alarm" quota-size-bytes=2147483648',
      'W "serving /health false due to an alarm" alarm="memberID:1 alarm:NOSPACE "',
      'W alarm NOSPACE raised by peer 628170c800dbcee',
    ],
  },
  {
    code: 'etcd-corrupt',
    severity: 'error',
    title: "etcd's members hold different data",
    explanation: 'Their hashes differ at one revision. The line does not say which member is right.',
    checks: ['Compare `etcdctl endpoint hashkv --cluster`, and replace the odd member or restore a snapshot.'],
    pattern: startingWith(
      'found different hash values from remote peer',
      'found hash mismatch',
      'Detected compaction hash mismatch',
      `(?:checkInitialHashKV failed \\()?${MEMBER} found data inconsistency with peers`,
      ...alarm('CORRUPT'),
    ),
    samples: ['W "found hash mismatch" follower-hash=1', 'W "alarm raised" alarm="CORRUPT" from="628170c800dbcee"'],
  },
  {
    ...marker,
    code: 'etcd-alarm-cleared',
    title: 'An alarm was cleared',
    explanation: 'etcd takes writes again, until the cause raises the alarm anew.',
    pattern: startingWith('alarm disarmed(?=.*(?<subject>NOSPACE|CORRUPT))'),
    samples: ['W "alarm disarmed" alarm="NOSPACE" from="628170c800dbcee"'],
  },
  {
    code: 'etcd-rejected-connection',
    severity: 'warning',
    title: 'etcd refused TLS connections',
    explanation:
      "A handshake with that address failed: one side does not accept the other's certificate, or sent none.",
    checks: ["Check the dates and the CA of the client's certificate, and of etcd's own."],
    pattern: startingWith('rejected connection(?=.*(?:x509: |tls: .*certificate))(?: from "(?<address>[^"]+)")?'),
    read: ({ address }, message) => ({
      subject: (address ?? valueOf(message, 'remote-addr')).replace(/:\d+$/, ''),
      detail: /(?:x509|tls): (?!failed to verify)[\w' ]+/.exec(message)?.[0] ?? '',
    }),
    samples: [
      'W "rejected connection on client endpoint" remote-addr="10.0.0.7:5123" error="remote error: tls: bad certificate"',
      `I rejected connection from "10.0.0.7:5123" (error "tls: failed to verify client's certificate: x509: certificate has expired or is not yet valid", ServerName "")`,
    ],
  },
]);
