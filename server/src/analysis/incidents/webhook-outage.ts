import type { Severity } from '../../model/finding';
import type { Incident, RecordRows } from '../../model/incident';
import type { Context } from '../context';
import { groupBy, partitionPoint, selectRows } from '../rows';
import { type CauseCount, countCauses, countOutcomes, outcomeOfRow, serviceOfRows } from '../webhooks/failures';
import { countOf, formatDuration, listOf, shellWord, times } from '../words';
import type { Work } from '../work';
import { withRequests } from './affected';

/** What a webhook fails with while its Service and pods are still being created. */
const CAUSES_OF_INSTALL = new Set(['service-missing', 'no-endpoints', 'refused']);
/** A failure is logged a moment after its call ends. */
const LOGGING_DELAY_MS = 100;
const INSTALL_MS = 120_000;
/** Failures that stop this soon after the Service appears were over before any pod could have been expected. */
const BRIEF_RACE_MS = 2000;

export function* findWebhookOutages(context: Context): Work<Incident[]> {
  const allocations = yield* groupBy(context.messagesOf('service-allocated'), (row) => context.subjectOf(row));
  const { webhookCalls, subjects } = context.index;
  const unanswered = yield* selectRows(webhookCalls.length, (row) => webhookCalls.isAnswered[row] === 0);
  const tracedCalls = yield* groupBy(unanswered, (row) => subjects.nameOf(webhookCalls.webhook[row]));
  const outages: Incident[] = [];
  for (const [webhook, calls] of context.failures.byWebhook) {
    const rows = calls.filter((row) => outcomeOfRow(context.index, row) !== 'caller-left');
    if (rows.length === 0) continue;
    yield;
    const service = serviceOfRows(context.index, rows);
    outages.push(
      new WebhookOutage(
        context,
        webhook,
        rows,
        service,
        allocations.get(service) ?? [],
        tracedCalls.get(webhook) ?? [],
      ),
    );
    yield;
  }
  return outages;
}

export class WebhookOutage implements Incident {
  readonly kind = 'webhook-outage';
  /** Only a call that took 500 ms leaves a trace, and so names its client. */
  readonly traceRows: number[];
  readonly severity: Severity;
  readonly weight: number;
  readonly startMs: number;
  readonly endMs: number;
  readonly closed: number;
  readonly causes: CauseCount[];
  readonly isInstallRace: boolean;
  /** The allocation of its Service that is nearest to the first failure. */
  private readonly allocation: number | undefined;

  constructor(
    private readonly context: Context,
    readonly subject: string,
    /** One for each failed call, oldest first. */
    readonly rows: number[],
    private readonly service: string,
    allocations: number[],
    tracedCalls: number[],
  ) {
    const { index } = context;
    this.startMs = index.webhookLines.timeMs[rows[0]];
    this.endMs = index.webhookLines.timeMs[rows[rows.length - 1]];
    this.closed = countOutcomes(index, rows).closed;
    this.causes = countCauses(index, rows);
    const calls = index.webhookCalls;
    const isInWindow = (call: number): boolean =>
      calls.startMs[call] <= this.endMs &&
      calls.startMs[call] + calls.durationMs[call] >= this.startMs - LOGGING_DELAY_MS;
    this.traceRows = withRequests(
      context,
      tracedCalls.filter(isInWindow).map((call) => calls.trace[call]),
    );
    const { timeMs } = index.messages;
    const next = partitionPoint(allocations.length, (at) => timeMs[allocations[at]] < this.startMs);
    const isNextNearer =
      next === 0 || timeMs[allocations[next]] - this.startMs < this.startMs - timeMs[allocations[next - 1]];
    this.allocation = allocations.at(isNextNearer ? next : next - 1);
    this.isInstallRace =
      this.causes.every(({ cause }) => CAUSES_OF_INSTALL.has(cause.code)) &&
      this.startMs >= this.allocatedMs - INSTALL_MS &&
      this.endMs <= this.allocatedMs + INSTALL_MS;
    const isBrief = this.isInstallRace && this.endMs <= this.allocatedMs + BRIEF_RACE_MS;
    this.severity = this.closed > 0 ? 'error' : isBrief ? 'info' : 'warning';
    this.weight = (this.closed > 0 ? 900 : this.isInstallRace ? 300 : 600) + rows.length / (rows.length + 10);
  }

