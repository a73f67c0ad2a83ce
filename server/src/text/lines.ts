import { withLineFeeds } from '../common/strings';
import { LIMITS } from '../model/sink';
import type { Cursor, Line } from '../model/source';
import { endOfFlattenedPiece, lastCut, lastObjectCut, NUL_RUN, PIECE_CHARS } from './cuts';
import { BEYOND_A_BYTE, hasDebris } from './debris';
import type { Anchors } from './reader';
import { FILE_MAP } from './source-map';

export interface LineConsumer {
  readonly anchors: Anchors;
  line(line: Line, mayHoldDebris: boolean): void;
  tooLong(offset: number, line: number): void;
  /** May read whole lines from `start` by itself. It moves `cursor` past them, and returns where they end. */
  skim(chunk: string, start: number, cursor: Cursor): number;
}

/** Less than any header. */
const MIN_RECORD_CHARS = 20;
/** More than nearly any record. */
const MAX_HELD_CHARS = 4096;
/** More than a record's header, so that one is never missed for lying across two windows. */
const OVERLAP_CHARS = 256;

/**
 * Cuts pushed chunks into lines. One line can hold a whole log, so a long one is handed on in pieces, cut between
 * records. Each cut depends only on a window of text from the cut before, and never on the chunking.
 */
export class LineSplitter {
  private pending = '';
  /** The end of the last chunk, to be read as the start of the next. */
  private held = '';
  private isSkipping = false;
  /** The over-long line has records that are objects. A header in it is then only their content. */
  private holdsObjects = false;
  lineOffset: number;

  constructor(
    private readonly consumer: LineConsumer,
    /** Of the text that is pending, or else of the next chunk. */
    public offset: number,
    public line: number,
  ) {
    this.lineOffset = offset;
  }

  /** The line that the next chunk goes on with, and the offset at which that line starts. */
  get position(): { line: number; lineOffset: number } {
    const lines = this.held.split('\n');
    const lastLength = lines[lines.length - 1].length;
    return lines.length === 1
      ? { line: this.line, lineOffset: this.lineOffset }
      : { line: this.line + lines.length - 1, lineOffset: this.offset + this.held.length - lastLength };
  }

  push(text: string): void {
    const whole = this.held + text;
    // Only the next character tells whether a carriage return ends a line by itself.
    this.held = whole.endsWith('\r') ? '\r' : '';
    const chunk = withLineFeeds(whole.slice(0, whole.length - this.held.length));
    const mayHoldDebris = hasDebris(chunk);
    let start = 0;
    for (let newline = chunk.indexOf('\n'); newline >= 0; newline = chunk.indexOf('\n', start)) {
      const isLineStart = this.pending === '' && this.offset === this.lineOffset;
      const maySkim = isLineStart && !mayHoldDebris && newline - start >= MIN_RECORD_CHARS;
      const end = maySkim ? this.consumer.skim(chunk, start, this) : start;
      if (end > start) {
        start = end;
        if (chunk.length - end >= MAX_HELD_CHARS) continue;
        // Most likely the chunk ends inside a record, which can be skimmed once the rest of it has come.
        this.held = restOf(chunk, end) + this.held;
        return;
      }
      this.finishLine(this.pending + chunk.slice(start, newline), mayHoldDebris || !isLineStart);
      this.pending = '';
      start = newline + 1;
    }
    this.pending = this.shorten(this.pending + chunk.slice(start));
  }

  end(): void {
    while (this.held !== '' && this.held !== '\r') this.push('');
    if (this.pending !== '') this.finishLine(this.pending, true);
    this.pending = '';
  }

  fork(consumer: LineConsumer): LineSplitter {
    return Object.assign(new LineSplitter(consumer, 0, 0), this, { consumer });
  }

  private finishLine(wholeText: string, mayHoldDebris: boolean): void {
    let text = this.shorten(wholeText);
    if (this.isSkipping) {
      const header = this.findRecord(text);
      text = this.drop(text, header < 0 ? text.length : header);
      this.isSkipping = false;
    }
    this.emit(text.endsWith('\r') ? text.slice(0, -1) : text, mayHoldDebris);
    this.lineOffset = this.offset += text.length + 1;
    this.line++;
    this.holdsObjects = false;
  }

  /** Hands on or drops the front of an over-long line, and returns the rest. */
  private shorten(text: string): string {
    for (;;) {
      const end = this.isSkipping ? -1 : endOfFlattenedPiece(text, this.consumer.anchors);
      if (end > 0) text = this.emitFront(text, end);
      else if (text.length > LIMITS.recordChars) text = this.cutAtLimit(text);
      else return text;
    }
  }

  private cutAtLimit(text: string): string {
    const window = text.slice(0, LIMITS.recordChars);
    // eslint-disable-next-line no-control-regex
    if (window.startsWith(NUL_RUN)) return this.drop(text, window.search(/[^\x00]|$/));
    const wasSkipping = this.isSkipping;
    const { anchors } = this.consumer;
    this.holdsObjects ||= anchors.objects.isIn(window.slice(0, PIECE_CHARS));
    const cut = wasSkipping ? this.findRecord(window) : (this.holdsObjects ? lastObjectCut : lastCut)(window, anchors);
    this.isSkipping = cut < 0;
    if (cut >= 0) return wasSkipping ? this.drop(text, cut) : this.emitFront(text, cut);
    if (!wasSkipping) this.consumer.tooLong(this.offset, this.line);
    return this.drop(text, window.length - OVERLAP_CHARS);
  }

  private findRecord(text: string): number {
    const { anchors } = this.consumer;
    return this.holdsObjects ? anchors.objects.findStart(text, 0) : anchors.findHeader(text, 0);
  }

  private emitFront(text: string, length: number): string {
    const front = text.slice(0, length);
    this.emit(front, hasDebris(front));
    return this.drop(text, length);
  }

  private drop(text: string, length: number): string {
    this.offset += length;
    return text.slice(length);
  }

  private emit(text: string, mayHoldDebris: boolean): void {
    const line = { text, map: FILE_MAP, index: this.offset, line: this.line, lineOffset: this.lineOffset };
    this.consumer.line(line, mayHoldDebris);
  }
}

/** A piece of a string that V8 holds in two bytes a character stays so, and would widen every later chunk that it is joined to. */
function restOf(chunk: string, start: number): string {
  const rest = chunk.slice(start);
  return BEYOND_A_BYTE.test(chunk) && !BEYOND_A_BYTE.test(rest) ? Buffer.from(rest, 'latin1').toString('latin1') : rest;
}
