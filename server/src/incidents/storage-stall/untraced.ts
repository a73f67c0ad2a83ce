// Stalls that only error lines show, as in any log from 1.31 with traces off. Their windows are approximate: a deadline
// error says when a call gave up, and not when it began.
import type { Case } from '../../case/case';
import type { RuleCode } from '../../components/components';
import { filterRows, groupBy, joinRows, partitionPoint, sortRows, sortRowsBy } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { TraceRole } from '../../model/trace';
import { ETCD_TIMEOUT_MS } from '../etcd/times';
import { IS_EXPLAINED } from './traced';
import { GIVE_UP_MS, openWindow, type StallWindow, windowAt } from './windows';

const ETCD_GAP_MS = 100;
/** Clients with the usual timeouts of 5 to 10 s give up about this far apart while one stall lasts. */
const ERROR_GAP_MS = 10_000;
/** An error this near to a stall that traces show is evidence of that one. */
const NEAR_STALL_MS = 1000;

/** The lines in which etcd, or the database in its place, says how long it took. */
const OF_STORAGE: RuleCode[] = ['etcd-slow', 'etcd-slow-call', 'slow-sql'];
const SLOW_MS = 500;

/** Adds error lines to the exact windows that they fall in, and returns windows for the rest. */
export function* findUntracedStalls(theCase: Case, traced: StallWindow[][]): Work<StallWindow[]> {
  const { index, components } = theCase;
  const { messages } = index;
  const startOf = (row: number): number => messages.timeMs[row] - (messages.durationMs[row] || 0);
  const isEtcds = (row: number): boolean => messages.durationMs[row] > 0 && OF_STORAGE.includes(theCase.codeOf(row));
  const gapBefore = (row: number): number =>
    isEtcds(row) ? ETCD_GAP_MS : ERROR_GAP_MS + (theCase.codeOf(row) === 'etcd-error' ? ETCD_TIMEOUT_MS : 0);
  const hasSlowEtcd = theCase.messagesOf('etcd-slow').some((row) => messages.durationMs[row] >= SLOW_MS);
  // etcd's own lines speak for every apiserver in the file, so with them in it the errors are not kept apart.
  const byProcess = yield* groupBy(yield* sortRowsBy(yield* findErrors(theCase), startOf), (row) =>
    hasSlowEtcd ? -1 : components.processOf[messages.writer[row]],
  );
  const untraced: StallWindow[] = [];
  const allTraced = traced.filter((list) => list.length > 0);
  for (const [process, errors] of [...byProcess].sort(([a], [b]) => a - b)) {
    // The etcd client's lines have no pid, and all apiservers share an etcd, so any traced stall can explain one.
    const candidates = [traced[process] ?? [], ...allTraced];
    let window: StallWindow | undefined;
    yield* eachRow(errors.length, (at) => {
      const row = errors[at];
      const known = candidates.map((list) => windowAt(list, messages.timeMs[row], NEAR_STALL_MS)).find(Boolean);
      if (known) return void known.messages.push(row);
      if (!window || startOf(row) > window.endMs + gapBefore(row)) {
        untraced.push((window = openWindow(messages.writer[row], startOf(row), startOf(row))));
        window.isApproximate = true;
      }
      window.endMs = Math.max(window.endMs, messages.timeMs[row]);
      window.messages.push(row);
    });
  }
  if (untraced.length > 0) yield* addTimedOutTraces(theCase, untraced);
  // One slow range on its own is a big list, and not a stall.
  return untraced.filter(({ messages: rows }) => {
    const reads = rows.filter((row) => theCase.detailOf(row) === 'read');
    // etcd logs a slow read both as a call and on its own.
    return reads.length < rows.length || reads.filter((row) => theCase.codeOf(row) !== 'etcd-slow-call').length > 1;
  });
}

function* findErrors(theCase: Case): Work<Uint32Array> {
  const { timeMs, durationMs } = theCase.index.messages;
  const isSlow = (row: number): boolean => durationMs[row] >= SLOW_MS;
  const datedOf = (code: RuleCode, test: (row: number) => boolean): Work<Uint32Array> =>
    filterRows(theCase.messagesOf(code), (row) => !Number.isNaN(timeMs[row]) && test(row));
  return joinRows([
    yield* datedOf('etcd-deadline', () => true),
    yield* datedOf('etcd-error', (row) => theCase.subjectOf(row) === 'request timed out'),
    yield* datedOf('etcd-slow', isSlow),
    yield* datedOf('etcd-slow-call', isSlow),
    yield* datedOf('slow-sql', isSlow),
  ]);
}

/** A call that fails prints no step, so its trace shows no wait. One that ends with an error line says when the wait began. */
function* addTimedOutTraces(theCase: Case, untraced: StallWindow[]): Work<void> {
  const { traces, messages } = theCase.index;
  const { components } = theCase;
  const windowOfError = new Uint32Array(messages.length);
  for (const [window, { messages: rows }] of untraced.entries())
    yield* eachRow(rows.length, (at) => (windowOfError[rows[at]] = window));
  const errors = yield* sortRows(joinRows(untraced.map((window) => window.messages)), messages.timeMs);
  yield* eachRow(traces.length, (row) => {
    const request = theCase.requestOf(row);
    if (
      traces.role[request] === TraceRole.Background ||
      IS_EXPLAINED[traces.dominant[request]] ||
      components.isForeign[traces.writer[row]]
    )
      return;
    const endMs = traces.timeMs[request] + traces.totalMs[request];
    const error = errors[partitionPoint(errors.length, (at) => messages.timeMs[errors[at]] < endMs - GIVE_UP_MS)];
    if (!(messages.timeMs[error] <= endMs + GIVE_UP_MS)) return;
    const window = untraced[windowOfError[error]];
    window.traces.push(row);
    window.startMs = Math.min(window.startMs, traces.timeMs[request]);
    window.isApproximate = false;
  });
}
