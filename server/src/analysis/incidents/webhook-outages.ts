import type { Incident } from '../../model/incident';
import { type Chapter, describeEach, type Finder } from '../chapters/chapter';
import type { Context } from '../context';
import { append, groupBy, partitionPoint, selectRows } from '../rows';
import { countCauses, countOutcomes, outcomeOfRow, serviceOfRows } from '../webhooks/failures';
import type { Work } from '../work';
import { withRequests } from './affected';
import { type FailedCalls, WebhookOutage } from './webhook-outage';

/** A failure is logged a moment after its call ends. */
const LOGGING_DELAY_MS = 100;

export class WebhookOutages implements Finder<Incident> {
  private readonly byWebhook = new Map<string, FailedCalls>();
  /** Rows of `messages` by Service, oldest first. */
  private readonly allocations = new Map<string, number[]>();

  constructor(private readonly context: Context) {}

  *read(chapter: Chapter): Work<void> {
    const { context } = this;
    const { index } = context;
    const { webhookCalls: calls, webhookLines: lines, subjects } = index;
    const { journal } = chapter;
    yield* journal.extend(
      this.allocations,
      yield* groupBy(chapter.messagesOf('service-allocated'), (row) => context.subjectOf(row)),
    );
    const unanswered = yield* selectRows(chapter.rowsOf('webhookCalls'), (row) => calls.isAnswered[row] === 0);
    const tracedCalls = yield* groupBy(unanswered, (row) => subjects.nameOf(calls.webhook[row]));
    for (const [webhook, failures] of chapter.failuresByWebhook) {
      const rows = failures.filter((row) => outcomeOfRow(index, row) !== 'caller-left');
      yield;
      const failed = journal.entry(this.byWebhook, webhook, noFailedCalls);
      append(failed.rows, rows);
      failed.closed += countOutcomes(index, rows).closed;
      countCauses(index, rows, failed.causes);
      failed.service ||= serviceOfRows(index, rows);
      yield;
      const hasFailure = (call: number): boolean => {
        const next = rows[partitionPoint(rows.length, (at) => lines.timeMs[rows[at]] < calls.startMs[call])];
        return lines.timeMs[next] <= calls.startMs[call] + calls.durationMs[call] + LOGGING_DELAY_MS;
      };
      const traces = (tracedCalls.get(webhook) ?? []).filter(hasFailure).map((call) => calls.trace[call]);
      const traceRows = withRequests(context, traces);
      append(failed.traceRows, traceRows);
      chapter.explain(traceRows);
    }
  }

  found(): Work<Incident[]> {
    return describeEach(this.byWebhook, (webhook, failed) =>
      failed.rows.length === 0
        ? undefined
        : new WebhookOutage(this.context, webhook, failed, this.allocations.get(failed.service) ?? []),
    );
  }
}

function noFailedCalls(): FailedCalls {
  return { rows: [], closed: 0, causes: new Map(), service: '', traceRows: [] };
}
