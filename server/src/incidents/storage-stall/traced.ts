// When storage stood still. Overlapping traces alone invent stalls, since slow webhooks and slow clients overlap too,
// and so does any mention of etcd3, since an update's store trace includes its admission.
import type { Case } from '../../case/case';
import { append, selectRows, sortRows } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { CATEGORIES, TraceRole, WaitKind } from '../../model/trace';
import { wasReleasedWithOthers, RELEASE_MS } from './released-together';
import { coverWait, openWindow, type StallWindow, windowAt } from './windows';

/** A request is traced from 500 ms, and spends a little of that outside its wait. */
export const SLOW_WAIT_MS = 400;
const MOSTLY = 0.75;
/** By index into CATEGORIES: slow for a reason that the trace itself names. */
export const IS_EXPLAINED = CATEGORIES.map((category) =>
  ['webhook', 'response', 'handler', 'encode'].includes(category),
);

/** What the waits on storage show. */
interface Proofs {
  /** The windows of each process, oldest first. */
  byProcess: StallWindow[][];
  /** By wait. */
  endMs: Float64Array;
  /** By request: one more than the last wait with which it proves a stall. */
  lastOf: Uint32Array;
  /** Each proof that its request followed with one in a later window. A request that retries can wait through several stalls. */
  retries: { request: number; wait: number; next: number }[];
}

/** The stalls that traces show, by process, oldest first. */
export function* findTracedStalls(theCase: Case): Work<StallWindow[][]> {
  const proofs = yield* joinProofs(theCase);
  yield* addCaughtTraces(theCase, proofs);
  const { index, components } = theCase;
  const { byProcess, endMs, retries } = proofs;
  const grown = new Set<StallWindow>();
  yield* eachRow(retries.length, (at) => {
    const { request, wait, next } = retries[at];
    const window = windowAt(byProcess[components.processOf[index.traces.writer[request]]], endMs[wait]);
    if (!window || endMs[next] <= window.endMs) return;
    window.traces.push(request);
    grown.add(window);
  });
  for (const { traces } of grown) traces.sort((a, b) => a - b);
  return byProcess;
}

/** The slow Txns of blocks that have lost their header, and with it their time. */
export function* findUndatedStall({
  index,
  components,
}: Case): Work<{ window: StallWindow; longestMs: number } | undefined> {
  const { trace, kind, startMs, durationMs, length } = index.waits;
  const waits = yield* selectRows(
    length,
    (wait) =>
      Number.isNaN(startMs[wait]) &&
      durationMs[wait] >= SLOW_WAIT_MS &&
      isTxn(kind[wait]) &&
      !components.isForeign[index.traces.writer[trace[wait]]],
  );
  if (waits.length === 0) return undefined;
  const window = openWindow(index.traces.writer[trace[waits[0]]], NaN, NaN);
  let longestMs = 0;
  yield* eachRow(waits.length, (at) => {
    const wait = waits[at];
    window.txns++;
    window.failedTxns += Number(kind[wait] === WaitKind.FailedTxn);
    if (window.traces.at(-1) !== trace[wait]) window.traces.push(trace[wait]);
    longestMs = Math.max(longestMs, durationMs[wait]);
  });
  return { window, longestMs };
}

function isTxn(kind: number): boolean {
  return kind === WaitKind.Txn || kind === WaitKind.FailedTxn || kind === WaitKind.AbandonedTxn;
}

/** A slow Txn proves a stall, and so does any other slow wait that ended together with others. */
function* joinProofs(theCase: Case): Work<Proofs> {
  const { index, components } = theCase;
  const { trace, kind, startMs, durationMs, length } = index.waits;
  const { writer } = index.traces;
  const { isForeign, processOf } = components;
  const endMs = new Float64Array(length);
  const lastOf = new Uint32Array(index.traces.length);
  const proofs: Proofs = { byProcess: processOf.map(() => []), endMs, lastOf, retries: [] };
  const callsWebhook = new Uint8Array(index.traces.length);
  yield* eachRow(
    index.webhookCalls.length,
    (call) => (callsWebhook[theCase.requestOf(index.webhookCalls.trace[call])] = 1),
  );
  const slow = yield* selectRows(length, (wait) => {
    endMs[wait] = startMs[wait] + durationMs[wait];
    return (
      durationMs[wait] >= SLOW_WAIT_MS &&
      kind[wait] !== WaitKind.RefusedTxn &&
      endMs[wait] > -Infinity &&
      !isForeign[writer[trace[wait]]] &&
      (kind[wait] !== WaitKind.Delete || !callsWebhook[theCase.requestOf(trace[wait])])
    );
  });
  yield* sortRows(slow, endMs);

  yield* eachRow(slow.length, (at) => {
    const wait = slow[at];
    if (!isTxn(kind[wait]) && !wasReleasedWithOthers(theCase, slow, endMs, at)) return;
    const prover = writer[trace[wait]];
    const window = coverWait(proofs.byProcess[processOf[prover]], prover, startMs[wait], endMs[wait]);
    window.txns += Number(isTxn(kind[wait]) || kind[wait] === WaitKind.Delete);
    window.failedTxns += Number(kind[wait] === WaitKind.FailedTxn);
    const request = theCase.requestOf(trace[wait]);
    const last = lastOf[request];
    if (last !== 0 && endMs[last - 1] < window.startMs) proofs.retries.push({ request, wait: last - 1, next: wait });
    lastOf[request] = wait + 1;
  });
  return proofs;
}

/**
 * Gives each window the requests that prove it, and those that spent most of their time in it with no other
 * explanation: a Get that fails prints no step.
 */
function* addCaughtTraces(theCase: Case, { byProcess, lastOf, endMs: proofEndMs }: Proofs): Work<void> {
  const { role, dominant, timeMs, totalMs, writer, length } = theCase.index.traces;
  const { processOf } = theCase.components;
  const isCaught = (window: StallWindow, request: number): boolean => {
    const endMs = timeMs[request] + totalMs[request];
    const insideMs = Math.min(endMs, window.endMs) - Math.max(timeMs[request], window.startMs);
    return endMs <= window.endMs + 2 * RELEASE_MS || insideMs >= MOSTLY * totalMs[request];
  };
  // Neighbouring traces mostly share their window.
  const latestOf = processOf.map((): StallWindow | undefined => undefined);
  // A list that grows by pushing takes twice the memory that it needs, so each is copied from this one.
  const caught: number[] = [];
  let catcher: StallWindow | undefined;
  const handOver = (): void => {
    if (catcher?.traces.length === 0) catcher.traces = caught.slice();
    else if (catcher) append(catcher.traces, caught);
    while (caught.length > 0) caught.pop();
  };
  yield* eachRow(length, (row) => {
    const request = theCase.requestOf(row);
    const isProof = lastOf[request] !== 0;
    if (!isProof && (role[request] === TraceRole.Background || IS_EXPLAINED[dominant[request]])) return;
    const atMs = isProof ? proofEndMs[lastOf[request] - 1] : timeMs[request] + totalMs[request] / 2;
    const process = processOf[writer[row]];
    let window = latestOf[process];
    if (!window || !(window.startMs <= atMs && atMs <= window.endMs))
      window = latestOf[process] = windowAt(byProcess[process], atMs);
    if (!window || !(isProof || isCaught(window, request))) return;
    if (window !== catcher) handOver();
    catcher = window;
    caught.push(row);
  });
  handOver();
}
