import type { Line } from '../../model/source';
import { isFurtherPiece } from '../cuts';
import { codesOf } from '../numbers';
import { sourceOfPrefix } from '../prefix';
import type { Anchors } from '../reader';
import { extentOf, sliceLine } from '../source-map';
import { findClosingQuote } from './escapes';
import { EntryReader, type JsonEntry } from './json-entry';
import { pathToObject, skipSealed } from './json-object';
import { stringStartBefore } from './quoted';
import { joinSources, type Unwrapped, type Wrapper } from './wrapper';

const OBJECT_START = /\{\s*"/;
const DOCUMENT_START = /^\s*(?:\[\s*)*(?:\{\s*"|[[{]\s*$)/;
const INSIDE_DOCUMENT = /^\s*(?:[{}\]",]|\[\s*(?:[[{"\]]|$)|(?:-?[\d.]+|true|false|null),?\s*$|$)/;
const [COMMA, COLON, SPACE, BYTE_ORDER_MARK, OPEN_OBJECT, OPEN_ARRAY, CLOSE_OBJECT, CLOSE_ARRAY, QUOTE] =
  codesOf(',: \ufeff{[}]"');
const MAX_DEPTH = 64;
const MAX_MEMBERS = 256;
const NO_KEYS: readonly string[] = [];

/** An open object or array. */
interface Frame {
  isObject: boolean;
  /** The nearest object that is not a member's value: one log entry, if anything. */
  entry: JsonEntry | undefined;
  /** The keys that lead to it from that entry. */
  path: readonly string[];
  /** Where it starts, and under which key of its parent. */
  line: Line;
  start: number;
  key: string | undefined;
}

/**
 * Finds log entries in JSON of any layout: one object a line, behind a prefix, pretty-printed or a whole export on one
 * line. It scans instead of parsing, because an export can be gigabytes, is often cut off, and positions are needed.
 */
export class JsonWrapper implements Wrapper {
  private frames: Frame[] = [];
  private key: string | undefined;
  private source = '';
  /** How many brackets of a sealed value are open. */
  private sealed = 0;
  private readonly entries: EntryReader;

  constructor(private readonly anchors: Anchors) {
    this.entries = new EntryReader(anchors);
  }

  get isOpen(): boolean {
    return this.frames.length > 0 || this.entries.isOpen;
  }

  read(line: Line, outerSource: string, out: Unwrapped): boolean {
    const { text } = line;
    if (this.frames.length > 0 && (!INSIDE_DOCUMENT.test(text) || this.breaksOffRecord(line))) this.closeAll(out);
    const wasOpen = this.frames.length > 0;
    if (!wasOpen && this.entries.readUsual(line, outerSource, out)) return true;
    const from = wasOpen ? 0 : documentStart(text, this.anchors);
    if (from < 0) {
      this.flush(out);
      return false;
    }
    if (!wasOpen)
      this.source = from === 0 ? outerSource : joinSources(outerSource, sourceOfPrefix(text.slice(0, from)));

    const readBefore = this.entries.count;
    const to = this.scan(line, from, out);
    if (!wasOpen && this.frames.length === 0 && this.entries.count === readBefore) return false;
    if (to < text.length && /\w/.test(text.slice(to))) out(sliceLine(line, to), { source: this.source });
    return true;
  }

  flush(out: Unwrapped): void {
    this.closeAll(out);
    this.entries.flush(out);
  }

  fork(): Wrapper {
    const copies = new Map<JsonEntry | undefined, JsonEntry>();
    for (const { entry } of this.frames) if (entry) copies.set(entry, { ...entry, members: [...entry.members] });
    const frames = this.frames.map((frame) => ({ ...frame, entry: copies.get(frame.entry) }));
    return Object.assign(new JsonWrapper(this.anchors), this, { frames, entries: this.entries.fork() });
  }

  /** Whether the line starts a record, though the one before is unfinished. */
  private breaksOffRecord(line: Line): boolean {
    const { text } = line;
    if (!text.startsWith('{"')) return false;
    const { objects } = this.anchors;
    if (isFurtherPiece(line) && objects.findStart(text.slice(0, 100), 0) !== 0) return false;
    if (this.sealed > 0 || objects.marks.has(this.key ?? '')) return true;
    return this.top.entry !== undefined && pathToObject(this.top.entry.members, objects) !== undefined;
  }

  private get isSealedValue(): boolean {
    return this.key !== undefined && this.anchors.objects.isSealed(this.key, this.top.key);
  }

  /** Returns where the JSON on this line ends. */
  private scan(line: Line, from: number, out: Unwrapped): number {
    const { text } = line;
    for (let at = from; at < text.length; at++) {
      if (this.sealed > 0) [at, this.sealed] = skipSealed(text, at, this.sealed);
      if (at === text.length) break;
      const code = text.charCodeAt(at);
      if (code === COMMA || code === COLON || code <= SPACE || code === BYTE_ORDER_MARK) continue;
      if (code === OPEN_OBJECT || code === OPEN_ARRAY) this.open(line, at, out);
      else if (this.frames.length === 0) return at;
      else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) this.close(line, at + 1, out);
      else if (code === QUOTE) {
        const quote = findClosingQuote(text, at + 1);
        if (quote >= 0 && this.key === undefined && this.top.isObject) this.key = text.slice(at + 1, quote);
        else this.value(line, at, quote < 0 ? text.length : quote + 1, out);
        if (quote < 0) this.closeAll(out);
        at = quote < 0 ? text.length : quote;
      } else {
        const start = at;
        while (at + 1 < text.length && !',}] "'.includes(text[at + 1])) at++;
        this.value(line, start, at + 1, out);
      }
    }
    return text.length;
  }

  private get top(): Frame {
    return this.frames[this.frames.length - 1];
  }

  private open(line: Line, start: number, out: Unwrapped): void {
    if (this.isSealedValue) {
      this.sealed = 1;
      this.key = undefined;
      return;
    }
    // A value without a key: the object before it was cut off.
    const isStray = this.frames.length > 0 && this.top.isObject && this.key === undefined;
    if (isStray || this.frames.length >= MAX_DEPTH) this.closeAll(out);
    const parent = this.frames.at(-1);
    const isObject = line.text[start] === '{';
    const isEntry = isObject && !parent?.isObject;
    const entry = isEntry ? { members: [], extent: extentOf(line, start), source: this.source } : parent?.entry;
    const path = isEntry ? NO_KEYS : [...(parent?.path ?? NO_KEYS), this.key ?? ''];
    this.frames.push({ isObject, entry, path, line, start, key: this.key });
    this.key = undefined;
  }

  private close(line: Line, end: number, out: Unwrapped, isCutOff = false): void {
    const frame = this.top;
    this.frames.pop();
    this.key = undefined;
    if (frame.entry && frame.path.length === 0) {
      const { members, extent, source } = frame.entry;
      if (members.length === 0) return;
      const entry = { members, extent: { start: extent.start, end: extentOf(line, end, end).end }, source };
      if (!this.entries.readObject(entry, sliceLine(frame.line, frame.start), isCutOff, out))
        this.entries.read(entry, out);
    } else if (frame.key !== undefined && frame.line === line) {
      this.key = frame.key;
      this.value(line, frame.start, end, out);
    }
  }

  private closeAll(out: Unwrapped): void {
    this.sealed = 0;
    // A key whose value is lost still shows what the object was.
    if (this.key !== undefined && this.anchors.objects.marks.has(this.key)) this.value(this.top.line, 0, 0, out);
    while (this.frames.length > 0) {
      const line = this.top.entry?.members.at(-1)?.line ?? this.top.line;
      this.close(line, line.text.length, out, true);
    }
  }

  private value(line: Line, start: number, end: number, out: Unwrapped): void {
    const { entry, path, isObject, key } = this.top;
    const hasRoom = entry !== undefined && entry.members.length < MAX_MEMBERS;
    if (isObject) {
      if (hasRoom && this.key !== undefined && !this.isSealedValue)
        entry.members.push({ key: this.key, path, line, start, end });
    } else if (key !== undefined && this.anchors.objects.lists.has(key)) {
      if (hasRoom) entry.members.push({ key, path: path.slice(0, -1), line, start, end });
    } else this.entries.readElement({ key: '', path, line, start, end }, entry, this.source, out);
    this.key = undefined;
  }
}

/** Where JSON starts on a line, unless it is only part of a record's text or of a quoted string. */
function documentStart(text: string, anchors: Anchors): number {
  if (text.startsWith('{"') || DOCUMENT_START.test(text)) return 0;
  const start = text.includes('{') ? text.search(OBJECT_START) : -1;
  if (start < 0 || stringStartBefore(text, 0, start) >= 0) return -1;
  const before = text.slice(0, start);
  return anchors.find(before, 0) >= 0 || before.includes('.go:') ? -1 : start;
}
