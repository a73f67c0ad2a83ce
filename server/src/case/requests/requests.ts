import { filterRows, orLast, selectRows, sortRows, sortRowsBy } from '../../common/rows';
import { eachRow, finish, type Work } from '../../common/work';
import type { LogIndex } from '../../index/log-index';
import { hasLatency } from '../../index/requests/tables';
import type { Evidence } from '../../model/finding';
import type { EvidenceRows } from '../../model/incident';
import { hasEveryRequest, type REQUEST_PHASES, type RequestField, type RequestShape, Trait } from '../../model/request';
import { TraceRole } from '../../model/trace';
import type { Components } from '../components';
import { chainOf, type Join, joinRecords } from './join';
import { type NameColumn, RequestRecords } from './records';
import { findServers, type RequestServer, type Servers } from './servers';
import { type Activity, joinActivity, type Sums, sumUp } from './totals';

/**
 * A case's requests, each once, whichever of its audit event, its HTTP line and its trace the logs have. A request's row
 * is that of the record that says most of it, and what that one lacks comes from the others.
 *
 * Unless the index was asked for `everyRequest`, only the slow, the failed and the rare have a row. So count with `sums`,
 * and quote and measure with the rows.
 */
export class Requests {
  readonly length: number;
  /** When it arrived. */
  readonly timeMs: Float64Array;
  /** An index into `shapes`. */
  readonly shape: Uint32Array;
  readonly shapes: readonly RequestShape[];
  readonly servers: readonly RequestServer[];
  private bySecond: { sums: Sums; activity: Activity } | undefined;

  private constructor(
    private readonly index: LogIndex,
    private readonly records: RequestRecords,
    private readonly join: Join,
    private readonly found: Servers,
    /** The rows of the API requests, earliest first. A trace of the apiserver's own work has a row, but is not listed. */
    readonly listed: Uint32Array,
    /** NaN for a long-running request, and where no record says. */
    readonly totalMs: Float64Array,
  ) {
    this.length = records.length;
    this.timeMs = records.timeMs;
    this.shape = records.shape;
    this.shapes = index.traffic.shapes.list;
    this.servers = found.list;
  }

  static *of(index: LogIndex, components: Components): Work<Requests> {
    const records = new RequestRecords(index, components.isForeign);
    const { length, firstTrace, timeMs, source, sources } = records;
    const byArrival = yield* sortRows(
      yield* selectRows(length, (row) => row < firstTrace || index.traces.role[row - firstTrace] === TraceRole.Request),
      timeMs.subarray(0, length).includes(NaN) ? timeMs.slice(0, length).map(orLast) : timeMs,
    );
    const join = yield* joinRecords(records, byArrival);
    const servers = yield* findServers(records, join, index, components);
    let listed = yield* filterRows(byArrival, (row) => join.best[row] === row && servers.serverOf[source[row]] >= 0);

    // A record without a latency takes that of another: the HTTP line's, the trace's, or the time until a WatchList opened.
    const borrows =
      records.areMentions ||
      (sources.length > 1 && !sources.every(hasLatency)) ||
      index.traffic.shapes.list.some(({ traits }) => traits & Trait.WatchList);
    const totalMs = borrows ? records.totalMs.slice(0, length) : records.totalMs;
    yield* eachRow(borrows ? length : 0, (row) => {
      const best = join.best[row];
      const { traits } = records.shapeOf(best);
      if (!Number.isNaN(totalMs[best]) || Number.isNaN(totalMs[row])) return;
      if (!(traits & Trait.LongRunning) || traits & Trait.WatchList) totalMs[best] = totalMs[row];
      // A timeout line has only the time of the end.
      if (records.areMentions) timeMs[best] = timeMs[row];
    });
    if (records.areMentions) listed = yield* sortRowsBy(listed, (row) => orLast(timeMs[row]));
    const requests = new Requests(index, records, join, servers, listed, totalMs);
    if (firstTrace > 0 && !records.areMentions) yield* requests.countBySecond();
    return requests;
  }

  /** A case that has only traces seldom needs these, and gets them when they are first asked for. */
  *countBySecond(): Work<{ sums: Sums; activity: Activity }> {
    const { index, records, join, found, listed } = this;
    return (this.bySecond ??= {
      sums: yield* sumUp(index.traffic, records, join, listed, found, this.totalMs),
      activity: yield* joinActivity(index.traffic, found),
    });
  }

