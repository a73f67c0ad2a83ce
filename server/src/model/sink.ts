import type { Level, LogRecord } from './record';
import type { Stamp } from './time';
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
  /** For a sink that has no use for some records but to count them. It may be given them either way. */
  readonly quiet?: {
    /** Each kind lists the messages that may share a run. */
    kinds: readonly QuietMessages[][];
    add(run: QuietRun): void;
  };
}

/** Neighbouring records of one process, within one second. */
export interface QuietRun {
  /** An index into `kinds`. */
  kind: number;
  count: number;
  offset: number;
  source: string;
  pid: number;
  first: Stamp;
  last: Stamp;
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
