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

/** As `namespace/name`, for a row of the case's requests. Empty if it is not for a lease. */
export function leaseOf({ requests }: Case, row: number): string {
  const name = requests.shapeOf(row).resource === 'leases' ? requests.nameOf(row, 'objectName') : '';
  return name && `${requests.nameOf(row, 'namespace')}/${name}`;
}

export function isRenewal({ requests, index }: Case, row: number): boolean {
  const { resource, verb } = requests.shapeOf(row);
  if (resource !== 'leases') return false;
  // A store call whose request was not traced has no verb.
  if (verb === '' && requests.traceOf(row) >= 0)
    return index.nameOf(requests.traceOf(row), 'name').startsWith('GuaranteedUpdate');
  return verb === 'update' || verb === 'patch';
}

/** Finds the worst that happened to any lease: requests that failed one after another, or else a slow one. */
export class LeaseWatch {
  private readonly failed: LeaseConcern[] = [];
  private slowest: LeaseConcern | undefined;
  private worstMs = 0;

  constructor(private readonly theCase: Case) {}

  add(row: number): void {
    const { theCase } = this;
    const { requests, index } = theCase;
    const { resource, code } = requests.shapeOf(row);
    if (resource !== 'leases') return;
    const [durationMs, trace, renews] = [requests.totalMs[row], requests.traceOf(row), isRenewal(theCase, row)];
    const hasFailed =
      code >= 500 || (trace >= 0 && (index.traces.hasFailed[trace] === 1 || hasTimedOut(theCase, trace)));
    // A renewal says more than a read, unless the read was much slower.
    const concernMs = durationMs + (renews ? WORRYING_MS : 0);
    if (Number.isNaN(durationMs) || (!hasFailed && concernMs <= this.worstMs)) return;
    const lease = leaseOf(theCase, row);
    if (lease === '' || NOT_FOR_LEADER_ELECTION.test(lease)) return;
    const attempt: LeaseConcern = {
      lease,
      evidence: trace < 0 ? requests.evidenceOf(row) : { table: 'traces', row: trace },
      startMs: requests.timeMs[row],
      durationMs,
      failures: Number(hasFailed),
      isRenewal: renews,
    };
    if (hasFailed) this.failed.push(attempt);
    if (concernMs > this.worstMs) [this.slowest, this.worstMs] = [attempt, concernMs];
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
