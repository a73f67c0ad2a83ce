// Events that would be drawn at one spot become one mark.
import { printable } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import { compareSeverity, type Severity } from '../../model/finding';
import type { Lane, Mark, Period } from '../../protocol/overview';
import { overlaps } from './periods';
import type { EventSeries } from './source';

export const COLUMNS = 120;
export const LABEL_CHARS = 120;

export function* eventLane(
  name: Pick<Lane, 'kind' | 'label'>,
  all: EventSeries[],
  period: Period,
  columns: number,
): Work<Lane> {
  const buckets = new Buckets<{ series: EventSeries; row: number }>(period, columns);
  for (const series of all) {
    const { rows, timeMs, counts } = series;
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      if (overlaps(period, timeMs[row], timeMs[row]))
        buckets.add({ series, row }, series.severityOf(row), timeMs[row], timeMs[row], counts?.[row]);
    });
  }
  return laneOf(
    name,
    buckets.marks(({ series, row }) => series.describe(row)),
  );
}

/** What starts before the period falls into the first column. */
export function columnOf({ fromMs, toMs }: Period, columns: number, timeMs: number): number {
  return Math.max(0, Math.min(columns - 1, Math.floor(((timeMs - fromMs) / (toMs - fromMs)) * columns) || 0));
}

/** Gathers events by column, and keeps the most serious of each, or among equals the longest. */
export class Buckets<Event> {
  private readonly buckets: (Period & { count: number; severity: Severity; lengthMs: number; event: Event })[] = [];

  constructor(
    private readonly period: Period,
    private readonly columns: number,
  ) {}

  add(event: Event, severity: Severity, fromMs: number, toMs: number, count = 1): void {
    const lengthMs = toMs - fromMs;
    const column = columnOf(this.period, this.columns, fromMs);
    const bucket = (this.buckets[column] ??= { fromMs, toMs, count: 0, severity, lengthMs, event });
    bucket.count += count;
    if (fromMs < bucket.fromMs) bucket.fromMs = fromMs;
    if (toMs > bucket.toMs) bucket.toMs = toMs;
    if ((compareSeverity(severity, bucket.severity) || bucket.lengthMs - lengthMs) < 0)
      Object.assign(bucket, { severity, lengthMs, event });
  }

  marks(describe: (event: Event) => Pick<Mark, 'label' | 'place' | 'incident'>): Mark[] {
    return this.buckets.flatMap(({ fromMs, toMs, count, severity, event }) => {
      const { label, ...links } = describe(event);
      return { fromMs, toMs, count, severity, label: printable(label, LABEL_CHARS), ...links };
    });
  }
}

export function laneOf(name: Pick<Lane, 'kind' | 'label'>, marks: Mark[]): Lane {
  return { ...name, count: marks.reduce((sum, mark) => sum + mark.count, 0), marks };
}
