import type { Chapter } from './chapters/chapter';
import type { Context } from './context';
import { WaitKind } from './index/tables';
import { eachMatch, type Work } from './work';

/** What the traces show that no incident speaks for. It must not vanish behind a quiet verdict. */
export class LooseEnds {
  /** `row` is the slowest's. */
  readonly slowRequests = { count: 0, row: -1, othersAreExplained: false };
  /** Writes that etcd turned down at once, which make no stall. `row` is the first one's trace. */
  readonly refusedWrites = { count: 0, row: -1 };

  constructor(private readonly context: Context) {}

  *read(chapter: Chapter): Work<void> {
    const { context } = this;
    const { traces, waits } = context.index;
    const { isExplained, journal, from, to } = chapter;
    const slow = journal.open(this.slowRequests);
    slow.othersAreExplained ||= isExplained.includes(1);
    yield* eachMatch(isExplained, 0, (at) => {
      const row = from.traces + at;
      if (!context.isSlowRequest(row)) return;
      if (slow.count++ === 0 || traces.totalMs[row] > traces.totalMs[slow.row]) slow.row = row;
    });
    const refused = journal.open(this.refusedWrites);
    yield* eachMatch(waits.kind.subarray(from.waits, to.waits), WaitKind.RefusedTxn, (at) => {
      if (refused.count++ === 0) refused.row = waits.trace[from.waits + at];
    });
  }
}
