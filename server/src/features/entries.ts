// Records, blocks and audit events of any format, read back from the text with their times on the case's clock.
import { finish, type Work } from '../common/work';
import { readCsvHeading } from '../formats/audit/csv';
import { withoutContent } from '../formats/audit/shape';
import { LogParser } from '../formats/parser';
import { fileIdAt } from '../index/files';
import { extentOfRow, rowsUpTo } from '../index/tables';
import type { Evidence } from '../model/finding';
import { bareRecord, type LogRecord, type Syntax } from '../model/record';
import { latencyOf, type LoggedRequest } from '../model/request';
import type { LogSink, Skipped } from '../model/sink';
import { type Span, spanOf } from '../model/source';
import type { Trace } from '../model/trace';
import type { ParsedLog } from '../sources/analysed-log';
import { CHUNK_SIZE } from '../sources/feed';

/** The lines of one block stand closer together than this. */
const BLOCK_REACH_CHARS = 16_384;
/** How far back to start reading where the index has no row nearer. */
const MAX_LEAD_CHARS = 500_000;
const MAX_HEADING_CHARS = 8192;
export const EVIDENCE_TABLES = ['traces', 'messages', 'webhookLines', 'requests'] as const;

export interface Entry {
  /** Of an audit event, only as much of the text as holds no object. */
  content: LogRecord | Trace;
  syntax: Syntax;
  /** What it says, if it is an audit event. */
  event?: LoggedRequest;
  offset: number;
  /** When its work began, and when it was written. NaN where the log has no time. */
  startMs: number;
  loggedMs: number;
  /** -1 if the index has none like it. */
  writer: number;
}

export interface EntrySink {
  entry(entry: Entry): void;
  skipped?(skipped: Skipped): void;
  isDone?(): boolean;
}

/** By log: the text of all its files. */
export function spansOfLogs({ index: { files }, text }: ParsedLog): Span[] {
  const starts = files.filter(({ log }, file) => log !== files[file - 1]?.log).map(({ fromOffset }) => fromOffset);
  return starts.map((start, log) => ({ start, end: log + 1 < starts.length ? starts[log + 1] - 1 : text.length }));
}

export function logNumberAt({ index: { files } }: ParsedLog, offset: number): number {
  return files[fileIdAt(files, offset)].log;
}

export function hasAuditEvents({ index }: ParsedLog): boolean {
  return index.files.some(({ formats }) => formats.audit);
}

/** `span` lies within one log. Entries come in about the order of the text. */
export function* scanEntries(log: ParsedLog, { start, end }: Span, sink: EntrySink): Work<void> {
  const heading = csvHeadingBefore(log, start);
  const line = heading ? 0 : log.text.positionAt(start).line;
  const parser = new LogParser(placing(log, logNumberAt(log, start), sink), start - heading.length, line);
  parser.push(heading);
  for (let at = start; at < end && !sink.isDone?.(); at += CHUNK_SIZE) {
    parser.push(log.text.slice(at, Math.min(end, at + CHUNK_SIZE)));
    yield;
  }
  parser.end();
}

/** A row of a table of events means nothing without the names of the columns. */
function csvHeadingBefore({ index: { files }, text }: ParsedLog, offset: number): string {
  const { fromOffset, formats } = files[fileIdAt(files, offset)];
  if (!formats.audit) return '';
  const head = text.slice(fromOffset, Math.min(offset, fromOffset + MAX_HEADING_CHARS));
  const heading = head.slice(0, head.indexOf('\n') + 1);
  return readCsvHeading(heading.trimEnd()) ? heading : '';
}

function placing({ index, theCase }: ParsedLog, logNumber: number, sink: EntrySink): LogSink {
  const clock = index.clock.copy();
  const zoneMs = theCase.alignments[logNumber]?.zoneMs ?? 0;
  const writers = new Map<string, number>();
  for (const [id, { log, syntax, source }] of index.writers.list.entries())
    if (log === logNumber) writers.set(`${syntax} ${source}`, id);
  const emit = (
    content: Entry['content'],
    first: LogRecord,
    wallMs: number,
    ms: number,
    event?: LoggedRequest,
  ): void => {
    // What gRPC and the Go runtime print looks the same in either program.
    const { syntax = 'klog', source } = first;
    const writer = writers.get(`${syntax} ${source}`) ?? writers.get(`zap ${source}`) ?? -1;
    const offset = spanOf('lines' in content ? content.lines[0] : content).start;
    const loggedMs = wallMs + (event ? 0 : clock.steps.shiftAt(offset));
    sink.entry({ content, syntax, event, offset, startMs: loggedMs - ms, loggedMs, writer });
  };
  return {
    record: (record) => emit(record, record, clock.place(record.stamp) - zoneMs, 0),
    trace(trace) {
      const totalMs = trace.totalMs ?? 0;
      emit(trace, trace.header ?? trace.lines[0], clock.placeTrace(trace) - zoneMs + totalMs, totalMs);
    },
    auditEvent(event, line, source) {
      const record = bareRecord({ ...line, text: withoutContent(line.text) }, source, event.stamp, 'audit');
      emit(record, record, clock.place(event.stamp + (clock.zone?.aheadMs ?? 0)), latencyOf(event) || 0, event);
    },
    skipped: (skipped) => sink.skipped?.(skipped),
  };
}

