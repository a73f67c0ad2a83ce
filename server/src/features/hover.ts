import { markdownTable } from 'markdown-table';
import { type Hover, MarkupKind, type Position } from 'vscode-languageserver-types';
import { causeOfRow, countCauses, countOutcomes, outcomeOfRow, serviceOfRows } from '../case/webhook-failures';
import { capitalize, countOf, formatCount, formatDuration, formatPercent, listOf } from '../common/words';
import { finish } from '../common/work';
import { incidentsOfTrace } from '../diagnosis/diagnose';
import { flattenPhases, phasesOf } from '../formats/klog/traces/phases';
import { errorOf, txnPhases } from '../formats/klog/traces/txn';
import { describeIncident } from '../incidents/kinds';
import { placeAt } from '../index/files';
import type { LogRecord } from '../model/record';
import { type Span, spanOf, touches } from '../model/source';
import type { Phase, Trace } from '../model/trace';
import type { AnalysedCase, CaseDocument } from '../sources/analysed-case';
import { adviceOn } from './advice';
import { describeEvent } from './audit-hover';
import { denialsByWebhook } from './denials';
import { entryAt, hasAuditEvents, recordOfEntry } from './entries';
import { describeEtcdRecord } from './etcd-hover';
import { incidentsAt } from './incidents-at';
import {
  anchorSpan,
  type Hit,
  locate,
  matchOf,
  type RecordHit,
  rowOfRecord,
  type TraceHit,
  webhookAt,
  wholeSpan,
} from './locate';
import { CONSEQUENCES } from './problems';
import { describeTrace, quote } from './trace-markdown';
import { ViewDocument } from './view-document';

interface Answer {
  markdown: string;
  span: Span;
}

export function hover(
  document: CaseDocument,
  position: Position,
  kind: MarkupKind = MarkupKind.Markdown,
): Hover | null {
  const { log } = document;
  const offset = document.offsetAt(position);
  if (offset === undefined) return null;
  const hit = locate(log, offset);
  const answer = hit ? hoverInHit(log, hit, offset) : hoverInEvent(log, offset);
  if (!answer) return null;
  const value = kind === MarkupKind.Markdown ? answer.markdown : withoutMarkup(answer.markdown);
  // A view has moved the record's characters, and the editor shows a hover only if its range holds the cursor.
  return {
    contents: { kind, value },
    range: document instanceof ViewDocument ? undefined : document.rangeOf(answer.span),
  };
}

/** On the label before a line of a view: where that line is from. */
export function hoverOnLabel(log: AnalysedCase, view: CaseDocument, { line, character }: Position): Hover | undefined {
  const shown = view instanceof ViewDocument ? view.lineAt(line) : undefined;
  if (!shown || character >= shown.labelEnd) return undefined;
  const place = placeAt(log.index.files, shown.start, log.text.positionAt(shown.start).line);
  const value = `Line ${place.line + 1} of ${quote(log.nameOfFile(place.file))}. Go to Definition opens it.`;
  const range = { start: { line, character: 0 }, end: { line, character: shown.labelEnd } };
  return { contents: { kind: MarkupKind.Markdown, value }, range };
}

function hoverInHit(log: AnalysedCase, hit: Hit, offset: number): Answer | undefined {
  if (hit.kind === 'record' && hit.record.syntax === 'zap') return hoverInEtcdRecord(log, hit.record, offset);
  const webhook = webhookAt(hit, offset);
  if (webhook) return { markdown: describeWebhook(log, webhook.name), span: webhook.span };
  return hit.kind === 'trace' ? hoverInTrace(log, hit, offset) : hoverInRecord(log, hit, offset);
}

/** The index keeps no place of most audit events, so the text around the cursor is read again. */
function hoverInEvent(log: AnalysedCase, offset: number): Answer | undefined {
  const entry = hasAuditEvents(log) ? finish(entryAt(log, offset)) : undefined;
  if (!entry?.event) return undefined;
  const advice = adviceOn(log, incidentsAt(log, entry.offset, log.diagnosis.found));
  return {
    markdown: [describeEvent(log, entry, entry.event), ...advice].join('\n\n'),
    span: aroundCursor(log, recordOfEntry(entry), offset),
  };
}

