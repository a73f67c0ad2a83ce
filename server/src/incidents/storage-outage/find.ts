import type { Case } from '../../case/case';
import type { Run } from '../../case/run';
import { append, filterRows, groupBy, joinRows, partitionPoint, sortRows, splitAtGaps } from '../../common/rows';
import type { Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { failuresOf, mainCauseOf, SHUTDOWN_LEAD_MS } from '../failures';
import { type Found, windowOf } from '../kind';

const DIALS: RuleCode[] = ['etcd-unreachable', 'grpc-unreachable'];
const CALLS: RuleCode[] = ['etcd-call-failed', 'etcd-full', 'etcd-error', 'database-error'];
/** etcd's own log says the same of itself. */
const ALARMS = new Map<RuleCode, string>([
  ['etcd-no-space', 'no-space'],
  ['etcd-corrupt', 'corrupt'],
]);
/** Storage answers with these, so they are no matter of one endpoint's connection. */
const REFUSALS = ['no-space', 'locked', 'corrupt', 'leader-election'];
/** gRPC backs off for up to two minutes, but an apiserver has many connections, which take turns. */
const GAP_MS = 60_000;
/** An alarm or a damaged file stays, though only a write may show it. */
const LASTING_GAP_MS = 600_000;
const ONGOING_MS = 10_000;
const MIN_QUIET_MS = 2000;
const BRIEF_MS = 10_000;
const LOOPBACK = /^(?:127\.|localhost|\[::1\])|kine\.sock/;
/** Tracing collectors and Konnectivity. A KMS plugin is always on a Unix socket. */
const NOT_STORAGE = /^[/@]|\.sock|:(?:431[78]|813\d|809\d)$|^$/;

export interface OutageFacts {
  lines: number;
  /** A further word on the cause: `expired` for our own certificate, `disk` where the disk is full and not the quota. */
  nuance: string;
  /** Calls failed, or had no other endpoint to go to. Dials to one member of several prove neither. */
  isBlocking: boolean;
  /** It lasts to the end of the last run's log. */
  isOngoing: boolean;
  /** It was over before the apiserver listened. */
  wasWaitedOut: boolean;
  isKine: boolean;
  /** The case has etcd's own log of that time. */
  hasEtcdLog: boolean;
  /** When that shows an etcd starting, during the outage or just after it. NaN if it does not. */
  etcdStartedMs: number;
}

export function* findOutages(theCase: Case): Work<Found<OutageFacts>[]> {
  const { timeMs } = theCase.index.messages;
  const rows = yield* filterRows(
    yield* failuresOf(theCase, [...DIALS, ...CALLS, ...ALARMS.keys()], SHUTDOWN_LEAD_MS),
    (row) => isOfStorage(theCase, row),
  );
  const byTopic = yield* groupBy(rows, (row) => topicOf(theCase, row));
  const unnamed = byTopic.get('') ?? [];
  byTopic.delete('');

  const outages: { topic: string; rows: number[]; calls: number[] }[] = [];
  for (const [topic, all] of byTopic)
    for (const outage of yield* splitIntoOutages(theCase, all, topic)) outages.push({ topic, rows: outage, calls: [] });
  // A call that failed names no endpoint, so it goes with the dials that failed at the same time.
  const dialled = outages.filter(({ topic }) => !REFUSALS.includes(topic));
  for (const calls of yield* splitAtGaps(unnamed, timeMs, BRIEF_MS)) {
    const same = dialled.find(
      ({ rows }) =>
        timeMs[calls[0]] <= timeMs[rows[rows.length - 1]] + BRIEF_MS &&
        timeMs[calls[calls.length - 1]] >= timeMs[rows[0]] - BRIEF_MS,
    );
    if (same) append(same.calls, calls);
    else outages.push({ topic: '', rows: calls, calls: [] });
    yield;
  }
  const found: Found<OutageFacts>[] = [];
  for (const { topic, rows, calls } of outages)
    found.push(yield* describeOutage(theCase, topic, Array.from(yield* sortRows(joinRows([rows, calls]), timeMs))));
  return found;
}

/** Older clients only see the connection reset. Why is in etcd's log, if that is in the case. */
function wasRejected(theCase: Case, { startMs, endMs }: { startMs: number; endMs: number }): boolean {
  const { timeMs } = theCase.index.messages;
  const rows = theCase.messagesOf('etcd-rejected-connection');
  return timeMs[rows[partitionPoint(rows.length, (at) => timeMs[rows[at]] < startMs)]] <= endMs;
}

function etcdStartIn(theCase: Case, { startMs, endMs }: { startMs: number; endMs: number }): number {
  const { timeMs } = theCase.index.messages;
  const rows = theCase.messagesOf('etcd-start');
  const startedMs = timeMs[rows[partitionPoint(rows.length, (at) => timeMs[rows[at]] < startMs)]];
  return startedMs <= endMs + BRIEF_MS ? startedMs : NaN;
}

function runOf({ index: { messages }, runs }: Case, row: number): Run | undefined {
  return runs.at(messages.writer[row], messages.timeMs[row]);
}

function isOfStorage(theCase: Case, row: number): boolean {
  if (theCase.codeOf(row) !== 'grpc-unreachable')
    return theCase.detailOf(row) !== '' || ALARMS.has(theCase.codeOf(row));
  // An apiserver needs no other TCP peer in order to start.
  const run = runOf(theCase, row);
  return !NOT_STORAGE.test(theCase.subjectOf(row)) && run?.ended === 'error' && run.wasNeverReady;
}

/** What storage answered, or else the endpoint that could not be reached, or else nothing. */
function topicOf(theCase: Case, row: number): string {
  const cause = ALARMS.get(theCase.codeOf(row)) ?? theCase.detailOf(row).split(' ')[0];
  if (REFUSALS.includes(cause)) return cause;
  const subject = theCase.subjectOf(row);
  return subject.includes('kine.sock') ? 'kine.sock' : /:\d+$/.test(subject) ? subject : '';
}

/** The back-off between the attempts of a crash loop ends no outage. */
function* splitIntoOutages(theCase: Case, rows: number[], topic: string): Work<number[][]> {
  const gapMs =
    topic === 'leader-election' ? BRIEF_MS : topic === 'no-space' || topic === 'corrupt' ? LASTING_GAP_MS : GAP_MS;
  const outages: number[][] = [];
  for (const streak of yield* splitAtGaps(rows, theCase.index.messages.timeMs, gapMs)) {
    const last = outages.at(-1);
    const [before, now] = [last && runOf(theCase, last[last.length - 1]), runOf(theCase, streak[0])];
    if (last && before?.wasNeverReady && now?.rows.serving === undefined) append(last, streak);
    else outages.push(streak);
  }
  return outages;
}

/** How long a log must go on without a failure to show that dials work again: well over their longest pause. */
function quietAfter({ index: { messages } }: Case, rows: number[]): number {
  let gapMs = 0;
  for (let at = 1; at < rows.length; at++)
    gapMs = Math.max(gapMs, messages.timeMs[rows[at]] - messages.timeMs[rows[at - 1]]);
  return Math.min(ONGOING_MS, Math.max(MIN_QUIET_MS, 2.5 * gapMs));
}

function* describeOutage(theCase: Case, topic: string, rows: number[]): Work<Found<OutageFacts>> {
  const { timeMs } = theCase.index.messages;
  const { cause: told, row } = yield* mainCauseOf(theCase, rows);
  const window = windowOf(theCase, rows);
  const [first, run] = [runOf(theCase, rows[0]), runOf(theCase, rows[rows.length - 1])];
  const calls = yield* filterRows(rows, (row) => !DIALS.includes(theCase.codeOf(row)));
  const cause = (told === null || told === 'dropped') && wasRejected(theCase, window) ? 'certificate-rejected' : told;
  const isRefusal = REFUSALS.includes(topic);
  const isCutOff = calls.some((row) => theCase.detailOf(row).endsWith('cut-off'));
  const neverServed = [first, run].some((one) => one?.wasNeverReady && one.rows.serving === undefined);
  const serving = run?.rows.serving;
  const wasWaitedOut = !neverServed && serving !== undefined && window.endMs <= timeMs[serving] && calls.length === 0;
  const isBrief = !(window.endMs - window.startMs >= BRIEF_MS);
  const isBlocking = !wasWaitedOut && (isRefusal || isCutOff || neverServed || LOOPBACK.test(topic));
  const lastMs = run?.rows.signal === undefined ? (run?.endMs ?? theCase.lastMs) : timeMs[run.rows.signal];
  const example = theCase.exampleOf({ table: 'messages', row });
  // The lines just before a signal are left out as part of the shutdown, which makes a silence that is none.
  const isDialling = !isRefusal && !neverServed && run?.rows.signal === undefined;
  const quietMs = isDialling ? quietAfter(theCase, rows) : ONGOING_MS;
  return {
    ...window,
    severity:
      wasWaitedOut || (rows.length < 3 && !isRefusal && !isCutOff && !neverServed)
        ? 'info'
        : isBlocking
          ? 'error'
          : 'warning',
    cause: isRefusal ? topic : cause,
    subject: isRefusal || topic === '' ? null : topic,
    example,
    facts: {
      lines: rows.length,
      nuance: /expired|disk/.exec(theCase.detailOf(row))?.[0] ?? '',
      isBlocking,
      isOngoing:
        window.endMs >= lastMs - quietMs &&
        !theCase.messagesOf('etcd-alarm-cleared').some((cleared) => timeMs[cleared] > window.endMs) &&
        (run === undefined || theCase.runs.isFinal(run)) &&
        (!isBrief || neverServed || topic === 'no-space' || topic === 'corrupt'),
      wasWaitedOut,
      hasEtcdLog: theCase.components.writersOf('etcd').some(({ firstMs }) => firstMs <= window.endMs),
      etcdStartedMs: etcdStartIn(theCase, window),
      isKine: topic === 'kine.sock' || (theCase.codeOf(row) === 'database-error' && !example?.includes('etcdserver')),
    },
  };
}
