import { defineRules } from '../../../model/rule';
import { MEMBER, startingWith } from './fields';

const marker = { severity: 'marker', checks: [] as string[] } as const;

/** 3.6 does not log that an alarm is raised, so its health checks and its refused writes have to tell. */
function alarm(name: string): string[] {
  return [
    `(?:alarm raised|serving /health false due to an alarm|/health error|Health check error)(?=.*${name})`,
    `alarm ${name} raised by peer`,
  ];
}

/** Alarms, and what a member says of its own files. */
export const STORAGE_RULES = defineRules([
  {
    code: 'etcd-disk-full',
    severity: 'error',
    levels: ['W', 'E'],
    title: "etcd's disk is full",
    explanation: 'The member exits as soon as it cannot write its log. This is the file system, and not the quota.',
    checks: ["Free space on the disk that holds etcd's data directory: `df -h` on its host shows which is full."],
    needle: 'no space left on device',
    pattern: /^(?!.*request(?:=|": ?)").*?no space left on device/,
    read: () => ({ detail: 'no-space' }),
    samples: ['W "failed to write a snap file" error="write 0-1.snap: no space left on device"'],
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
    title: "etcd's data is corrupt",
    explanation:
      'The hashes of its members differ at one revision, or the CORRUPT alarm says that they did. The line does not say which member is right.',
    checks: ['Compare `etcdctl endpoint hashkv --cluster`, and replace the odd member or restore a snapshot.'],
    pattern: startingWith(
      'found different hash values from remote peer',
      'found hash mismatch|mismatched hashes|same compact revision then hashes must match|failed compaction hash check',
      'Detected compaction hash mismatch',
      `(?:checkInitialHashKV failed.{1,10})?${MEMBER} found data inconsistency with peers`,
      'failed to apply request(?=.*etcdserver: corrupt cluster)',
      ...alarm('CORRUPT'),
    ),
    samples: [
      String.raw`E "Health check error" path="/readyz" reason="[-]data_corruption failed: alarm activated: CORRUPT\n"`,
      'W "found hash mismatch" follower-hash=1',
      'W "alarm raised" alarm="CORRUPT" from="628170c800dbcee"',
    ],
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
    code: 'etcd-file-error',
    severity: 'warning',
    title: 'etcd could not read or write its files',
    explanation: 'The error is about its write-ahead log (WAL), a snapshot or its database.',
    checks: ["Check the disk of etcd's data directory for errors (`dmesg`), and the directory's owner and mode."],
    pattern: startingWith(
      'failed to (?:write|read|rename|remove) (?:a|empty) (?:broken )?snap|snap file is corrupt|renamed to a broken snap file',
      'failed to (?:unmarshal (?:snappb|raftpb)\\.Snapshot|find \\[SNAPSHOT-INDEX|save incoming database snapshot)',
      'failed to (?:\\w+ ){1,6}(?:initial|temporary|new) WAL|failed to (?:close WAL|repair|fsync|truncate|copy|create backup file)',
      'failed to \\w+ the parent data directory|failed to (?:remove (?:file|db\\.tmp|temp|orphaned)|unlock)|remove file failed',
      'corrupted snapshot file|could not repair|cannot (?:read|rename broken snapshot) file|failed to allocate space',
      'db file is flocked by another process|another etcd process is using',
    ),
    samples: ['W "failed to read a snap file" path="member/snap/1.snap" error="input/output error"'],
  },
  {
    code: 'etcd-maintenance-failed',
    severity: 'warning',
    isEcho: true,
    minCount: 3,
    title: "etcd's compaction, defragmentation or backup failed",
    explanation: 'Without compaction and defragmentation the database grows until it reaches the quota.',
    checks: ['Read the error in the line, and compare the size in `etcdctl endpoint status -w table` with the quota.'],
    pattern: startingWith(
      'Failed compaction|failed auto \\w+ compaction|(?:compaction|tombstone) encountered error|failed to defragment',
      'failed to (?:send|write) database snapshot|database snapshot .* failed to be sent|snapshotting (?:is )?taking',
    ),
    samples: ['W "failed to defragment" error="context deadline exceeded"'],
  },
  {
    code: 'etcd-certificate-file',
    severity: 'warning',
    title: 'etcd could not load or make its certificate',
    explanation: 'It reads its certificate and key again for each connection, so new connections fail meanwhile.',
    checks: ['Check that the files which the line names exist, belong together, and can be read by etcd.'],
    pattern: startingWith(
      'failed to (?:find (?:peer|client) cert files|create (?:peer|client) certificate)',
      'cannot (?:generate (?:cert|random number|ECDSA key|x509)|create cert directory|(?:cert|key) file)',
    ),
    samples: ['W "failed to find peer cert files" cert-file="peer.crt" error="no such file or directory"'],
  },
  {
    code: 'etcd-file-limit',
    severity: 'warning',
    title: 'etcd is running out of file descriptors',
    explanation: 'At the limit it can accept no connection and open no file.',
    checks: ["Count its connections by client with `ss -tn sport = :2379`, and raise the process's limit."],
    pattern: startingWith('80% of (?:the )?file descriptor'),
    samples: ['W "80% of file descriptors are used" used=900 limit=1024'],
  },
]);
