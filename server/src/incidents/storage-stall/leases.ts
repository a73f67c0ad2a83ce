// What a stall meant for leader election. The deadline is the holder's own setting, so it is only ever an assumption.
import type { Case } from '../../case/case';
import { partitionPoint } from '../../common/rows';
import { formatCount, formatDuration } from '../../common/words';
import type { Evidence } from '../../model/finding';
import { CATEGORIES } from '../../model/trace';
import { GIVE_UP_MS } from './windows';

const DEFAULT_RENEW_DEADLINE_MS = 10_000;
/** A holder that failed tries again after 2 s by default. */
const RETRY_MS = 2500;
/** From here one attempt may well have been given up by its client, and so says nothing good of the deadline. */
const WORRYING_MS = 2500;
/** Node heartbeats and the apiservers' identities are leases too, but no leadership hangs on them. */
const NOT_FOR_LEADER_ELECTION = /^kube-node-lease\/|^kube-system\/(?:kube-)?apiserver-/;
const UNATTRIBUTED = CATEGORIES.indexOf('unattributed');

/** A request for a leader-election lease, or several that failed one after another. */
export interface LeaseConcern {
  lease: string;
  evidence: Evidence;
  startMs: number;
  durationMs: number;
  failures: number;
  /** False if there is a read among them, which is how a renewal begins, but which a mere candidate makes too. */
  isRenewal: boolean;
  /** Another lease whose requests failed for longer than the deadline. */
  runnerUp?: LeaseConcern;
}

export function isLeaseRequest(theCase: Case, row: number): boolean {
  return theCase.index.traces.lease[row] !== 0 && theCase.requestOf(row) === row;
}

/** As `namespace/name`. */
export function tracedLeaseOf({ index }: Case, row: number): string {
  return `${index.nameOf(row, 'namespace')}/${index.nameOf(row, 'lease')}`;
}

export function isRenewal({ index }: Case, row: number): boolean {
  const name = index.nameOf(row, 'name');
  return name === 'Update' || name === 'Patch' || name.startsWith('GuaranteedUpdate');
}

/** The same for an audit event or an HTTP line. Undefined if it is not for a lease. */
export function recordedLeaseOf({ index: { requests, traffic } }: Case, row: number): LeaseConcern | undefined {
  const { resource, verb, code } = traffic.shapes.list[requests.shape[row]];
  if (resource !== 'leases' || requests.name[row] === 0) return undefined;
  return {
    lease: `${traffic.names.nameOf(requests.namespace[row])}/${traffic.names.nameOf(requests.name[row])}`,
    evidence: { table: 'requests', row },
    startMs: requests.timeMs[row],
    durationMs: requests.totalMs[row],
    failures: Number(code >= 500),
    isRenewal: verb === 'update' || verb === 'patch',
  };
}

/** Finds the worst that happened to any lease: requests that failed one after another, or else a slow one. */
export class LeaseWatch {
  private readonly failed: LeaseConcern[] = [];
  private slowest: LeaseConcern | undefined;
  private worstMs = 0;

  constructor(private readonly theCase: Case) {}

  addTrace(row: number): void {
    const { theCase } = this;
    if (!isLeaseRequest(theCase, row)) return;
    const { hasFailed, timeMs, totalMs } = theCase.index.traces;
    const failures = Number(hasFailed[row] === 1 || hasTimedOut(theCase, row));
    if (failures === 0 && !(totalMs[row] + WORRYING_MS > this.worstMs)) return;
    this.add({
      lease: tracedLeaseOf(theCase, row),
      evidence: { table: 'traces', row },
      startMs: timeMs[row],
      durationMs: totalMs[row],
      failures,
      isRenewal: isRenewal(theCase, row),
    });
  }

  addRecord(row: number): void {
    const attempt = recordedLeaseOf(this.theCase, row);
    if (attempt) this.add(attempt);
  }

  /** The deadline runs across attempts, so what counts is the longest run of failures. */
  worst(): LeaseConcern | undefined {
    const latestRuns = new Map<string, LeaseConcern>();
    const runs: LeaseConcern[] = [];
    for (const attempt of this.failed.sort((a, b) => a.startMs - b.startMs)) {
      const run = latestRuns.get(attempt.lease);
      if (run && attempt.startMs <= run.startMs + run.durationMs + RETRY_MS) {
        run.durationMs = Math.max(run.durationMs, attempt.startMs + attempt.durationMs - run.startMs);
        run.isRenewal &&= attempt.isRenewal;
        run.failures++;
      } else latestRuns.set(attempt.lease, runs[runs.push({ ...attempt }) - 1]);
    }
    const longest = runs.sort((a, b) => b.durationMs - a.durationMs).at(0);
    if (!longest) return this.slowest;
    const runnerUp = runs.find((run) => run.lease !== longest.lease && run.durationMs >= DEFAULT_RENEW_DEADLINE_MS);
    return { ...longest, runnerUp };
  }

  private add(attempt: LeaseConcern): void {
    if (Number.isNaN(attempt.durationMs) || NOT_FOR_LEADER_ELECTION.test(attempt.lease)) return;
    if (attempt.failures > 0) this.failed.push(attempt);
    // A renewal says more than a read, unless the read was much slower.
    const concernMs = attempt.durationMs + (attempt.isRenewal ? WORRYING_MS : 0);
    if (concernMs > this.worstMs) [this.slowest, this.worstMs] = [attempt, concernMs];
  }
}

/** A request that times out prints no step and no error. The lines that say so stand beside its trace. */
function hasTimedOut(theCase: Case, row: number): boolean {
  const { traces, messages } = theCase.index;
  if (traces.dominant[row] !== UNATTRIBUTED || traces.totalMs[row] < 1000) return false;
  const endMs = traces.timeMs[row] + traces.totalMs[row];
  return (['request-timeout', 'etcd-deadline'] as const).some((code) => {
    const rows = theCase.messagesOf(code);
    const next = rows[partitionPoint(rows.length, (at) => messages.timeMs[rows[at]] < endMs - GIVE_UP_MS)];
    return messages.timeMs[next] <= endMs + GIVE_UP_MS;
  });
}

/** Its holder's log is worth reading. */
export function isWorrying({ failures, durationMs }: LeaseConcern): boolean {
  return failures > 0 || durationMs >= WORRYING_MS;
}

export function describeLeaseConcern(concern: LeaseConcern): string {
  const { lease, durationMs, failures, isRenewal, runnerUp } = concern;
  const noun = isRenewal ? 'renewal' : 'attempt';
  const what =
    failures > 0
      ? `${formatCount(failures)} ${noun}${failures > 1 ? 's' : ''} ${isRenewal ? 'of' : 'to read or renew'} lease ${lease} ` +
        `failed ${failures > 1 ? 'in a row, over' : 'after'}`
      : `The slowest lease ${isRenewal ? 'renewal' : 'read'}, of ${lease}, took`;
  const other = runnerUp ? ` (${runnerUp.lease}: ${formatDuration(runnerUp.durationMs)})` : '';
  const deadline =
    isWorrying(concern) && durationMs < DEFAULT_RENEW_DEADLINE_MS
      ? 'against a renew deadline of 10 s if that is the default'
      : `${isWorrying(concern) ? 'past' : 'within'} the renew deadline if that is the default 10 s`;
  return `${what} ${formatDuration(durationMs)}${other}, ${deadline}.`;
}
