import { expectedFormatOf } from '../components/paths';
import type { Work } from '../common/work';
import { diagnose, type Diagnosis } from '../diagnosis/diagnose';
import { LogParser } from '../formats/parser';
import { beginFile } from '../index/files';
import { type IndexOptions, LogIndex } from '../index/log-index';
import type { FileName } from '../model/place';

/** Small enough to stay in the processor's cache and to be collected young. */
export const CHUNK_SIZE = 64 * 1024;

const SNIFFED_CHARS = 1024;

/** Takes a log's text as it comes, and can say at any point what it shows so far. */
export class LogFeed {
  readonly index: LogIndex;
  /** How many characters were pushed. */
  length = 0;
  private readonly parser: LogParser;
  private dropProvisionalTail: (() => void) | undefined;

  constructor(options: IndexOptions) {
    this.index = new LogIndex(options);
    this.parser = new LogParser(this.index);
  }

  get position(): { line: number; lineOffset: number } {
    return this.parser.position;
  }

  /** The text that follows is that of this file, less its first `repeated` characters and lines, which the log has already. */
  beginFile(name: FileName, repeated = { offset: 0, line: 0 }): void {
    this.reopen();
    const { index, length } = this;
    const file = beginFile(name, length, length - repeated.offset, this.position.line - repeated.line);
    index.writers.expected = expectedFormatOf(name.path);
    index.files = length === 0 ? [file] : [...index.files, file];
  }

  push(chunk: string): void {
    // Part of a character decodes to nothing, and must not outdate the diagnosis.
    if (chunk === '') return;
    this.reopen();
    if (this.length < SNIFFED_CHARS)
      this.index.isBinary ||= /[\0\ufffd]/.test(chunk.slice(0, SNIFFED_CHARS - this.length));
    this.length += chunk.length;
    this.parser.push(chunk);
  }

  /** The compressed data of the file ended before its text did. */
  noteTruncation(): void {
    this.reopen();
    this.index.skipped({
      reason: 'truncated',
      offset: Math.max(0, this.length - 1),
      line: this.position.line,
      source: '',
    });
  }

  /** Takes the text to end here. The next push takes that back, and outdates whatever was made of the index. */
  endForNow(): LogIndex {
    if (!this.dropProvisionalTail) {
      this.dropProvisionalTail = this.index.mark();
      this.parser.peek(this.index);
      this.index.end = { offset: this.length, line: this.position.line };
    }
    return this.index;
  }

  *diagnose(): Work<Diagnosis> {
    const index = this.endForNow();
    yield;
    return yield* diagnose([index]);
  }

  private reopen(): void {
    this.dropProvisionalTail?.();
    this.dropProvisionalTail = undefined;
  }
}
