// Go to Definition, References and highlights, and the jumps between traces.
import type { Position, Range } from 'vscode-languageserver-types';
import { evidenceOf, firstEvidence, offsetOf } from '../case/evidence';
import { serviceOfRows } from '../case/webhook-failures';
import { finish } from '../common/work';
import { findIncident, incidentsOfTrace } from '../diagnosis/diagnose';
import { noticeOnTraces } from '../diagnosis/notices';
import { auditIdOf } from '../formats/klog/messages/audit-id';
import { plainMessageOf } from '../formats/klog/messages/message';
import { readWebhookLine } from '../formats/klog/messages/webhook-lines';
import { hasAuditId } from '../index/audit-ids';
import { rowsUpTo } from '../index/tables';
import type { Evidence } from '../model/finding';
import { SLOW_REQUEST_MS } from '../model/request';
import type { Span } from '../model/source';
import type { Trace } from '../model/trace';
import type { TraceTarget } from '../protocol/messages';
import type { AnalysedLog, ParsedLog } from '../sources/analysed-log';
import { denialsByWebhook } from './denials';
import { entryAt } from './entries';
import { incidentsAt, rootOf } from './incidents-at';
import { anchorSpan, evidenceSpan, type Hit, locate, webhookAt, webhookSpans } from './locate';
import { spanOfWords } from './word-span';

/** More than anyone scrolls through, and few enough to answer at once. */
const MAX_RELATED = 2000;
const MAX_SAME_ID = 200;
const NO_INCIDENT_MESSAGE =
  'Put the cursor in a trace or a record that belongs to an incident. Its hover names the incident.';

export function definition(log: ParsedLog, position: Position): Range | null {
  const hit = locate(log, log.text.offsetAt(position));
  const trace = hit && (hit.kind === 'trace' ? hit.trace : tracesOf(log, hit, relatedRows(log, hit)).at(-1));
  return trace?.header ? log.rangeOf(anchorSpan(trace.header)) : null;
}

/** Where the root cause shows, if the record at `offset` is of an effect. */
export function rootBehind(log: AnalysedLog, offset: number): Span | undefined {
  const entry = finish(entryAt(log, offset));
  const effect = entry && incidentsAt(log, entry.offset, log.diagnosis.found).find(({ causedBy }) => causedBy !== null);
  return effect && evidenceSpan(log, firstEvidence(rootOf(log.diagnosis, effect)));
}

export function references(log: ParsedLog, position: Position, includeHeader = true): Range[] {
  const offset = log.text.offsetAt(position);
  const hit = locate(log, offset);
  if (!hit) return [];
  const webhook =
    webhookAt(hit, offset)?.name ??
    (hit.kind === 'record' ? readWebhookLine(plainMessageOf(hit.record))?.webhook : undefined);
  const ofWebhook = webhook === undefined ? [] : webhookReferences(log, webhook);
  const spans = ofWebhook.length > 0 ? ofWebhook : requestReferences(log, hit, includeHeader);
  return spans.sort((a, b) => a.start - b.start).map((span) => log.rangeOf(span));
}

function webhookReferences(log: ParsedLog, webhook: string): Span[] {
  const { index } = log;
  const { theCase } = log;
  const rows = theCase.failures.byWebhook.get(webhook) ?? [];
  const service = serviceOfRows(index, rows);
  const allocations = theCase.messagesOf('service-allocated').filter((row) => theCase.subjectOf(row) === service);
  const denials = denialsByWebhook(theCase).get(webhook) ?? [];
  return [
    ...denials.slice(0, MAX_RELATED).flatMap((row) => {
      const record = log.recordOf(index.messages, row);
      return record ? spanOfWords(record, `"${webhook}"`) : [];
    }),
    ...allocations.slice(0, MAX_RELATED).map((row) => evidenceSpan(log, { table: 'messages', row })),
    ...rows.slice(0, MAX_RELATED).flatMap((row) => {
      const record = log.recordOf(index.webhookLines, row);
      return (record && webhookSpans(record)?.name) ?? [];
    }),
  ];
}

function requestReferences(log: ParsedLog, hit: Hit, includeHeader: boolean): Span[] {
  const { traces, records } = log.index;
  const rows = relatedRows(log, hit);
  const omitted = hit.kind === 'trace' && !includeHeader ? hit.trace.header : undefined;
  const spans = tracesOf(log, hit, rows).flatMap(({ lines }) =>
    lines.filter((line) => line !== omitted).map(anchorSpan),
  );
  const named = hit.kind === 'trace' ? [hit.row, ...rows].find((row) => hasAuditId(traces, row)) : hit.row;
  if (named === undefined) return spans;
  const lookup = log.theCase.byAuditId('records');
  for (const row of lookup.rowsLike(hit.kind === 'trace' ? traces : records, named, MAX_SAME_ID)) {
    const record = log.recordOf(records, row);
    const mention = record && auditIdOf(record);
    if (mention) spans.push(mention.span());
  }
  return spans;
}

