// The words and the range of each kind of diagnostic.
import type { Diagnostic, DiagnosticRelatedInformation } from 'vscode-languageserver-types';
import { firstEvidence } from '../case/evidence';
import { causeOfRow, countOutcomes, type Outcome } from '../case/webhook-failures';
import { countOf, formatCount, formatDuration, formatPercent, listOf, printable } from '../common/words';
import { gistOf } from '../diagnosis/episode-words';
import type { Episode } from '../diagnosis/episodes';
import { withoutUrl } from '../formats/causes';
import { plainMessageOf } from '../formats/klog/messages/message';
import { readWebhookLine } from '../formats/klog/messages/webhook-lines';
import { phasesOf } from '../formats/klog/traces/phases';
import { describeRequest, objectOf, senderOf } from '../formats/klog/traces/request';
import { errorOf, hasFailed, isTxnWait, txnPhases } from '../formats/klog/traces/txn';
import { incidentTitle } from '../incidents/kinds';
import type { MessageFinding } from '../incidents/message';
import type { LogIndex } from '../index/log-index';
import type { Evidence, Notice } from '../model/finding';
import type { Incident } from '../model/incident';
import { spanOf } from '../model/source';
import type { Trace } from '../model/trace';
import type { AnalysedLog } from '../sources/analysed-log';
import { evidenceSpan, webhookSpans } from './locate';

export type Problem = Pick<Diagnostic, 'range' | 'message' | 'relatedInformation'>;

const MAX_RELATED = 5;
const MAX_SUBJECTS = 3;

export const CONSEQUENCES: Record<Outcome, string> = {
  closed: 'It fails closed, so the request was rejected.',
  open: 'It fails open, so the request went ahead without it.',
  'caller-left': 'The request was abandoned; the webhook may be fine.',
};

const CONSEQUENCES_OF_SEVERAL: Record<Outcome, string> = {
  closed: 'It fails closed, so the requests were rejected.',
  open: 'It fails open, so the requests went ahead without it.',
  'caller-left': 'The requests were abandoned; the webhook may be fine.',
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

/** `rows` are the failed calls of one webhook that have one cause. */
export function describeWebhookFailures(log: AnalysedLog, rows: readonly number[]): Problem | undefined {
  const { index, theCase } = log;
  const [row] = rows;
  const record = log.recordOf(index.webhookLines, row);
  const line = record && readWebhookLine(plainMessageOf(record));
  const spans = record && webhookSpans(record);
  if (!line || !spans) return undefined;
  const cause = causeOfRow(index, row);
  const why = cause.code === 'other' ? printable(withoutUrl(line.error), 160) || 'the line is cut off' : cause.words;
  const outcome = worstOutcome(index, rows);
  const isOne = rows.length === 1;
  const what = `to webhook ${printable(line.webhook, 260)} ${outcome !== 'caller-left' ? 'failed' : isOne ? 'was canceled' : 'were canceled'}`;
  const range = log.rangeOf(spans.words);
  if (!isOne) {
    const { closed, open } = countOutcomes(index, rows);
    const result =
      closed > 0 && open > 0
        ? `${formatCount(closed)} of them failed closed, which rejects the request.`
        : CONSEQUENCES_OF_SEVERAL[outcome];
    return {
      range,
      message: `${countOf(rows.length, 'call')} ${what}${during(log, 'webhookLines', rows)}: ${why}. ${result}`,
    };
  }
  const twin = theCase.failures.twinOf(row);
  return {
    range,
    message: `Call ${what}: ${why}. ${CONSEQUENCES[outcome]}`,
    ...(twin !== undefined && {
      relatedInformation: [
        related(log, { table: 'webhookLines', row: twin }, 'The same call, logged again as an error.'),
      ],
    }),
  };
}

export function worstOutcome(index: LogIndex, rows: readonly number[]): Outcome {
  const { closed, open } = countOutcomes(index, rows);
  return closed > 0 ? 'closed' : open > 0 ? 'open' : 'caller-left';
}

/** `rows` are of the finding's rule, and `at` is the one to underline. */
export function describeFinding(
  log: AnalysedLog,
  { code, facts }: MessageFinding,
  rows: readonly number[],
  at: number,
): Problem {
  const subjects = [...new Set([at, ...rows].map((row) => log.theCase.subjectOf(row)))];
  const named = listOf(
    subjects
      .filter(Boolean)
      .slice(0, MAX_SUBJECTS)
      .map((subject) => printable(subject, 160)),
    MAX_SUBJECTS,
    subjects.filter(Boolean).length,
  );
  const what =
    code === 'unknown-message'
      ? `No rule knows this message${subjects.length > 1 ? `, nor ${countOf(subjects.length - 1, 'other')}` : ''}`
      : [facts.title, named, subjects.length === 1 && printable(facts.reason, 160)].filter(Boolean).join(': ');
  const count = rows.length > 1 ? ` (${countOf(rows.length, 'line')}${during(log, 'messages', rows)})` : '';
  return { range: log.rangeOf(evidenceSpan(log, { table: 'messages', row: at })), message: `${what}${count}.` };
}

/** For a root that no single line states, such as a pause or one client's load. */
export function describeRoot(log: AnalysedLog, episode: Episode): Problem {
  const range = log.rangeOf(evidenceSpan(log, firstEvidence(episode.root)));
  return { range, message: `${printable(gistOf(episode, log.theCase), 400)}.` };
}

/** One problem stands for `others` too, and an effect leads to its root. */
export function relatedTo(
  log: AnalysedLog,
  table: Evidence['table'],
  others: readonly number[],
  root?: Incident,
): DiagnosticRelatedInformation[] {
  const { timeMs } = log.index[table];
  const shown = others.length > MAX_RELATED ? [...others.slice(0, MAX_RELATED - 1), others[others.length - 1]] : others;
  const last = `The last${shown.length < others.length ? ` of ${formatCount(others.length + 1)}` : ''}`;
  return [
    ...(root ? [related(log, firstEvidence(root), `Caused by: ${printable(incidentTitle(root), 300)}`)] : []),
    ...shown.map((row) =>
      related(
        log,
        { table, row },
        `${row === others.at(-1) ? last : 'Again'}${log.theCase.calendar.during(timeMs[row], timeMs[row])}.`,
      ),
    ),
  ];
}

/** Its range is in the case's text, and so it has no document yet. */
function related(log: AnalysedLog, evidence: Evidence, message: string): DiagnosticRelatedInformation {
  return { location: { uri: '', range: log.rangeOf(evidenceSpan(log, evidence)) }, message };
}

function during({ index, theCase }: AnalysedLog, table: Evidence['table'], rows: readonly number[]): string {
  return theCase.calendar.during(index[table].timeMs[rows[0]], index[table].timeMs[rows[rows.length - 1]]);
}

/** On the first word of what it is about, or of the log. */
export function describeNotice(log: AnalysedLog, { message, at }: Notice): Problem {
  const start = at?.offset ?? 0;
  const length = /^[ \t]*\S*/.exec(log.text.slice(start, start + 40))?.[0].length ?? 0;
  return { range: log.rangeOf({ start, end: start + length }), message: printable(message) };
}
