// The times in which etcd as a whole had no leader, and which members it lacked.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import { findMembers } from '../../case/etcd/members';
import { append } from '../../common/rows';
import type { Work } from '../../common/work';
import { SLOW_SYNC } from '../../formats/etcd/messages/slowness';
import { inTimeOrder } from '../failures';
import { type Absence, findAbsences } from './absences';
import { findLeaderless } from './leaderless';
import { MAX_BACK_OFF_MS, rowsBetween } from './times';

/** A member gives up on its leader after the election timeout: 1 s by default, and up to 10 s in k3s. */
const NOTICED_WITHIN_MS = 15_000;
/** The members that were missed come back within this of each other. */
const RETURN_MS = 60_000;
/** No split vote lasts this long. */
const MAX_ELECTION_MS = 30_000;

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
}

/** Oldest first. */
export const findQuorumLosses = oncePerCase(function* (theCase: Case): Work<QuorumLoss[]> {
  const { timeMs, durationMs } = theCase.index.messages;
  const losses: QuorumLoss[] = [];
  for (const { startMs, endMs, rows, isOver, isCutOff, member } of yield* findLeaderless(theCase)) {
    if (isCutOff) continue;
    let loss = losses.at(-1);
    if (!loss || startMs > loss.endMs)
      losses.push(
        (loss = { cause: 'leader-election', startMs, endMs, rows: [], isOngoing: false, missing: [], told: [] }),
      );
    append(loss.rows, rows);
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
    const { startMs, endMs } = loss;
    // Both lists are oldest first, so an absence that ended before one loss has no part in the next.
    for (; next < absences.length && absences[next].startMs <= endMs; next++) open.push(absences[next]);
    loss.missing = open.filter((absence) => absence.endMs >= startMs || absence.isOngoing);
    open = [...loss.missing];
    const missing = new Set(loss.missing.map(({ member }) => member)).size;
    const slow = rowsBetween(theCase, 'etcd-slow', startMs - NOTICED_WITHIN_MS / 3, endMs);
    const isOfDisk = slow.some((row) => theCase.subjectOf(row) === SLOW_SYNC);
    const isDown = ({ connection, cause }: Absence): boolean => connection === 'refused' || cause !== 'unreachable';
    if ((!isOfDisk || loss.missing.some(isDown)) && (2 * missing >= size || endMs - startMs >= MAX_ELECTION_MS)) {
      loss.cause = 'no-quorum';
      loss.told = loss.missing.filter(
        (absence) =>
          absence.cause === 'unreachable' &&
          absence.startMs >= startMs - NOTICED_WITHIN_MS &&
          (loss.isOngoing || (absence.endMs <= endMs + RETURN_MS && !absence.isOngoing)),
      );
      // Calls began to wait when the members went, and not when that was noticed.
      const waitedMs = timeMs[slow[0]] - durationMs[slow[0]];
      const beganMs = loss.told.reduce((min, absence) => Math.min(min, absence.startMs), waitedMs || startMs);
      loss.startMs = Math.max(startMs - NOTICED_WITHIN_MS, Math.min(startMs, beganMs));
      for (const { rows } of loss.told) append(loss.rows, rows);
    }
    append(loss.rows, rowsBetween(theCase, 'etcd-unhealthy', startMs, endMs + NOTICED_WITHIN_MS));
    loss.rows = yield* inTimeOrder(theCase, [loss.rows]);
  }
  return losses;
});
