/** A computation that yields now and then, so that its caller can let other requests in. */
export type Work<Result> = Generator<void, Result, void>;

/** True once in so many rounds of a cheap loop. */
export function isTimeToYield(round: number): boolean {
  return (round & 0xfff) === 0xfff;
}

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** The rows below `count` that pass `test`. */
export function* selectRows(count: number, test: (row: number) => boolean): Work<Uint32Array> {
  const rows = new Uint32Array(count);
  let length = 0;
  for (let row = 0; row < count; row++) {
    if (test(row)) rows[length++] = row;
    if (isTimeToYield(row)) yield;
  }
  return rows.subarray(0, length);
}

/**
 * Sorts in place by `keys[row]`, keeping the order of equal keys and of NaN. The built-in sort cannot be interrupted,
 * and this merge sort is near linear on a log's times, which are nearly in order.
 */
export function* sortRows(rows: Uint32Array, keys: ArrayLike<number>): Work<Uint32Array> {
  const spare = new Uint32Array(rows.length);
  let effort = 0;
  for (let width = 1; width < rows.length; width *= 2) {
    for (let start = 0; start + width < rows.length; start += 2 * width) {
      const middle = start + width;
      const end = Math.min(middle + width, rows.length);
      const firstKey = keys[rows[middle]];
      let to = middle;
      while (to > start && keys[rows[to - 1]] > firstKey) to--;
      const count = middle - to;
      for (let left = 0; left < count; left++) spare[left] = rows[to + left];
      for (let left = 0, right = middle; left < count;) {
        rows[to++] = right < end && keys[rows[right]] < keys[spare[left]] ? rows[right++] : spare[left++];
      }
      effort += count + 1;
      if (effort > 0xffff) {
        effort = 0;
        yield;
      }
    }
  }
  return rows;
}

/** Rows by key, in the order given. */
export function* groupRows<Key>(rows: ArrayLike<number>, keyOf: (row: number) => Key): Work<Map<Key, number[]>> {
  const groups = new Map<Key, number[]>();
  for (let at = 0; at < rows.length; at++) {
    const key = keyOf(rows[at]);
    const group = groups.get(key);
    if (group) group.push(rows[at]);
    else groups.set(key, [rows[at]]);
    if (isTimeToYield(at)) yield;
  }
  return groups;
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
