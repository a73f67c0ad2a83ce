import type { LogRecord } from '../../model/record';
import { LIMITS, type LogSink, type Skipped } from '../../model/sink';
import type { Line } from '../../model/source';
import type { TraceLine } from '../../model/trace';
import { readUtcMs } from '../../text/numbers';
import { matchPrefix, readJournalPrefix, sourceOfPrefix } from '../../text/prefix';
import { sliceLine } from '../../text/source-map';
import { joinSources } from '../../text/wrappers/wrapper';
import { BlockWindow } from './blocks';
import { findLastWords, programOfUsage, readSectionHeading, reasonToSkip, roleOfLooseLine } from './loose-lines';
import { hasFixedTail, tailEnd } from './trace-line';

/** An error's text can hold line breaks, but not this many. */
const MAX_TRACE_LINE_PARTS = 64;

/** Gives records their further lines and their section of a bundle, and passes trace lines on to be grouped. */
export class Assembler {
  private blocks: BlockWindow;
  /** The newest record or trace line, held back until no more lines can belong to it. */
  private last: LogRecord | undefined;
  private lastKind: TraceLine['kind'] | undefined;
  private lastPrefix = '';
  private lastChars = 0;
  /** The heading of the bundle's section that the text is in. */
  section = '';
  private usageOf: string | undefined;

  constructor(readonly sink: LogSink) {
    this.blocks = new BlockWindow(sink);
  }

  readonly isBlockOpen = (id: number): boolean => {
    if (this.lastKind) this.release();
    return this.blocks.isOpen(id);
  };

  record(record: LogRecord, prefix: string): void {
    this.release();
    if (record.level !== undefined) this.blocks.startRecord();
    if (this.section !== '') record.source = joinSources(this.section, record.source);
    this.last = record;
    this.lastPrefix = prefix;
    this.lastChars = record.text.length;
  }

  traceLine(line: TraceLine, prefix: string): void {
    this.record(line, prefix);
    this.lastKind = line.kind;
  }

  /** Takes the line if it lies inside a `key=<` value, where even a klog header is only text. */
  continuesValue(line: Line): boolean {
    const { last } = this;
    if (!last || this.lastKind) return false;
    const previous = last.continuation?.at(-1)?.text;
    if (!last.text.endsWith('=<') || previous === ' >' || (previous?.startsWith(' >') && !previous.endsWith('=<'))) {
      return false;
    }
    const start = matchPrefix(this.lastPrefix, line.text);
    return start >= 0 && line.text[start] === '\t' && this.extend(last, sliceLine(line, start));
  }

  /** A line without an anchor. */
  looseLine(line: Line, wrapperSource: string, wrapperTime: string): void {
    if (line.text === '') return;
    const heading = readSectionHeading(line.text);
    if (heading !== undefined) {
      this.release();
      this.section = heading;
      return;
    }
    const { last, lastKind } = this;
    this.usageOf = programOfUsage(line.text) ?? this.usageOf;
    const lastWords = findLastWords(line.text);
    const start = Math.max(matchPrefix(this.lastPrefix, line.text), lastWords);
    const rest = start > 0 ? sliceLine(line, start) : line;
    const role = lastWords >= 0 ? 'crash' : roleOfLooseLine(rest.text, line.line, last?.text);
    if (role === 'filler') return;
    const source = joinSources(
      this.section,
      joinSources(wrapperSource, sourceOfPrefix(line.text.slice(0, Math.max(0, start)))),
    );

    if (role === 'crash') {
      const { text, map, index, lineOffset } = rest;
      const prefix = line.text.slice(0, Math.max(0, start));
      const journal = readJournalPrefix(prefix);
      // The journal's clock need not be klog's, so it counts only for a process that has logged nothing else.
      const own = journal && last && readJournalPrefix(this.lastPrefix)?.pid === journal.pid ? undefined : journal;
      const crash: LogRecord = {
        text,
        map,
        index,
        line: rest.line,
        lineOffset,
        messageStart: 0,
        prefixLength: prefix.length,
        level: 'F',
        stamp: own?.stamp ?? NaN,
        pid: own?.pid ?? last?.pid ?? 0,
        caller: rest.text.startsWith('Error: ') ? this.usageOf : undefined,
        source,
        continuation: undefined,
        collectedMs: readUtcMs(wrapperTime.slice(-400) + prefix),
      };
      this.record(crash, prefix);
      crash.source = source;
      return;
    }
    if (last && start >= 0 && role !== 'foreign') {
      if (lastKind && isUnfinished(last, lastKind) && this.extend(last, rest)) return;
      if (!lastKind && this.extend(last, rest) && role === 'continuation') return;
    } else this.release();
    if (role !== 'continuation' || lastKind) this.skip(reasonToSkip(rest.text, line.line), line, source);
  }

  /** Notes that a record starts, for the skimmer. Returns whether no block is left waiting. */
  closeFinishedBlocks(): boolean {
    this.release();
    this.blocks.startRecord();
    return this.blocks.isEmpty;
  }

  tooLong(offset: number, line: number): void {
    this.release();
    this.sink.skipped({ reason: 'too-long', offset, line, source: this.section });
  }

  end(): void {
    this.release();
    this.blocks.end();
  }

  fork(sink: LogSink): Assembler {
    const copy = new Assembler(sink);
    copy.blocks = this.blocks.fork(sink);
    copy.last = this.last && { ...this.last, continuation: this.last.continuation?.slice() };
    copy.lastKind = this.lastKind;
    copy.lastPrefix = this.lastPrefix;
    copy.lastChars = this.lastChars;
    copy.section = this.section;
    copy.usageOf = this.usageOf;
    return copy;
  }

  private extend(record: LogRecord, line: Line): boolean {
    this.lastChars += line.text.length;
    if (this.lastChars > LIMITS.recordChars || (record.continuation?.length ?? 0) >= LIMITS.recordLines) {
      this.release();
      this.skip('too-long', line, record.source);
      return false;
    }
    (record.continuation ??= []).push(line);
    return true;
  }

  private release(): void {
    const { last, lastKind } = this;
    if (!last) return;
    this.last = this.lastKind = undefined;
    if (lastKind) this.blocks.add(last as TraceLine);
    else {
      this.blocks.pass(1);
      this.sink.record(last);
    }
  }

  private skip(reason: Skipped['reason'], line: Line, source: string): void {
    this.sink.skipped({ reason, offset: line.map.startOf(line.index), line: line.line, source });
  }
}

function isUnfinished({ text, continuation = [] }: LogRecord, kind: TraceLine['kind']): boolean {
  const { length } = continuation;
  if (!hasFixedTail(kind) || length >= MAX_TRACE_LINE_PARTS) return false;
  const end = length === 0 ? text : (length > 1 ? continuation[length - 2].text : text) + continuation[length - 1].text;
  return !end.includes(')') || tailEnd(kind, end) < 0;
}
