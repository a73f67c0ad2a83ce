import { readGoDurationMs } from '../../../common/duration';
import { causeOf } from '../../causes';
import { defineRules } from '../../../model/rule';

const ETCD_HEALTH = "Read etcd's log for the same time, and run `etcdctl endpoint status --cluster`.";

/** kine polls its one database for every watch, so while this fails nothing is served. */
const KINE_POLL = /^Failed to (?:list latest changes|ping database)(?!.*context canceled)/;

const DATABASE_ERRORS: [detail: string, words: RegExp][] = [
  ['locked', /database (?:table )?is locked|Lock wait timeout exceeded/],
  ['corrupt', /database disk image is malformed|file is not a database|etcdserver: corrupt cluster/],
  [
    'no-space disk',
    /database or disk is full|(?:code = Unknown desc = |^error (?:while|in) ).*no space left on device/,
  ],
];

/** What gRPC says of a connection that failed. etcd's own alert tells that it was our certificate that it refused. */
function connectionCauseOf(message: string): string {
  const error = /(?:\}\. Err ?:|balancer error:|desc =|Message:)([^]*)/.exec(message)?.[1] ?? message;
  const alert = /remote error: tls: ([a-z ]*certificate[a-z ]*)/.exec(error)?.[1];
  if (alert === undefined) return causeOf(error).code;
  return alert === 'expired certificate' ? 'certificate-rejected expired' : 'certificate-rejected';
}

/** A call's target is the first endpoint of the list, whichever one failed, and so tells only when all did. */
const TARGET = /target="[\w-]+:\/\/[^/]*\/(?:#initially=\[)?(?:https?:\/\/)?([\w.-]+:\d+)/;

