// Why storage was slow, where etcd's own log shows it. Its silence names no cause: a slow link to it leaves nothing there.
import type { Case } from '../../case/case';
import type { RuleCode } from '../../components/components';
import { sumOf } from '../../common/rows';
import { SLOW_SYNC } from '../../formats/etcd/messages/slowness';
import { NOTICED_WITHIN_MS, rowsBetween } from '../etcd/times';
import { positionsBetween } from '../traffic/periods';
import type { StallWindow } from './windows';

/** etcd logs a thing when it ends, and the clocks of two hosts differ a little. */
const SLACK_MS = { before: 100, after: 1000 };

export interface StallCause {
  code: string;
  /** Completes "because …". */
  words: string;
  checks: string[];
  /** The rules of etcd's log that show it. */
  rules: RuleCode[];
  shows?(theCase: Case, rows: number[], window: StallWindow): number[];
}

/** The first that fits wins: a slow disk can cause an election, and not the reverse. */
export const STALL_CAUSES: readonly StallCause[] = [
  {
    code: 'disk',
    words: "etcd's disk was slow to sync",
    checks: [
      'Give etcd a disk of its own, or more provisioned IOPS. etcd_disk_wal_fsync_duration_seconds should stay under 10 ms.',
    ],
    rules: ['etcd-slow'],
    shows: (theCase, rows) => rows.filter((row) => theCase.subjectOf(row) === SLOW_SYNC),
  },
  {
    code: 'defragmentation',
    words: 'etcd was being defragmented',
    checks: ['Defragment one member at a time and at a quiet hour: a member serves nothing meanwhile.'],
    rules: ['etcd-defragmentation', 'etcd-defragmenting'],
  },
  {
    code: 'leader-election',
    words: 'etcd lost its leader',
    checks: [
      "Find out what happened to the former leader's process, host or network just before. `etcdctl endpoint status --cluster` shows the members now.",
    ],
    rules: ['etcd-leader-lost', 'etcd-no-leader', 'etcd-election'],
    // A tail can lack the line of the loss itself.
    shows: (theCase, rows) => {
      const losses = rows.filter((row) => theCase.codeOf(row) !== 'etcd-election');
      return losses.length > 0 ? losses : rows.filter((row) => isInVain(theCase, row));
    },
  },
  {
    code: 'network',
    words: "etcd's members could not reach each other",
    checks: [
      'Check the network between the members (etcd_network_peer_round_trip_time_seconds). A frozen peer looks the same.',
    ],
    rules: ['etcd-peer-lost'],
    shows: (theCase, rows) => rows.filter((row) => /^(?:unreachable|timeout)\b/.test(theCase.detailOf(row))),
  },
  {
    code: 'load',
    words: 'etcd was busy with large reads',
    checks: [
      'Have whoever lists that much use pages, or a watch. `apiserver-log top --by user,resource` on the audit log names them.',
    ],
    rules: ['etcd-large-read'],
    shows: ({ index }, rows, { startMs, endMs }) =>
      2 * sumOf(rows, (row) => index.messages.durationMs[row]) >= endMs - startMs &&
      hasOwnCost(index.messages, rows, startMs, endMs)
        ? rows
        : [],
  },
];

/** A start or a handover has an election too, but that is won before another begins. */
function isInVain(theCase: Case, election: number): boolean {
  const { timeMs } = theCase.index.messages;
  const atMs = timeMs[election];
  const next = rowsBetween(theCase, 'etcd-election', atMs + 1, atMs + NOTICED_WITHIN_MS).at(0);
  return next !== undefined && rowsBetween(theCase, 'etcd-leader-elected', atMs, timeMs[next]).length === 0;
}

/** A large read that only waited through the stall ends with it. Those that cause one keep ending while it lasts. */
function hasOwnCost({ timeMs }: { timeMs: Float64Array }, rows: number[], startMs: number, endMs: number): boolean {
  return rows.filter((row) => timeMs[row] > startMs && timeMs[row] < endMs - 200).length > 1;
}

export function findCause(theCase: Case, window: StallWindow): { cause: StallCause; rows: number[] } | undefined {
  const { timeMs } = theCase.index.messages;
  const [fromMs, toMs] = [window.startMs - SLACK_MS.before, window.endMs + SLACK_MS.after];
  for (const cause of STALL_CAUSES) {
    const near = cause.rules.flatMap((code) => {
      const all = theCase.messagesOf(code);
      return positionsBetween(all.length, (at) => timeMs[all[at]], fromMs, toMs).map((at) => all[at]);
    });
    const rows = cause.shows?.(theCase, near, window) ?? near;
    if (rows.length > 0) return { cause, rows };
  }
  return undefined;
}

export function stallCauseOf(code: string | null): StallCause | undefined {
  return STALL_CAUSES.find((cause) => cause.code === code);
}
