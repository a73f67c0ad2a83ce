import type { LogRecord } from './record';
import type { Trace } from './trace';

/** Text that the parser could make nothing of. */
export interface Skipped {
  reason: 'not-understood' | 'too-long' | 'too-deep';
  offset: number;
  line: number;
  source: string;
}

/** Takes what the parser finds. Records arrive in file order, and so do traces, but traces arrive later. */
export interface LogSink {
  record(record: LogRecord): void;
  trace(trace: Trace): void;
  skipped(skipped: Skipped): void;
}

/** Past these, a record is skipped with a notice. Real ones stay far below. */
export const LIMITS = {
  recordChars: 2 * 1024 * 1024,
  recordLines: 10_000,
  nesting: 64,
};
