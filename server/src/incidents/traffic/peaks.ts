// The seconds in which one sender held most of the time spent in requests, and far more than it usually does.
import { eachRow, type Work } from '../../common/work';
import type { ClientLoad } from './client-load';
import { quantileOf } from './periods';

/** Two requests running at once, all through the second. */
const MIN_PEAK_MS = 2000;
const TIMES_USUAL = 4;
/** A stall lets all its victims go at once, where load goes on ending second after second. */
const MIN_SECONDS = 3;
const MAX_GAP_MS = 3000;
/** A shorter log may hold nothing but the trouble, and does not show what is usual. */
const MIN_SECONDS_FOR_USUAL = 60;

/** What a second of the log is like, at the median. */
export interface Usual {
  totalMs: number;
  requests: number;
  harmed: number;
}

export interface Peak {
  sender: string;
  firstSecond: number;
  lastSecond: number;
  seconds: number;
  /** The longest that its requests took, on average, in any of those seconds. */
  slowestMs: number;
  /** The sender's own, in the whole log. */
  allRequests: number;
}

interface Second {
  second: number;
  totalMs: number;
  count: number;
}

/** What one sender spent, in each second in which it spent anything. */
interface History {
  totalsMs: number[];
  requests: number;
  /** The seconds in which it held most of the time. */
  led: Second[];
}

/** `logSeconds` is how long the log is. */
export function* findPeaks(load: ClientLoad, logSeconds: number): Work<{ peaks: Peak[]; usual: Usual }> {
  const all = { totalMs: [] as number[], requests: [] as number[], harmed: [] as number[] };
  const histories = new Map<number, History>();
  const sums = new SenderSums(load);
  yield* eachSecond(load, (from, to) => {
    let [totalMs, requests, harmed] = [0, 0, 0];
    for (let at = from; at < to; at++) {
      totalMs += load.totalMsOf(at);
      requests += load.sums.count[at];
      harmed += load.harmedOf(at);
    }
    all.totalMs.push(totalMs);
    all.requests.push(requests);
    all.harmed.push(harmed);
    if (totalMs < MIN_PEAK_MS) return;
    sums.each(from, to, (sender, ownMs, count) => {
      if (load.senders[sender] === '' || ownMs < Math.max(MIN_PEAK_MS, totalMs / 2)) return;
      const history = histories.get(sender) ?? { totalsMs: [], requests: 0, led: [] };
      history.led.push({ second: load.sums.second[from], totalMs: ownMs, count });
      histories.set(sender, history);
    });
  });
  for (const [sender, { led }] of histories) if (led.length < MIN_SECONDS) histories.delete(sender);

  const addToHistory = (sender: number, ownMs: number, count: number): void => {
    const history = histories.get(sender);
    if (!history) return;
    history.totalsMs.push(ownMs);
    history.requests += count;
  };
  if (histories.size > 0) yield* eachSecond(load, (from, to) => sums.each(from, to, addToHistory));
  const usualOf = (values: number[]): number =>
    quantileOf(values, logSeconds < MIN_SECONDS_FOR_USUAL ? 0.1 : 0.5, Math.max(logSeconds, values.length));
  const peaks = [...histories].flatMap(([sender, { totalsMs, requests, led }]) => {
    const usualMs = logSeconds < MIN_SECONDS_FOR_USUAL ? 0 : usualOf(totalsMs);
    return joinSeconds(led.filter(({ totalMs }) => totalMs >= TIMES_USUAL * usualMs))
      .filter(({ seconds }) => seconds >= MIN_SECONDS)
      .map((run) => ({ ...run, sender: load.senders[sender], allRequests: requests }));
  });
  return {
    peaks,
    usual: { totalMs: usualOf(all.totalMs), requests: usualOf(all.requests), harmed: usualOf(all.harmed) },
  };
}

function joinSeconds(seconds: Second[]): Omit<Peak, 'sender' | 'allRequests'>[] {
  const runs: Omit<Peak, 'sender' | 'allRequests'>[] = [];
  for (const { second, totalMs, count } of seconds) {
    const [run, meanMs] = [runs.at(-1), totalMs / Math.max(1, count)];
    if (run && second - meanMs <= run.lastSecond + MAX_GAP_MS)
      Object.assign(run, { lastSecond: second, seconds: run.seconds + 1, slowestMs: Math.max(run.slowestMs, meanMs) });
    else runs.push({ firstSecond: second, lastSecond: second, seconds: 1, slowestMs: meanMs });
  }
  return runs;
}

function eachSecond(load: ClientLoad, visit: (from: number, to: number) => void): Work<void> {
  let from = 0;
  return eachRow(load.sums.length, (at) => {
    if (at + 1 < load.sums.length && load.sums.second[at + 1] === load.sums.second[at]) return;
    if (!Number.isNaN(load.sums.second[at])) visit(from, at + 1);
    from = at + 1;
  });
}

/** Adds up a second by sender. A log has a million seconds, so they all use the same two columns. */
class SenderSums {
  private readonly totalMs: Float64Array;
  private readonly count: Float64Array;

  constructor(private readonly load: ClientLoad) {
    this.totalMs = new Float64Array(load.senders.length);
    this.count = new Float64Array(load.senders.length);
  }

  each(from: number, to: number, visit: (sender: number, totalMs: number, count: number) => void): void {
    const { load, totalMs, count } = this;
    for (let at = from; at < to; at++) {
      totalMs[load.senderIds[load.sums.shape[at]]] += load.totalMsOf(at);
      count[load.senderIds[load.sums.shape[at]]] += load.sums.count[at];
    }
    for (let at = from; at < to; at++) {
      const sender = load.senderIds[load.sums.shape[at]];
      if (count[sender] + totalMs[sender] > 0) visit(sender, totalMs[sender], count[sender]);
      totalMs[sender] = count[sender] = 0;
    }
  }
}
