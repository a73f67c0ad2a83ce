// Stalls that audit events or HTTP lines show: small requests of unrelated clients wait for etcd, far more of them than
// the log usually has slow, while reads from the watch cache stay fast.
import type { Case } from '../../case/case';
import type { Requests } from '../../case/requests/requests';
import { filterRows, sumOf } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { secondOf } from '../../index/requests/tally';
import { REQUEST_PHASES, SLOW_REQUEST_MS, Trait } from '../../model/request';
import { hasTraffic, Need, needOf, needsEtcd } from '../traffic/needs';
import { quantileOf, rowsBetween, sumsBetween } from '../traffic/periods';
import { senderOf } from '../traffic/senders';
import { RELEASE_MS } from './released-together';
import { IS_EXPLAINED, SLOW_WAIT_MS } from './traced';
import { openWindow, type StallWindow } from './windows';

/** The share of a second's requests that must be slow: some times the usual, within these bounds. */
const SLOW_SHARE = { timesUsual: 4, least: 0.15, most: 0.5 };
/** Between two rounds of a slow disk, clients take a moment to ask again. */
const JOIN_GAP_MS = 500;
/** Up to here a request has no latency annotations. */
const ANNOTATED_MS = 500;

export function* findWaitedStalls(theCase: Case): Work<StallWindow[]> {
  if (!hasTraffic(theCase)) return [];
  const { requests } = theCase;
  const { shapes, servers } = requests;
  const needs = shapes.map(needOf);
  const slowSeconds = yield* findSlowSeconds(requests, (shape) => needsEtcd(needs[shape]));
  const slowReadSeconds = yield* findSlowSeconds(requests, (shape) => needs[shape] === Need.Read);
  const victims = yield* filterRows(
    requests.listed,
    (row) =>
      needsEtcd(needs[requests.shape[row]]) &&
      unexplainedMsOf(theCase, row) >= SLOW_WAIT_MS &&
      slowSeconds.has(secondOf(requests.endOf(row))),
  );
  const groups: StallWindow[] = [];
  yield* eachRow(victims.length, (at) => {
    const row = victims[at];
    if (!(requests.timeMs[row] <= (groups.at(-1)?.endMs ?? NaN) + JOIN_GAP_MS))
      groups.push(openWindow(servers[requests.serverOf(row)].writers[0], requests.timeMs[row], requests.timeMs[row]));
    const window = groups[groups.length - 1];
    window.endMs = Math.max(window.endMs, requests.endOf(row));
    (window.requests ??= []).push(row);
  });
  const windows: StallWindow[] = [];
  for (const window of groups) {
    if (isStorage(requests, window, slowReadSeconds)) windows.push({ ...window, requests: caughtIn(theCase, window) });
    yield;
  }
  return windows;
}

/** The seconds in which far more of these shapes of request than usual ended late. */
function* findSlowSeconds({ sums }: Requests, isCounted: (shape: number) => boolean): Work<Set<number>> {
  const [seconds, counts, slow]: number[][] = [[], [], []];
  yield* eachRow(sums.length, (row) => {
    if (!isCounted(sums.shape[row])) return;
    if (seconds.at(-1) !== sums.second[row]) counts[seconds.push(sums.second[row]) - 1] = 0;
    const at = seconds.length - 1;
    counts[at] += sums.count[row];
    slow[at] = (slow[at] ?? 0) + sums.slow[row];
  });
  const shares = slow.map((count, at) => count / counts[at]);
  const { timesUsual, least, most } = SLOW_SHARE;
  const usualShare = quantileOf(shares, 0.5);
  const threshold = Math.min(most, Math.max(least, timesUsual * usualShare));
  // The usual slow ones are most of a second in which little else ends. A log that is all stall has no usual ones.
  const usualCount = usualShare < most ? quantileOf(slow, 0.5) : 0;
  const byChance = usualCount + 3 * Math.sqrt(usualCount);
  return new Set(seconds.filter((_, at) => shares[at] >= threshold && slow[at] > byChance));
}

