import { defineRules } from '../../../model/rule';
import { readGoDurationMs } from '../../../common/duration';
import { field, startingWith, valueOf } from './fields';

const APPLY = 'apply request took too long';
export const SLOW_SYNC = 'slow fdatasync';
const READ_INDEX = 'waiting for ReadIndex response took too long';
const HEARTBEAT = 'leader failed to send out heartbeat on time';

const DISK_METRICS =
  "Look at etcd's etcd_disk_wal_fsync_duration_seconds and etcd_disk_backend_commit_duration_seconds.";
/** Bytes or keys enough for a read to be slow by its own size. Pages of 500 small objects stay below both. */
const LARGE_READ = String.raw`range_response_count:(?:\d{4,}|\d+ size:\d{7,})`;
/** A database that shrinks by less is back at its quota within minutes. */
const MIN_FREED_SHARE = 0.01;
/** What follows the key of a list, and not that of a single object. */
const IS_LIST = String.raw`(?=.*range_end:)`;
const CAPNSLOG_TOOK = String.raw`(?=.*took too long \((?<took2>[^)]+)\) to execute)`;

/** `pods` of `/registry/pods/shop/`, and the group too for a custom resource. */
function resourceOf(message: string): string {
  const [, first = '', second] = /key:\\"\/[\w.-]+\/([\w.-]+)(?:\/([\w-]+))?/.exec(message) ?? [];
  if (first === 'minions') return 'nodes';
  if (first === 'services' && second === 'endpoints') return second;
  return first.includes('.') && second ? `${second}.${first}` : first;
}

function durationMsOf(...durations: (string | undefined)[]): number {
  return readGoDurationMs(durations.find(Boolean) ?? '');
}

export const SLOWNESS_RULES = defineRules([
  {
    code: 'etcd-large-read',
    severity: 'info',
    title: 'etcd served large lists slowly',
    explanation:
      'A list of 1 MB or 1,000 keys or more took over 100 ms. Its size is reason enough, so it does not show that etcd is ' +
      'unwell. Many at once can slow every other request.',
    checks: ['Find who lists that resource in the audit log, and have them use a limit or a watch.'],
    pattern: startingWith(
      `${APPLY}${IS_LIST}(?=.*${LARGE_READ})${field('took', 'took')}`,
      `read-only range request${IS_LIST}(?=.*${LARGE_READ})${CAPNSLOG_TOOK}`,
    ),
    read: ({ took, took2 }, message) => ({ subject: resourceOf(message), durationMs: durationMsOf(took, took2) }),
    samples: [
      String.raw`W "${APPLY}" took="2.5s" prefix="read-only range " request="key:\"/registry/pods/\" range_end:\"/registry/pods0\" " response="range_response_count:40 size:37335237"`,
      String.raw`W read-only range request "key:\"/registry/pods/\" range_end:\"/registry/pods0\" " with result "range_response_count:9000 size:373352" took too long (2.5s) to execute`,
    ],
  },
  {
    code: 'etcd-slow',
    severity: 'info',
    title: "etcd's own log reports slow work",
    explanation: 'etcd took longer than it expects to apply a request, sync its log or confirm a read.',
    meanings: {
      [SLOW_SYNC]:
        'The disk took over a second to store the log, and every write waited for it. A healthy sync takes under 10 ms. ' +
        'A single such line can also come from a frozen process.',
      [APPLY]:
        "For a read, the time includes the wait for the leader; for a write, it leaves out raft and the log's sync. " +
        'It does not show a slow disk: CPU, a lock or another request can be the cause.',
      [READ_INDEX]:
        'Reads waited for a quorum to confirm the leader. A stalled member, an election and the network all look like this.',
      [HEARTBEAT]:
        'The leader stood still for that long. Whatever the words say, it can be the CPU as well as the disk; it is not the network.',
    },
    checks: [DISK_METRICS],
    pattern: startingWith(
      `(?<subject>${APPLY}|${SLOW_SYNC}|${READ_INDEX}|${HEARTBEAT})${field('took|retry-timeout|exceeded-duration', 'took')}`,
      `(?<apply>read-only \\w+ request|request)(?= ")${CAPNSLOG_TOOK}`,
      'sync duration of (?<sync>[^,]+)',
      'failed to send out heartbeat on time \\(exceeded the \\S+ timeout for (?<late>[^,)]+)',
      `(?<readIndex>timed out waiting for read index response)${field('timeout', 'timeout')}`,
    ),
    read: ({ subject, took, took2, apply, sync, late, timeout }, message) => ({
      subject: subject ?? (apply ? APPLY : sync ? SLOW_SYNC : late ? HEARTBEAT : READ_INDEX),
      detail: (apply ?? valueOf(message, 'prefix')).startsWith('read-only') ? 'read' : '',
      durationMs: durationMsOf(took, took2, sync, late, timeout),
    }),
    samples: [
      `W "${SLOW_SYNC}" took="1.2s" expected-duration="1s"`,
      'W sync duration of 1.2s, expected less than 1s',
      'W request "header:<ID:1 > put:<value_size:1 >" with result "size:4" took too long (1.1s) to execute',
      'W failed to send out heartbeat on time (exceeded the 100ms timeout for 1.2s, to 9e737febb6b99eee)',
      'W "timed out waiting for read index response (local node might have slow network)" timeout="7s"',
    ],
  },
  {
    code: 'etcd-slow-call',
    severity: 'marker',
    title: 'A slow call to etcd',
    explanation:
      'The whole call took 300 ms or more inside etcd; `remote` is the caller. For a write this includes raft and the ' +
      'disk, but does not say which was slow.',
    checks: [],
    pattern: startingWith(
      // A pager can cut the line off before the call's name.
      String.raw`request stats(?!.*/etcdserverpb\.(?!KV/(?:Range|Txn|Put|DeleteRange)|Lease/LeaseGrant)\w+/\w+")` +
        String.raw`(?!.*response size(?:=|": ?)\d{7})(?!.*response count(?:=|": ?)\d{4})${field('time spent', 'duration')}`,
    ),
    read: (_, message) => ({ subject: valueOf(message, 'response type').endsWith('/Range') ? 'read' : 'write' }),
    samples: ['W "request stats" time spent="1.4s" response type="/etcdserverpb.KV/Txn" response size=39'],
  },
  {
    code: 'etcd-defragmenting',
    severity: 'marker',
    title: 'Defragmentation begins',
    explanation: 'This member serves no reads or writes until it has rewritten its database.',
    checks: [],
    pattern: startingWith('defragmenting(?!\\w| [a-z]+ )', 'starting to defragment'),
    samples: ['I "defragmenting" path="member/snap/db"', 'I starting to defragment the storage backend...'],
  },
  {
    code: 'etcd-defragmentation',
    severity: 'info',
    title: 'etcd was defragmented',
    explanation: 'The member served no reads or writes while it rewrote its database.',
    checks: ['Defragment one member at a time, the leader last, and at a quiet hour.'],
    pattern: startingWith(`(?:finished defragmenting|defragmented)${field('took', 'duration')}`),
    read: (_, message) => {
      const [sizeBytes, freedBytes] = [
        valueOf(message, 'current-db-size-bytes'),
        /bytes-diff(?:=|": ?)-?(\d+)/.exec(message)?.[1],
      ];
      return { detail: Number(freedBytes) < MIN_FREED_SHARE * Number(sizeBytes) ? 'nothing-freed' : '' };
    },
    samples: ['I "finished defragmenting directory" took="5.8s"', 'I finished defragmenting the storage backend'],
  },
]);
