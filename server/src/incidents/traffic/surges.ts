// When one sender's own requests were the load. A victim of a stall or of a slow webhook can hold most of the time
// too, but it asks no more than it always does, and its requests take no longer than anyone's.
import type { Case } from '../../case/case';
import { sumOf } from '../../common/rows';
import type { Work } from '../../common/work';
import { secondOf } from '../../index/requests/tally';
import { hasTraffic } from './needs';
import { findPeaks, type Peak, type Usual } from './peaks';
import { oncePerCase, positionsBetween } from './periods';
import { rankBy } from './senders';
import { type Ask, type SlowRequest, type Spending, spendingOfRequests, spendingOfTraces } from './spending';

const MIN_REQUESTS = 10;
/** Requests running at once, on average. */
const MIN_CONCURRENCY = 3;
/** So many of the same list at once matter even where no victim shows, if that is as many times the log's usual load. */
const HEAVY = 10;
const MIN_HARMED = 3;

export interface Surge {
  sender: string;
  startMs: number;
  endMs: number;
  requests: number;
  /** Of the time that all requests took. */
  share: number;
  /** What most of its time went to, and how often it asked that. */
  ask: Ask;
  asked: number;
  /** Others' small requests that were slow or throttled meanwhile, if far more than usual. Otherwise zero. */
  harmed: number;
  isHeavy: boolean;
  isOfTraces: boolean;
  slow: SlowRequest[];
}

export const findSurges = oncePerCase(function* (theCase: Case): Work<Surge[]> {
  const spending = hasTraffic(theCase)
    ? spendingOfRequests(theCase, yield* theCase.joinRequests())
    : yield* spendingOfTraces(theCase, MIN_REQUESTS);
  if (!spending) return [];
  const logSeconds = Math.ceil((theCase.lastMs - theCase.firstMs) / 1000);
  const { peaks, usual } = yield* findPeaks(spending, logSeconds);
  const surges: Surge[] = [];
  for (const peak of peaks) {
    const surge = judgePeak(spending, peak, usual, logSeconds);
    if (surge) surges.push(surge);
    yield;
  }
  return surges;
});

function judgePeak(spending: Spending, peak: Peak, usual: Usual, logSeconds: number): Surge | undefined {
  const { sender, firstSecond, lastSecond } = peak;
  // Its first and last requests can end in a second that it does not lead.
  const allSlow = spending.slowBetween(firstSecond - 1000, lastSecond + 2000, 4 * peak.slowestMs);
  const slow = allSlow.filter((request) => request.sender === sender);
  const startMs = slow.reduce(
    (min, request) => Math.min(min, request.startMs),
    firstSecond + (slow.length > 0 ? 999 : 0),
  );
  const endMs = slow.reduce(
    (max, request) => Math.max(max, request.startMs + request.totalMs),
    lastSecond + (slow.length > 0 ? 0 : 999),
  );
  const seconds = (endMs - startMs) / 1000;

  const entries = positionsBetween(spending.length, (at) => spending.secondOf(at), secondOf(startMs), endMs);
  const own = entries.filter((at) => spending.senders[spending.senderOf(at)] === sender);
  const requests = sumOf(own, (at) => spending.countOf(at));
  const ownMs = sumOf(own, (at) => spending.totalMsOf(at));
  const share = ownMs / sumOf(entries, (at) => spending.totalMsOf(at));
  const concurrency = ownMs / (endMs - startMs);
  const usualRate = (peak.allRequests - requests) / Math.max(1, logSeconds - seconds);
  if (requests < MIN_REQUESTS || share < 0.5 || concurrency < MIN_CONCURRENCY || requests < 2 * usualRate * seconds)
    return undefined;

  const [main] = rankBy(
    own,
    (at) => keyOf(spending.askOf(at)),
    (at) => spending.totalMsOf(at),
  );
  const ask = spending.askOf(main.first);
  const asked = sumOf(own, (at) => (keyOf(spending.askOf(at)) === main.name ? spending.countOf(at) : 0));
  const othersHarmed = sumOf(entries, (at) =>
    spending.askOf(at).user === ask.user && spending.askOf(at).client === ask.client ? 0 : spending.harmedOf(at),
  );
  const harmed = othersHarmed >= Math.max(MIN_HARMED, 3 * usual.harmed * seconds) ? othersHarmed : 0;
  const isBulk = ask.verb === 'list' || ask.verb === 'deletecollection';
  const others = allSlow.filter((request) => request.sender !== sender && !request.isBulk);
  // A stall lowers the rate at which requests end, where a flood raises it.
  const isFlood = !spending.isOfTraces && harmed > 0 && requests / seconds >= Math.max(50, 2 * usual.requests);
  if (!isFlood && !(isBulk && isOwnWork(slow, others))) return undefined;
  const isHeavy = asked >= HEAVY && concurrency >= HEAVY && concurrency >= (HEAVY * usual.totalMs) / 1000;
  if (harmed === 0 && !isHeavy && slow.length < MIN_REQUESTS) return undefined;
  return {
    sender,
    startMs,
    endMs,
    requests,
    share,
    ask,
    asked,
    harmed,
    isHeavy,
    isOfTraces: spending.isOfTraces,
    slow,
  };
}

function keyOf({ verb, resource }: Ask): string {
  return `${verb} ${resource}`;
}

function isOwnWork(slow: SlowRequest[], others: SlowRequest[]): boolean {
  if (others.length === 0) return true;
  const meanMs = (requests: SlowRequest[]): number => sumOf(requests, ({ totalMs }) => totalMs) / requests.length;
  return 4 * sumOf(slow, ({ isCostly }) => Number(isCostly)) > slow.length || meanMs(slow) >= 1.5 * meanMs(others);
}
