// The audit events that are worth an underline. HTTP lines get none: their log has its traces and its errors.
import { formatCount, printable } from '../common/words';
import { eachRow, type Work } from '../common/work';
import type { RuleCode } from '../components/components';
import { MAX_KEPT } from '../index/requests/traffic';
import type { Severity } from '../model/finding';
import type { Incident } from '../model/incident';
import { type LoggedRequest, type RequestShape, Trait } from '../model/request';
import type { ParsedLog } from '../sources/analysed-log';
import type { EditorCode } from './codes';
import { entryOf, recordOfEntry, spanOfEvent } from './entries';
import { rowsOf } from './incidents-at';
import { CONSEQUENCES, type Problem } from './problems';
import {
  actionOf,
  durationOfRequest,
  listWebhooks,
  mainPhaseOf,
  senderOfRequest,
  statusOfRequest,
} from './request-words';

/** Kubernetes' own objective for a call on one object. */
const SLOW_MS = 1000;
/** The apiserver's threshold for a trace. */
const SLOW_IN_INCIDENT_MS = 500;

export interface RequestProblem {
  /** Of the index's `requests`. */
  row: number;
  code: EditorCode | RuleCode;
  severity: Severity;
}

export function* findRequestProblems(
  { index, theCase }: ParsedLog,
  incidents: readonly Incident[] = [],
): Work<RequestProblem[]> {
  const { requests, traffic } = index;
  if (!traffic.sources.some(({ basis }) => basis === 'audit')) return [];
  const isInIncident = new Uint8Array(requests.length);
  for (const incident of incidents)
    if (incident.severity !== 'info') for (const row of rowsOf(theCase, incident, 'requests')) isInIncident[row] = 1;
  const problems: RequestProblem[] = [];
  yield* eachRow(requests.length, (row) => {
    const shape = traffic.shapes.list[requests.shape[row]];
    const problem =
      shape.basis === 'audit' &&
      theCase.requests.isRequest(row) &&
      judge(shape, requests.totalMs[row], isInIncident[row] === 1);
    if (problem) problems.push({ row, ...problem });
  });
  return problems;
}

/** A healthy cluster answers 404, 409 and 403 all day, and its probes and discovery fail at every start. */
function judge(shape: RequestShape, totalMs: number, isInIncident: boolean): Omit<RequestProblem, 'row'> | undefined {
  const { code, traits, resource, failedOpen } = shape;
  if (traits & Trait.Throttled) return { code: 'request-throttled', severity: isInIncident ? 'warning' : 'info' };
  if (isInIncident && code >= 400 && code !== 404 && code !== 409)
    return { code: 'request-failed', severity: code >= 500 ? 'error' : 'warning' };
  if (code >= 500 && !resource.startsWith('/')) return { code: 'request-failed', severity: 'info' };
  if (failedOpen !== '') return { code: 'webhook-failure', severity: 'warning' };
  if (totalMs >= (isInIncident ? SLOW_IN_INCIDENT_MS : SLOW_MS) && (isInIncident || !(traits & Trait.WatchList)))
    return { code: 'slow-request', severity: isInIncident ? 'warning' : 'info' };
  return undefined;
}

/** It stands for `others` like it too. */
export function describeRequestProblem(
  log: ParsedLog,
  { row, code }: RequestProblem,
  others: number,
): Problem | undefined {
  const entry = entryOf(log, { table: 'requests', row });
  if (!entry?.event) return undefined;
  const { event } = entry;
  const isThinned = log.index.requests.length >= MAX_KEPT;
  const more = others > 0 ? ` ${isThinned ? 'At least ' : ''}${formatCount(others)} more like it followed.` : '';
  return {
    range: log.rangeOf(spanOfEvent(recordOfEntry(entry), event)),
    message: `${complaintOf(event, code)}: ${actionOf(event)} by ${senderOfRequest(event)}.${explain(event, code)}${more}`,
  };
}

function complaintOf(event: LoggedRequest, code: string): string {
  if (code === 'webhook-failure') return `Call to webhook ${listWebhooks(event.failedOpen)} failed`;
  if (code === 'slow-request')
    return [`Took ${durationOfRequest(event)}`, mainPhaseOf(event)].filter(Boolean).join(', ');
  const after = event.traits & Trait.LongRunning ? '' : durationOfRequest(event);
  return `${statusOfRequest(event)}${after && ` after ${after}`}`;
}

function explain({ message }: LoggedRequest, code: string): string {
  if (code === 'webhook-failure') return ` ${CONSEQUENCES.open}`;
  return message && ` It was told: ${printable(message, 200)}`;
}
