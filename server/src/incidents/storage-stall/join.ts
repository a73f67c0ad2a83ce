import type { Case } from '../../case/case';
import { allRows, append, sortRows, sortRowsBy } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { Need, needOf } from '../traffic/needs';
import { findSilences } from '../traffic/silences';
import { findSurges } from '../traffic/surges';
import { findTracedStalls } from './traced';
import { findUntracedStalls } from './untraced';
import { findWaitedStalls } from './waited';
import type { StallWindow } from './windows';

/** What is left of a window after a pause of the apiserver must be this long to be a stall. */
const MIN_REST_MS = 400;

/** The periods in which storage stood still, whichever logs show them. */
export function* findWindows(theCase: Case): Work<StallWindow[]> {
  const traced = yield* findTracedStalls(theCase);
  const waited = yield* findWaitedStalls(theCase);
  const exact = [...traced, waited];
  const untraced = yield* findUntracedStalls(theCase, exact);
  const ofAny = new Set([...untraced, ...waited]);
  let windows = untraced.concat(...exact);
  if (ofAny.size > 0 || hasSeveralLogs(theCase)) windows = yield* joinWindows(theCase, windows, ofAny);

  // A call to etcd is timed in the apiserver, so one that a pause caught looks slow too.
  for (const pause of yield* findSilences(theCase)) {
    windows = windows.filter(
      ({ startMs, endMs }) =>
        endMs <= pause.startMs ||
        startMs >= pause.endMs ||
        Math.max(pause.startMs - startMs, endMs - pause.endMs) >= MIN_REST_MS,
    );
    yield;
  }
  yield* dropCulprits(theCase, windows);
  return windows;
}

export function hasSeveralLogs({ index }: Case): boolean {
  return index.files.some((file) => file.log > 0);
}

/**
 * Apiservers share their etcd, and other records show the same waits as traces do, so windows that overlap are one.
 * Only the traced windows of one log stay apart, as each is its own process's: not those in `ofAny`.
 */
function* joinWindows({ index, requests }: Case, windows: StallWindow[], ofAny: Set<StallWindow>): Work<StallWindow[]> {
  const order = yield* sortRowsBy(allRows(windows.length), (at) => windows[at].startMs);
  const joined: StallWindow[] = [];
  const grown = new Set<StallWindow>();
  const logOf = (window: StallWindow): number => (ofAny.has(window) ? NaN : index.writers.list[window.writer].log);
  yield* eachRow(order.length, (at) => {
    const [last, next] = [joined.at(-1), windows[order[at]]];
    if (!last || next.startMs > last.endMs || (logOf(next) === logOf(last) && !grown.has(last)))
      return void joined.push(next);
    last.endMs = Math.max(last.endMs, next.endMs);
    last.txns += next.txns;
    last.failedTxns += next.failedTxns;
    last.isApproximate &&= next.isApproximate;
    append(last.traces, next.traces);
    append(last.messages, next.messages);
    if (next.requests) append((last.requests ??= []), next.requests);
    grown.add(last);
  });
  for (const window of grown) {
    window.traces = inOrder(window.traces);
    if (window.requests)
      window.requests = [...new Set(window.requests)].sort((a, b) => requests.timeMs[a] - requests.timeMs[b]);
    window.messages = Array.from(yield* sortRows(Uint32Array.from(window.messages), index.messages.timeMs));
  }
  return joined;
}

export function inOrder(rows: number[]): number[] {
  return Array.from(Uint32Array.from(new Set(rows)).sort());
}

/** The lists that overloaded the apiserver are not what a stall held up. */
function* dropCulprits(theCase: Case, windows: StallWindow[]): Work<void> {
  const { requests } = theCase;
  const surges = yield* findSurges(theCase);
  const lists = new Set(
    surges.flatMap(({ slow }) => slow.filter((row) => needOf(requests.shapeOf(row)) === Need.Bulk)),
  );
  yield* eachRow(lists.size > 0 ? windows.length : 0, (at) => {
    const window = windows[at];
    const others = window.traces.filter(
      (row) => !lists.has(requests.rowOf({ table: 'traces', row: theCase.requestOf(row) })),
    );
    if (others.length > 0) window.traces = others;
    window.requests &&= window.requests.filter((row) => !lists.has(row));
  });
}
