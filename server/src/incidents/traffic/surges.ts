// When one sender's own requests were the load. A victim of a stall or of a slow webhook can hold most of the time
// too, but it asks no more than it always does, and its requests take no longer than anyone's.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import { filterRows, sumOf } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { secondOf } from '../../index/requests/tally';
import { type RequestShape, SLOW_REQUEST_MS, Trait } from '../../model/request';
import { CATEGORIES } from '../../model/trace';
import { type ClientLoad, clientLoadOf } from './client-load';
import { hasTraffic, Need, needOf } from './needs';
import { findPeaks, type Peak, type Usual } from './peaks';
import { rowsBetween, sumsBetween } from './periods';
import { isLoopback, rankBy } from './senders';

const MIN_REQUESTS = 10;
/** Requests running at once, on average. */
const MIN_CONCURRENCY = 3;
/** So many of the same list at once matter even where no victim shows, if that is as many times the log's usual load. */
const HEAVY = 10;
const MIN_HARMED = 3;
/** The apiserver's default --request-timeout. */
const LONGEST_REQUEST_MS = 60_000;
const IS_OWN_WORK = CATEGORIES.map((category) => ['response', 'encode', 'handler'].includes(category));

export interface Surge {
  sender: string;
  startMs: number;
  endMs: number;
  requests: number;
  /** Of the time that all requests took. */
  share: number;
  /** What most of its time went to, and how often it asked that. */
  ask: RequestShape;
  asked: number;
  /** Others' small requests that were slow or throttled meanwhile, if far more than usual. Otherwise zero. */
  harmed: number;
  isHeavy: boolean;
  /** Only slow requests are known, so the counts are lower bounds. */
  isOfTraces: boolean;
  /** Rows of the sender's slow requests. */
  slow: number[];
  /** Rows of the requests that `harmed` counts, as far as they have one. */
  victims: number[];
}

export const findSurges = oncePerCase(function* (theCase: Case): Work<Surge[]> {
  const { requests } = theCase;
  if (!hasTraffic(theCase) && !(yield* hasListsAtOnce(theCase))) return [];
  yield* requests.countBySecond();
  const load = clientLoadOf(requests);
  const logSeconds = Math.ceil((theCase.lastMs - theCase.firstMs) / 1000);
  const { peaks, usual } = yield* findPeaks(load, logSeconds);
  const surges: Surge[] = [];
  for (const peak of peaks) {
    const surge = judgePeak(theCase, load, peak, usual, logSeconds);
    if (surge) surges.push(surge);
    yield;
  }
  return surges;
});

/** Slow requests alone can show no flood, so a surge takes lists that overlap. This spares most logs of traces the sums. */
function* hasListsAtOnce({ requests }: Case): Work<boolean> {
  const { shapes, shape, timeMs, totalMs } = requests;
  const isList = shapes.map((one) => needOf(one) === Need.Bulk && !isLoopback(one));
  const lists = yield* filterRows(requests.listed, (row) => isList[shape[row]] && totalMs[row] > 0);
  let [sumMs, isFound] = [0, false];
  yield* eachRow(lists.length, (at) => {
    const first = at - MIN_REQUESTS + 1;
    sumMs += totalMs[lists[at]] - (first > 0 ? totalMs[lists[first - 1]] : 0);
    isFound ||= first >= 0 && sumMs >= timeMs[lists[at]] - timeMs[lists[first]];
  });
  return isFound;
}

