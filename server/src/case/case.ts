import { filterRows, groupBy, sumOf } from '../common/rows';
import { finish, type Work } from '../common/work';
import { CAUSES } from '../formats/causes';
import { sortOf } from '../index/examples';
import { placeAt } from '../index/files';
import type { LogIndex } from '../index/log-index';
import { sortOfRequest } from '../index/requests/traffic';
import { type RuleCode, ruleIdOf, RULES } from '../components/components';
import type { Evidence } from '../model/finding';
import type { Place } from '../model/place';
import type { Rule } from '../model/rule';
import { TRACE_THRESHOLD_MS, TraceRole } from '../model/trace';
import { AuditIdLookup } from './audit-id-lookup';
import { Calendar } from './calendar';
import { alignClocks, type Alignment } from './common-clock';
import { findEtcdNoise } from './etcd-noise';
import { Runs } from './runs';
import { mergeIndexes } from './merge';
import { selectMessages } from './messages';
import { linkParts, type RequestParts } from './request-parts';
import { Requests } from './requests/requests';
import { type Components, componentsOf } from './components';
import { WebhookFailures } from './webhook-failures';

const FIRST_VERSION_WITHOUT_TRACES = 31;

export interface Counts {
  records: number;
  /** Blocks that have their header. */
  traces: number;
  fragments: number;
  /** Slow API requests, each once however many blocks it printed. */
  requests: number;
}

/** The logs of one control plane over one period, on one clock. It holds until one of their indexes changes. */
export class Case {
  readonly calendar: Calendar;
  readonly counts: Counts;
  readonly firstMs: number;
  readonly lastMs: number;
  private readonly lookups: Partial<Record<'traces' | 'records', AuditIdLookup>> = {};

  private constructor(
    /** The rows of all logs. A single log's own index serves as it is. */
    readonly index: LogIndex,
    /** By log: how its times became those of the case. Empty if they are its own. */
    readonly alignments: Alignment[],
    readonly components: Components,
    readonly runs: Runs,
    readonly failures: WebhookFailures,
    /** Audit events, HTTP lines and traces as requests, each once. */
    readonly requests: Requests,
    private readonly parts: RequestParts,
    private readonly messagesByRule: Map<number, number[]>,
  ) {
    const read = components.writersOf();
    const firstMs = Math.min(...read.map((writer) => writer.firstMs));
    const lastMs = Math.max(...read.map((writer) => writer.lastMs));
    [this.firstMs, this.lastMs] = firstMs <= lastMs ? [firstMs, lastMs] : [NaN, NaN];
    this.calendar = new Calendar(index.clock, this.firstMs, this.lastMs);

    const writers = index.writers.list;
    const fragments = sumOf(writers, (writer) => writer.tracesByRole[TraceRole.Fragment]);
    this.counts = {
      records: sumOf(writers, (writer) => writer.records),
      traces: index.traces.length - fragments,
      fragments,
      requests:
        sumOf(writers, ({ tracesByRole }) => tracesByRole[TraceRole.Request] + tracesByRole[TraceRole.Part]) -
        parts.linked,
    };
  }

  static *of(logs: readonly LogIndex[]): Work<Case> {
    // One file keeps its own clock, since its reader sees those times in it.
    const isAsWritten = logs.length === 1 && (logs[0].files.length === 1 || !logs[0].clock.zone?.aheadMs);
    const common = isAsWritten ? undefined : alignClocks(logs);
    const index = common ? yield* mergeIndexes(logs, common) : logs[0];
    const components = componentsOf(index);
    const { rule } = index.messages;
    const rows = yield* selectMessages(index, components);
    const runs = yield* Runs.find(index, components, rows);
    const noise = yield* findEtcdNoise(index, components, runs, rows);
    const kept = noise.size > 0 ? yield* filterRows(rows, (row) => !noise.has(row)) : rows;
    const byRule = yield* groupBy(kept, (row) => rule[row]);
    return new Case(
      index,
      common?.alignments ?? [],
      components,
      runs,
      yield* WebhookFailures.of(index),
      yield* Requests.of(index, components),
      yield* linkParts(index, components),
      byRule,
    );
  }

  /** The row of the request that a trace is part of; its own if there is none. */
  requestOf(row: number): number {
    return row + this.parts.toRequest[row];
  }

  /** The rows of a request and of its parts, in file order. */
  blocksOf(request: number): number[] {
    const { firstPart, nextPart } = this.parts;
    const rows = this.requestOf(request) === request ? [request] : [];
    for (let link = firstPart[request]; link !== 0; link = nextPart[link - 1]) rows.push(link - 1);
    return rows.sort((a, b) => a - b);
  }

  /** Of the apiserver's, no part of another request, and slow enough to be traced by default. */
  isSlowRequest(row: number): boolean {
    return this.requestOf(row) === row && this.index.traces.totalMs[row] >= TRACE_THRESHOLD_MS && this.isOwnTrace(row);
  }

  /** False for an informer's trace, and for another component's. */
  isOwnTrace(row: number): boolean {
    const { role, writer } = this.index.traces;
    return role[row] !== TraceRole.Background && !this.components.isForeign[writer[row]];
  }

  /** Made when it is first asked for, which only an editor does. */
  byAuditId(table: 'traces' | 'records'): AuditIdLookup {
    return (this.lookups[table] ??= finish(AuditIdLookup.of(this.index[table])));
  }

  /** The components' records that a rule took, oldest first. */
  messagesOf(rule: RuleCode | Rule): readonly number[] {
    return this.messagesByRule.get(ruleIdOf(rule)) ?? [];
  }

  /** The rules that took any record. */
  get rules(): Rule<RuleCode>[] {
    return RULES.filter((_, id) => this.messagesByRule.has(id));
  }

  codeOf(messageRow: number): RuleCode {
    return RULES[this.index.messages.rule[messageRow]].code;
  }

  subjectOf(messageRow: number): string {
    return this.index.subjects.nameOf(this.index.messages.subject[messageRow]);
  }

  detailOf(messageRow: number): string {
    return this.index.words.nameOf(this.index.messages.detail[messageRow]);
  }

  /** The words of the first record like this one. */
  exampleOf({ table, row }: Evidence): string | null {
    const { examples, webhookLines: lines, subjects, traffic, requests } = this.index;
    const find = (sort: string): string | null => examples.find(sort, this.index[table].timeMs[row]);
    if (table === 'messages') return find(sortOf(this.codeOf(row), this.subjectOf(row), this.detailOf(row)));
    if (table === 'requests')
      return find(sortOfRequest(traffic.shapes.list[requests.shape[row]], requests.totalMs[row]));
    if (table !== 'webhookLines') return null;
    return find(sortOf('webhook', subjects.nameOf(lines.webhook[row]), CAUSES[lines.cause[row]].code));
  }

  /** Whether the process that starts in this row is of a version that logs traces by default. */
  tracesByDefault(processStartRow: number): boolean {
    return Number(this.subjectOf(processStartRow).split('.')[1]) < FIRST_VERSION_WITHOUT_TRACES;
  }

  placeOf({ table, row }: Evidence): Place {
    const { offset, line, column } = this.index[table];
    return placeAt(this.index.files, offset[row], line[row], column[row]);
  }
}
