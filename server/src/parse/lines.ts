import { LIMITS } from '../model/sink';
import type { Line } from '../model/source';
import { withLineFeeds } from '../model/text';
import { findKlogHeader } from './anchors';
import type { Cursor } from './shortcuts';
import { FILE_MAP } from './source-map';
import { hasDebris } from './debris';

export interface LineConsumer {
  line(line: Line, mayHoldDebris: boolean): void;
  tooLong(offset: number, line: number): void;
  /** May read whole lines from `start` by itself. It moves `cursor` past them, and returns where they end. */
  shortcut(chunk: string, start: number, cursor: Cursor): number;
}

const NUL_RUN = '\0'.repeat(64);
/** More than a klog header, so that one is never missed for lying across two windows. */
const OVERLAP_CHARS = 256;

/**
 * Cuts pushed chunks into lines. One line can hold a whole log, so a line past the record limit is handed on in
 * pieces, cut between records. Each cut depends only on the window of text before it, and never on the chunking.
 */
export class LineSplitter {
  private pending = '';
  private heldReturn = '';
  private isSkipping = false;
  lineOffset: number;

  constructor(
    private readonly consumer: LineConsumer,
    /** Of the text that is pending, or else of the next chunk. */
    public offset: number,
    public line: number,
  ) {
    this.lineOffset = offset;
  }

  push(text: string): void {
    // Only the next character tells whether a carriage return ends a line by itself.
    const whole = this.heldReturn + text;
    this.heldReturn = whole.endsWith('\r') ? '\r' : '';
    const chunk = withLineFeeds(whole.slice(0, whole.length - this.heldReturn.length));
    let start = 0;
    let newline = chunk.indexOf('\n');
    if (newline >= 0) {
      const mayHoldDebris = hasDebris(chunk);
      this.finishLine(this.pending + chunk.slice(0, newline), mayHoldDebris || hasDebris(this.pending));
      this.pending = '';
      start = newline + 1;
      for (;;) {
        if (!mayHoldDebris) start = this.takeShortcuts(chunk, start);
        newline = chunk.indexOf('\n', start);
        if (newline < 0) break;
        this.finishLine(chunk.slice(start, newline), mayHoldDebris);
        start = newline + 1;
      }
    }
    this.pending = this.shorten(this.pending + chunk.slice(start));
  }

  end(): void {
    if (this.pending !== '') this.finishLine(this.pending, true);
    this.pending = '';
  }

  fork(consumer: LineConsumer): LineSplitter {
    return Object.assign(new LineSplitter(consumer, 0, 0), this, { consumer });
  }

  private finishLine(wholeText: string, mayHoldDebris: boolean): void {
    let text = wholeText.length > LIMITS.recordChars ? this.shorten(wholeText) : wholeText;
    if (this.isSkipping) {
      const header = findKlogHeader(text, 0);
      text = this.drop(text, header < 0 ? text.length : header);
      this.isSkipping = false;
    }
    this.emit(text.endsWith('\r') ? text.slice(0, -1) : text, mayHoldDebris);
    this.lineOffset = this.offset += text.length + 1;
    this.line++;
  }

  private takeShortcuts(chunk: string, from: number): number {
    let start = from;
    for (let end; (end = this.consumer.shortcut(chunk, start, this)) > start;) start = end;
    this.lineOffset = this.offset;
    return start;
  }

  /** Hands on or drops the front of an over-long line, and returns the rest. */
  private shorten(text: string): string {
    while (text.length > LIMITS.recordChars) {
      const window = text.slice(0, LIMITS.recordChars);
      const cut = this.isSkipping ? findKlogHeader(window, 0) : lastCut(window);
      if (window.startsWith(NUL_RUN)) {
        // eslint-disable-next-line no-control-regex
        text = this.drop(text, window.search(/[^\x00]|$/));
      } else if (cut < 0) {
        if (!this.isSkipping) this.consumer.tooLong(this.offset, this.line);
        this.isSkipping = true;
        text = this.drop(text, window.length - OVERLAP_CHARS);
      } else {
        if (!this.isSkipping) this.emit(window.slice(0, cut), hasDebris(window));
        this.isSkipping = false;
        text = this.drop(text, cut);
      }
    }
    return text;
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

/** The last place in `window` that lies between two records, or -1. */
function lastCut(window: string): number {
  const nuls = window.indexOf(NUL_RUN);
  if (nuls > 0) return nuls;
  if (/^\s*[[{]+\s*"/.test(window.slice(0, 64))) {
    const cut = Math.max(...['},{"', '}, {"', '} {"', '],["'].map((boundary) => window.lastIndexOf(boundary)));
    if (cut > 0) return window.indexOf('"', cut) - 1;
  }
  // The last header is nearly always near the end, so the whole window is searched only when it is not.
  for (const from of [window.length - 16_384, 1]) {
    let last = -1;
    for (let at = findKlogHeader(window, from); at >= 0; at = findKlogHeader(window, at + 1)) last = at;
    if (last > 0) return last;
  }
  return -1;
}
