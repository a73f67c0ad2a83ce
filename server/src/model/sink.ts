import type { Level, LogRecord } from './record';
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
  /** For a sink that has no use for some records but to count them. */
  readonly quiet?: {
    /** Each list holds the kinds that may share a run. */
    messages: readonly QuietMessages[][];
    /** Stands for `count` such records, which follow the last one given, in the same second and process. */
    count(count: number): void;
  };
}

/** A kind of klog record, in the source of regular expressions without groups that capture. */
export interface QuietMessages {
  level: Level;
  /** What its message starts with, and what holds at its end. */
  start: string;
  end?: string;
}

/** Past these, a record is skipped with a notice. Real ones stay far below. */
export const LIMITS = {
  recordChars: 2 * 1024 * 1024,
  recordLines: 10_000,
  nesting: 64,
};
