// What a stall can cause and follow from, what it cost, and which stalls are repeats of one fault.
import type { Case } from '../../case/case';
import { requestsIn } from '../../case/evidence';
import { groupBy, latestBefore } from '../../common/rows';
import type { Work } from '../../common/work';
import { type Harm, OBJECTIVE_MS } from '../../model/harm';
import type { Incident } from '../../model/incident';
import { ETCD_TIMEOUT_MS, NOTICED_WITHIN_MS } from '../etcd/times';
import { type Dependency, type Fault, lengthOf } from '../kind';
import type { StallFacts } from './find';

type Stall = Incident<StallFacts>;

/** Probes and lease renewals give up from about here. */
const STALLED_MS = 2000;
/** Calls that keep timing out for this long are no longer late, but unanswered. */
const DEAD_STORAGE_MS = 30_000;
/** Work piles up behind a stall, and can make another that begins within this time. */
const BACKLOG_MS = 1000;

// A call to etcd is timed in the apiserver, so it is slow whenever that is short of CPU.
const OF_LOAD: Dependency = { on: ['busy-apiserver'], afterMs: 1000 };
const OF_OUTAGE: Dependency = { on: ['no-storage'], afterMs: 1000 };
// Calls wait before a member gives up on its leader, and a tail can begin with those that have run out of time.
const OF_ELECTION: Dependency = { ...OF_OUTAGE, leadMs: NOTICED_WITHIN_MS };
const OF_MEMBER: Dependency = { on: ['etcd-member-away'], afterMs: 5000 };
const DEPENDENCIES = { unknown: [OF_LOAD, OF_OUTAGE], known: [OF_OUTAGE], ofCluster: [OF_ELECTION, OF_MEMBER] };

export function dependenciesOfStall({ cause }: Stall): Dependency[] {
  if (cause === 'leader-election' || cause === 'network') return DEPENDENCIES.ofCluster;
  return cause === 'disk' ? [] : cause === null || cause === 'load' ? DEPENDENCIES.unknown : DEPENDENCIES.known;
}

export function faultsOfStall(stall: Stall): Fault[] {
  const isStalled = lengthOf(stall) >= STALLED_MS || stall.severity === 'error';
  const faults: Fault[] = isStalled ? ['stalled-storage'] : [];
  if (isStalled || stall.evidence.messages) faults.push('slow-storage');
  if (stall.cause === 'disk') faults.push('slow-disk');
  return faults;
}

export function harmOfStall(stall: Stall, theCase: Case): Partial<Harm> {
  const { index, requests, lastMs } = theCase;
  const { evidence, facts, endMs } = stall;
  const lengthMs = facts.undatedMs || lengthOf(stall);
  let [longestMs, unanswered, answeredAtMs] = [facts.undatedMs, 0, stall.startMs];
  for (const row of requestsIn(theCase, evidence)) longestMs = Math.max(longestMs, requests.totalMs[row] || 0);
  // A request can have spent part of its time elsewhere.
  longestMs = Math.min(longestMs, lengthMs);
  // Such a window opens with its first line, and etcd says that a call timed out only after waiting for it.
  const first = evidence.messages?.[0];
  if (first !== undefined && theCase.codeOf(first) === 'etcd-error')
    answeredAtMs = Math.min(answeredAtMs, index.messages.timeMs[first] - ETCD_TIMEOUT_MS);
  for (const row of evidence.messages ?? []) {
    // A line that gives a call's duration is of one that was answered.
    const durationMs = index.messages.durationMs[row];
    if (durationMs > 0) [longestMs, answeredAtMs] = [Math.max(longestMs, durationMs), index.messages.timeMs[row]];
    else if (facts.shownBy === 'errors') unanswered++;
  }
  const isDown = unanswered > 0 && endMs - answeredAtMs >= DEAD_STORAGE_MS && endMs >= lastMs - OBJECTIVE_MS.request;
  return {
    failures: Math.max(facts.failedRequests, facts.failedTxns, unanswered),
    longestWaitMs: longestMs,
    waitingMs: lengthMs,
    ...(isDown && { isDown, isOngoing: true }),
  };
}

/**
 * By cause. Once a disk is known to be slow, a stall without a cause is put down to it too, unless etcd's log would have
 * shown a slow sync and does not: etcd logs one only from 1 s, and a write can wait for two.
 */
export function groupStalls(stalls: Stall[]): Work<Map<unknown, Stall[]>> {
  const ofDisk = stalls.filter(({ cause }) => cause === 'disk');
  const diskAt = latestBefore(ofDisk);
  const mayBeOfDisk = (stall: Stall): boolean =>
    ofDisk.length > 0 &&
    (stall.facts.storageLog !== 'etcd' ||
      lengthOf(stall) < STALLED_MS ||
      stall.startMs <= (diskAt(stall.endMs + BACKLOG_MS)?.endMs ?? NaN) + BACKLOG_MS);
  return groupBy(stalls, (stall) =>
    (stall.cause === null || stall.cause === 'leader-election') && mayBeOfDisk(stall) ? 'disk' : stall.cause,
  );
}