/** Every block of the same request, in file order. */
function relatedRows({ index, theCase }: ParsedLog, hit: Hit): number[] {
  const table = hit.kind === 'trace' ? index.traces : index.records;
  const hasId = hit.row !== undefined && hasAuditId(table, hit.row);
  const rows = new Set(hasId ? theCase.byAuditId('traces').rowsLike(table, hit.row ?? 0, MAX_SAME_ID) : []);
  if (hit.kind === 'trace') rows.add(hit.row);
  for (const request of new Set(Array.from(rows, (row) => theCase.requestOf(row)))) {
    for (const row of theCase.blocksOf(request)) {
      if (rows.size >= MAX_RELATED) break;
      rows.add(row);
    }
  }
  return [...rows].sort((a, b) => a - b);
}

function tracesOf(log: ParsedLog, hit: Hit, rows: number[]): Trace[] {
  return rows.flatMap((row) => (hit.kind === 'trace' && row === hit.row ? hit.trace : (log.traceOf(row) ?? [])));
}

/** Next and previous wrap round at the ends of the log. Undefined if it has nothing to jump to. */
export function stepToTrace(
  log: ParsedLog,
  position: Position,
  target: Exclude<TraceTarget, 'next-in-incident'>,
): Range | undefined {
  const { length } = log.index.traces;
  const rangeOf = (table: Evidence['table'], row?: number): Range | undefined =>
    row === undefined ? undefined : log.rangeOf(evidenceSpan(log, { table, row }));
  if (length === 0) return target === 'slowest' ? rangeOf('requests', slowestRequest(log)) : undefined;
  if (target === 'slowest') return rangeOf('traces', slowestTrace(log));
  const offset = log.text.offsetAt(position);
  const hit = locate(log, offset);
  const current = hit?.kind === 'trace' ? hit.row : undefined;
  const after = rowsUpTo(log.index.traces, offset);
  const row = target === 'next' ? (current === undefined ? after : current + 1) : (current ?? after) - 1 + length;
  return rangeOf('traces', row % length);
}

export function findTrace(
  log: AnalysedLog,
  position: Position,
  target: TraceTarget,
): { range: Range } | { message: string } {
  if (target !== 'next-in-incident') {
    const range = stepToTrace(log, position, target);
    return range
      ? { range }
      : { message: noticeOnTraces(log.diagnosis.notices)?.message ?? 'This log holds no traces.' };
  }
  const offset = log.text.offsetAt(position);
  const hit = locate(log, offset);
  if (hit?.kind !== 'trace') return nextEvidence(log, offset);
  const [incident] = incidentsOfTrace(log.diagnosis, hit.row);
  if (!incident) return { message: NO_INCIDENT_MESSAGE };
  const requests = incident.evidence.traces.filter((row) => log.theCase.requestOf(row) === row).sort((a, b) => a - b);
  const row = requests.find((other) => other > hit.row) ?? requests[0];
  return { range: log.rangeOf(evidenceSpan(log, { table: 'traces', row })) };
}

/** From an audit event or another record, the next of its incident's evidence of any sort. */
function nextEvidence(log: AnalysedLog, offset: number): { range: Range } | { message: string } {
  const entry = finish(entryAt(log, offset));
  const [incident] = entry ? incidentsAt(log, entry.offset) : [];
  if (!entry || !incident) return { message: NO_INCIDENT_MESSAGE };
  const all = evidenceOf(log.index, incident.evidence, Infinity);
  const next = all.find((evidence) => offsetOf(log.index, evidence) > entry.offset) ?? all[0];
  return { range: log.rangeOf(evidenceSpan(log, next)) };
}

function slowestRequest({ index: { requests } }: ParsedLog): number | undefined {
  let slowest: number | undefined;
  for (let row = 0; row < requests.length; row++)
    if (requests.totalMs[row] >= (slowest === undefined ? SLOW_REQUEST_MS : requests.totalMs[slowest])) slowest = row;
  return slowest;
}

/** An informer's trace, or another component's, only if there is no other. */
function slowestTrace({ index: { traces }, theCase }: ParsedLog): number {
  const isOwn = (row: number): boolean => theCase.isOwnTrace(row);
  let slowest = 0;
  for (let row = 1; row < traces.length; row++) {
    if (isOwn(row) === isOwn(slowest) ? traces.totalMs[row] > (traces.totalMs[slowest] || 0) : isOwn(row))
      slowest = row;
  }
  return slowest;
}

export function incidentEvidence(log: AnalysedLog, key: string): Range[] {
  const incident = findIncident(log.diagnosis, key);
  return incident
    ? evidenceOf(log.index, incident.evidence, MAX_RELATED / 4).map((evidence) =>
        log.rangeOf(evidenceSpan(log, evidence)),
      )
    : [];
}
