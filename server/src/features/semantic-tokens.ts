// Colour for the lines in view, where the editor has turned the grammar off: in large files and on very long lines.
import type { Range, SemanticTokens } from 'vscode-languageserver-types';
import { finish } from '../common/work';
import { flattenPhases, phasesOf } from '../formats/klog/traces/phases';
import type { LogRecord } from '../model/record';
import { type Span, spanOf } from '../model/source';
import type { Trace } from '../model/trace';
import type { ParsedLog } from '../sources/analysed-log';
import { anchorSpan, webhookSpans } from './locate';

/** package.json maps the last three to the grammar's scopes. */
export const TOKEN_TYPES = [
  'comment',
  'keyword',
  'type',
  'function',
  'number',
  'property',
  'logInfo',
  'logWarning',
  'logError',
] as const;
type TokenType = (typeof TOKEN_TYPES)[number];
type Paint = (span: Span, type: TokenType) => void;

/** A screenful, unless the whole log is one line. */
const MAX_CHARS = 512 * 1024;
const KEYS = /(?<=[ ,])[A-Za-z][\w-]{0,40}(?=[:=])/g;

export function semanticTokens(log: ParsedLog, range: Range): SemanticTokens {
  const start = log.text.offsetAt({ line: range.start.line, character: 0 });
  const end = Math.min(log.text.offsetAt({ line: range.end.line + 1, character: 0 }), start + MAX_CHARS);
  const tokens: { span: Span; type: TokenType }[] = [];
  const paint: Paint = (span, type) => tokens.push({ span, type });
  finish(
    log.scan(
      { start, end },
      { record: (record) => paintRecord(record, paint), trace: (trace) => paintTrace(trace, paint), skipped: () => {} },
    ),
  );

  const data: number[] = [];
  let previous = { line: 0, character: 0 };
  let paintedTo = 0;
  for (const { span, type } of tokens.sort((a, b) => a.span.start - b.span.start)) {
    const { start: from, end: to } = log.rangeOf(span);
    if (span.start < paintedTo || span.end === span.start || from.line !== to.line) continue;
    const isSameLine = from.line === previous.line;
    data.push(
      from.line - previous.line,
      from.character - (isSameLine ? previous.character : 0),
      to.character - from.character,
      TOKEN_TYPES.indexOf(type),
      0,
    );
    previous = from;
    paintedTo = span.end;
  }
  return { data };
}

function paintHeader(record: LogRecord, paint: Paint): void {
  if (record.messageStart === 0) return;
  // etcd's headers start with the time, which takes the colour of the level.
  const firstWord = record.syntax === 'zap' ? record.text.search(/[ \t]/) : 'I0102'.length;
  const levelEnd = record.level === undefined ? 0 : firstWord;
  paint(
    spanOf(record, 0, levelEnd),
    record.level === 'I' ? 'logInfo' : record.level === 'W' ? 'logWarning' : 'logError',
  );
  paint(spanOf(record, levelEnd, record.messageStart - 1), 'comment');
}

function paintKeys(record: LogRecord, from: number, paint: Paint): void {
  for (const { 0: key, index } of record.text.slice(from).matchAll(KEYS))
    paint(spanOf(record, from + index, from + index + key.length), 'property');
}

function paintRecord(record: LogRecord, paint: Paint): void {
  paintHeader(record, paint);
  const failure = webhookSpans(record);
  if (failure) {
    paint(
      { start: failure.words.start, end: failure.name.start },
      record.text.includes('failing closed') ? 'logError' : 'logWarning',
    );
    paint(failure.name, 'type');
  } else if (record.text[record.messageStart] === '"') paintKeys(record, record.messageStart, paint);
}

function paintTrace(trace: Trace, paint: Paint): void {
  for (const line of trace.lines) {
    paintHeader(line, paint);
    paint(anchorSpan(line), 'keyword');
    if (line.kind === 'end')
      paint(spanOf(line, line.bodyStart, line.text.indexOf('END', line.bodyStart) + 'END'.length), 'number');
    if (line.kind !== 'header') continue;
    const nameEnd = line.text.indexOf('"', line.bodyStart + 1) + 1;
    const total = line.text.lastIndexOf('(total time: ');
    paint(spanOf(line, line.bodyStart, nameEnd), 'type');
    if (total > 0) paint(spanOf(line, total, line.text.indexOf(')', total) + 1), 'number');
    paintKeys(line, nameEnd, paint);
  }
  for (const { item } of flattenPhases(phasesOf(trace))) {
    const { line, wordsStart, wordsEnd } = item;
    if (line.kind === 'bracket-step') {
      paint(spanOf(line, line.bodyStart, wordsEnd - item.name.length), 'number');
      paint(spanOf(line, wordsEnd - item.name.length, wordsEnd), 'function');
      continue;
    }
    paint(spanOf(line, wordsStart, wordsStart + item.name.length + 2), item.isNested ? 'type' : 'function');
    paint(spanOf(line, line.text.lastIndexOf(' ', wordsEnd - 1) + 1, wordsEnd), 'number');
  }
}
