// From a record to the other records of its request, and to the same moment in the case's other logs.
import { formatDuration } from '../common/words';
import type { Work } from '../common/work';
import { readHttpLine, startsHttpLine } from '../formats/klog/http-line';
import { requestOfTrace } from '../formats/klog/traces/logged-request';
import { rowAt } from '../index/tables';
import { messageOf } from '../model/record';
import { isSameCall, latencyOf, type LoggedRequest } from '../model/request';
import { type Span, spanOf } from '../model/source';
import type { AnalysedLog } from '../sources/analysed-log';
import { type Entry, entryAt, entryOf, logNumberAt, scanEntries, spanOfEvent, spansOfLogs } from './entries';
import { headSpan } from './locate';
import { spanOfPeriod } from './period-span';

/** A client can send an ID again, so records that are further apart are of another request. */
const SAME_REQUEST_MS = 5000;
/** One process writes a request's trace, its event and its HTTP line within moments. */
const SAME_END_MS = 25;
const MAX_RECORDS = 200;

export interface Stop {
  span: Span;
  /** What stands there, or how far it is from the moment. */
  description: string;
}

/** Where a command can lead, or why it leads nowhere. */
export type Stops = Stop[] | string;

interface RequestRecord {
  entry: Entry;
  request: LoggedRequest;
}

/** From a trace or an HTTP line to the audit event. From that to the trace, or else the HTTP line. */
export function* counterparts(log: AnalysedLog, offset: number): Work<Stops> {
  const own = yield* requestRecordAt(log, offset);
  if (!own) return 'Put the cursor on a trace, an HTTP line or an audit event.';
  const others = yield* recordsLike(log, own);
  const wanted = own.entry.event
    ? [
        ({ request }: RequestRecord) => request.basis === 'trace',
        ({ request }: RequestRecord) => request.basis === 'http',
      ]
    : (['ended', 'opened', 'arrived'] as const).map(
        (stage) => (other: RequestRecord) => other.entry.event?.stage === stage,
      );
  const found = wanted.map((isWanted) => others.filter(isWanted)).find((records) => records.length > 0);
  if (!found)
    return own.entry.event
      ? 'No trace or HTTP line of this request was found. Only a slow request has a trace, and HTTP lines need -v=3.'
      : 'No audit event of this request was found. The audit policy may leave it out, or the audit log may not cover its time.';
  const hasIds = own.request.auditId !== '' && found[0].request.auditId !== '';
  // Of a request's blocks, its own began first.
  const best = hasIds ? found.sort((a, b) => a.entry.startMs - b.entry.startMs).slice(0, 1) : found;
  return best.map(({ entry }) => ({
    span: spanOfEntry(entry),
    description: hasIds ? 'the same audit ID' : 'the same verb and resource, and ended with it',
  }));
}

/** The audit events of the request at `offset`. From one of those, its trace and its HTTP line too. */
export function* recordsOfRequest(log: AnalysedLog, offset: number): Work<Span[]> {
  const own = yield* requestRecordAt(log, offset);
  if (!own) return [];
  const records = yield* recordsLike(log, own);
  return records.filter((other) => own.entry.event ?? other.entry.event).map(({ entry }) => spanOfEntry(entry));
}

function* requestRecordAt(log: AnalysedLog, offset: number): Work<RequestRecord | undefined> {
  let entry = yield* entryAt(log, offset);
  const block = entry && rowAt(log.index.traces, entry.offset);
  if (block !== undefined) entry = entryOf(log, { table: 'traces', row: log.theCase.requestOf(block) });
  const request = entry && requestOf(entry);
  return entry && request && { entry, request };
}

function requestOf({ content, event, syntax }: Entry): LoggedRequest | undefined {
  if (event || syntax === 'zap') return event;
  if ('lines' in content) return requestOfTrace(content);
  return startsHttpLine(content.text, content.messageStart) ? readHttpLine(messageOf(content), 0) : undefined;
}

function* recordsLike(log: AnalysedLog, own: RequestRecord): Work<RequestRecord[]> {
  const { startMs, loggedMs } = own.entry;
  const records: RequestRecord[] = [];
  const entry = (entry: Entry): void => {
    if (entry.startMs > loggedMs + SAME_REQUEST_MS || entry.loggedMs < startMs - SAME_REQUEST_MS) return;
    const request = requestOf(entry);
    if (request && isSameRequest(own, { entry, request })) records.push({ entry, request });
  };
  for (const whole of spansOfLogs(log)) {
    const span = yield* spanOfPeriod(log, whole, startMs, loggedMs);
    yield* scanEntries(log, span, { entry, isDone: () => records.length >= MAX_RECORDS });
  }
  return records;
}

function isSameRequest(own: RequestRecord, other: RequestRecord): boolean {
  const [a, b] = [own.request, other.request];
  if (a.auditId !== '' && b.auditId !== '') return a.auditId === b.auditId;
  const isSameObject = isSameCall(a, b) && (a.name === b.name || a.name === '' || b.name === '');
  // A trace starts after the filters, so it is never the longer.
  const [longer, shorter] = a.basis === 'trace' ? [b, a] : [a, b];
  return (
    isSameObject &&
    a.stage === b.stage &&
    Math.abs(own.entry.loggedMs - other.entry.loggedMs) <= SAME_END_MS &&
    !(latencyOf(shorter) > latencyOf(longer) + SAME_END_MS)
  );
}

/** In each other log, the record that was written nearest to the one at `offset`. */
export function* sameMoment(log: AnalysedLog, offset: number): Work<Stops> {
  const momentMs = (yield* entryAt(log, offset))?.loggedMs ?? NaN;
  if (Number.isNaN(momentMs)) return 'Put the cursor on a record that has a time.';
  const { alignments } = log.theCase;
  const own = logNumberAt(log, offset);
  const stops: Stop[] = [];
  for (const [number, whole] of spansOfLogs(log).entries()) {
    if (number === own) continue;
    let [nearest, gapMs]: [Entry | undefined, number] = [undefined, Infinity];
    const entry = (entry: Entry): void => {
      if (Math.abs(entry.loggedMs - momentMs) < Math.abs(gapMs)) [nearest, gapMs] = [entry, entry.loggedMs - momentMs];
    };
    yield* scanEntries(log, yield* spanOfPeriod(log, whole, momentMs, momentMs), { entry });
    if (!nearest) continue;
    const isUnsure = [own, number].filter((log) => alignments[log].basis === 'as-written').length === 1;
    const gap = `${formatDuration(Math.abs(gapMs))} ${gapMs < 0 ? 'earlier' : 'later'}`;
    stops.push({ span: spanOfEntry(nearest), description: isUnsure ? `${gap}, if both are in one time zone` : gap });
  }
  return stops.length > 0 ? stops : 'This case has no other log with times.';
}

function spanOfEntry({ content, event }: Entry): Span {
  if ('lines' in content) return headSpan(content);
  return event ? spanOfEvent(content, event) : spanOf(content, 0, Math.min(content.text.length, 40));
}
