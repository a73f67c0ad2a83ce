import type { Severity } from '../../model/finding';
import type { LogIndex } from '../index/log-index';
import { allRows, filterRows, groupBy, sortRows } from '../rows';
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

export interface WebhookFailures {
  /** By webhook name: one row of `webhookLines` for each failed call, oldest first. */
  byWebhook: Map<string, number[]>;
  /** For each row, the other line of its W and E pair, or -1. */
  twinOf: Int32Array;
}

export function* findWebhookFailures(index: LogIndex): Work<WebhookFailures> {
  const lines = index.webhookLines;
  const rows = yield* sortRows(allRows(lines.length), lines.timeMs);
  const twinOf = new Int32Array(lines.length).fill(-1);
  const isTwin = (row: number): boolean => WEBHOOK_LINE_KINDS[lines.kind[row]] === 'twin';

  // The lines waiting for a partner are all W or all E. Either can come first, as exports can be newest first.
  const waiting = new Map<number, { rows: number[]; next: number }>();
  const pair = (row: number): void => {
    if (WEBHOOK_LINE_KINDS[lines.kind[row]] === 'closed') return;
    const key = lines.webhook[row] * CAUSES.length + lines.cause[row];
    const queue = waiting.get(key) ?? { rows: [], next: 0 };
    while (queue.next < queue.rows.length && lines.timeMs[row] - lines.timeMs[queue.rows[queue.next]] > TWIN_WINDOW_MS)
      queue.next++;
    if (queue.next < queue.rows.length && isTwin(queue.rows[queue.next]) !== isTwin(row)) {
      const partner = queue.rows[queue.next++];
      twinOf[partner] = row;
      twinOf[row] = partner;
    } else if (queue.next < queue.rows.length) queue.rows.push(row);
    else waiting.set(key, { rows: [row], next: 0 });
  };
  yield* eachRow(rows.length, (at) => pair(rows[at]));

  const calls = yield* filterRows(rows, (row) => !isTwin(row) || twinOf[row] < 0);
  const byWebhook = yield* groupBy(calls, (row) => index.subjects.nameOf(lines.webhook[row]));
  return { byWebhook, twinOf };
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

/** In the order in which each cause first appears in `rows`. */
export function countCauses(index: LogIndex, rows: readonly number[]): CauseCount[] {
  const counts = new Map<Cause, CauseCount>();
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
