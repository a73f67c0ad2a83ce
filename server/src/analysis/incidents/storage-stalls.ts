import type { Chapter } from '../chapters/chapter';
import type { Context } from '../context';
import type { Lull } from '../index/lulls';
import { partitionPoint } from '../rows';
import { eachRow, type Work } from '../work';
import { mergeRanked, rank } from './rank';
import { findUntracedStalls } from './stall-errors';
import { StallTotals } from './stall-totals';
import { findTracedStalls } from './stall-traces';
import { StallWindows } from './stall-windows';
import { StorageStall } from './storage-stall';

/** No stall spans a lull, so those of a chapter are final once it is read. */
export class StorageStalls {
  readonly totals: StallTotals;
  private readonly windows = new StallWindows();
  /** Chapter by chapter. */
  private readonly stalls: StorageStall[] = [];
  private rankedSettled: StorageStall[] = [];

  constructor(private readonly context: Context) {
    this.totals = new StallTotals(context, this.windows);
  }

  *read(chapter: Chapter): Work<void> {
    const { context, windows } = this;
    chapter.journal.onUndo(windows.mark());
    const traced = yield* findTracedStalls(context, chapter, windows);
    const all = (yield* findUntracedStalls(context, chapter, windows, traced)).concat(...traced);
    const stalls = chapter.journal.open(this.stalls);
    yield* eachRow(all.length, (at) => stalls.push(new StorageStall(context, windows, all[at])));
    yield* this.totals.add(chapter, stalls.slice(stalls.length - all.length));
  }

  /** Those before `context.settled`, most serious first. Each is ranked only once. */
  *settled(): Work<StorageStall[]> {
    const added = this.stalls.slice(this.rankedSettled.length, this.countBefore(this.context.settled));
    return (this.rankedSettled = yield* mergeRanked(this.rankedSettled, yield* rank(added)));
  }

  after(lull: Lull): StorageStall[] {
    return this.stalls.slice(this.countBefore(lull));
  }

  private countBefore({ atMs }: Lull): number {
    return partitionPoint(this.stalls.length, (at) => this.stalls[at].startMs <= atMs);
  }
}
