import { DAY_MS } from '../model/time';
import type { LogIndex } from './index/log-index';
import { TraceRole } from './index/tables';
import { linkParts } from './links';
import { groupBy, selectRows, sortRows } from './rows';
import { ruleIdOf, RULES } from './rules/match';
import { StartUps } from './start-ups';
import { findWebhookFailures, type WebhookFailures } from './webhooks/failures';
import { eachRow, type Work } from './work';
import { identifyWriters, type Writers } from './writers';

const HOUR_MS = 3_600_000;

export interface Counts {
  records: number;
  /** Blocks that have their header. */
  traces: number;
  fragments: number;
  /** Slow API requests, each once however many blocks it printed. */
  requests: number;
}

/** What follows from the index as a whole, and what findings and incidents are built from. */
export class Context {
  readonly firstMs: number;
  readonly lastMs: number;

  private constructor(
    readonly index: LogIndex,
    readonly writers: Writers,
    /** For each trace, the row of the request that it is part of; its own if there is none. */
    readonly requestOf: Uint32Array,
    readonly failures: WebhookFailures,
    readonly startUps: StartUps,
    readonly counts: Counts,
    private readonly messagesByRule: Map<number, number[]>,
  ) {
    const [firstMs, lastMs] = [
      Math.min(...writers.own.map((stream) => stream.firstMs)),
      Math.max(...writers.own.map((stream) => stream.lastMs)),
    ];
    [this.firstMs, this.lastMs] = firstMs <= lastMs ? [firstMs, lastMs] : [NaN, NaN];
  }

  static *of(index: LogIndex): Work<Context> {
    const { messages } = index;
    const writers = identifyWriters(index);
    const etcdSlow = ruleIdOf('etcd-slow');
    const own = yield* selectRows(
      messages.length,
      (row) => !writers.isForeign[messages.stream[row]] || messages.rule[row] === etcdSlow,
    );
    const messagesByRule = yield* groupBy(yield* sortRows(own, messages.timeMs), (row) => messages.rule[row]);
    const requestOf = yield* linkParts(index, writers);
    const failures = yield* findWebhookFailures(index);
    const [starts, progress] = ['process-start', 'start-up-progress'].map(
      (code) => messagesByRule.get(ruleIdOf(code)) ?? [],
    );
    const startUps = yield* StartUps.of(index, writers, starts, progress);
    const counts = yield* countsOf(index, requestOf);
    return new Context(index, writers, requestOf, failures, startUps, counts, messagesByRule);
  }

  /** The apiserver's records that a rule took, oldest first. */
  messagesOf(code: string): readonly number[] {
    return this.messagesByRule.get(ruleIdOf(code)) ?? [];
  }

  /** False for an informer's trace, and for another component's. */
  isOwnTrace(row: number): boolean {
    const { role, stream } = this.index.traces;
    return role[row] !== TraceRole.Background && !this.writers.isForeign[stream[row]];
  }

  /** The rows of a request and of its parts, in file order. */
  *blocksOf(request: number): Iterable<number> {
    const { requestOf } = this;
    for (let row = requestOf.indexOf(request); row >= 0; row = requestOf.indexOf(request, row + 1)) yield row;
  }

  codeOf(messageRow: number): string {
    return RULES[this.index.messages.rule[messageRow]].code;
  }

  subjectOf(messageRow: number): string {
    return this.index.subjects.nameOf(this.index.messages.subject[messageRow]);
  }

  detailOf(messageRow: number): string {
    return this.index.words.nameOf(this.index.messages.detail[messageRow]);
  }

  /** `05:48:37.927`, with the date where the time alone would mislead. */
  timeOf(timeMs: number, precision: 'ms' | 's' = 'ms'): string {
    const text = this.index.clock.format(timeMs) ?? 'an unknown time';
    const isOneDay =
      Math.floor(this.lastMs / DAY_MS) === Math.floor(this.firstMs / DAY_MS) || this.lastMs - this.firstMs < HOUR_MS;
    const time = Number.isNaN(timeMs)
      ? text
      : text.slice(isOneDay ? -'15:04:05.000'.length : -'01-02 15:04:05.000'.length).replace('T', ' ');
    return precision === 's' ? time.replace(/\.\d+$/, '') : time;
  }

  /** " at T" or " between T and U", or empty if the log has no times. */
  during(startMs: number, endMs: number): string {
    if (Number.isNaN(startMs + endMs)) return '';
    const [start, end] = [this.timeOf(startMs, 's'), this.timeOf(endMs, 's')];
    return start === end ? ` at ${start}` : ` between ${start} and ${end}`;
  }
}

function* countsOf({ streams, traces }: LogIndex, requestOf: Uint32Array): Work<Counts> {
  const records = streams.list.reduce((sum, stream) => sum + stream.records, 0);
  const counts = { records, traces: 0, fragments: 0, requests: 0 };
  yield* eachRow(traces.length, (row) => {
    const role = traces.role[row];
    if (role === TraceRole.Fragment) counts.fragments++;
    else if (role === TraceRole.Request || (role === TraceRole.Part && requestOf[row] === row)) counts.requests++;
  });
  counts.traces = traces.length - counts.fragments;
  return counts;
}
