// Looking up a stretch of time in the case's requests, and what is usual for a log.
import type { Requests } from '../../case/requests/requests';
import { partitionPoint } from '../../common/rows';
import { secondOf } from '../../index/requests/tally';

/** The positions whose times, which are in order, lie from `fromMs` to `toMs`. */
export function positionsBetween(
  length: number,
  timeOf: (at: number) => number,
  fromMs: number,
  toMs: number,
): number[] {
  const positions: number[] = [];
  for (let at = partitionPoint(length, (at) => timeOf(at) < fromMs); at < length && timeOf(at) <= toMs; at++)
    positions.push(at);
  return positions;
}

/** The rows of `sums` for every second that the period touches. */
export function sumsBetween({ sums }: Requests, fromMs: number, toMs: number): number[] {
  return positionsBetween(sums.length, (row) => sums.second[row], secondOf(fromMs), toMs);
}

/** The rows of the requests that arrived in the period. */
export function rowsBetween({ listed, timeMs }: Requests, fromMs: number, toMs: number): number[] {
  return positionsBetween(listed.length, (at) => timeMs[listed[at]], fromMs, toMs).map((at) => listed[at]);
}

/** Of `values` and of as many zeros as make `total` of them. */
export function quantileOf(values: ArrayLike<number>, share: number, total = values.length): number {
  const at = Math.floor(total * share) - Math.max(0, total - values.length);
  return at < 0
    ? 0
    : (Float64Array.from(values)
        .sort()
        .at(Math.min(at, values.length - 1)) ?? 0);
}