  get records(): RecordRows {
    return { webhookLines: this.rows, messages: this.allocation === undefined ? [] : [this.allocation] };
  }

  get endsLog(): boolean {
    return this.endMs >= this.context.lastMs - 1;
  }

  private get allocatedMs(): number {
    return this.allocation === undefined ? NaN : this.context.index.messages.timeMs[this.allocation];
  }

  title(): string {
    return `Webhook ${this.subject} failed ${this.closed > 0 ? 'closed' : 'open'}: ${countOf(this.closed || this.rows.length, 'call')}${this.isInstallRace ? ', likely an install race' : ''}`;
  }

  account(): string[] {
    const { context, closed, rows } = this;
    const open = rows.length - closed;
    const how =
      open === 0
        ? `closed ${times(closed)}`
        : closed === 0
          ? `open ${times(open)}`
          : `closed ${times(closed)} and open ${times(open)}`;
    const effect =
      closed === 0
        ? `${open === 1 ? 'that request' : 'those requests'} went ahead without it`
        : open === 0
          ? `${closed === 1 ? 'that request was' : 'those requests were'} rejected`
          : 'requests were rejected';
    const race = this.isInstallRace ? `; it looks like an install race, as ${this.describeAllocation()}` : '';
    return [
      `Webhook ${this.subject} failed ${how}${context.during(this.startMs, this.endMs)} (${this.describeCauses()}), so ${effect}${race}.`,
      ...(!this.isInstallRace && !Number.isNaN(this.allocatedMs)
        ? [`Its Service ${this.service} was created at ${context.timeOf(this.allocatedMs, 's')}.`]
        : []),
      this.endsLog
        ? 'The log ends on its last failure, so recovery is unknown.'
        : 'Successful calls are not logged, so the log does not show whether or when it recovered.',
    ];
  }

  describeCauses(): string {
    const words = this.causes.map(({ cause }) => cause.words);
    return words.length > 3 ? listOf(words, 3) : words.join(', then ');
  }

  checks(): string[] {
    const [namespace, name = ''] = this.service.split('/');
    return [
      ...(this.isInstallRace
        ? [
            "If this was an install, make it wait for the webhook's pods before it applies anything that the webhook checks.",
          ]
        : []),
      ...this.causes.map(({ cause }) => cause.check),
      ...(this.service === ''
        ? []
        : [
            `Run \`kubectl -n ${shellWord(namespace, 'NAMESPACE')} get endpointslices -l kubernetes.io/service-name=${shellWord(name, 'SERVICE')}\`.`,
          ]),
      ...(this.closed < this.rows.length
        ? ['Look over the objects written meanwhile: this webhook did not change or check them.']
        : []),
    ];
  }

  details(): Record<string, unknown> {
    return {
      failures: this.rows.length,
      failedClosed: this.closed,
      causes: this.causes.map(({ cause }) => cause.code),
      service: this.service || null,
      serviceAllocated: this.context.index.clock.format(this.allocatedMs),
      installRace: this.isInstallRace,
    };
  }

  private describeAllocation(): string {
    const { allocatedMs, startMs, endMs } = this;
    if (allocatedMs <= startMs)
      return `its Service was created ${formatDuration(startMs - allocatedMs)} before the first failure`;
    if (allocatedMs <= endMs)
      return `its Service was created only ${formatDuration(endMs - allocatedMs)} before the last failure`;
    return `its Service was created only ${formatDuration(allocatedMs - endMs)} later`;
  }
}