function hoverInEtcdRecord(log: AnalysedCase, record: LogRecord, offset: number): Answer | undefined {
  const markdown = describeEtcdRecord(log, record);
  return markdown === undefined ? undefined : { markdown, span: aroundCursor(log, record, offset) };
}

/** The editor shows a hover only if its range holds the cursor, which can be in a prefix, or in any of a JSON record's fields. */
function aroundCursor({ text }: AnalysedCase, record: LogRecord, offset: number): Span {
  const { start, end } = wholeSpan(record);
  const lineStart = offset - text.positionAt(offset).character;
  return { start: Math.max(lineStart, Math.min(start, offset)), end: Math.max(end, offset) };
}

/** For the little Markdown that hovers use. In one pass, so that what was escaped is not taken for markup. */
function withoutMarkup(markdown: string): string {
  return markdown.replace(
    /\\(.)|\[(?=line \d)|\]\(<file:[^>]*>\)|&ensp;|\*\*|`|^\|[-:| ]+\|\n/gm,
    (markup, escaped?: string) => (markup === '&ensp;' ? ' '.repeat(markup.length) : (escaped ?? '')),
  );
}

/** A line that is underlined or part of an incident answers anywhere, and any other only on its ID and its words. */
function hoverInTrace(log: AnalysedCase, { row, trace, line }: TraceHit, offset: number): Answer | undefined {
  const incidents = incidentsOfTrace(log.diagnosis, row);
  const answer = (markdown: string, span: Span): Answer => ({
    markdown: [markdown, ...adviceOn(log, incidents)].join('\n\n'),
    span,
  });
  const anchor = anchorSpan(line);
  if (touches(anchor, offset)) return answer(describeTrace(log, row, trace), anchor);
  const phases = phasesOf(trace);
  const phase = flattenPhases(phases).find(({ item }) => item.line === line);
  const wordsEnd = line.kind === 'header' ? line.text.indexOf('"', line.bodyStart + 1) + 1 : undefined;
  const words = spanOf(line, line.bodyStart, wordsEnd);
  const isMarked = incidents.length > 0 || txnPhases(phases).some(({ item }) => item.line === line);
  if (!isMarked && !touches(words, offset)) return undefined;
  const span = touches(words, offset) ? words : aroundCursor(log, line, offset);
  return answer(phase ? describePhase(phase, trace) : describeTrace(log, row, trace), span);
}

function describePhase({ item, meaning, startMs, endMs, isUpperBound }: Phase, trace: Trace): string {
  const durationMs = endMs - startMs;
  const isUnknown = !item.isNested && item.printedMs < 0;
  const share = trace.totalMs ? `, ${formatPercent(durationMs, trace.totalMs)} of the trace` : '';
  const label = meaning.category === 'unattributed' ? '' : ` · ${quote(meaning.label)}`;
  const duration = isUnknown ? '' : ` · ${isUpperBound ? 'at most ' : ''}**${formatDuration(durationMs)}**${share}`;
  const error = errorOf(item);
  return [
    `**${quote(item.name)}**${label}${duration}`,
    meaning.explanation,
    isUnknown &&
      'The printed duration is negative because it counts from the end of a nested trace that was still running.',
    item.isNested &&
      item.printedMs - durationMs > 5 &&
      `The printed ${formatDuration(item.printedMs)} runs until the block was logged, so it includes later work.`,
    error && `Failed: ${quote(error)}`,
    trace.name !== null && !isUnknown && `From ${formatDuration(startMs)} to ${formatDuration(endMs)} after the start.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A line of an incident or a finding answers anywhere, and a harmless one only on its message. */
function hoverInRecord(log: AnalysedCase, { record }: RecordHit, offset: number): Answer | undefined {
  const { index, diagnosis } = log;
  const answer = (...paragraphs: string[]): Answer => ({
    markdown: paragraphs.join('\n\n'),
    span: aroundCursor(log, record, offset),
  });
  const incidents = incidentsAt(log, spanOf(record).start, diagnosis.found);
  const line = rowOfRecord(index.webhookLines, record);
  if (line !== undefined) {
    const cause = causeOfRow(index, line);
    const name = index.subjects.nameOf(index.webhookLines.webhook[line]);
    // An incident cites only one of a call's two lines.
    const twin = log.theCase.failures.twinOf(line);
    const ofCall =
      incidents.length > 0 || twin === undefined ? incidents : incidentsAt(log, index.webhookLines.offset[twin]);
    return answer(
      `**Webhook ${quote(name)}**: ${cause.words}. ${CONSEQUENCES[outcomeOfRow(index, line)]}`,
      ...adviceOn(log, ofCall, [cause.check]),
    );
  }

  if (diagnosis.refusal) return undefined;
  const { rule } = matchOf(log, record) ?? {};
  if (incidents.length > 0)
    return answer(...(rule ? [`**${rule.title}**`, rule.explanation] : []), ...adviceOn(log, incidents));
  const row = rowOfRecord(index.messages, record);
  const isForeign = rule && row !== undefined && !diagnosis.theCase.messagesOf(rule).includes(row);
  const span = { start: spanOf(record, record.messageStart).start, end: wholeSpan(record).end };
  if (!rule || isForeign || !touches(span, offset)) return undefined;
  const title =
    rule.severity === 'marker'
      ? `**${rule.title}**`
      : `**Harmless${rule.severity === 'harmless' ? '' : ' here'}:** ${rule.title}`;
  return { markdown: `${title}\n\n${rule.explanation}`, span };
}

function describeWebhook(log: AnalysedCase, name: string): string {
  const { index, diagnosis } = log;
  const { theCase } = diagnosis;
  const rows = theCase.failures.byWebhook.get(name) ?? [];
  const slow = diagnosis.incidents.find((incident) => incident.kind === 'slow-webhook' && incident.subject === name);
  const denials = denialsByWebhook(theCase).get(name)?.length;
  const also = [
    slow && quote(describeIncident(slow, theCase.calendar)[0], 400),
    denials && `It denied ${countOf(denials, 'request')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (rows.length === 0) {
    // Audit events can tell of failures that left no line.
    const outage = diagnosis.incidents.find(({ kind, subject }) => kind === 'webhook-outage' && subject === name);
    const failures = outage ? quote(describeIncident(outage, theCase.calendar)[0], 400) : 'no failed call in this log';
    return `**Webhook ${quote(name)}** · ${failures}\n\n${also}`.trim();
  }

  const outcomes = countOutcomes(index, rows);
  const words = {
    closed: 'failed closed (rejected)',
    open: 'failed open (went ahead)',
    'caller-left': 'canceled by the caller',
  };
  const split = (['closed', 'open', 'caller-left'] as const)
    .filter((key) => outcomes[key] > 0)
    .map((key) => `${formatCount(outcomes[key])} ${words[key]}`);
  const causes = countCauses(index, rows);
  const timeOf = (row: number): string =>
    Number.isNaN(index.webhookLines.timeMs[row]) ? '' : theCase.calendar.timeOf(index.webhookLines.timeMs[row]);
  const table = causes.map(({ cause, count, firstRow, lastRow }) => [
    capitalize(cause.words),
    formatCount(count),
    timeOf(firstRow),
    timeOf(lastRow),
  ]);
  const service = serviceOfRows(index, rows);
  const allocation = theCase.messagesOf('service-allocated').findLast((row) => theCase.subjectOf(row) === service);
  return [
    `**Webhook ${quote(name)}** · ${countOf(rows.length, 'failed call')} in this log  \n${listOf(split)}`,
    markdownTable([['Cause', 'Calls', 'First', 'Last'], ...table], {
      align: ['l', 'r', 'l', 'l'],
    }),
    allocation !== undefined &&
      `Its Service ${quote(service)} was created at ${theCase.calendar.timeOf(index.messages.timeMs[allocation])}.`,
    also,
    `**What to check:** ${causes
      .slice(0, 3)
      .map(({ cause }) => cause.check)
      .join(' ')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
