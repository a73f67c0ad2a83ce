import type { LogSink } from '../model/sink';
import { Assembler } from './assembler';
import { withoutDebris } from './debris';
import { type LineConsumer, LineSplitter } from './lines';
import { QuietRuns } from './quiet-runs';
import { Segmenter } from './segmenter';
import { Unwrapper } from './unwrapper';
import type { Envelope } from './wrappers/wrapper';

const NO_ENVELOPE: Envelope = { source: '' };

/**
 * Text in, records and traces out: lines → unwrapper → segmenter → assembler → blocks → sink.
 * Any chunking gives the same result as a single push.
 */
export class LogParser {
  private assembler: Assembler;
  private unwrapper: Unwrapper;
  private lines: LineSplitter;
  private readonly quietRuns: QuietRuns | undefined;

  /** `offset` and `line` say where the first chunk stands, when it is not the start of the log. */
  constructor(sink: LogSink, offset = 0, line = 0) {
    this.quietRuns = sink.quiet && new QuietRuns(sink.quiet.messages);
    this.assembler = new Assembler(sink);
    this.unwrapper = new Unwrapper(new Segmenter(this.assembler));
    this.lines = new LineSplitter(this.consumer, offset, line);
  }

  /** The line that the next chunk goes on with, and the offset at which that line starts. */
  get position(): { line: number; lineOffset: number } {
    return { line: this.lines.line, lineOffset: this.lines.lineOffset };
  }

  push(chunk: string): void {
    this.lines.push(chunk);
  }

  end(): void {
    this.lines.end();
    this.unwrapper.flush();
    this.assembler.end();
  }

  /** Gives `sink` what `end()` would give now, and leaves this parser ready for more. */
  peek(sink: LogSink): void {
    const copy = new LogParser(sink);
    copy.assembler = this.assembler.fork(sink);
    copy.unwrapper = this.unwrapper.fork(new Segmenter(copy.assembler));
    copy.lines = this.lines.fork(copy.consumer);
    copy.end();
  }

  private readonly consumer: LineConsumer = {
    line: (line, mayHoldDebris) => this.unwrapper.read(mayHoldDebris ? withoutDebris(line) : line, NO_ENVELOPE),
    tooLong: (offset, line) => this.assembler.tooLong(offset, line),
    endOfQuietRun: (chunk, start) =>
      this.quietRuns && chunk[start] !== 'T' && !this.unwrapper.isOpen ? this.quietRuns.endOfRun(chunk, start) : -1,
    quietLines: (count) => this.assembler.quietRecords(count),
  };
}
