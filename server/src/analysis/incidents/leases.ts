// What a stall meant for leader election. The deadline is the holder's own setting, so it is only ever an assumption.
import type { Context } from '../context';
import { filterRows, sortRows } from '../rows';
import { countOf, formatDuration } from '../words';
import { eachRow, type Work } from '../work';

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

/** The worst that happened to a leader-election lease among these requests for leases. */
export function* findLeaseConcern(context: Context, rows: Uint32Array): Work<LeaseConcern | undefined> {
  const { hasFailed, timeMs } = context.index.traces;
  const failed = yield* sortRows(yield* filterRows(rows, (row) => hasFailed[row] === 1), timeMs);
  return describeFailures(context, failed) ?? (yield* describeSlowest(context, rows));
}

function electionLeaseOf({ index }: Context, row: number): string | undefined {
  const name = index.nameOf(row, 'lease');
  return NOT_FOR_LEADER_ELECTION.test(name) ? undefined : name;
}

/** The deadline runs across attempts, so what counts is the longest run of failures. */
function describeFailures(context: Context, failed: Uint32Array): LeaseConcern | undefined {
  const { timeMs, totalMs } = context.index.traces;
  const runs = new Map<string, { lease: string; row: number; startMs: number; endMs: number; count: number }>();
  let longest: ReturnType<typeof runs.get>;
  for (const row of failed) {
    const lease = electionLeaseOf(context, row);
    if (lease === undefined || !isRenewal(context, row) || Number.isNaN(totalMs[row])) continue;
    let run = runs.get(lease);
    if (!run || timeMs[row] > run.endMs + RETRY_MS)
      runs.set(lease, (run = { lease, row, startMs: timeMs[row], endMs: timeMs[row], count: 0 }));
    run.endMs = Math.max(run.endMs, timeMs[row] + totalMs[row]);
    run.count++;
    if (!longest || run.endMs - run.startMs > longest.endMs - longest.startMs) longest = run;
  }
  if (!longest) return undefined;
  const { lease, row, count, startMs, endMs } = longest;
  const what = `${countOf(count, 'renewal')} of lease ${lease} failed ${count > 1 ? 'in a row, over' : 'after'} ${formatDuration(endMs - startMs)}`;
  return { sentence: `${what}, ${againstDeadline(endMs - startMs, true)}.`, row, isWorrying: true };
}

function* describeSlowest(context: Context, rows: Uint32Array): Work<LeaseConcern | undefined> {
  const { totalMs } = context.index.traces;
  let slowest = { row: -1, lease: '', concernMs: 0 };
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    // A renewal says more than a read, which a mere candidate makes too, unless the read was much slower.
    if (!(totalMs[row] + WORRYING_MS > slowest.concernMs)) return;
    const concernMs = totalMs[row] + (isRenewal(context, row) ? WORRYING_MS : 0);
    const lease = concernMs > slowest.concernMs ? electionLeaseOf(context, row) : undefined;
    if (lease !== undefined) slowest = { row, lease, concernMs };
  });
  if (slowest.row < 0) return undefined;
  const durationMs = totalMs[slowest.row];
  const isWorrying = durationMs >= WORRYING_MS;
  const what = `The slowest lease ${isRenewal(context, slowest.row) ? 'renewal' : 'read'}, of ${slowest.lease}`;
  return {
    sentence: `${what}, took ${formatDuration(durationMs)}, ${againstDeadline(durationMs, isWorrying)}.`,
    row: slowest.row,
    isWorrying,
  };
}

function againstDeadline(durationMs: number, isWorrying: boolean): string {
  if (isWorrying && durationMs < DEFAULT_RENEW_DEADLINE_MS)
    return 'against a renew deadline of 10 s if that is the default';
  return `${isWorrying ? 'past' : 'within'} the renew deadline if that is the default 10 s`;
}
