// What a stall meant for leader election. The deadline is the holder's own setting, so it is only ever an assumption.
import type { Context } from '../context';
import { filterRows, sortRows } from '../rows';
import { countOf, formatDuration } from '../words';
import { eachRow, finish, type Work } from '../work';

const DEFAULT_RENEW_DEADLINE_MS = 10_000;
/** A holder that failed tries again after 2 s by default. */
const RETRY_MS = 2500;
/** From here one attempt may well have been given up by its client, and so says nothing good of the deadline. */
const WORRYING_MS = 2500;
/** Node heartbeats and the apiservers' identities are leases too, but no leadership hangs on them. */
const NOT_FOR_LEADER_ELECTION = /^kube-node-lease\/|^kube-system\/(?:kube-)?apiserver-/;

export interface LeaseConcern {
  sentence: string;
  /** The trace that shows it. */
  row: number;
  /** Its holder's log is worth reading. */
  isWorrying: boolean;
}

export function isRenewal({ index }: Context, row: number): boolean {
  return /^(?:Update|Patch|GuaranteedUpdate)/.test(index.nameOf(row, 'name'));
}

/** Renewals of one lease that failed one after another. */
interface FailedRun {
  lease: string;
  row: number;
  startMs: number;
  endMs: number;
  count: number;
}

/** The worst that has happened to a leader-election lease so far. */
export interface LeaseTrouble {
  latestRuns: Map<string, FailedRun>;
  longestRun: FailedRun | undefined;
  slowest: { row: number; lease: string; concernMs: number };
}

export function noLeaseTrouble(): LeaseTrouble {
  return { latestRuns: new Map(), longestRun: undefined, slowest: { row: -1, lease: '', concernMs: 0 } };
}

/** Among these requests for leases. */
export function findLeaseConcern(context: Context, rows: Uint32Array): LeaseConcern | undefined {
  const trouble = noLeaseTrouble();
  finish(addLeaseRequests(context, trouble, rows));
  return concernOf(context, trouble);
}

/** `rows` are in file order, and later than all that were added before. */
export function* addLeaseRequests(context: Context, trouble: LeaseTrouble, rows: Uint32Array): Work<void> {
  const { hasFailed, timeMs, totalMs } = context.index.traces;
  const failed = yield* sortRows(yield* filterRows(rows, (row) => hasFailed[row] === 1), timeMs);
  yield* eachRow(failed.length, (at) => {
    // A renewal that waited through two stalls failed only once.
    if (failed[at] !== failed[at - 1]) addFailure(context, trouble, failed[at]);
  });
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    // A renewal says more than a read, which a mere candidate makes too, unless the read was much slower.
    if (!(totalMs[row] + WORRYING_MS > trouble.slowest.concernMs)) return;
    const concernMs = totalMs[row] + (isRenewal(context, row) ? WORRYING_MS : 0);
    const lease = concernMs > trouble.slowest.concernMs ? electionLeaseOf(context, row) : undefined;
    if (lease !== undefined) trouble.slowest = { row, lease, concernMs };
  });
}

function electionLeaseOf({ index }: Context, row: number): string | undefined {
  const name = index.nameOf(row, 'lease');
  return NOT_FOR_LEADER_ELECTION.test(name) ? undefined : name;
}

/** The deadline runs across attempts, so what counts is the longest run of failures. */
function addFailure(context: Context, trouble: LeaseTrouble, row: number): void {
  const { timeMs, totalMs } = context.index.traces;
  const lease = electionLeaseOf(context, row);
  if (lease === undefined || !isRenewal(context, row) || Number.isNaN(totalMs[row])) return;
  let run = trouble.latestRuns.get(lease);
  if (!run || timeMs[row] > run.endMs + RETRY_MS)
    trouble.latestRuns.set(lease, (run = { lease, row, startMs: timeMs[row], endMs: timeMs[row], count: 0 }));
  run.endMs = Math.max(run.endMs, timeMs[row] + totalMs[row]);
  run.count++;
  const longest = trouble.longestRun;
  if (!longest || run.endMs - run.startMs > longest.endMs - longest.startMs) trouble.longestRun = run;
}

export function concernOf(context: Context, { longestRun, slowest }: LeaseTrouble): LeaseConcern | undefined {
  if (longestRun) {
    const { lease, row, count, startMs, endMs } = longestRun;
    const what = `${countOf(count, 'renewal')} of lease ${lease} failed ${count > 1 ? 'in a row, over' : 'after'} ${formatDuration(endMs - startMs)}`;
    return { sentence: `${what}, ${againstDeadline(endMs - startMs, true)}.`, row, isWorrying: true };
  }
  const { row, lease } = slowest;
  if (row < 0) return undefined;
  const durationMs = context.index.traces.totalMs[row];
  const isWorrying = durationMs >= WORRYING_MS;
  const what = `The slowest lease ${isRenewal(context, row) ? 'renewal' : 'read'}, of ${lease}`;
  return {
    sentence: `${what}, took ${formatDuration(durationMs)}, ${againstDeadline(durationMs, isWorrying)}.`,
    row,
    isWorrying,
  };
}

function againstDeadline(durationMs: number, isWorrying: boolean): string {
  if (isWorrying && durationMs < DEFAULT_RENEW_DEADLINE_MS)
    return 'against a renew deadline of 10 s if that is the default';
  return `${isWorrying ? 'past' : 'within'} the renew deadline if that is the default 10 s`;
}
