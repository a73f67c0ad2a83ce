// What is kept of a log: where things are and a few numbers each. Detail is parsed again when it is asked for.
import { partitionPoint } from '../common/rows';
import { createTable, type Table } from '../common/table';
import type { Footprint, Span } from '../model/source';
import { ASPECTS } from './aspects';
import { AUDIT_ID } from './audit-ids';
import { REQUEST_DETAILS, REQUEST_RECORD, TRACE_SHARES } from './requests/tables';

const RECORD = {
  /** Of its first anchor. Rows are in this order. */
  offset: Float64Array,
  /** The text to parse again starts this far before `offset`, and is this long. */
  extentLead: Uint32Array,
  extentLength: Uint32Array,
  line: Uint32Array,
  column: Uint32Array,
  /** On the log's timeline; for a trace, its start. NaN where the log has no time. */
  timeMs: Float64Array,
  writer: Uint16Array,
};
export type RecordTable = Table<typeof RECORD>;

const TRACES = {
  ...RECORD,
  ...REQUEST_RECORD,
  role: Uint8Array,
  /** An index into CATEGORIES. */
  dominant: Uint8Array,
  /** One of its steps carries an error. */
  hasFailed: Uint8Array,
  ...ASPECTS,
  /** What the index's `onTrace` returned for it. */
  shelved: Uint32Array,
};

/** An interval within a trace. */
const INTERVAL = { trace: Uint32Array, startMs: Float64Array, durationMs: Float32Array };
const WAITS = { ...INTERVAL, kind: Uint8Array };
/** For a call that got an answer, the duration is the webhook's own time. For any other it is an upper bound. */
const WEBHOOK_CALLS = { ...INTERVAL, webhook: Uint32Array, isAnswered: Uint8Array };

const WEBHOOK_LINES = {
  ...RECORD,
  // Numbers in `subjects`.
  webhook: Uint32Array,
  service: Uint32Array,
  // Indexes into WEBHOOK_LINE_KINDS and CAUSES.
  kind: Uint8Array,
  cause: Uint8Array,
};

/** Records that a rule matched. */
const MESSAGES = { ...RECORD, rule: Uint8Array, subject: Uint32Array, detail: Uint16Array, durationMs: Float32Array };

/** Every record outside the traces. Only an editor needs this table and the next. */
const OTHER_RECORDS = { ...RECORD, ...AUDIT_ID, lastLine: Uint32Array, isRoutine: Uint8Array };
const TRACE_FOLDS = { firstLine: Uint32Array, lastLine: Uint32Array, shape: Uint8Array };

const REQUESTS = { ...RECORD, ...REQUEST_RECORD, ...REQUEST_DETAILS };

export class Tables {
  readonly traces = createTable(TRACES);
  readonly waits = createTable(WAITS);
  readonly webhookCalls = createTable(WEBHOOK_CALLS);
  readonly webhookLines = createTable(WEBHOOK_LINES);
  readonly messages = createTable(MESSAGES);
  readonly records = createTable(OTHER_RECORDS);
  /** Audit events and HTTP lines: of the slow, the failed and the rare, or with `everyRequest` all. */
  readonly requests = createTable(REQUESTS);
  /** The messages that mention a request, in a log that had no other record of one until then. */
  readonly mentions = createTable({ ...REQUESTS, isAbort: Uint8Array });
  readonly traceShares = createTable(TRACE_SHARES);
  readonly traceFolds = createTable(TRACE_FOLDS);

  protected get tables(): Pick<RecordTable, 'length' | 'truncate'>[] {
    return [
      this.traces,
      this.waits,
      this.webhookCalls,
      this.webhookLines,
      this.messages,
      this.records,
      this.requests,
      this.mentions,
      this.traceShares,
      this.traceFolds,
    ];
  }
}

export function addRecordRow(table: RecordTable, footprint: Footprint, timeMs: number, writer: number): number {
  const row = table.addRow();
  table.offset[row] = footprint.offset;
  // Both are zero throughout a plain log, and then take no memory.
  if (footprint.column > 0) table.column[row] = footprint.column;
  if (footprint.offset > footprint.extentStart) table.extentLead[row] = footprint.offset - footprint.extentStart;
  table.extentLength[row] = footprint.extentEnd - footprint.extentStart;
  table.line[row] = footprint.line;
  table.timeMs[row] = timeMs;
  table.writer[row] = writer;
  return row;
}

export function extentOfRow(table: RecordTable, row: number): Span {
  const start = table.offset[row] - table.extentLead[row];
  return { start, end: start + table.extentLength[row] };
}

/** How many rows start at or before `offset`. */
export function rowsUpTo(table: RecordTable, offset: number): number {
  return partitionPoint(table.length, (row) => table.offset[row] <= offset);
}

/** The row that starts at `offset`, if any does. */
export function rowAt(table: RecordTable, offset: number): number | undefined {
  const row = rowsUpTo(table, offset) - 1;
  return row >= 0 && table.offset[row] === offset ? row : undefined;
}
