import type { Severity } from '../../model/finding';
import type { Incident, RecordRows } from '../../model/incident';
import type { Context } from '../context';
import { countOf, formatDuration, listOf } from '../words';
import { isTimeToYield, type Work } from '../work';
import { clientsOf, countRequests, namesOf } from './affected';
import { findUntracedStalls } from './stall-errors';
import { findTracedStalls, type StallWindow } from './stall-windows';

const LONG_STALL_MS = 5000;
const DEFAULT_RENEW_DEADLINE_MS = 10_000;
/** A renewal says more than a read, which a mere candidate makes too, unless the read was this much slower. */
const RENEWAL_BONUS_MS = 2500;
/** Node heartbeats and the apiservers' identities are leases too, but no leadership hangs on them. */
const NOT_FOR_LEADER_ELECTION = /^kube-node-lease\/|^kube-system\/(?:kube-)?apiserver-/;

export function* findStorageStalls(context: Context): Work<Incident[]> {
  const traced = yield* findTracedStalls(context);
  const windows = (yield* findUntracedStalls(context, traced)).concat(...traced.values());
  const stalls: Incident[] = [];
  for (const window of windows) {
    if (isTimeToYield(stalls.push(new StorageStall(context, window)))) yield;
  }
  return stalls;
}

export class StorageStall implements Incident {
  readonly kind = 'storage-stall';
  readonly subject = null;
  readonly severity: Severity;
  readonly isDuringStartUp: boolean;

  constructor(
    private readonly context: Context,
    readonly window: StallWindow,
  ) {
    this.isDuringStartUp = context.isDuringStartUp(window.stream, window.startMs);
    const isSerious = this.durationMs >= LONG_STALL_MS || window.failedTxns > 0;
    this.severity = isSerious ? 'error' : this.isDuringStartUp && !window.isApproximate ? 'info' : 'warning';
  }

  get startMs(): number {
    return this.window.startMs;
  }

  get endMs(): number {
    return this.window.endMs;
  }

  get durationMs(): number {
    return this.endMs - this.startMs;
  }

  get weight(): number {
    return 700 + this.durationMs / (this.durationMs + 1000);
  }

  get traceRows(): number[] {
    return this.window.traceRows;
  }

  get records(): RecordRows {
    return { messages: this.window.messageRows };
  }

  title(): string {
    const name = this.isDuringStartUp ? 'Storage stall during start-up' : 'Storage stall';
    if (this.window.isApproximate)
      return `${name} (approximate): ${countOf(this.window.messageRows.length, 'late call')} to etcd`;
    const renewals = leaseRows(this.context, this.traceRows).filter((row) => isRenewal(this.context, row)).length;
    const parts = [
      ...describeCaught(this.context, this.traceRows),
      ...(renewals > 0 ? [countOf(renewals, 'lease renewal')] : []),
    ];
    return `${name}, ${formatDuration(this.durationMs)}: ${parts.join(', ')}`;
  }

  account(): string[] {
    const { context, window } = this;
    const host = context.writers.labelOf[window.stream];
    const where = `${host && !window.isApproximate ? ` on ${host}` : ''}${this.isDuringStartUp ? ' during start-up' : ''}`;
    if (window.isApproximate) {
      return [
        `Storage answered late or not at all${where}${context.during(this.startMs, this.endMs)}, going by ` +
          `${countOf(window.messageRows.length, 'line')} on slow or timed-out etcd calls; the window is approximate, as no trace covers it.`,
      ];
    }
    const clients = namesOf(clientsOf(context, this.traceRows));
    const failed = window.failedTxns > 0 ? `, and ${countOf(window.failedTxns, 'write')} failed` : '';
    const leases = this.leases();
    const deadline = describeSlowestLease(context, this.traceRows);
    return [
      `Storage stalled for ${formatDuration(this.durationMs)}${where} from ${context.timeOf(this.startMs)}, holding up ` +
        `${listOf(describeCaught(context, this.traceRows))}${clients.length > 0 ? ` (${listOf(clients, 3)})` : ''}${failed}.`,
      ...(window.slowestTxnMs === 0 ? ['No write shows it, but the reads were released together.'] : []),
      ...(leases.length > 0 ? [`${leases.length > 1 ? 'Leases' : 'Lease'} caught: ${listOf(leases, 6)}.`] : []),
      ...(deadline ? [deadline] : []),
    ];
  }

