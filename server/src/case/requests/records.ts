import type { AuditIdTable } from '../../index/audit-ids';
import type { LogIndex } from '../../index/log-index';
import type { DETAIL_NAMES, RequestSource, SHARED_NAMES } from '../../index/requests/tables';
import { rowAt } from '../../index/tables';
import type { Evidence } from '../../model/finding';
import { isMention, type RequestShape, type RequestTarget } from '../../model/request';

export type NameColumn = (typeof SHARED_NAMES)[number] | (typeof DETAIL_NAMES)[number];

/**
 * The index's audit events and HTTP lines, and after them its traces, as the rows of one table. Where a case has no such
 * record of any request, its timeout lines and etcd's slow calls come first instead. Those only mention a request.
 */
export class RequestRecords {
  readonly length: number;
  readonly areMentions: boolean;
  /** The rows before the traces. */
  readonly logged: LogIndex['requests'];
  /** The row of the index's first trace. */
  readonly firstTrace: number;
  /** When the request arrived, or its trace started. */
  readonly timeMs: Float64Array;
  readonly totalMs: Float64Array;
  readonly shape: Uint32Array;
  readonly source: Uint16Array;
  readonly ids: AuditIdTable;
  readonly sources: readonly RequestSource[];

  constructor(
    private readonly index: LogIndex,
    isForeign: readonly boolean[],
  ) {
    const { traces, traffic } = index;
    this.areMentions =
      index.mentions.length > 0 && traffic.sources.every((one) => isMention(one) || isForeign[one.writer]);
    const requests = (this.logged = this.areMentions ? index.mentions : index.requests);
    const length = (this.length = requests.length + traces.length);
    this.firstTrace = requests.length;
    this.sources = index.traffic.sources;
    /** A case that has only one of the two is not copied. */
    const both = <Column extends Float64Array | Uint32Array | Uint16Array>(first: Column, second: Column): Column => {
      if (requests.length === 0 || traces.length === 0) return requests.length === 0 ? second : first;
      const column = new (first.constructor as new (length: number) => Column)(length);
      column.set(first.subarray(0, requests.length));
      column.set(second.subarray(0, traces.length), requests.length);
      return column;
    };
    // A timeout line has only the time of its request's end. That is corrected in place after the join, hence the copy.
    this.timeMs = both(this.areMentions ? requests.timeMs.slice() : requests.timeMs, traces.timeMs);
    this.totalMs = both(requests.totalMs, traces.totalMs);
    this.shape = both(requests.shape, traces.shape);
    this.source = both(requests.source, traces.source);
    const [audit0, audit1, audit2, audit3] = (['audit0', 'audit1', 'audit2', 'audit3'] as const).map((word) =>
      both(requests[word], traces[word]),
    );
    this.ids = { length, audit0, audit1, audit2, audit3 };
  }

  placeOf(row: number): Evidence {
    if (row >= this.firstTrace) return { table: 'traces', row: row - this.firstTrace };
    if (!this.areMentions) return { table: 'requests', row };
    return { table: 'messages', row: rowAt(this.index.messages, this.logged.offset[row]) ?? 0 };
  }

  /** -1 for what is no record of a request. */
  rowOf({ table, row }: Evidence): number {
    if (table === 'traces') return this.firstTrace + row;
    if (!this.areMentions) return table === 'requests' ? row : -1;
    return table === 'messages' ? (rowAt(this.logged, this.index.messages.offset[row]) ?? -1) : -1;
  }

  shapeOf(row: number): RequestShape {
    return this.index.traffic.shapes.list[this.shape[row]];
  }

  sourceOf(row: number): RequestSource {
    return this.sources[this.source[row]];
  }

  isOpening(row: number): boolean {
    return row < this.firstTrace && this.logged.isOpening[row] === 1;
  }

  callOf(row: number): Pick<RequestTarget, 'verb' | 'resource' | 'namespace'> {
    const { verb, resource } = this.shapeOf(row);
    return { verb, resource, namespace: resource === 'namespaces' ? '' : this.nameOf(row, 'namespace') };
  }

  nameOf(row: number, column: NameColumn): string {
    const { index } = this;
    const trace = row - this.firstTrace;
    if (trace < 0) return index.traffic.names.nameOf(this.logged[column][row]);
    if (column === 'namespace') {
      // The apiserver takes a Namespace to lie in itself, once it is there.
      const { resource, verb } = this.shapeOf(row);
      return resource === 'namespaces' && verb !== 'create'
        ? this.nameOf(row, 'objectName')
        : index.nameOf(trace, column);
    }
    const isShared = column === 'userAgent' || column === 'address' || column === 'objectName';
    return isShared ? index.traffic.names.nameOf(index.traces[column][trace]) : '';
  }
}
