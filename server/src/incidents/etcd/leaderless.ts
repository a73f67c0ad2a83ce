// The times in which a member of etcd had no leader.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import { findMembers, type Member } from '../../case/etcd/members';
import { groupBy, joinRows, sortRows } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { latestOfEach, MAX_BACK_OFF_MS, NOTICED_WITHIN_MS, rowsBetween, USUAL_ELECTION_MS } from './times';

const WITHOUT: RuleCode[] = ['etcd-leader-lost', 'etcd-election', 'etcd-no-leader'];
const WITH: RuleCode[] = ['etcd-leader-elected', 'etcd-ready'];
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
  /** The log shows too little of it to tell it from an election, and neither its beginning nor its end. */
  isGlimpse: boolean;
}

/** Those that were or may have been longer than an election, and were no part of a start or a shutdown. Oldest first. */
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
        all.push(
          (open = {
            member,
            startMs: timeMs[row],
            endMs: NaN,
            rows: [],
            isOver: false,
            isCutOff: false,
            isGlimpse: false,
          }),
        );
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
  const isLong = ({ startMs, endMs }: Leaderless): boolean => endMs - startMs >= USUAL_ELECTION_MS;
  for (const period of all) period.isGlimpse = !isLong(period) && isCutAtBothEnds(theCase, period);
  const long = all.filter((period) => period.isGlimpse || isLong(period));
  const found = long.filter((period) => !isPlanned(period)).sort((a, b) => a.startMs - b.startMs);
  const periodAt = yield* latestOfEach(long);
  for (const period of found) {
    const { member, startMs, endMs, isGlimpse } = period;
    const keptLeader = (other: Member): boolean =>
      other !== member &&
      (other.cluster ?? member.cluster) === (member.cluster ?? other.cluster) &&
      // Tails that were taken together end a few seconds apart.
      (isGlimpse ? other.lastMs >= startMs - USUAL_ELECTION_MS : other.writers.some((id) => ranThrough(id, startMs))) &&
      !((periodAt.get(other)?.(endMs)?.endMs ?? NaN) > startMs) &&
      // A leader that waits for its disk does not notice that it has lost its followers.
      !rowsBetween(theCase, 'etcd-slow', startMs, endMs).some((row) => isStalled(other, row));
    period.isCutOff = members.all.some(keptLeader);
    yield;
  }
  return found.filter(({ isGlimpse, isCutOff }) => !(isGlimpse && isCutOff));

  function ranThrough(writerId: number, fromMs: number): boolean {
    const run = theCase.runs.at(writerId, fromMs);
    return run !== undefined && run.startMs < fromMs + USUAL_ELECTION_MS && run.endMs >= fromMs + USUAL_ELECTION_MS;
  }
  function isStalled(member: Member, row: number): boolean {
    return theCase.index.messages.durationMs[row] >= USUAL_ELECTION_MS / 2 && members.authorOf(row) === member;
  }
});

/** As in the tail of a log. A member that has no leader says so again and again, up to the end of its run. */
function isCutAtBothEnds(theCase: Case, { rows, startMs, endMs, isOver }: Leaderless): boolean {
  const run = isOver ? undefined : theCase.runs.at(theCase.index.messages.writer[rows[0]], startMs);
  return (
    run !== undefined &&
    (run.rows.start ?? run.rows.ready) === undefined &&
    run.endMs - endMs <= NOTICED_WITHIN_MS &&
    rows.every((row) => theCase.codeOf(row) !== 'etcd-leader-lost')
  );
}
