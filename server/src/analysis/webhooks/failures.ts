import type { Severity } from '../../model/finding';
import type { Chapter } from '../chapters/chapter';
import type { LogIndex } from '../index/log-index';
import { groupBy, selectByTime } from '../rows';
import { eachRow, type Work } from '../work';
import { type Cause, CAUSES } from './causes';
import { WEBHOOK_LINE_KINDS } from './lines';

/** The twin is printed microseconds after its W line, unless the process is paused between the two. */
const TWIN_WINDOW_MS = 250;

export type Outcome = 'closed' | 'open' | 'caller-left';
export const SEVERITY_OF_OUTCOME: Record<Outcome, Severity> = {
  closed: 'error',
  open: 'warning',
  'caller-left': 'info',
};

/** Lines that wait for their partner, from `next` on. They are all W or all E. */
interface Queue {
  rows: number[];
  next: number;
}

/** Pairs each W line with its E twin, and so counts failed calls. */
export class WebhookFailures {
  /** By webhook name: one row of `webhookLines` for each failed call, oldest first. */
  readonly byWebhook = new Map<string, number[]>();
  /** By webhook, then by cause. */
  private readonly waiting = new Map<number, Map<number, Queue>>();

  constructor(private readonly index: LogIndex) {}

  /** The other line of its W and E pair. */
  twinOf(row: number): number | undefined {
    const twin = this.index.webhookLines.twin[row];
    return twin === row ? undefined : twin;
  }

  *read(chapter: Chapter): Work<void> {
    const { webhookLines: lines, subjects } = this.index;
    const sorted = yield* selectByTime(chapter.rowsOf('webhookLines'), lines.timeMs);
    for (const [webhook, rows] of yield* groupBy(sorted, (row) => lines.webhook[row])) {
      const waiting = chapter.journal.entry(this.waiting, webhook, () => new Map<number, Queue>());
      yield* eachRow(rows.length, (at) => this.pair(rows[at], waiting, chapter));
      const calls = rows.filter((row) => !this.isTwin(row) || lines.twin[row] === row);
      if (calls.length > 0) chapter.failuresByWebhook.set(subjects.nameOf(webhook), calls);
    }
    yield* chapter.journal.extend(this.byWebhook, chapter.failuresByWebhook);
  }

  private pair(row: number, waiting: Map<number, Queue>, { journal, from }: Chapter): void {
    const { kind, cause, timeMs, twin } = this.index.webhookLines;
    twin[row] = row;
    if (WEBHOOK_LINE_KINDS[kind[row]] === 'closed') return;
    const queue = waiting.get(cause[row]) ?? { rows: [], next: 0 };
    const { rows } = queue;
    // An E line comes first only where an export is newest first, and its clock too coarse to tell the two apart.
    const windowMs = rows.length > 0 && this.isTwin(rows[0]) ? 0 : TWIN_WINDOW_MS;
    while (queue.next < rows.length && timeMs[row] - timeMs[rows[queue.next]] > windowMs) queue.next++;
    if (queue.next === rows.length) waiting.set(cause[row], { rows: [row], next: 0 });
    else if (this.isTwin(rows[0]) === this.isTwin(row)) rows.push(row);
    else {
      const partner = rows[queue.next++];
      twin[partner] = row;
      twin[row] = partner;
      if (partner < from.webhookLines) journal.onUndo(() => (this.index.webhookLines.twin[partner] = partner));
    }
  }

  private isTwin(row: number): boolean {
    return WEBHOOK_LINE_KINDS[this.index.webhookLines.kind[row]] === 'twin';
  }
}

export function causeOfRow(index: LogIndex, row: number): Cause {
  return CAUSES[index.webhookLines.cause[row]];
}

/** An E line on its own failed open, since only that prints one. */
export function outcomeOfRow(index: LogIndex, row: number): Outcome {
  if (causeOfRow(index, row).code === 'caller-left') return 'caller-left';
  return WEBHOOK_LINE_KINDS[index.webhookLines.kind[row]] === 'closed' ? 'closed' : 'open';
}

export function countOutcomes(index: LogIndex, rows: readonly number[]): Record<Outcome, number> {
  const counts = { closed: 0, open: 0, 'caller-left': 0 };
  for (const row of rows) counts[outcomeOfRow(index, row)]++;
  return counts;
}

export interface CauseCount {
  cause: Cause;
  count: number;
  firstRow: number;
  lastRow: number;
}

/** In the order in which each cause first appears in `rows`, after those that `counts` has already. */
export function countCauses(
  index: LogIndex,
  rows: readonly number[],
  counts = new Map<Cause, CauseCount>(),
): CauseCount[] {
  for (const row of rows) {
    const cause = causeOfRow(index, row);
    const count = counts.get(cause);
    if (!count) counts.set(cause, { cause, count: 1, firstRow: row, lastRow: row });
    else {
      count.count++;
      count.lastRow = row;
    }
  }
  return [...counts.values()];
}

/** The Service that these calls went to, as `namespace/name`, or empty. */
export function serviceOfRows(index: LogIndex, rows: readonly number[]): string {
  const row = rows.find((candidate) => index.webhookLines.service[candidate] !== 0);
  return row === undefined ? '' : index.subjects.nameOf(index.webhookLines.service[row]);
}
