// The times in which a member of etcd had no leader.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import { findMembers, type Member } from '../../case/etcd/members';
import { groupBy, joinRows, sortRows } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { latestOfEach, MAX_BACK_OFF_MS, rowsBetween } from './times';

const WITHOUT: RuleCode[] = ['etcd-leader-lost', 'etcd-election', 'etcd-no-leader'];
const WITH: RuleCode[] = ['etcd-leader-elected', 'etcd-ready'];
/** An election takes a second or two, and a split vote twice that. */
const MIN_LENGTH_MS = 5000;
/** The members of a new cluster, or the nodes after a power cut, come up within this of each other. */
const MAX_START_UP_MS = 300_000;
/** The members of a cluster that is shut down stop within this of each other. A liveness probe takes longer to kill one. */
const SHUTDOWN_MS = 30_000;

export interface Leaderless {
  member: Member;
  startMs: number;
  endMs: number;
  /** Oldest first. */
  rows: number[];
  /** It had a leader again at `endMs`. */
  isOver: boolean;
  /** Another member kept its leader meanwhile, so this one was cut off from a cluster that served. */
  isCutOff: boolean;
}

/** Those that were longer than an election, and were no part of a start or a shutdown. Oldest first. */
export const findLeaderless = oncePerCase(function* (theCase: Case): Work<Leaderless[]> {
  const members = yield* findMembers(theCase);
  const { timeMs, writer } = theCase.index.messages;
  const rows = yield* sortRows(joinRows([...WITHOUT, ...WITH].map((code) => theCase.messagesOf(code))), timeMs);
  const all: Leaderless[] = [];
  for (const [member, own] of yield* groupBy(rows, (row) => members.authorOf(row))) {
    if (!member) continue;
    let open: Leaderless | undefined;
    yield* eachRow(own.length, (at) => {
      const row = own[at];
      if (Number.isNaN(timeMs[row])) return;
      if (open && timeMs[row] - open.endMs > MAX_BACK_OFF_MS) open = undefined;
      const hasLeader = WITH.includes(theCase.codeOf(row)) || members.tagsOf(row).cause === 'changed';
      if (!open && !hasLeader)
        all.push((open = { member, startMs: timeMs[row], endMs: NaN, rows: [], isOver: false, isCutOff: false }));
      if (!open) return;
      open.endMs = timeMs[row];
      open.rows.push(row);
      open.isOver = hasLeader;
      if (hasLeader) open = undefined;
    });
  }

  const isPlanned = ({ rows: [first], member, startMs, endMs, isOver }: Leaderless): boolean => {
    const { start, ready } = theCase.runs.at(writer[first], startMs)?.rows ?? {};
    const isOfStart =
      theCase.codeOf(first) !== 'etcd-leader-lost' && start !== undefined && !(timeMs[ready ?? -1] < startMs);
    const stops = rowsBetween(theCase, 'etcd-stop', startMs - SHUTDOWN_MS, startMs + SHUTDOWN_MS);
    return (
      (isOfStart && isOver && endMs - timeMs[start] <= MAX_START_UP_MS) ||
      stops.some((row) => members.authorOf(row) === member && !(timeMs[row] < timeMs[start ?? -1]))
    );
  };
  const long = all.filter(({ startMs, endMs }) => endMs - startMs >= MIN_LENGTH_MS);
  const found = long.filter((period) => !isPlanned(period)).sort((a, b) => a.startMs - b.startMs);
  const periodAt = yield* latestOfEach(long);
  for (const period of found) {
    const { member, startMs, endMs } = period;
    const keptLeader = (other: Member): boolean =>
      other !== member &&
      (other.cluster ?? member.cluster) === (member.cluster ?? other.cluster) &&
      other.writers.some((id) => ranThrough(id, startMs)) &&
      !((periodAt.get(other)?.(endMs)?.endMs ?? NaN) > startMs) &&
      // A leader that waits for its disk does not notice that it has lost its followers.
      !rowsBetween(theCase, 'etcd-slow', startMs, endMs).some((row) => isStalled(other, row));
    period.isCutOff = members.all.some(keptLeader);
    yield;
  }
  return found;

  function ranThrough(writerId: number, fromMs: number): boolean {
    const run = theCase.runs.at(writerId, fromMs);
    return run !== undefined && run.startMs < fromMs + MIN_LENGTH_MS && run.endMs >= fromMs + MIN_LENGTH_MS;
  }
  function isStalled(member: Member, row: number): boolean {
    return theCase.index.messages.durationMs[row] >= MIN_LENGTH_MS / 2 && members.authorOf(row) === member;
  }
});
