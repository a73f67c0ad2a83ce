/** A computation that yields now and then, so that its caller can let other requests in. */
export type Work<Result> = Generator<void, Result, void>;

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** So many rows of a cheap loop take about a millisecond. */
export const STRETCH = 4096;

/** A loop that can be interrupted. V8 is slow to optimise a loop in a generator, and quick to optimise `visit`. */
export function* eachRow(count: number, visit: (row: number) => void, stretch = STRETCH): Work<void> {
  for (let start = 0; start < count; start += stretch) {
    visitRows(start, Math.min(count, start + stretch), visit);
    yield;
  }
}

function visitRows(start: number, end: number, visit: (row: number) => void): void {
  for (let row = start; row < end; row++) visit(row);
}