export function isEventRow({ index }: ParsedLog, { table, row }: Evidence): boolean {
  return table === 'requests' && index.writers.list[index.requests.writer[row]].syntax === 'audit';
}

/** Undefined if the text has changed under the index. */
export function entryOf(log: ParsedLog, evidence: Evidence): Entry | undefined {
  const { table, row } = evidence;
  const rows = log.index[table];
  const [offset, startMs, writer] = [rows.offset[row], rows.timeMs[row], rows.writer[row]];
  if (isEventRow(log, evidence)) {
    let found: Entry | undefined;
    const entry = (entry: Entry): unknown => entry.offset === offset && (found = entry);
    finish(scanEntries(log, extentOfRow(rows, row), { entry }));
    return found;
  }
  const content = table === 'traces' ? log.traceOf(row) : log.recordOf(rows, row);
  const loggedMs = startMs + ('totalMs' in rows ? rows.totalMs[row] || 0 : 0);
  const { syntax } = log.index.writers.list[writer];
  return content && { content, syntax, offset, startMs, loggedMs, writer };
}

/** The entry that starts nearest before `offset` on its line, or after it, or else the one that runs on into that line. */
export function* entryAt(log: ParsedLog, offset: number): Work<Entry | undefined> {
  const { text } = log;
  const whole = spansOfLogs(log)[logNumberAt(log, offset)];
  const { line } = text.positionAt(offset);
  const [lineStart, nextLine] = [line, line + 1].map((line) => text.offsetAt({ line, character: 0 }));
  let before: { entry?: Entry; at: number } = { at: -1 };
  let after: { entry?: Entry; at: number } = { at: nextLine };
  let isPast = false;
  const offer = (at: number, entry?: Entry): void => {
    if (at <= offset && at > before.at) before = { entry, at };
    if (at > offset && at < after.at) after = { entry, at };
    isPast ||= at > offset + BLOCK_REACH_CHARS;
  };
  const span = { start: Math.max(whole.start, restartBefore(log, offset - BLOCK_REACH_CHARS)), end: whole.end };
  yield* scanEntries(log, span, {
    entry(entry) {
      const { content } = entry;
      for (const part of 'lines' in content ? content.lines : [content]) offer(spanOf(part).start, entry);
    },
    skipped: (skipped) => offer(skipped.offset),
    isDone: () => isPast,
  });
  if (before.at >= lineStart) return before.entry;
  return after.entry ?? (text.slice(lineStart, Math.min(nextLine, lineStart + 200)).trim() ? before.entry : undefined);
}

/** A place from which a fresh parser reads what stands at `offset`. */
function restartBefore({ index, text }: ParsedLog, offset: number): number {
  const { line } = text.positionAt(Math.max(0, offset - MAX_LEAD_CHARS));
  const starts = EVIDENCE_TABLES.map((table) => {
    const row = rowsUpTo(index[table], offset) - 1;
    return row < 0 ? 0 : extentOfRow(index[table], row).start;
  });
  return Math.max(text.offsetAt({ line, character: 0 }), ...starts);
}

/** The audit ID, where it is on the event's first line, and otherwise its first few characters. */
export function spanOfEvent(record: LogRecord, { auditId }: LoggedRequest): Span {
  const at = auditId === '' ? -1 : record.text.indexOf(auditId);
  return at < 0 ? spanOf(record, 0, Math.min(record.text.length, 40)) : spanOf(record, at, at + auditId.length);
}

export function recordOfEntry({ content }: Entry): LogRecord {
  return 'lines' in content ? (content.header ?? content.lines[0]) : content;
}
