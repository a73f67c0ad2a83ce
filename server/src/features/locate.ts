// What stands at a place in the log, and where the words of a row stand.
import { finish } from '../common/work';
import { plainMessageOf } from '../formats/klog/messages/message';
import { readWebhookLine } from '../formats/klog/messages/webhook-lines';
import { matchRecord } from '../components/recognize';
import { extentOfRow, type RecordTable, rowAt, rowsUpTo } from '../index/tables';
import type { Evidence } from '../model/finding';
import { lastLineOf, type LogRecord } from '../model/record';
import type { RuleMatch } from '../common/rule-match';
import { type Span, spanOf, touches } from '../model/source';
import type { Trace, TraceLine } from '../model/trace';
import type { ParsedLog } from '../sources/analysed-log';
import { entryAt, entryOf, isEventRow, recordOfEntry, spanOfEvent } from './entries';
import { spanOfWords } from './word-span';

/** Interleaved blocks overlap, but never by more than the parser's window. */
const MAX_OVERLAPPING_ROWS = 1100;

export interface TraceHit {
  row: number;
  trace: Trace;
  line: TraceLine;
}

export interface RecordHit {
  /** Of `records`, a table that only an open document has. */
  row?: number;
  record: LogRecord;
}

export type Hit = ({ kind: 'trace' } & TraceHit) | ({ kind: 'record' } & RecordHit);

/** The trace line or record at `offset`. Failing that, the one whose prefix or wrapping is there. */
export function locate(log: ParsedLog, offset: number): Hit | undefined {
  const { traces, records } = log.index;
  const cursorLine = log.text.positionAt(offset).line;
  const candidates: { hit: Hit; span: Span }[] = [];
  for (const row of rowsNear(traces, offset, MAX_OVERLAPPING_ROWS, cursorLine)) {
    const trace = log.traceOf(row);
    for (const line of trace?.lines ?? [])
      if (trace) candidates.push({ hit: { kind: 'trace', row, trace, line }, span: wholeSpan(line) });
  }
  for (const row of rowsNear(records, offset, 2, cursorLine)) {
    const record = log.recordOf(records, row);
    if (record) candidates.push({ hit: { kind: 'record', row, record }, span: wholeSpan(record) });
  }
  const entry = log.index.options.forEditor ? undefined : finish(entryAt(log, offset));
  if (entry && !entry.event && !('lines' in entry.content))
    candidates.push({ hit: { kind: 'record', record: entry.content }, span: wholeSpan(entry.content) });
  const distance = ({ start, end }: Span): number => Math.max(start - offset, offset - end + 0.5, 0);
  const onLine = candidates.filter(
    ({ span }) =>
      touches(span, offset) || [span.start, span.end].some((edge) => log.text.positionAt(edge).line === cursorLine),
  );
  return onLine.sort((a, b) => distance(a.span) - distance(b.span))[0]?.hit;
}

function rowsNear(table: RecordTable, offset: number, reach: number, line: number): number[] {
  const next = rowsUpTo(table, offset);
  const rows = next < table.length && table.line[next] === line ? [next] : [];
  for (let row = next - 1; row >= Math.max(0, next - reach) && rows.length < 16; row--) {
    if (row === next - 1 || extentOfRow(table, row).end >= offset) rows.push(row);
  }
  return rows;
}

/** From a record's header to the end of its last line. */
export function wholeSpan(record: LogRecord): Span {
  return { start: spanOf(record).start, end: spanOf(lastLineOf(record)).end };
}

/** `Trace[ID]`, without the colon. */
export function anchorSpan(line: TraceLine): Span {
  return spanOf(line, line.messageStart, line.text.indexOf(']', line.messageStart) + 1);
}

export function headSpan(trace: Trace): Span {
  return anchorSpan(trace.header ?? trace.lines[0]);
}

/** The row of `table` that holds this record, if any does. */
export function rowOfRecord(table: RecordTable, record: LogRecord): number | undefined {
  return rowAt(table, spanOf(record).start);
}

/** By the rules of the component that wrote it, as far as the index knows that. */
export function matchOf({ index: { messages, writers } }: ParsedLog, record: LogRecord): RuleMatch | undefined {
  const row = rowOfRecord(messages, record);
  return matchRecord(record, row === undefined ? undefined : writers.list[messages.writer[row]].component);
}

/** The words of a failure line that say what happened, and within them the webhook's name. */
export function webhookSpans(record: LogRecord): { words: Span; name: Span } | undefined {
  const message = plainMessageOf(record);
  const webhook = readWebhookLine(message)?.webhook;
  if (webhook === undefined) return undefined;
  const nameEnd =
    message.indexOf(webhook, message.search(/(?<=failing \w+ |webhook "|calling webhook )/)) + webhook.length;
  const words = spanOfWords(record, message.slice(0, message[nameEnd] === '"' ? nameEnd + 1 : nameEnd));
  const bare = spanOfWords(record, message.slice(0, nameEnd));
  return { words, name: { start: Math.max(words.start, bare.end - webhook.length), end: bare.end } };
}

/** The words that a piece of evidence rests on. */
export function evidenceSpan(log: ParsedLog, { table, row }: Evidence): Span {
  const offset = log.index[table].offset[row];
  if (table === 'traces') {
    const trace = log.traceOf(row);
    return trace ? headSpan(trace) : { start: offset, end: offset };
  }
  const entry = isEventRow(log, { table, row }) ? entryOf(log, { table, row }) : undefined;
  if (entry?.event) return spanOfEvent(recordOfEntry(entry), entry.event);
  const record = log.recordOf(log.index[table], row);
  if (!record) return { start: offset, end: offset };
  return webhookSpans(record)?.words ?? spanOfWords(record, matchOf(log, record)?.words ?? '');
}

/** The webhook whose name is under the cursor, in a failure line, a denial or a trace's fields. */
export function webhookAt(hit: Hit, offset: number): { name: string; span: Span } | undefined {
  const line = hit.kind === 'trace' ? hit.line : hit.record;
  let name: string | undefined;
  if (hit.kind === 'trace')
    name = /^\[?"Call \w+ webhook" configuration:[^,]*,webhook:([^,]+)/.exec(line.text.slice(hit.line.bodyStart))?.[1];
  else {
    const message = plainMessageOf(line);
    name = readWebhookLine(message)?.webhook ?? /webhook \\?"([^"\\]+)/.exec(message)?.[1];
  }
  if (!name) return undefined;
  for (const part of [line, ...(line.continuation ?? [])]) {
    for (let at = part.text.indexOf(name); at >= 0; at = part.text.indexOf(name, at + name.length)) {
      const span = spanOf(part, at, at + name.length);
      const isWholeName = !/[\w.-]/.test(part.text.charAt(at - 1) + part.text.charAt(at + name.length));
      if (isWholeName && touches(span, offset)) return { name, span };
    }
  }
  return undefined;
}
