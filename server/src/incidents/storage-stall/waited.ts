// Stalls that audit events or HTTP lines show: small requests of unrelated clients wait for etcd, far more of them than
// the log usually has slow, while reads from the watch cache stay fast.
import type { Case } from '../../case/case';
import type { CaseRequests } from '../../case/requests/case-requests';
import { selectRows, sumOf } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { secondOf } from '../../index/requests/tally';
import { SLOW_REQUEST_MS, Trait } from '../../model/request';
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
  const requests = yield* theCase.joinRequests();
  const { rows, shapes, servers } = requests;
  const needs = shapes.map(needOf);
  const slowSeconds = yield* findSlowSeconds(requests, (shape) => needsEtcd(needs[shape]));
  const slowReadSeconds = yield* findSlowSeconds(requests, (shape) => needs[shape] === Need.Read);
  const victims = yield* selectRows(
    rows.length,
    (row) =>
      needsEtcd(needs[rows.shape[row]]) &&
      unexplainedMsOf(theCase, row) >= SLOW_WAIT_MS &&
      slowSeconds.has(secondOf(endOf(requests, row))),
  );
  const groups: StallWindow[] = [];
  yield* eachRow(victims.length, (at) => {
    const row = victims[at];
    if (!(rows.timeMs[row] <= (groups.at(-1)?.endMs ?? NaN) + JOIN_GAP_MS))
      groups.push(openWindow(servers[rows.server[row]].writers[0], rows.timeMs[row], rows.timeMs[row]));
    const window = groups[groups.length - 1];
    window.endMs = Math.max(window.endMs, endOf(requests, row));
    (window.requests ??= []).push(row);
  });
  const windows: StallWindow[] = [];
  for (const window of groups) {
    if (isStorage(requests, window, slowReadSeconds)) windows.push({ ...window, requests: caughtIn(theCase, window) });
    yield;
  }
  return windows;
}

function endOf({ rows }: CaseRequests, row: number): number {
  return rows.timeMs[row] + rows.totalMs[row];
}

/** The seconds in which far more of these shapes of request than usual ended late. */
function* findSlowSeconds({ sums }: CaseRequests, isCounted: (shape: number) => boolean): Work<Set<number>> {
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
  const { rows, shapes, names, servers } = requests;
  const [totalMs, { verb, failedOpen }] = [rows.totalMs[row], shapes[rows.shape[row]]];
  if (!(totalMs >= SLOW_REQUEST_MS) || IS_EXPLAINED[index.traces.dominant[rows.trace[row]]]) return 0;
  if (2 * rows.etcdMs[row] >= totalMs) return Math.min(totalMs, rows.etcdMs[row]);
  // From 1.31 a write's call to etcd can be missing from the annotations, but a read's never is.
  if (
    verb === 'get' &&
    totalMs > ANNOTATED_MS &&
    servers[rows.server[row]].hasPhases &&
    shapes[rows.shape[row]].basis === 'audit'
  )
    return 0;
  const isAnnotated = rows.mutatingMs[row] + rows.validatingMs[row] > 0;
  if ((failedOpen !== '' && !isAnnotated) || names.nameOf(rows.message[row]).includes('calling webhook')) return 0;
  const restMs =
    totalMs -
    (rows.authenticationMs[row] + rows.queueMs[row] + rows.authorizationMs[row]) -
    (rows.mutatingMs[row] + rows.validatingMs[row] + rows.encodeMs[row] + rows.writeMs[row]);
  return 2 * restMs >= totalMs ? restMs : 0;
}

function isStorage(requests: CaseRequests, window: StallWindow, slowReadSeconds: Set<number>): boolean {
  const { rows, sums, shapes } = requests;
  const victims = window.requests ?? [];
  const victimShapes = victims.map((row) => shapes[rows.shape[row]]);
  const senders = new Set(victims.map((row, at) => rows.user[row] || senderOf(victimShapes[at]))).size;
  if (senders < 2) return false;
  if (victims.filter((row) => 2 * rows.etcdMs[row] >= rows.totalMs[row]).length > 1) return true;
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
  if (victims.some((row, at) => victimShapes[at].verb === 'get' && slowReadSeconds.has(secondOf(endOf(requests, row)))))
    return true;
  return (
    wereReleasedTogether(requests, victims, endMs) && countOf(Need.Read, 'count', startMs + 1000, endMs - 1000) < 3
  );
}

/** Whether many that began at different times ended at once. `victims` are earliest first. */
function wereReleasedTogether(requests: CaseRequests, victims: number[], endMs: number): boolean {
  const { timeMs } = requests.rows;
  const last = victims.filter((row) => endOf(requests, row) >= endMs - 2 * RELEASE_MS);
  return (
    last.length >= Math.max(3, victims.length / 3) && timeMs[last[last.length - 1]] - timeMs[last[0]] > 4 * RELEASE_MS
  );
}

/** Beside its victims: shorter waits, and the lists that went to etcd and ended with it. */
function caughtIn(theCase: Case, { startMs, endMs }: StallWindow): number[] {
  const { requests } = theCase;
  return rowsBetween(requests, startMs - JOIN_GAP_MS, endMs).filter((row) => {
    const shape = requests.shapes[requests.rows.shape[row]];
    const need = needOf(shape);
    const isInside = endOf(requests, row) > startMs + SLOW_REQUEST_MS && endOf(requests, row) <= endMs + 2 * RELEASE_MS;
    const wentToEtcd = needsEtcd(need) || (need === Need.Bulk && !(shape.traits & Trait.FromCache));
    return wentToEtcd && isInside && unexplainedMsOf(theCase, row) > 0;
  });
}
