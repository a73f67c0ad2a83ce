import { allRows, orLast, sortRowsBy } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { Incident } from '../../model/incident';

/** Clock time and separate periods, in which apiservers that wait for the same etcd count once. */
export function* stalledTime(stalls: readonly Incident[]): Work<{ periods: number; totalMs: number }> {
  const order = yield* sortRowsBy(allRows(stalls.length), (at) => orLast(stalls[at].startMs));
  const time = { periods: 0, totalMs: 0 };
  let reachedMs = -Infinity;
  yield* eachRow(order.length, (at) => {
    const { startMs, endMs } = stalls[order[at]];
    if (Number.isNaN(startMs)) return;
    time.periods += Number(startMs > reachedMs);
    time.totalMs += Math.max(0, endMs - Math.max(startMs, reachedMs));
    reachedMs = Math.max(reachedMs, endMs);
  });
  return time;
}
