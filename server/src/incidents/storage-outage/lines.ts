// Which lines tell of storage that could not be reached or turned calls down, and which of them belong together.
import type { Case } from '../../case/case';
import type { Run } from '../../case/run';
import { append, filterRows, groupBy, splitAtGaps } from '../../common/rows';
import type { Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { failuresOf, inTimeOrder, SHUTDOWN_LEAD_MS } from '../failures';

export const DIALS: RuleCode[] = ['etcd-unreachable', 'grpc-unreachable'];
const CALLS: RuleCode[] = ['etcd-call-failed', 'etcd-full', 'etcd-error', 'database-error'];
/** etcd's own log says the same of itself. */
const ALARMS = new Map<RuleCode, string>([
  ['etcd-no-space', 'no-space'],
  ['etcd-corrupt', 'corrupt'],
]);
/** Storage answers with these, so they are no matter of one endpoint's connection. */
export const REFUSALS = ['no-space', 'locked', 'corrupt', 'leader-election'];
/** gRPC backs off for up to two minutes, but an apiserver has many connections, which take turns. */
const GAP_MS = 60_000;
/** An alarm or a damaged file stays, though only a write may show it. */
const LASTING_GAP_MS = 600_000;
export const BRIEF_MS = 10_000;
/** Tracing collectors and Konnectivity. A KMS plugin is always on a Unix socket. */
const NOT_STORAGE = /^[/@]|\.sock|:(?:431[78]|813\d|809\d)$|^$/;

export interface Streak {
  /** What storage answered, or else the endpoint that could not be reached, or else nothing. */
  topic: string;
  /** Oldest first. */
  rows: number[];
}

export function* findStreaks(theCase: Case): Work<Streak[]> {
  const { timeMs } = theCase.index.messages;
  const rows = yield* filterRows(
    yield* failuresOf(theCase, [...DIALS, ...CALLS, ...ALARMS.keys()], SHUTDOWN_LEAD_MS),
    (row) => isOfStorage(theCase, row),
  );
  const byTopic = yield* groupBy(rows, (row) => topicOf(theCase, row));
  const unnamed = byTopic.get('') ?? [];
  byTopic.delete('');

  const streaks: (Streak & { calls: number[] })[] = [];
  for (const [topic, all] of byTopic)
    for (const outage of yield* splitIntoOutages(theCase, all, topic)) streaks.push({ topic, rows: outage, calls: [] });
  // A call that failed names no endpoint, so it goes with the dials that failed at the same time.
  const dialled = streaks.filter(({ topic }) => !REFUSALS.includes(topic));
  for (const calls of yield* splitAtGaps(unnamed, timeMs, BRIEF_MS)) {
    const same = dialled.find(
      ({ rows }) =>
        timeMs[calls[0]] <= timeMs[rows[rows.length - 1]] + BRIEF_MS &&
        timeMs[calls[calls.length - 1]] >= timeMs[rows[0]] - BRIEF_MS,
    );
    if (same) append(same.calls, calls);
    else streaks.push({ topic: '', rows: calls, calls: [] });
    yield;
  }
  for (const streak of streaks) streak.rows = yield* inTimeOrder(theCase, [streak.rows, streak.calls]);
  return streaks;
}

export function runOf({ index: { messages }, runs }: Case, row: number): Run | undefined {
  return runs.at(messages.writer[row], messages.timeMs[row]);
}

function isOfStorage(theCase: Case, row: number): boolean {
  if (theCase.codeOf(row) !== 'grpc-unreachable')
    return theCase.detailOf(row) !== '' || ALARMS.has(theCase.codeOf(row));
  // An apiserver needs no other TCP peer in order to start.
  const run = runOf(theCase, row);
  return !NOT_STORAGE.test(theCase.subjectOf(row)) && run?.ended === 'error' && run.wasNeverReady;
}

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
