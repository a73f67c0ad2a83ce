// The words and the range of each kind of diagnostic.
import type { Diagnostic } from 'vscode-languageserver-types';
import { causeOfRow, type Outcome, outcomeOfRow } from '../case/webhook-failures';
import { countOf, formatDuration, formatPercent, printable } from '../common/words';
import { withoutUrl } from '../formats/causes';
import { plainMessageOf } from '../formats/klog/messages/message';
import { readWebhookLine } from '../formats/klog/messages/webhook-lines';
import { phasesOf } from '../formats/klog/traces/phases';
import { describeRequest, objectOf, senderOf } from '../formats/klog/traces/request';
import { errorOf, hasFailed, isTxnWait, txnPhases } from '../formats/klog/traces/txn';
import type { MessageFinding } from '../incidents/message';
import type { Notice } from '../model/finding';
import { spanOf } from '../model/source';
import type { Trace } from '../model/trace';
import type { AnalysedLog } from '../sources/analysed-log';
import { evidenceSpan, webhookSpans } from './locate';

export type Problem = Pick<Diagnostic, 'range' | 'message' | 'relatedInformation'>;

const MAX_RELATED = 5;

export const CONSEQUENCES: Record<Outcome, string> = {
  closed: 'It fails closed, so the request was rejected.',
  open: 'It fails open, so the request went ahead without it.',
  'caller-left': 'The request was abandoned; the webhook may be fine.',
};

export function describeSlowTxn(log: AnalysedLog, waitRow: number): Problem | undefined {
  const { waits } = log.index;
  const trace = log.traceOf(waits.trace[waitRow]);
  let ordinal = 0;
  for (let row = waitRow - 1; row >= 0 && waits.trace[row] === waits.trace[waitRow]; row--)
    ordinal += Number(isTxnWait(waits.kind[row]));
  const item = trace && txnPhases(phasesOf(trace))[ordinal]?.item;
  if (!trace || !item) return undefined;

  // Before 1.26 the Txn is in a block of its own, and another block says whose it was.
  const owner = log.traceOf(log.theCase.requestOf(waits.trace[waitRow])) ?? trace;
  const error = errorOf(item);
  const duration = formatDuration(item.printedMs);
  const what = hasFailed(item)
    ? `failed after ${duration}${error ? ` (${printable(error, 160)})` : ''}`
    : `took ${duration}`;
  const whole = describeRequest(owner).verb === '' ? 'trace' : 'request';
  const share = owner.totalMs
    ? `, ${formatPercent(item.printedMs, owner.totalMs)} of this ${formatDuration(owner.totalMs)} ${whole}`
    : '';
  return {
    range: log.rangeOf(spanOf(item.line, item.wordsStart, item.wordsEnd)),
    message: `etcd Txn ${what}${share}${describeOwner(owner)}.`,
  };
}

function describeOwner(trace: Trace): string {
  if (trace.name === null) return " (the trace's header is missing)";
  const request = describeRequest(trace);
  const verb = request.verb === '' || request.verb === trace.name.toUpperCase() ? '' : ` (${request.verb})`;
  const sender = senderOf(request);
  const object = objectOf(trace, request);
  if (trace.fields.get('audit-id') === '') return printable(`: the apiserver's own write to ${object}`, 400);
  return printable(`: ${`${trace.name}${verb} ${object}`.trim()}${sender && ` from ${sender}`}`, 400);
}

export function describeWebhookFailure(log: AnalysedLog, uri: string, row: number): Problem | undefined {
  const { index } = log;
  const record = log.recordOf(index.webhookLines, row);
  const line = record && readWebhookLine(plainMessageOf(record));
  const spans = record && webhookSpans(record);
  if (!line || !spans) return undefined;
  const cause = causeOfRow(index, row);
  const why = cause.code === 'other' ? printable(withoutUrl(line.error), 160) || 'the line is cut off' : cause.words;
  const outcome = outcomeOfRow(index, row);
  const problem: Problem = {
    range: log.rangeOf(spans.words),
    message: `Call to webhook ${printable(line.webhook, 260)} ${outcome === 'caller-left' ? 'was canceled' : 'failed'}: ${why}. ${CONSEQUENCES[outcome]}`,
  };
  const twin = log.theCase.failures.twinOf(row);
  if (twin !== undefined) {
    const range = log.rangeOf(evidenceSpan(log, { table: 'webhookLines', row: twin }));
    problem.relatedInformation = [{ location: { uri, range }, message: 'The same call, logged again as an error.' }];
  }
  return problem;
}

/** One diagnostic stands for all of a finding's records. */
export function describeFinding(
  log: AnalysedLog,
  uri: string,
  { code, subject, facts: { title, reason, rows } }: MessageFinding,
): Problem {
  const { theCase } = log;
  const { timeMs } = log.index.messages;
  const rangeOf = (row: number): Problem['range'] => log.rangeOf(evidenceSpan(log, { table: 'messages', row }));
  const what =
    code === 'unknown-message'
      ? 'No rule knows this message'
      : [title, printable(subject ?? '', 160), printable(reason, 160)].filter(Boolean).join(': ');
  const count =
    rows.length > 1
      ? ` (${countOf(rows.length, 'line')}${theCase.calendar.during(timeMs[rows[0]], timeMs[rows[rows.length - 1]])})`
      : '';
  const later = rows.length > MAX_RELATED + 1 ? [...rows.slice(1, MAX_RELATED), rows[rows.length - 1]] : rows.slice(1);
  const relatedInformation = later.map((row) => ({
    location: { uri, range: rangeOf(row) },
    message: `${row === rows[rows.length - 1] ? 'The last' : 'Again'}${theCase.calendar.during(timeMs[row], timeMs[row])}.`,
  }));
  return { range: rangeOf(rows[0]), message: `${what}${count}.`, ...(later.length > 0 && { relatedInformation }) };
}

/** On the first word of what it is about, or of the log. */
export function describeNotice(log: AnalysedLog, { message, at }: Notice): Problem {
  const start = at?.offset ?? 0;
  const length = /^[ \t]*\S*/.exec(log.text.slice(start, start + 40))?.[0].length ?? 0;
  return { range: log.rangeOf({ start, end: start + length }), message: printable(message) };
}
