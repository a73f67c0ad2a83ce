import { Summarizer } from '../analysis/chapters/summarizer';
import { type IndexOptions, LogIndex } from '../analysis/index/log-index';
import type { Summary } from '../analysis/summary';
import type { Work } from '../analysis/work';
import type { LogSink } from '../model/sink';
import type { Trace } from '../model/trace';
import { LogParser } from '../parse/parser';

/** Small enough to stay in the processor's cache and to be collected young. */
export const CHUNK_SIZE = 64 * 1024;

/** Takes a log's text as it comes, and can say at any point what it shows so far. */
export class LogFeed {
  readonly index: LogIndex;
  /** How many characters were pushed. */
  length = 0;
  private readonly parser: LogParser;
  private readonly sink: LogSink;
  private readonly summarizer: Summarizer;
  private dropProvisionalTail: (() => void) | undefined;

  /** `onTrace` sees each trace in full, right after the index has given it a row. */
  constructor(options: IndexOptions, onTrace?: (trace: Trace, row: number) => void) {
    const index = (this.index = new LogIndex(options));
    this.sink = !onTrace
      ? index
      : {
          record: (record) => index.record(record),
          skipped: (skipped) => index.skipped(skipped),
          trace: (trace) => {
            index.trace(trace);
            onTrace(trace, index.traces.length - 1);
          },
        };
    this.parser = new LogParser(this.sink);
    this.summarizer = new Summarizer(index);
  }

  get position(): { line: number; lineOffset: number } {
    return this.parser.position;
  }

  push(chunk: string): void {
    // Part of a character decodes to nothing, and must not outdate the summary.
    if (chunk === '') return;
    this.dropProvisionalTail?.();
    this.dropProvisionalTail = undefined;
    this.length += chunk.length;
    this.parser.push(chunk);
  }

  /** Takes the text to end here. The next push takes that back, and outdates the summary. */
  *settle(): Work<Summary> {
    if (!this.dropProvisionalTail) {
      this.dropProvisionalTail = this.index.mark();
      this.parser.peek(this.sink);
      yield;
    }
    return yield* this.summarizer.summarize();
  }
}
