// Where the index can be cut into chapters that are summed up one after another, with the result of summing up all at once.
import { RULES } from '../rules/match';
import { AFTER_TRACE_MS, REACH_BY_CODE } from './reach';
import { NO_ROWS, type RowCounts, type Tables } from './tables';

/** A moment that nothing in the log spans. All rows before it ended by `atMs`, and all after it started later. */
export interface Lull {
  readonly atMs: number;
  readonly rowsBefore: RowCounts;
  readonly previous: Lull | undefined;
}

/** Stands for the lull before the first row. */
export const START: Lull = { atMs: -Infinity, rowsBefore: NO_ROWS, previous: undefined };

/** An append has about this many rows summed up again. Each chapter also has a cost of its own. */
export const ROWS_A_CHAPTER = 4096;

/** Is told of each row before it is added, but for background traces, which belong to no incident. */
export class Lulls {
  private latest = START;
  private reachedMs = -Infinity;
  /** Since the latest lull. */
  private rows = 0;

  constructor(
    private readonly tables: Tables,
    private readonly rowsAChapter: number,
  ) {}

  /** Oldest first, from `START` on. */
  list(): Lull[] {
    const lulls: Lull[] = [];
    for (let lull: Lull | undefined = this.latest; lull; lull = lull.previous) lulls.push(lull);
    return lulls.reverse();
  }

  beforeTrace(startMs: number, totalMs: number): void {
    this.begin(startMs, startMs + Math.max(0, totalMs) + AFTER_TRACE_MS);
  }

  /** In a damaged block, a wait or a call can lie outside its trace. */
  beforeInterval(startMs: number, durationMs: number): void {
    this.cover(startMs, startMs + Math.max(0, durationMs) + AFTER_TRACE_MS);
  }

  beforeWebhookLine(timeMs: number): void {
    if (Number.isNaN(timeMs)) this.cover(-Infinity, Infinity);
    else this.begin(timeMs, timeMs);
  }

  beforeMessage(rule: number, timeMs: number, durationMs: number): void {
    const reach = REACH_BY_CODE[RULES[rule].code];
    if (!reach) this.begin(timeMs, timeMs);
    else if (Number.isNaN(timeMs)) this.cover(-Infinity, Infinity);
    else this.begin(timeMs - Math.max(0, durationMs || 0) - reach.beforeMs, timeMs + reach.afterMs);
  }

  copy(): Lulls {
    return Object.assign(new Lulls(this.tables, this.rowsAChapter), this);
  }

  private begin(startMs: number, endMs: number): void {
    if (++this.rows > this.rowsAChapter && startMs > this.reachedMs) {
      this.latest = { atMs: this.reachedMs, rowsBefore: this.tables.rowCounts(), previous: this.latest };
      this.rows = 1;
    }
    this.cover(startMs, endMs);
  }

  private cover(startMs: number, endMs: number): void {
    while (this.latest.previous && startMs <= this.latest.atMs) {
      this.latest = this.latest.previous;
      this.rows = this.rowsAChapter;
    }
    if (endMs > this.reachedMs) this.reachedMs = endMs;
  }
}