  checks(): string[] {
    const { context } = this;
    const slowest = slowestLease(context, this.traceRows);
    const isNearDeadline =
      slowest !== undefined && context.index.traces.totalMs[slowest] >= DEFAULT_RENEW_DEADLINE_MS / 2;
    return [
      `Read etcd's log around ${context.timeOf(this.startMs, 's')} for "slow fdatasync", "apply request took too long" and elections.`,
      "Check etcd's fsync latency, the network to it and the host's CPU: this log shows that storage was late, not why.",
      ...(isNearDeadline ? ["Check the logs of the leases' holders for a lost leader election."] : []),
      ...(this.window.isApproximate ? ['Turn traces on with --vmodule=trace=2, to see which requests wait.'] : []),
    ];
  }

  details(): Record<string, unknown> {
    const { requests, internal } = countRequests(this.context, this.traceRows);
    return {
      requests,
      internalOperations: internal,
      leases: this.leases(),
      duringStartUp: this.isDuringStartUp,
      approximate: this.window.isApproximate,
    };
  }

  private leases(): string[] {
    const { traces, subjects } = this.context.index;
    return [
      ...new Set(leaseRows(this.context, this.traceRows).map((row) => subjects.nameOf(traces.lease[row]))),
    ].sort();
  }
}

/** "5 requests" and "2 internal operations", whichever there are. */
export function describeCaught(context: Context, traceRows: ArrayLike<number>): string[] {
  const { requests, internal } = countRequests(context, traceRows);
  return [
    ...(requests > 0 ? [countOf(requests, 'request')] : []),
    ...(internal > 0 ? [countOf(internal, 'internal operation')] : []),
  ];
}

/** The leader-election lease that waited longest, against the deadline that its holder has by default. */
export function describeSlowestLease(context: Context, traceRows: ArrayLike<number>): string | undefined {
  const { traces, subjects } = context.index;
  const row = slowestLease(context, traceRows);
  if (row === undefined) return undefined;
  const totalMs = traces.totalMs[row];
  return (
    `The slowest lease ${isRenewal(context, row) ? 'renewal' : 'read'}, of ${subjects.nameOf(traces.lease[row])}, took ` +
    `${formatDuration(totalMs)}, ${totalMs < DEFAULT_RENEW_DEADLINE_MS ? 'within' : 'past'} the renew deadline if that is the default 10 s.`
  );
}

/** Clock time, in which two apiservers that wait for the same etcd count once. */
export function coveredMs(stalls: readonly Incident[]): number {
  let totalMs = 0;
  let reachedMs = -Infinity;
  for (const { startMs, endMs } of stalls.toSorted((a, b) => a.startMs - b.startMs)) {
    totalMs += Math.max(0, endMs - Math.max(startMs, reachedMs));
    reachedMs = Math.max(reachedMs, endMs);
  }
  return totalMs;
}

function leaseRows(context: Context, traceRows: ArrayLike<number>): number[] {
  const { lease } = context.index.traces;
  const rows: number[] = [];
  for (let at = 0; at < traceRows.length; at++) {
    const row = traceRows[at];
    if (lease[row] !== 0 && context.requestOf[row] === row) rows.push(row);
  }
  return rows;
}

function isRenewal({ index }: Context, row: number): boolean {
  return /^(?:Update|Patch|GuaranteedUpdate)/.test(index.words.nameOf(index.traces.name[row]));
}

function slowestLease(context: Context, traceRows: ArrayLike<number>): number | undefined {
  const { traces, subjects } = context.index;
  let slowest: number | undefined;
  let slowestMs = 0;
  for (const row of leaseRows(context, traceRows)) {
    if (!(traces.totalMs[row] + RENEWAL_BONUS_MS > slowestMs)) continue;
    const concernMs = traces.totalMs[row] + (isRenewal(context, row) ? RENEWAL_BONUS_MS : 0);
    if (concernMs <= slowestMs || NOT_FOR_LEADER_ELECTION.test(subjects.nameOf(traces.lease[row]))) continue;
    slowest = row;
    slowestMs = concernMs;
  }
  return slowest;
}
