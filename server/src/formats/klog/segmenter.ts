import type { Level, LogRecord, Syntax } from '../../model/record';
import type { GuestFormat } from '../../model/sink';
import type { Cursor, Line } from '../../model/source';
import type { Stamp } from '../../model/time';
import type { TraceLine } from '../../model/trace';
import { readEpochMs, readIsoStamp, readUtcMs } from '../../text/numbers';
import { sourceOfPrefix, trailingPrefixStart } from '../../text/prefix';
import type { RecordReader } from '../../text/reader';
import { FILE_MAP, sliceLine } from '../../text/source-map';
import { type Header, joinSources, type Unwrapped } from '../../text/wrappers/wrapper';
import { findFirstAnchor, klogHeaderEnd } from './anchors';
import type { Assembler } from './assembler';
import { findEndOfMessage, findEndOfTraceLine } from './boundaries';
import { createEntry, type KlogEntry } from './entry';
import { readKlogPid, readKlogStamp } from './header';
import { FLATTENED } from './skim/layout';
import type { Skim } from './skim/skimmer';

/** A log whose first records do not tell its zone will not tell it later. */
const MAX_TIMES_READ = 100;
const MAX_TIME_CHARS = 400;
/** A record of etcd's client, which has no klog header to be found by. */
const JSON_RECORD = ' {"level":"';

/** In a CSV row a message without quotes holds no delimiter, so what follows one is further cells, which can name its writer. */
const LAST_CELLS: Partial<Record<string, RegExp>> = {
  ',': /(?:,[\w.@/:+-]*)+$/,
  ';': /(?:;[\w.,@/:+-]*)+$/,
  '\t': /(?:\t[\w.,@/:+-]*)+$/,
};
const MAX_CELLS_CHARS = 300;