/** The time that it can have spent waiting for etcd. Zero if the log puts most of its time down to something else. */
function unexplainedMsOf({ requests, index }: Case, row: number): number {
  const { servers } = requests;
  const [totalMs, { verb, failedOpen }] = [requests.totalMs[row], requests.shapeOf(row)];
  if (!(totalMs >= SLOW_REQUEST_MS) || IS_EXPLAINED[index.traces.dominant[requests.traceOf(row)]]) return 0;
  if (2 * requests.phaseMs(row, 'etcdMs') >= totalMs) return Math.min(totalMs, requests.phaseMs(row, 'etcdMs'));
  // From 1.31 a write's call to etcd can be missing from the annotations, but a read's never is.
  if (
    verb === 'get' &&
    totalMs > ANNOTATED_MS &&
    servers[requests.serverOf(row)].hasPhases &&
    requests.shapeOf(row).basis === 'audit'
  )
    return 0;
  const isAnnotated = requests.phaseMs(row, 'mutatingMs') + requests.phaseMs(row, 'validatingMs') > 0;
  if ((failedOpen !== '' && !isAnnotated) || requests.nameOf(row, 'message').includes('calling webhook')) return 0;
  const restMs = totalMs - sumOf(REQUEST_PHASES, (phase) => (phase === 'etcdMs' ? 0 : requests.phaseMs(row, phase)));
  return 2 * restMs >= totalMs ? restMs : 0;
}

function isStorage(requests: Requests, window: StallWindow, slowReadSeconds: Set<number>): boolean {
  const { sums, shapes } = requests;
  const victims = window.requests ?? [];
  const victimShapes = victims.map((row) => requests.shapeOf(row));
  const senders = new Set(victims.map((row, at) => requests.nameOf(row, 'user') || senderOf(victimShapes[at]))).size;
  if (senders < 2) return false;
  if (victims.filter((row) => 2 * requests.phaseMs(row, 'etcdMs') >= requests.totalMs[row]).length > 1) return true;
  const isVaried = new Set(victimShapes.map(({ resource }) => resource)).size > 1;
  if (!isVaried && new Set(victimShapes.map(({ client }) => client)).size < 3) return false;

  const countOf = (need: Need, column: 'count' | 'slow', fromMs: number, toMs: number): number =>
    sumOf(sumsBetween(requests, fromMs, toMs), (row) =>
      needOf(shapes[sums.shape[row]]) === need ? sums[column][row] : 0,
    );
  const { startMs, endMs } = window;
  const slowFromCache = countOf(Need.Cache, 'slow', startMs, endMs);
  if (slowFromCache > 2 && 4 * slowFromCache >= countOf(Need.Cache, 'count', startMs, endMs)) return false;
  // A webhook delays writes alone.
  if (victims.some((row, at) => victimShapes[at].verb === 'get' && slowReadSeconds.has(secondOf(requests.endOf(row)))))
    return true;
  return (
    wereReleasedTogether(requests, victims, endMs) && countOf(Need.Read, 'count', startMs + 1000, endMs - 1000) < 3
  );
}

/** Whether many that began at different times ended at once. `victims` are earliest first. */
function wereReleasedTogether(requests: Requests, victims: number[], endMs: number): boolean {
  const { timeMs } = requests;
  const last = victims.filter((row) => requests.endOf(row) >= endMs - 2 * RELEASE_MS);
  return (
    last.length >= Math.max(3, victims.length / 3) && timeMs[last[last.length - 1]] - timeMs[last[0]] > 4 * RELEASE_MS
  );
}

/** Beside its victims: shorter waits, and the lists that went to etcd and ended with it. */
function caughtIn(theCase: Case, { startMs, endMs }: StallWindow): number[] {
  const { requests } = theCase;
  return rowsBetween(requests, startMs - JOIN_GAP_MS, endMs).filter((row) => {
    const shape = requests.shapeOf(row);
    const need = needOf(shape);
    const isInside = requests.endOf(row) > startMs + SLOW_REQUEST_MS && requests.endOf(row) <= endMs + 2 * RELEASE_MS;
    const wentToEtcd = needsEtcd(need) || (need === Need.Bulk && !(shape.traits & Trait.FromCache));
    return wentToEtcd && isInside && unexplainedMsOf(theCase, row) > 0;
  });
}
