import type { LogSink } from '../model/sink';
import { Assembler } from './assembler';
import { withoutDebris } from './debris';
import { type LineConsumer, LineSplitter } from './lines';
import { Segmenter } from './segmenter';
import { Shortcuts } from './shortcuts';
import { Unwrapper } from './unwrapper';
import type { Envelope } from './wrappers/wrapper';

/** A shortcut stays inside one chunk, and so far below the limits on a record. */
const MAX_CHUNK_CHARS = 65_536;
const NO_ENVELOPE: Envelope = { source: '' };

/**
 * Text in, records and traces out: lines → unwrapper → segmenter → assembler → blocks → sink.
 * Any chunking gives the same result as a single push.
 */
export class LogParser {
  private assembler: Assembler;
  private unwrapper: Unwrapper;
  private lines: LineSplitter;
  private readonly shortcuts: Shortcuts;

  /** `offset` and `line` say where the first chunk stands, when it is not the start of the log. */
  constructor(sink: LogSink, offset = 0, line = 0) {
    this.assembler = new Assembler(sink);
    this.shortcuts = new Shortcuts(this.assembler, sink.quiet);
    this.unwrapper = new Unwrapper(new Segmenter(this.assembler));
    this.lines = new LineSplitter(this.consumer, offset, line);
  }

  /** The line that the next chunk goes on with, and the offset at which that line starts. */
  get position(): { line: number; lineOffset: number } {
    return { line: this.lines.line, lineOffset: this.lines.lineOffset };
  }

  push(chunk: string): void {
    for (let at = 0; at < chunk.length; at += MAX_CHUNK_CHARS) this.lines.push(chunk.slice(at, at + MAX_CHUNK_CHARS));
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
    shortcut: (chunk, start, cursor) => {
      const level = chunk.charAt(start);
      return (level === 'I' || level === 'W') && !this.unwrapper.isOpen
        ? this.shortcuts.read(chunk, start, cursor)
        : start;
    },
  };
}
