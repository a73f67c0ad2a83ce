/** A computation that yields now and then, so that its caller can let other requests in. */
export type Work<Result> = Generator<void, Result, void>;

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** So many rows take a few milliseconds at most, even before V8 has optimised their loop. */
export const STRETCH = 1024;

/** A loop that can be interrupted. V8 is slow to optimise a loop in a generator, and quick to optimise `visit`. */
export function* eachRow(count: number, visit: (row: number) => void, stretch = STRETCH): Work<void> {
  for (let start = 0; start < count; start += stretch) {
    visitRows(start, Math.min(count, start + stretch), visit);
    yield;
  }
}

/** The same for only the places at which `column` holds `value`. The others are passed over at no cost worth counting. */
export function* eachMatch(column: Uint8Array, value: number, visit: (at: number) => void): Work<void> {
  for (let at = column.indexOf(value); at >= 0; at = column.indexOf(value, at)) {
    const end = Math.min(column.length, at + STRETCH);
    visitMatches(column.subarray(0, end), value, at, visit);
    at = end;
    yield;
  }
}

function visitMatches(column: Uint8Array, value: number, first: number, visit: (at: number) => void): void {
  for (let at = first; at >= 0; at = column.indexOf(value, at + 1)) visit(at);
}

function visitRows(start: number, end: number, visit: (row: number) => void): void {
  for (let row = start; row < end; row++) visit(row);
}

/** For a function that is slow only now and then. Its results must not be iterators themselves. */
export function* resultOf<Result extends object | string | undefined>(result: Result | Work<Result>): Work<Result> {
  return typeof result === 'object' && Symbol.iterator in result ? yield* result : result;
}

/** For work whose result several callers need. It is kept for as long as the first argument is. */
export function oncePer<Key extends object, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Work<Result>,
): (key: Key, ...rest: Rest) => Work<Result> {
  const results = new WeakMap<Key, Result>();
  return function* (key, ...rest) {
    if (!results.has(key)) results.set(key, yield* work(key, ...rest));
    return results.get(key) as Result;
  };
}
