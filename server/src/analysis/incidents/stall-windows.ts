// When storage stood still. Overlapping traces alone invent stalls, since slow webhooks and slow clients overlap too,
// and so does any mention of etcd3, since an update's store trace includes its admission.
import { CATEGORIES } from '../../model/trace';
import type { Context } from '../context';
import { TraceRole, WaitKind } from '../index/tables';
import { filterRows, inStretches, partitionPoint, selectRows, sortRows, type Work } from '../work';

/** A request is traced from 500 ms, and spends a little of that outside its wait. */
const SLOW_WAIT_MS = 400;
/** Requests that waited for the same thing end about together. Big lists that merely overlap do not. */
const RELEASE_MS = 60;
/** A request that follows a slow one at once, and is slow too, shows the same stall. */
const JOIN_GAP_MS = 20;
const MOSTLY = 0.75;
/** Slow for a reason that the trace itself names. */
export const EXPLAINED = new Set(
  (['webhook', 'response', 'handler', 'encode'] as const).map((category) => CATEGORIES.indexOf(category)),
);

export interface StallWindow {
  stream: number;
  startMs: number;
  endMs: number;
  slowestTxnMs: number;
  failedTxns: number;
  traceRows: number[];
  messageRows: number[];
  isApproximate: boolean;
}

/** By process, oldest first. */
export function* findTracedStalls(context: Context): Work<Map<number, StallWindow[]>> {
  const { waits, traces } = context.index;
  const byProcess = new Map<number, StallWindow[]>();
  const proofs = yield* sortRows(yield* selectProofs(context), waits.startMs);
  /** By request: one more than the position of the last window that it proves. */
  const provenWindow = new Uint32Array(traces.length);
  const addProof = (row: number): void => {
    const stream = traces.stream[waits.trace[row]];
    const process = context.writers.processOf[stream];
    let windows = byProcess.get(process);
    if (!windows) byProcess.set(process, (windows = []));
    const startMs = waits.startMs[row];
    let window = windows.at(-1);
    if (!window || startMs > window.endMs + JOIN_GAP_MS) windows.push((window = openWindow(stream, startMs, false)));
    window.endMs = Math.max(window.endMs, startMs + waits.durationMs[row]);
    if (waits.kind[row] !== WaitKind.Other) window.slowestTxnMs = Math.max(window.slowestTxnMs, waits.durationMs[row]);
    if (waits.kind[row] === WaitKind.FailedTxn) window.failedTxns++;

    // A request that retries can wait through several stalls. It is filed under its last below, and the others here.
    const request = context.requestOf[waits.trace[row]];
    const earlier = provenWindow[request];
    if (earlier !== 0 && earlier !== windows.length) windows[earlier - 1].traceRows.push(request);
    provenWindow[request] = windows.length;
  };
  yield* inStretches(proofs.length, (start, end) => {
    for (let at = start; at < end; at++) addProof(proofs[at]);
  });
  yield* addCaughtTraces(context, byProcess, provenWindow);
  return byProcess;
}

/** An array's first push makes room for 17, and most of a large log's many stalls hold one or two. */
function addRow(window: StallWindow, row: number): void {
  if (window.traceRows.length < 4) window.traceRows = window.traceRows.concat(row);
  else window.traceRows.push(row);
}

export function openWindow(stream: number, startMs: number, isApproximate: boolean): StallWindow {
  return {
    stream,
    startMs,
    endMs: startMs,
    slowestTxnMs: 0,
    failedTxns: 0,
    traceRows: [],
    messageRows: [],
    isApproximate,
  };
}

/** The waits that prove a stall: a slow Txn, or a slow read that ended together with another request's slow wait. */
function* selectProofs({ index, writers, requestOf }: Context): Work<Uint32Array> {
  const { waits, traces } = index;
  const endMs = new Float64Array(waits.length);
  const slow = yield* selectRows(waits.length, (row) => {
    endMs[row] = waits.startMs[row] + waits.durationMs[row];
    return (
      waits.durationMs[row] >= SLOW_WAIT_MS &&
      waits.kind[row] !== WaitKind.RefusedTxn &&
      !Number.isNaN(endMs[row]) &&
      !writers.isForeign[traces.stream[waits.trace[row]]]
    );
  });
  yield* sortRows(slow, endMs);

  const hasCompany = (at: number, direction: number): boolean => {
    const trace = waits.trace[slow[at]];
    for (let other = at + direction; other >= 0 && other < slow.length; other += direction) {
      if (Math.abs(endMs[slow[other]] - endMs[slow[at]]) > RELEASE_MS || Math.abs(other - at) > 64) return false;
      const otherTrace = waits.trace[slow[other]];
      const isSameProcess = writers.processOf[traces.stream[otherTrace]] === writers.processOf[traces.stream[trace]];
      if (isSameProcess && requestOf[otherTrace] !== requestOf[trace]) return true;
    }
    return false;
  };
  return yield* filterRows(
    slow,
    (row, at) => waits.kind[row] !== WaitKind.Other || hasCompany(at, 1) || hasCompany(at, -1),
  );
}

/**
 * Gives each window the requests that prove it, and those that spent most of their time in it with no other
 * explanation: a Get that fails prints no step, and a Delete none that is only storage.
 */
function* addCaughtTraces(
  { index: { traces }, writers, requestOf }: Context,
  byProcess: Map<number, StallWindow[]>,
  provenWindow: Uint32Array,
): Work<void> {
  const addTrace = (row: number): void => {
    const request = requestOf[row];
    const windows = byProcess.get(writers.processOf[traces.stream[row]]);
    if (!windows) return;
    if (provenWindow[request] !== 0) {
      addRow(windows[provenWindow[request] - 1], row);
      return;
    }
    if (traces.role[request] === TraceRole.Background || EXPLAINED.has(traces.dominant[request])) return;
    const startMs = traces.timeMs[request];
    const endMs = startMs + traces.totalMs[request];
    const middleMs = (startMs + endMs) / 2;
    const window = windows[partitionPoint(windows.length, (at) => windows[at].endMs < middleMs)];
    if (!window || !(window.startMs <= middleMs)) return;
    const isReleasedWithIt = endMs <= window.endMs + 2 * RELEASE_MS;
    const insideMs = Math.min(endMs, window.endMs) - Math.max(startMs, window.startMs);
    if (isReleasedWithIt || insideMs >= MOSTLY * (endMs - startMs)) addRow(window, row);
  };
  yield* inStretches(traces.length, (start, end) => {
    for (let row = start; row < end; row++) addTrace(row);
  });
}
