import type { Severity } from '../../model/finding';
import type { Incident, RecordRows } from '../../model/incident';
import type { Context } from '../context';
import { partitionPoint } from '../rows';
import type { Cause } from '../webhooks/causes';
import type { CauseCount } from '../webhooks/failures';
import { countOf, formatDuration, listOf, shellWord, times } from '../words';

/** What a webhook fails with while its Service and pods are still being created. */
const CAUSES_OF_INSTALL = new Set(['service-missing', 'no-endpoints', 'refused']);
const INSTALL_MS = 120_000;
/** Failures that stop this soon after the Service appears were over before any pod could have been expected. */
const BRIEF_RACE_MS = 2000;

/** Those of one webhook, less the calls that their own caller gave up. */
export interface FailedCalls {
  /** Of `webhookLines`: one for each call, oldest first. */
  rows: number[];
  closed: number;
  causes: Map<Cause, CauseCount>;
  /** `namespace/name`, or empty. */
  service: string;
  /** Only a call that took 500 ms leaves a trace, and so names its client. */
  traceRows: number[];
}

export class WebhookOutage implements Incident {
  readonly kind = 'webhook-outage';
  readonly rows: number[];
  readonly traceRows: number[];
  readonly severity: Severity;
  readonly weight: number;
  readonly startMs: number;
  readonly endMs: number;
  readonly closed: number;
  readonly causes: CauseCount[];
  readonly isInstallRace: boolean;
  private readonly service: string;
  /** The allocation of its Service that is nearest to the first failure. */
  private readonly allocation: number | undefined;

  constructor(
    private readonly context: Context,
    readonly subject: string,
    { rows, closed, causes, service, traceRows }: FailedCalls,
    allocations: number[],
  ) {
    const { index } = context;
    this.rows = rows;
    this.traceRows = traceRows;
    this.closed = closed;
    this.causes = [...causes.values()];
    this.service = service;
    this.startMs = index.webhookLines.timeMs[rows[0]];
    this.endMs = index.webhookLines.timeMs[rows[rows.length - 1]];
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
