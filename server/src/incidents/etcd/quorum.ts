// The times in which etcd as a whole had no leader, and which members it lacked.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import { findMembers, type Member, type Members } from '../../case/etcd/members';
import { append } from '../../common/rows';
import type { Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { SLOW_SYNC } from '../../formats/etcd/messages/slowness';
import { inTimeOrder } from '../failures';
import { type Absence, findAbsences } from './absences';
import { findLeaderless } from './leaderless';
import { ETCD_TIMEOUT_MS, MAX_BACK_OFF_MS, MAX_ELECTION_MS, NOTICED_WITHIN_MS, rowsBetween } from './times';

/** The members that were missed come back within this of each other. */
const RETURN_MS = 60_000;
const WAITS: RuleCode[] = ['etcd-slow', 'etcd-slow-call', 'etcd-no-leader'];

export interface QuorumLoss {
  /** `leader-election` where enough members ran, as when their disks stall. */
  cause: 'no-quorum' | 'leader-election';
  startMs: number;
  endMs: number;
  /** Oldest first. */
  rows: number[];
  isOngoing: boolean;
  missing: Absence[];
  /** Those of `missing` of which the logs show no more than this loss: they began with it, and have no cause of their own. */
  told: Absence[];
  /** The members that had no leader, if enough others may have run to keep one among themselves. */
  onlyOf: Member[] | undefined;
  /** How long after its start the first line about its cause can come, as calls wait before a member complains. */
  leadMs: number;
}

/** Oldest first. */
export const findQuorumLosses = oncePerCase(function* (theCase: Case): Work<QuorumLoss[]> {
  const losses: (QuorumLoss & { leaderless: Set<Member>; isGlimpse: boolean })[] = [];
  for (const { startMs, endMs, rows, isOver, isCutOff, isGlimpse, member } of yield* findLeaderless(theCase)) {
    if (isCutOff) continue;
    let loss = losses.at(-1);
    if (!loss || startMs > loss.endMs)
      losses.push(
        (loss = {
          cause: 'leader-election',
          startMs,
          endMs,
          rows: [],
          isOngoing: false,
          missing: [],
          told: [],
          onlyOf: undefined,
          leadMs: 0,
          leaderless: new Set(),
          isGlimpse,
        }),
      );
    append(loss.rows, rows);
    loss.leaderless.add(member);
    loss.isGlimpse &&= isGlimpse;
    if (endMs < loss.endMs) continue;
    loss.endMs = endMs;
    loss.isOngoing = !isOver && member.lastMs <= endMs + RETURN_MS && theCase.lastMs <= endMs + MAX_BACK_OFF_MS;
  }
  if (losses.length === 0) return losses;

  const members = yield* findMembers(theCase);
  const removed = new Set(theCase.messagesOf('etcd-member-left').map((row) => theCase.subjectOf(row)));
  const size = members.all.filter(({ id }) => !removed.has(id ?? '')).length;
  const absences = (yield* findAbsences(theCase)).filter(({ rows }) => rows.length > 0);
  let open: Absence[] = [];
  let next = 0;
  for (const loss of losses) {
    const { startMs, endMs, leaderless, isGlimpse } = loss;
    // Peers are probed less often than elections are held.
    const untilMs = isGlimpse ? endMs + NOTICED_WITHIN_MS : endMs;
    // Both lists are oldest first, so an absence that ended before one loss has no part in the next.
    for (; next < absences.length && absences[next].startMs <= untilMs; next++) open.push(absences[next]);
    loss.missing = open.filter((absence) => absence.endMs >= startMs || absence.isOngoing);
    open = [...loss.missing];
    const missing = new Set(loss.missing.map(({ member }) => member)).size;
    // One that its peers turn away lacks them all.
    const isShutOut = [...leaderless].every((member) =>
      loss.missing.some((one) => one.member === member && one.cause !== 'unreachable' && one.exits.length === 0),
    );
    const slow = rowsBetween(theCase, 'etcd-slow', startMs - NOTICED_WITHIN_MS / 3, endMs);
    const isOfDisk = slow.some((row) => theCase.subjectOf(row) === SLOW_SYNC);
    const isDown = ({ connection, cause }: Absence): boolean => connection === 'refused' || cause !== 'unreachable';
    if (
      (!isOfDisk || loss.missing.some(isDown)) &&
      (2 * missing >= size || isShutOut || endMs - startMs >= MAX_ELECTION_MS)
    ) {
      loss.cause = 'no-quorum';
      loss.told = loss.missing.filter(
        (absence) =>
          absence.cause === 'unreachable' &&
          absence.startMs >= startMs - NOTICED_WITHIN_MS &&
          (loss.isOngoing || (absence.endMs <= endMs + RETURN_MS && !absence.isOngoing)),
      );
      // Calls began to wait when the members went, and not when that was noticed.
      const waitedMs = Math.min(startMs, firstWaitOf(theCase, members, loss));
      const beganMs = loss.told.reduce((min, absence) => Math.min(min, absence.startMs), waitedMs);
      loss.startMs = isGlimpse ? waitedMs : Math.max(startMs - NOTICED_WITHIN_MS, beganMs);
      loss.leadMs = (isGlimpse ? untilMs : startMs) - loss.startMs;
      // A member that does not answer may be well, and only out of this one's reach.
      const without = new Set([...leaderless, ...loss.missing.filter(isDown).map(({ member }) => member)]).size;
      if (size === 1 || 2 * without < size) loss.onlyOf = [...leaderless];
      for (const { rows } of loss.told) append(loss.rows, rows);
    }
    append(loss.rows, rowsBetween(theCase, 'etcd-unhealthy', startMs, endMs + NOTICED_WITHIN_MS));
    loss.rows = yield* inTimeOrder(theCase, [loss.rows]);
  }
  return losses.filter(({ cause, isGlimpse }) => cause === 'no-quorum' || !isGlimpse);
});

/** When the first of the calls began that ended around the loss's first line or in it. Infinity if there is none. */
function firstWaitOf(theCase: Case, members: Members, { startMs, endMs }: QuorumLoss): number {
  const { timeMs, durationMs } = theCase.index.messages;
  const near = WAITS.flatMap((code) => rowsBetween(theCase, code, startMs - NOTICED_WITHIN_MS / 3, endMs));
  const waitOf = (row: number): number =>
    members.tagsOf(row).cause === 'timed-out' ? ETCD_TIMEOUT_MS : durationMs[row] || 0;
  return near.reduce((min, row) => Math.min(min, timeMs[row] - waitOf(row)), Infinity);
}
