import type { Requests } from '../../case/requests/requests';
import { eachRow, type Work } from '../../common/work';
import type { Evidence } from '../../model/finding';
import type { RequestShape } from '../../model/request';

/** All requests of one shape. */
export interface ShapeTally {
  shape: RequestShape;
  count: number;
  firstMs: number;
  lastMs: number;
  /** The first of them. */
  evidence: Evidence;
}

const tallied = new WeakMap<Requests, Map<number, ShapeTally>>();

/** By shape, for those that have an audit event or an HTTP line. */
export function* tallyShapes(requests: Requests): Work<Map<number, ShapeTally>> {
  const known = tallied.get(requests);
  if (known) return known;
  const { sums, listed, shapes } = requests;
  const tallies = new Map<number, ShapeTally>();
  yield* eachRow(listed.length, (at) => {
    const id = requests.shape[listed[at]];
    if (tallies.has(id) || shapes[id].basis === 'trace') return;
    tallies.set(id, {
      shape: shapes[id],
      count: 0,
      firstMs: NaN,
      lastMs: NaN,
      evidence: requests.evidenceOf(listed[at]),
    });
  });
  yield* eachRow(sums.length, (row) => {
    const tally = tallies.get(sums.shape[row]);
    if (!tally) return;
    if (tally.count === 0) tally.firstMs = sums.second[row];
    tally.lastMs = sums.second[row];
    tally.count += sums.count[row];
  });
  for (const [id, { count }] of tallies) if (count === 0) tallies.delete(id);
  tallied.set(requests, tallies);
  return tallies;
}

/** It keeps the shape and the evidence of the earliest. */
export function addUp(tallies: readonly ShapeTally[]): ShapeTally {
  return tallies.reduce((sum, next) => ({
    ...(next.firstMs < sum.firstMs ? next : sum),
    count: sum.count + next.count,
    lastMs: Math.max(sum.lastMs, next.lastMs),
  }));
}