  /** Every request, by the second. Where an audit log and HTTP lines cover the same second, as the audit log has them. */
  get sums(): Sums {
    return (this.bySecond ?? finish(this.countBySecond())).sums;
  }

  /** By server, then by the second. */
  get activity(): Activity {
    return (this.bySecond ?? finish(this.countBySecond())).activity;
  }

  /** Whether all that is known of them is what timeout lines and etcd's slow calls mention. */
  get areMentions(): boolean {
    return this.records.areMentions;
  }

  shapeOf(row: number): RequestShape {
    return this.shapes[this.shape[row]];
  }

  /** An index into `servers`. -1 for another component's, and for a trace that is not of an API request. */
  serverOf(row: number): number {
    const trace = row - this.records.firstTrace;
    if (trace >= 0 && this.index.traces.role[trace] !== TraceRole.Request) return -1;
    return this.found.serverOf[this.records.source[row]];
  }

  /** Its arrival, if it has no latency. */
  endOf(row: number): number {
    return this.timeMs[row] + (this.totalMs[row] || 0);
  }

  nameOf(row: number, column: NameColumn): string {
    let name = '';
    for (let link = row + 1; link !== 0 && name === ''; link = this.join.next[link - 1])
      name = this.records.nameOf(link - 1, column);
    return name;
  }

  /** Zero where neither the audit event's annotations nor the HTTP line give it. */
  phaseMs(row: number, phase: (typeof REQUEST_PHASES)[number]): number {
    let durationMs = 0;
    for (let link = row + 1; link !== 0 && durationMs === 0; link = this.join.next[link - 1])
      if (link <= this.records.firstTrace) durationMs = this.records.logged[phase][link - 1];
    return durationMs;
  }

  /** Empty if no record gives it. */
  valueOf(row: number, field: RequestField): string {
    switch (field) {
      case 'client':
      case 'verb':
      case 'resource':
      case 'subresource':
        return this.shapeOf(row)[field];
      case 'code':
        return String(this.shapeOf(row).code || '');
      case 'node':
        return this.servers[this.serverOf(row)]?.node ?? '';
      case 'auditId':
        return chainOf(this.join, row).reduce(
          (id, record) => id || this.index.auditIds.read(this.records.ids, record),
          '',
        );
      default:
        return this.nameOf(row, field);
    }
  }

  /** Whether its latency is known only because it was slow enough for a trace or for annotations. */
  isTimedOnlyIfSlow(row: number): boolean {
    while (Number.isNaN(this.records.totalMs[row]) && this.join.next[row] !== 0) row = this.join.next[row] - 1;
    const source = this.records.sourceOf(row);
    return !hasEveryRequest(source) || !hasLatency(source);
  }

  /** Its row in the index's `traces`, or -1. */
  traceOf(row: number): number {
    while (this.join.next[row] !== 0) row = this.join.next[row] - 1;
    return Math.max(-1, row - this.records.firstTrace);
  }

  /** Where the record stands that says most of it. */
  evidenceOf(row: number): Evidence {
    return this.records.placeOf(row);
  }

  offsetOf(row: number): number {
    const place = this.records.placeOf(row);
    return this.index[place.table].offset[place.row];
  }

  /** The same for all its records, and what sort each is. */
  recordsOf(row: number): (Evidence & Pick<RequestShape, 'basis'>)[] {
    const { records } = this;
    return chainOf(this.join, row).map((one) => ({ ...records.placeOf(one), basis: records.shapeOf(one).basis }));
  }

  /** The request that this is a record of, or -1. */
  rowOf(evidence: Evidence): number {
    return this.join.best[this.records.rowOf(evidence)] ?? -1;
  }

  rowOfTrace(row: number): number {
    return this.join.best[this.records.firstTrace + row];
  }

  /** False for a record that another stands for. */
  isRequest(row: number): boolean {
    return this.join.best[row] === row;
  }

  /** As an incident's evidence, each by the record that says most of it. */
  cite(rows: readonly number[]): EvidenceRows {
    const { firstTrace } = this.records;
    const traces = rows.filter((row) => row >= firstTrace).map((row) => row - firstTrace);
    return { traces: traces.sort((a, b) => a - b), requests: rows.filter((row) => row < firstTrace) };
  }
}