function judgePeak(theCase: Case, load: ClientLoad, peak: Peak, usual: Usual, logSeconds: number): Surge | undefined {
  const { requests: table } = theCase;
  const { sums, shapes, timeMs, totalMs } = table;
  const { sender, firstSecond, lastSecond } = peak;
  const isSenders = (shape: number): boolean => load.senders[load.senderIds[shape]] === sender;
  // Its first and last requests can end in a second that it does not lead.
  const [fromMs, toMs] = [firstSecond - 1000, lastSecond + 2000];
  const allSlow = rowsBetween(table, fromMs - 4 * peak.slowestMs, toMs).filter(
    (row) => totalMs[row] >= SLOW_REQUEST_MS && table.endOf(row) >= fromMs && table.endOf(row) <= toMs,
  );
  const slow = allSlow.filter((row) => isSenders(table.shape[row]));
  const startMs = slow.reduce((min, row) => Math.min(min, timeMs[row]), firstSecond + (slow.length > 0 ? 999 : 0));
  const endMs = slow.reduce((max, row) => Math.max(max, table.endOf(row)), lastSecond + (slow.length > 0 ? 0 : 999));
  const seconds = (endMs - startMs) / 1000;

  const meanwhile = sumsBetween(table, startMs, endMs);
  const own = meanwhile.filter((at) => isSenders(sums.shape[at]));
  const requests = sumOf(own, (at) => sums.count[at]);
  const ownMs = sumOf(own, (at) => load.totalMsOf(at));
  const share = ownMs / sumOf(meanwhile, (at) => load.totalMsOf(at));
  const concurrency = ownMs / (endMs - startMs);
  const usualRate = (peak.allRequests - requests) / Math.max(1, logSeconds - seconds);
  if (requests < MIN_REQUESTS || share < 0.5 || concurrency < MIN_CONCURRENCY || requests < 2 * usualRate * seconds)
    return undefined;

  const callOf = (at: number): string => `${shapes[sums.shape[at]].verb} ${shapes[sums.shape[at]].resource}`;
  const [main] = rankBy(own, callOf, (at) => load.totalMsOf(at));
  const ask = shapes[sums.shape[main.first]];
  const asked = sumOf(own, (at) => (callOf(at) === main.name ? sums.count[at] : 0));
  const isOther = ({ user, client }: RequestShape): boolean => user !== ask.user || client !== ask.client;
  const othersHarmed = sumOf(meanwhile, (at) => (isOther(shapes[sums.shape[at]]) ? load.harmedOf(at) : 0));
  const harmed = othersHarmed >= Math.max(MIN_HARMED, 3 * usual.harmed * seconds) ? othersHarmed : 0;
  const isBulk = ask.verb === 'list' || ask.verb === 'deletecollection';
  const others = allSlow.filter((row) => !isSenders(table.shape[row]) && needOf(table.shapeOf(row)) !== Need.Bulk);
  const isOfTraces = ask.basis === 'trace';
  // A stall lowers the rate at which requests end, where a flood raises it.
  const isFlood = !isOfTraces && harmed > 0 && requests / seconds >= Math.max(50, 2 * usual.requests);
  if (!isFlood && !(isBulk && isOwnWork(theCase, slow, others))) return undefined;
  // An informer that is soon stopped looks like a slow list too. It asks for each resource once, and harms nobody.
  if (ask.traits & Trait.WatchList && (asked < MIN_REQUESTS || harmed === 0)) return undefined;
  const isHeavy = asked >= HEAVY && concurrency >= HEAVY && concurrency >= (HEAVY * usual.totalMs) / 1000;
  if (harmed === 0 && !isHeavy && slow.length < MIN_REQUESTS) return undefined;
  const isVictim = (row: number): boolean => {
    const shape = table.shapeOf(row);
    const isLate = totalMs[row] >= SLOW_REQUEST_MS && needOf(shape) !== Need.Bulk && needOf(shape) !== Need.Nothing;
    const endedMeanwhile = secondOf(table.endOf(row)) >= secondOf(startMs) && secondOf(table.endOf(row)) <= endMs;
    return isOther(shape) && endedMeanwhile && (isLate || (shape.traits & Trait.Throttled) !== 0);
  };
  const victims = harmed > 0 ? rowsBetween(table, startMs - LONGEST_REQUEST_MS, endMs + 1000).filter(isVictim) : [];
  return { victims, sender, startMs, endMs, requests, share, ask, asked, harmed, isHeavy, isOfTraces, slow };
}

/** Whether these took longer than the others, or much of their time went to making and sending their own responses. */
function isOwnWork({ requests, index }: Case, slow: number[], others: number[]): boolean {
  if (others.length === 0) return true;
  const meanMs = (rows: number[]): number => sumOf(rows, (row) => requests.totalMs[row]) / rows.length;
  const isCostly = (row: number): boolean =>
    3 * (requests.phaseMs(row, 'encodeMs') + requests.phaseMs(row, 'writeMs')) >= requests.totalMs[row] ||
    IS_OWN_WORK[index.traces.dominant[requests.traceOf(row)]];
  return 4 * slow.filter(isCostly).length > slow.length || meanMs(slow) >= 1.5 * meanMs(others);
}