function dialledIn(message: string): string {
  return /(?:dial (?:tcp|unix) |tcp \S+->)([^\s"]+?):? /.exec(message)?.[1] ?? '';
}

/** Messages about etcd, or about kine and its database in etcd's place. */
export const STORAGE_RULES = defineRules([
  {
    code: 'etcd-full',
    severity: 'error',
    title: "etcd's quota is used up",
    explanation: 'etcd refuses every write until space is freed and its alarm is cleared.',
    checks: ['Compact and defragment etcd, then run `etcdctl alarm disarm`.', 'Find which resource grew.'],
    pattern: /mvcc: database space exceeded|^Errors present on etcd cluster.*NOSPACE/,
    read: () => ({ detail: 'no-space' }),
    samples: ['E apiserver received an error that is not an metav1.Status: etcdserver: mvcc: database space exceeded'],
  },
  {
    code: 'database-error',
    severity: 'error',
    title: 'The database behind storage failed',
    explanation: 'The error comes from SQLite, dqlite, MySQL or PostgreSQL behind kine, or from a damaged etcd.',
    checks: ["Check the database's disk for space and latency, and its own log."],
    pattern: new RegExp(
      [
        ...DATABASE_ERRORS.map(([, words]) => words.source),
        KINE_POLL.source,
        String.raw`^error (?:while (?:range|get|list)\b|in txn)(?!.*(?:context canceled|revision))`,
        String.raw`code = Unknown desc = (?:disk I\/O error|attempt to write a readonly database|unable to open database file|pq: |failed to connect to \S(?:host|user)=|[^"]*\(SQLSTATE \w{5}\)|sql: |driver: bad connection|invalid connection|Error \d{4}\b|dial tcp )`,
      ].join('|'),
    ),
    read: (_, message) => ({
      subject: KINE_POLL.test(message) ? dialledIn(message) : '',
      detail:
        DATABASE_ERRORS.find(([, words]) => words.test(message))?.[0] ??
        `${causeOf(message).code}${KINE_POLL.test(message) ? ' cut-off' : ''}`,
    }),
    samples: [
      'W "retrying of unary invoker failed" logger="etcd-client" error="rpc error: code = Unknown desc = database is locked"',
      'E error while range on /registry/health : database disk image is malformed',
    ],
  },
  {
    code: 'etcd-error',
    severity: 'error',
    isEcho: true,
    title: 'etcd returned errors',
    explanation: 'etcd answered, but could not serve: it was overloaded, electing a leader, or without quorum.',
    checks: [ETCD_HEALTH],
    pattern:
      /etcdserver: (?<subject>request timed out|leader changed|no leader|too many requests|server stopped|rpc not supported for learner|user name is empty|permission denied|authentication failed)/,
    read: ({ subject = '' }, message) => ({
      detail: /leader/.test(subject) || /previous leader failure/.test(message) ? 'leader-election' : '',
    }),
    samples: [
      'E apiserver received an error that is not an metav1.Status: rpctypes.EtcdError{code:0xe, desc:"etcdserver: no leader"}',
    ],
  },
  {
    code: 'list-too-large',
    severity: 'error',
    title: "A list was larger than gRPC's limit",
    explanation: 'All objects of one resource together pass 2 GiB, so no full list works and its cache cannot fill.',
    checks: ['Count the objects with `etcdctl get --prefix --keys-only`, and delete those that are not needed.'],
    needle: 'larger than max',
    // A write is limited to some MiB, and only a reply to gigabytes.
    pattern: /message larger than max \(\d+ vs\. \d{10}\)|[Ff]ailed to list .*message larger than max/,
    read: (_, message) => ({
      subject: /^cacher \(([a-z][\w.-]*)\)|storage\/cacher\.go:\/([\w./-]+):|to list \*\w+\.(\w+)/
        .exec(message)
        ?.slice(1)
        .find(Boolean),
    }),
    samples: [
      'E cacher (secrets): unexpected ListAndWatch error: failed to list *core.Secret: rpc error: code = ResourceExhausted desc = grpc: trying to send message larger than max (2391804417 vs. 2147483647); reinitializing...',
    ],
  },
  {
    code: 'object-too-large',
    severity: 'warning',
    title: 'An object was too large for etcd',
    explanation: 'etcd takes requests of 1.5 MiB by default. The write was rejected.',
    checks: ['Find the object in the audit log, and make it smaller.'],
    pattern: /etcdserver: request is too large|(?:trying to send|received) message larger than max/,
    samples: ['E apiserver received an error that is not an metav1.Status: etcdserver: request is too large'],
  },
  {
    code: 'etcd-deadline',
    severity: 'warning',
    isEcho: true,
    title: 'Calls to etcd ran out of time',
    explanation: "The request's deadline passed before etcd answered. Despite the wording, no retry need follow.",
    checks: [ETCD_HEALTH],
    pattern:
      /^"?retrying of unary invoker failed.*code = DeadlineExceeded(?! desc = latest (?:balancer|connection) error)/,
    samples: [
      'W "retrying of unary invoker failed" logger="etcd-client" error="rpc error: code = DeadlineExceeded desc = context deadline exceeded"',
    ],
  },
  {
    code: 'etcd-call-failed',
    severity: 'warning',
    isEcho: true,
    title: 'Calls to etcd failed',
    explanation: 'One attempt at a call to etcd failed. A "balancer error" means that no endpoint had a connection.',
    checks: [ETCD_HEALTH],
    pattern:
      /^"?retrying of unary invoker failed(?:.*?code = (?<code>\w+))?|^apiserver received an error that is not an metav1\.Status: &status\.\w+\{(?:Code:14,|.*code = (?<code2>Unavailable))/,
    read: ({ code, code2 }, message) => {
      const isCutOff = /latest (?:balancer|connection) error|all SubConns are in TransientFailure/.test(message);
      const isConnection = isCutOff || code === undefined || code === 'Unavailable';
      return {
        subject: dialledIn(message) || (isCutOff && TARGET.exec(message)?.[1]) || (code ?? code2),
        detail: isConnection ? `${connectionCauseOf(message)}${isCutOff ? ' cut-off' : ''}` : '',
      };
    },
    samples: [
      'W "retrying of unary invoker failed" logger="etcd-client" error="rpc error: code = Unavailable desc = EOF"',
      'W "retrying of unary invoker failed" logger="etcd-client" error="rpc error: code = Canceled desc = latest balancer error: last connection error: dial tcp 10.0.0.2:2379: connect: connection refused"',
      'E apiserver received an error that is not an metav1.Status: &status.statusError{Code:14, Message:"transport is closing"}',
    ],
  },
  {
    code: 'etcd-unreachable',
    severity: 'warning',
    isMildAtStartUp: true,
    title: 'Connections to etcd failed',
    explanation:
      'The apiserver could not connect to this endpoint. If that goes on, the member is down or its TLS is wrong.',
    checks: [
      'Check that etcd is running at that address.',
      "Check the apiserver's --etcd-cafile and client certificate.",
    ],
    pattern:
      /addrConn\.createTransport failed to connect to[^]{0,60}?(?<subject>(?:\[[\da-f:]+\]|[\w.-]*)(?:etcd[\w.-]*:\d+|:\d?2379|:400[12]|kine\.sock))/,
    read: (_, message) => ({ detail: connectionCauseOf(message) }),
    samples: [
      'W [core] grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused"',
    ],
  },
  {
    code: 'temporary-etcd-gone',
    severity: 'harmless',
    title: 'A client still dials the temporary etcd',
    explanation:
      'k3s and RKE2 run a temporary etcd on port 2399 while they start. A client of it can outlive it and go on retrying.',
    checks: [],
    pattern: /addrConn\.createTransport failed to connect to[^]{0,60}?127\.0\.0\.1:2399\b/,
    samples: [
      'W [core] grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2399"}. Err: connect: connection refused',
    ],
  },
  {
    code: 'grpc-unreachable',
    severity: 'warning',
    isMildAtStartUp: true,
    title: 'gRPC connections failed',
    explanation:
      "The address is not one of etcd's usual ones. It can be a KMS plugin, a tracing collector or an egress proxy.",
    checks: ["Find the address in the apiserver's flags or configuration files, and check what should listen there."],
    pattern:
      /addrConn\.createTransport failed to connect to(?:\s*\{\s*(?:"?Addr"?: )?"?(?:\w+:\/\/)?(?<subject>[^\s",]+))?/,
    read: (_, message) => ({ detail: connectionCauseOf(message) }),
    samples: [
      'W [core] grpc: addrConn.createTransport failed to connect to {Addr: "/run/kms.sock"}. Err: connect: no such file or directory',
    ],
  },
  {
    code: 'slow-sql',
    severity: 'info',
    title: 'kine reports a slow query',
    explanation:
      'kine stands in for etcd in k3s and others, and logs each query that takes its database a second or more.',
    checks: ["Check the latency of the database's disk, and whether compaction keeps up."],
    infoStart: /"?Slow SQL/,
    pattern: /^"?Slow SQL(?: \(started: [^)]*\) \(total time: (?<total>[^)]+)\)|.*" duration=(?<field>[\d.a-zµ]+))?/,
    // A list can be slow by its own size, as one from etcd can.
    read: ({ total, field }, message) => ({
      detail: /\b(?:INSERT|UPDATE|DELETE)\b/.test(message) ? '' : 'read',
      durationMs: readGoDurationMs(total ?? field ?? ''),
    }),
    samples: [
      'I Slow SQL (started: 2024-03-01 10:00:00.5 +0000 UTC m=+71.5) (total time: 2.5s): INSERT INTO kine(name) values(?)',
    ],
  },
  {
    code: 'compaction-failed',
    severity: 'warning',
    isEcho: true,
    title: 'Compaction of etcd failed',
    explanation: 'Without compaction, old revisions pile up until the quota is reached.',
    checks: [ETCD_HEALTH],
    pattern: /(?:compact|^Compact) failed: |^etcd: endpoint \(/,
    samples: ['E etcd: endpoint ([https://127.0.0.1:2379]) compact failed: context deadline exceeded'],
  },
]);
