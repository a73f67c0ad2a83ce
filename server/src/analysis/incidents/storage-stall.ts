import type { Severity } from '../../model/finding';
import type { Incident, RecordRows } from '../../model/incident';
import type { Context } from '../context';
import { FIRST_VERSION_WITHOUT_TRACES, minorVersionOf } from '../notices';
import { countOf, formatDuration, listOf } from '../words';
import { isTimeToYield, type Work } from '../work';
import { clientsOf, countRequests, namesOf } from './affected';
import { findLeaseConcern, isRenewal, leaseRows } from './leases';
import { findUntracedStalls } from './stall-errors';
import { findTracedStalls, type StallWindow } from './stall-windows';

const LONG_STALL_MS = 5000;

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
    const deadline = findLeaseConcern(context, leaseRows(context, this.traceRows))?.sentence;
    return [
      `Storage stalled for ${formatDuration(this.durationMs)}${where} from ${context.timeOf(this.startMs)}, holding up ` +
        `${listOf(describeCaught(context, this.traceRows))}${clients.length > 0 ? ` (${listOf(clients, 3)})` : ''}${failed}.`,
      ...(window.slowestTxnMs === 0 && window.messageRows.length === 0
        ? ['No write shows it, but the reads were released together.']
        : []),
      ...(leases.length > 0 ? [`${leases.length > 1 ? 'Leases' : 'Lease'} caught: ${listOf(leases, 6)}.`] : []),
      ...(deadline ? [deadline] : []),
    ];
  }

  checks(): string[] {
    const { context } = this;
    const hasNoTraces =
      context.counts.traces === 0 &&
      !context.messagesOf('process-start').some((row) => minorVersionOf(context, row) < FIRST_VERSION_WITHOUT_TRACES);
    return [
      `Read etcd's log around ${context.timeOf(this.startMs, 's')} for "slow fdatasync", "apply request took too long" and elections.`,
      "Check etcd's fsync latency, the network to it and the host's CPU: this log shows that storage was late, not why.",
      ...(findLeaseConcern(context, leaseRows(context, this.traceRows))?.isWorrying
        ? ["Check the logs of the leases' holders for a lost leader election."]
        : []),
      ...(hasNoTraces ? ['Turn traces on with --vmodule=trace=2, to see which requests wait.'] : []),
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

/** Clock time and separate periods, in which apiservers that wait for the same etcd count once. */
export function mergeStalls(stalls: readonly Incident[]): { periods: number; totalMs: number } {
  let periods = 0;
  let totalMs = 0;
  let reachedMs = -Infinity;
  // Where intervals overlap does not depend on which start goes with which end, and numbers sort far faster.
  const [startsMs, endsMs] = [
    new Float64Array(stalls.map((stall) => stall.startMs)).sort(),
    new Float64Array(stalls.map((stall) => stall.endMs)).sort(),
  ];
  for (let at = 0; at < stalls.length; at++) {
    const startMs = startsMs[at];
    const endMs = endsMs[at];
    periods += Number(startMs > reachedMs);
    totalMs += Math.max(0, endMs - Math.max(startMs, reachedMs));
    reachedMs = Math.max(reachedMs, endMs);
  }
  return { periods, totalMs };
}
