// Selecting, sorting and grouping the rows of a table, in steps that can be interrupted.
import { eachRow, STRETCH, type Work } from './work';

export function allRows(count: number): Uint32Array {
  const rows = new Uint32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}

export function joinRows(lists: ArrayLike<number>[]): Uint32Array {
  const rows = new Uint32Array(sumOf(lists, (list) => list.length));
  let length = 0;
  for (const list of lists) {
    rows.set(list, length);
    length += list.length;
  }
  return rows;
}

export function sumOf<Item>(items: readonly Item[], countOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + countOf(item), 0);
}

/** `push(...items)` overflows the stack on a long list. */
export function append<Item>(list: Item[], items: readonly Item[]): void {
  for (let at = 0; at < items.length; at++) list.push(items[at]);
}

/** The rows below `count` that pass `test`. */
export function selectRows(count: number, test: (row: number) => boolean): Work<Uint32Array> {
  return keepRows(count, undefined, test);
}

/** Those of `rows` that pass `test`. */
export function filterRows(rows: ArrayLike<number>, test: (row: number) => boolean): Work<Uint32Array> {
  return keepRows(rows.length, rows, test);
}

function* keepRows(
  count: number,
  rows: ArrayLike<number> | undefined,
  test: (row: number) => boolean,
): Work<Uint32Array> {
  const kept = new Uint32Array(count);
  let length = 0;
  yield* eachRow(count, (at) => {
    const row = rows ? rows[at] : at;
    if (test(row)) kept[length++] = row;
  });
  return kept.subarray(0, length);
}

/** The rows below `count` that pass `test`, oldest first. One that has no time goes after all that stand before it. */
export function* selectByTime(
  count: number,
  timeMs: Float64Array,
  test: (row: number) => boolean = () => true,
): Work<Uint32Array> {
  const rows = yield* selectRows(count, test);
  if (!timeMs.subarray(0, count).includes(NaN)) return yield* sortRows(rows, timeMs);
  let reachedMs = -Infinity;
  return yield* sortRowsBy(rows, (row) => {
    if (timeMs[row] > reachedMs) reachedMs = timeMs[row];
    return Number.isNaN(timeMs[row]) ? reachedMs : timeMs[row];
  });
}

/**
 * Sorts in place by `keys[row]`, keeping the order of equal keys and of NaN. The built-in sort cannot be interrupted,
 * and this merge sort is near linear on a log's times, which are nearly in order.
 */
export function* sortRows(rows: Uint32Array, keys: Float64Array): Work<Uint32Array> {
  const spare = new Uint32Array(rows.length);
  for (let width = 1; width < rows.length; width *= 2) {
    const stretch = Math.max(2 * width, 32 * STRETCH);
    for (let start = 0; start < rows.length; start += stretch) {
      mergePairs(rows, keys, spare, start, Math.min(rows.length, start + stretch), width);
      yield;
    }
  }
  return rows;
}

/** The same by a key that no column holds, which is asked once for each row in turn. It leaves `rows` as they are. */
export function* sortRowsBy(rows: Uint32Array, keyOf: (row: number) => number): Work<Uint32Array> {
  const keys = new Float64Array(rows.length);
  yield* eachRow(rows.length, (at) => (keys[at] = keyOf(rows[at])));
  const order = yield* sortRows(allRows(rows.length), keys);
  yield* eachRow(order.length, (at) => (order[at] = rows[order[at]]));
  return order;
}

/** Merges each two neighbouring sorted runs of `width` rows, moving only those that are out of place. */
function mergePairs(
  rows: Uint32Array,
  keys: Float64Array,
  spare: Uint32Array,
  from: number,
  to: number,
  width: number,
): void {
  for (let middle = from + width; middle < to; middle += 2 * width) {
    const end = Math.min(middle + width, to);
    const firstKey = keys[rows[middle]];
    let at = middle;
    while (at > middle - width && keys[rows[at - 1]] > firstKey) at--;
    const count = middle - at;
    for (let left = 0; left < count; left++) spare[left] = rows[at + left];
    for (let left = 0, right = middle; left < count;) {
      rows[at++] = right < end && keys[rows[right]] < keys[spare[left]] ? rows[right++] : spare[left++];
    }
  }
}

/** Rows, or anything else, by key and in the order given. */
export function* groupBy<Item, Key>(items: ArrayLike<Item>, keyOf: (item: Item) => Key): Work<Map<Key, Item[]>> {
  const groups = new Map<Key, Item[]>();
  yield* eachRow(items.length, (at) => {
    const key = keyOf(items[at]);
    const group = groups.get(key);
    if (group) group.push(items[at]);
    else groups.set(key, [items[at]]);
  });
  return groups;
}

/** What `map` makes of each group, where it makes anything. */
export function* mapGroups<Key, Group, Result>(
  groups: Map<Key, Group>,
  map: (key: Key, group: Group) => Result | undefined,
): Work<Result[]> {
  const results: Result[] = [];
  for (const [key, group] of groups) {
    const result = map(key, group);
    if (result !== undefined) results.push(result);
    yield;
  }
  return results;
}

/** Cuts `rows`, which are oldest first, wherever more than `gapMs` passes between two. */
export function* splitAtGaps(rows: ArrayLike<number>, timeMs: Float64Array, gapMs: number): Work<number[][]> {
  const runs: number[][] = [];
  yield* eachRow(rows.length, (at) => {
    if (at === 0 || timeMs[rows[at]] - timeMs[rows[at - 1]] > gapMs) runs.push([]);
    runs[runs.length - 1].push(rows[at]);
  });
  return runs;
}

/** How many of the first `count` positions pass `isBefore`, which must hold up to some point and not after it. */
export function partitionPoint(count: number, isBefore: (position: number) => boolean): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The `count` rows with the lowest keys, lowest first and among equals in the order given, without sorting them all. */
export function* lowestRows(rows: ArrayLike<number>, count: number, keyOf: (row: number) => number): Work<number[]> {
  const kept: number[] = [];
  let limit: number | undefined;
  const prune = (): void => {
    kept.sort((a, b) => keyOf(a) - keyOf(b) || 0);
    kept.splice(count);
  };
  yield* eachRow(rows.length, (at) => {
    if (limit !== undefined && keyOf(rows[at]) >= limit) return;
    if (kept.push(rows[at]) < 2 * count) return;
    prune();
    limit = keyOf(kept[count - 1]);
  });
  prune();
  return kept;
}

/** A key that puts what the log does not say last, in either direction. */
export function orLast(key: number): number {
  return Number.isNaN(key) ? Infinity : key;
}

/** Gives, of the periods that have started by some time, the one that lasts longest. */
export function latestBefore<Item extends { startMs: number; endMs: number }>(
  periods: readonly Item[],
): (timeMs: number) => Item | undefined {
  const sorted = periods.filter(({ startMs }) => !Number.isNaN(startMs)).sort((a, b) => a.startMs - b.startMs);
  const lasting: Item[] = [];
  for (const period of sorted) {
    const before = lasting.at(-1);
    lasting.push(before && before.endMs > period.endMs ? before : period);
  }
  return (timeMs) => lasting[partitionPoint(sorted.length, (at) => sorted[at].startMs <= timeMs) - 1];
}
