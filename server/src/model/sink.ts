import type { Level, LogRecord, Syntax } from './record';
import type { LoggedRequest } from './request';
import type { Line } from './source';
import type { Stamp } from './time';
import type { Trace } from './trace';

/** Text that the parser could make nothing of. */
export interface Skipped {
  /** `not-understood` may be a record of some format, and `other-text` is none: a heading, a table, a script's output. */
  reason: 'other-text' | 'not-understood' | 'damaged-record' | 'too-long' | 'too-deep' | 'damaged-event' | 'truncated';
  offset: number;
  line: number;
  source: string;
}

/** Takes what the parser finds. Records arrive in file order, and so do traces, but traces arrive later. */
export interface LogSink {
  record(record: LogRecord): void;
  trace(trace: Trace): void;
  skipped(skipped: Skipped): void;
  /** `line` is where the event starts. */
  auditEvent?(request: LoggedRequest, line: Line, source: string): void;
  /** The log's clock read `stamp` at this moment, by a prefix or a field that states its zone. */
  zone?(stamp: Stamp, utcMs: number): void;
  /** Offered by a sink that only counts most records, and so spares the parser the making of them. */
  readonly counter?: RecordCounter;
}

export interface RecordCounter {
  /** Whether the message between `start` and `end` need only be counted. It has the second and the pid of the record before. */
  isQuiet(level: Level, text: string, start: number, end: number): boolean;
  quietRecords(count: number, earliest: Stamp, latest: Stamp): void;
}

/** Past these, a record is skipped with a notice. Real ones stay far below. */
export const LIMITS = {
  recordChars: 2 * 1024 * 1024,
  recordLines: 10_000,
  nesting: 64,
};

/** A format whose records can stand among klog's, and share its prefixes, wrappers and sections. */
export interface GuestFormat {
  /** For a record whose header came in the fields of a wrapper. Undefined if it is not of this format. */
  syntaxOf?(record: LogRecord): Syntax | undefined;
  /** For a line without a klog header. Empty if it is not of this format. */
  recordsOf(line: Line, source: string, section: string): LogRecord[];
  /** For a line that would otherwise be taken for a wrapper around other text. */
  unwrappedRecordOf?(line: Line, source: string): LogRecord | undefined;
  /** The time in the header of such a line, as ISO 8601. */
  timeOf?(text: string): string | undefined;
}
