import { isTimeToYield, type Work } from '../../analysis/work';

/** The start of the page that holds position `start`, or of the last page if there are fewer items now. */
export function pageStart(start: number, size: number, total: number): number {
  return Math.floor(Math.max(0, Math.min(start, total - 1)) / size) * size;
}

/** The `count` rows with the lowest keys, lowest first and among equals in the order given, without sorting them all. */
export function* lowestRows(rows: ArrayLike<number>, count: number, keyOf: (row: number) => number): Work<number[]> {
  const kept: number[] = [];
  let limit: number | undefined;
  const prune = (): void => {
    kept.sort((a, b) => keyOf(a) - keyOf(b) || 0);
    kept.splice(count);
  };
  for (let at = 0; at < rows.length; at++) {
    if (isTimeToYield(at)) yield;
    if (limit !== undefined && keyOf(rows[at]) >= limit) continue;
    if (kept.push(rows[at]) < 2 * count) continue;
    prune();
    limit = keyOf(kept[count - 1]);
  }
  prune();
  return kept;
}

/** A key that puts what the log does not say last, in either direction. */
export function orLast(key: number): number {
  return Number.isNaN(key) ? Infinity : key;
}
