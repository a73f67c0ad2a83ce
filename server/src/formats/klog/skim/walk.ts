import type { Cursor } from '../../../model/source';
import { codesOf } from '../../../text/numbers';
import { type KlogEntry, entryAt } from '../entry';
import { levelOfHeader, pidOfHeader, stampOfHeader } from './header';
import { bytes } from './text-bytes';

const [RETURN] = codesOf('\r');

/** Goes through skimmed text line by line, and keeps the cursor in the file level with it. */
export class Walk {
  constructor(
    private readonly text: string,
    /** In `text`. */
    public at: number,
    private readonly cursor: Cursor,
    private readonly isFlattened: boolean,
    private readonly source: string,
  ) {}

  /** Goes past the line whose line break is at `end`. */
  pass(end: number): void {
    const { cursor } = this;
    cursor.offset += end + 1 - this.at;
    this.at = end + 1;
    if (this.isFlattened) return;
    cursor.line++;
    cursor.lineOffset = cursor.offset;
  }

  takeLine(end: number, kind: KlogEntry['kind'], bodyStart: number): KlogEntry {
    const text = this.text.slice(this.at, bytes[end - 1] === RETURN ? end - 1 : end);
    const entry = entryAt(text, this.cursor, this.source, kind, bodyStart - this.at);
    this.pass(end);
    return entry;
  }

  /** The same for a line that starts with a header. */
  takeRecord(messageStart: number, end: number, kind?: KlogEntry['kind'], bodyStart = this.at - 1): KlogEntry {
    const header = this.at;
    const entry = this.takeLine(end, kind, bodyStart);
    entry.messageStart = messageStart - header;
    entry.level = levelOfHeader(header);
    // A trace has a better date of its own.
    if (!kind) entry.stamp = stampOfHeader(header);
    entry.pid = pidOfHeader(header);
    return entry;
  }
}