/** Consoles and pastes drop the klog header. A webhook's error is quoted widely, but not with the dispatcher's words. */
const BARE_MESSAGE =
  /Failed calling webhook, failing (?:open|closed) \S+ failed calling (?:admission )?webhook "|http2?: panic serving |"?Observed a panic[:"]/;

/** Cuts an unwrapped line into its prefix and its records: usually one, but all of them if the line breaks were lost. */
export class Segmenter implements RecordReader {
  private timesRead = 0;
  /** The latest time that a wrapper gave, and the line that it is of. */
  private wrapperTime = '';
  private wrapperLine = -1;

  constructor(
    private readonly assembler: Assembler,
    private readonly skim: Skim,
    private readonly guests: readonly GuestFormat[],
  ) {}

  readPlain(line: Line, source: string, unwrap: Unwrapped): boolean {
    const entry = readEntry(line, 0, source);
    if (entry) this.readEntries(line, entry, '', unwrap);
    else
      for (const guest of this.guests) {
        const record = guest.unwrappedRecordOf?.(line, source);
        if (!record || findFirstAnchor(line.text) >= 0) continue;
        this.readGuest(line, record);
        return true;
      }
    return entry !== undefined;
  }

  readPrefixed(whole: Line, source: string, unwrap: Unwrapped): void {
    const start = findFirstAnchor(whole.text);
    if (start < 0) return this.readWithoutAnchor(whole, source);
    const prefix = whole.text.slice(0, start);
    const cells = LAST_CELLS[prefix.slice(-1)]?.exec(whole.text.slice(-MAX_CELLS_CHARS))?.[0] ?? '';
    const line = cells === '' ? whole : sliceLine(whole, 0, whole.text.length - cells.length);
    this.readTime(prefix, sliceLine(line, start));
    const writer = joinSources(source, sourceOfPrefix(prefix + cells));
    // What is neither anchor is a header that lost all but its caller.
    const entry =
      readEntry(line, start, writer) ?? createEntry(line, start, line.text.indexOf('] ', start) + 2, writer);
    entry.prefixLength = start;
    this.readEntries(line, entry, prefix, unwrap);
  }

  readBare(line: Line, source: string, header: Header): void {
    const entry = createEntry(line, 0, 0, source);
    entry.level = header.level;
    entry.stamp = header.stamp;
    entry.pid = header.pid;
    entry.caller = header.caller;
    let syntax: Syntax | undefined;
    for (const guest of this.guests) syntax ??= guest.syntaxOf?.(entry);
    if (syntax) this.assembler.record({ ...entry, syntax }, '');
    else this.emit(entry, '');
  }

  readTime(time: string, line: Line, stamp?: Stamp): void {
    this.wrapperTime = time;
    this.wrapperLine = line.line;
    if (this.timesRead >= MAX_TIMES_READ) return;
    const ownStamp = stamp ?? this.stampOf(line.text);
    if (ownStamp === undefined) return;
    this.timesRead++;
    const utcMs = readEpochMs(time) || readUtcMs(time.slice(-MAX_TIME_CHARS));
    if (!Number.isNaN(utcMs + ownStamp)) this.assembler.sink.zone?.(ownStamp, utcMs);
  }

  readLoose(line: Line, source: string): void {
    this.assembler.looseLine(line, source, this.wrapperLine === line.line ? this.wrapperTime : '');
  }

  continuesValue(line: Line): boolean {
    return this.assembler.continuesValue(line);
  }

  private stampOf(text: string): Stamp | undefined {
    if (klogHeaderEnd(text, 0) >= 0) return readKlogStamp(text, 0);
    const time = this.guests.map((guest) => guest.timeOf?.(text)).find(Boolean);
    return time ? readIsoStamp(time, 0) : undefined;
  }

  private readWithoutAnchor(line: Line, source: string): void {
    let records: LogRecord[] = [];
    for (const guest of this.guests)
      if (records.length === 0) records = guest.recordsOf(line, source, this.assembler.section);
    for (const record of records) this.readGuest(line, record);
    if (records.length > 0) return;
    const start = line.text.search(BARE_MESSAGE);
    if (start < 0) return this.readLoose(line, source);
    const entry = createEntry(line, start, start, source);
    entry.prefixLength = start;
    this.emit(entry, line.text.slice(0, start));
  }

  private readGuest(line: Line, record: LogRecord): void {
    const prefix = line.text.slice(0, record.prefixLength);
    this.readTime(prefix + record.text.slice(0, record.messageStart), record, record.stamp);
    this.assembler.record(record, prefix);
  }

  private readEntries(line: Line, first: KlogEntry, prefix: string, unwrap: Unwrapped): void {
    const length = this.lengthOf(first);
    if (length === first.text.length) this.emit(first, prefix);
    else this.readFlattened(line, first, length, prefix, unwrap);
  }

  private readFlattened(line: Line, first: KlogEntry, firstLength: number, prefix: string, unwrap: Unwrapped): void {
    for (let entry: KlogEntry | undefined = first; entry;) {
      const { text, messageStart, kind, source }: KlogEntry = entry;
      const start: number = entry.index - line.index;
      const length: number = entry === first ? firstLength : this.lengthOf(entry);
      const own = text.slice(
        0,
        length < text.length ? Math.max(messageStart, trailingPrefixStart(prefix, text, length)) : length,
      );
      const json =
        (kind === undefined || kind === 'end') && own.includes('{') ? own.indexOf(JSON_RECORD, messageStart) : -1;
      entry.text = (json < 0 ? own : own.slice(0, json)).trimEnd();
      entry.messageStart = Math.min(messageStart, entry.text.length);
      // A header with no message is a prefix that another program's klog wrote.
      if (entry.messageStart < entry.text.length) this.emit(entry, prefix);
      if (json >= 0) unwrap(sliceLine(line, start + json + 1, start + length), { source });
      if (length === text.length) return;
      const cursor: Cursor = { offset: entry.index + length, line: line.line, lineOffset: line.lineOffset };
      const isBare = line.map === FILE_MAP && prefix === '' && source === '';
      entry = readEntry(
        line,
        isBare ? this.skim(line.text, start + length, cursor, FLATTENED) : start + length,
        source,
      );
    }
  }

  /** How much of the rest of the line, which is the entry's text so far, is really its own. */
  private lengthOf({ text, kind, messageStart, bodyStart }: KlogEntry): number {
    return kind
      ? findEndOfTraceLine(text, kind, messageStart, bodyStart)
      : findEndOfMessage(text, messageStart, this.assembler.isBlockOpen);
  }

  private emit(entry: KlogEntry, prefix: string): void {
    if (entry.kind) this.assembler.traceLine(entry as TraceLine, prefix);
    else this.assembler.record(entry, prefix);
  }
}

/** The entry whose anchor is at `start`, with all the rest of the line as its text. */
function readEntry(line: Line, start: number, source: string): KlogEntry | undefined {
  const { text } = line;
  const first = text[start];
  if (first === 'T') {
    const entry = createEntry(line, start, start, source);
    return entry.kind && entry;
  }
  const messageStart = klogHeaderEnd(text, start);
  if (messageStart < 0) return undefined;
  const entry = createEntry(line, start, messageStart, source);
  entry.level = first as Level;
  // A trace has a better date of its own.
  if (!entry.kind) entry.stamp = readKlogStamp(text, start);
  entry.pid = readKlogPid(text, start);
  return entry;
}
