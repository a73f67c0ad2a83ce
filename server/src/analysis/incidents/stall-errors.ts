// Stalls that only error lines show, as in any log from 1.31 with traces off. Their windows are approximate: a deadline
// error says when a call gave up, and not when it began.
import type { Context } from '../context';
import { TraceRole } from '../index/tables';
import { groupRows, inStretches, partitionPoint, sortRows, type Work } from '../work';
import { EXPLAINED, openWindow, type StallWindow } from './stall-windows';

/** Clients with the usual timeouts of 5 to 10 s give up about this far apart while one stall lasts. */
const ERROR_GAP_MS = 10_000;
/** An error this near to a stall that traces show is evidence of that one. */
const NEAR_MS = 1000;
/** A request whose call to etcd gave up ends this soon after. */
const GIVE_UP_MS = 100;
const SLOW_ETCD_MS = 500;
const ETCD_GAP_MS = 100;

/** Adds error lines to the traced windows that they fall in, and returns windows for the rest. */
export function* findUntracedStalls(context: Context, traced: Map<number, StallWindow[]>): Work<StallWindow[]> {
  const { messages } = context.index;
  const timeouts = context.messagesOf('etcd-error').filter((row) => context.subjectOf(row) === 'request timed out');
  const slowEtcd = context.messagesOf('etcd-slow').filter((row) => messages.durationMs[row] >= SLOW_ETCD_MS);
  const rows = Uint32Array.from([...context.messagesOf('etcd-deadline'), ...timeouts, ...slowEtcd]).filter(
    (row) => !Number.isNaN(messages.timeMs[row]),
  );
  const startMs = new Float64Array(messages.length);
  for (const row of rows) startMs[row] = messages.timeMs[row] - (messages.durationMs[row] || 0);
  yield* sortRows(rows, startMs);

  const isEtcds = (row: number): boolean => context.codeOf(row) === 'etcd-slow';
  // etcd's own lines speak for every apiserver in the file, so with them in it the errors are not kept apart.
  const byProcess = yield* groupRows(rows, (row) =>
    slowEtcd.length > 0 ? -1 : context.writers.processOf[messages.stream[row]],
  );
  const windows: StallWindow[] = [];
  for (const [process, errors] of byProcess) {
    // The etcd client's lines have no pid, and all apiservers share an etcd, so any traced stall can explain one.
    const candidates = [traced.get(process) ?? [], ...traced.values()];
    let window: StallWindow | undefined;
    for (const row of errors) {
      const known = candidates.map((list) => windowNear(list, messages.timeMs[row])).find(Boolean);
      if (known) {
        known.messageRows.push(row);
        continue;
      }
      if (!window || startMs[row] > window.endMs + (isEtcds(row) ? ETCD_GAP_MS : ERROR_GAP_MS)) {
        windows.push((window = openWindow(messages.stream[row], startMs[row], true)));
      }
      window.endMs = Math.max(window.endMs, messages.timeMs[row]);
      window.messageRows.push(row);
    }
    yield;
  }
  yield* addTimedOutTraces(context, windows);
  // One slow range on its own is a big list, and not a stall.
  return windows.filter(({ messageRows }) => messageRows.length > 1 || context.detailOf(messageRows[0]) !== 'read');
}

/** A call that fails prints no step, so its trace shows no wait. One that ends with an error line says when the wait began. */
function* addTimedOutTraces({ index, writers, requestOf }: Context, windows: StallWindow[]): Work<void> {
  const { traces, messages } = index;
  const errors = windows.flatMap((window) =>
    window.messageRows.map((row) => ({ window, timeMs: messages.timeMs[row] })),
  );
  if (errors.length === 0) return;
  errors.sort((a, b) => a.timeMs - b.timeMs);
  yield* inStretches(traces.length, (start, end) => {
    for (let row = start; row < end; row++) {
      const request = requestOf[row];
      if (
        traces.role[request] === TraceRole.Background ||
        EXPLAINED.has(traces.dominant[request]) ||
        writers.isForeign[traces.stream[row]]
      )
        continue;
      const endMs = traces.timeMs[request] + traces.totalMs[request];
      const error = errors[partitionPoint(errors.length, (at) => errors[at].timeMs < endMs - GIVE_UP_MS)];
      if (!error || !(error.timeMs <= endMs + GIVE_UP_MS)) continue;
      error.window.traceRows.push(row);
      error.window.startMs = Math.min(error.window.startMs, traces.timeMs[request]);
      error.window.isApproximate = false;
    }
  });
}

function windowNear(windows: StallWindow[], timeMs: number): StallWindow | undefined {
  const window = windows[partitionPoint(windows.length, (at) => windows[at].endMs + NEAR_MS < timeMs)];
  return window && window.startMs <= timeMs ? window : undefined;
}
