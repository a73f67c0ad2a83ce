import { DAY_MS } from '../model/time';
import type { LogIndex } from './index/log-index';
import { TraceRole } from './index/tables';
import { linkParts } from './links';
import { ruleIdOf, RULES } from './rules/match';
import { findWebhookFailures, type WebhookFailures } from './webhooks/failures';
import { groupRows, partitionPoint, selectRows, sortRows, type Work } from './work';
import { identifyWriters, type Writers } from './writers';

/** Bootstrapping of RBAC and the default objects goes on for about this long after the last line that marks progress. */
const START_UP_TAIL_MS = 3000;
const HOUR_MS = 3_600_000;
const MAX_START_UP_MS = 300_000;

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
  readonly counts: Counts;
  /** By host, oldest first. */
  private readonly startUps = new Map<number, { startMs: number; endMs: number; progress: string[] }[]>();

  private constructor(
    readonly index: LogIndex,
    readonly writers: Writers,
    /** For each trace, the row of the request that it is part of; its own if there is none. */
    readonly requestOf: Uint32Array,
    readonly failures: WebhookFailures,
    private readonly messagesByRule: Map<number, number[]>,
  ) {
    const [firstMs, lastMs] = [
      Math.min(...writers.own.map((stream) => stream.firstMs)),
      Math.max(...writers.own.map((stream) => stream.lastMs)),
    ];
    [this.firstMs, this.lastMs] = firstMs <= lastMs ? [firstMs, lastMs] : [NaN, NaN];
    this.counts = countsOf(index, requestOf);
  }

  static *of(index: LogIndex): Work<Context> {
    const { messages } = index;
    const writers = identifyWriters(index);
    const etcdSlow = ruleIdOf('etcd-slow');
    const own = yield* selectRows(
      messages.length,
      (row) => !writers.isForeign[messages.stream[row]] || messages.rule[row] === etcdSlow,
    );
    const messagesByRule = yield* groupRows(yield* sortRows(own, messages.timeMs), (row) => messages.rule[row]);
    const requestOf = yield* linkParts(index, writers);
    const failures = yield* findWebhookFailures(index);
    const context = new Context(index, writers, requestOf, failures, messagesByRule);
    yield;
    context.findStartUps();
    yield;
    return context;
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

  isDuringStartUp(stream: number, timeMs: number, graceMs = 0): boolean {
    const startUps = this.startUps.get(this.writers.hostOf[stream]) ?? [];
    const latest = startUps[partitionPoint(startUps.length, (at) => startUps[at].startMs <= timeMs) - 1];
    return latest !== undefined && timeMs <= latest.endMs + graceMs;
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

  private findStartUps(): void {
    const { timeMs, stream } = this.index.messages;
    const starts = new Set(this.messagesOf('process-start'));
    for (const row of [...starts, ...this.messagesOf('start-up-progress')].sort((a, b) => timeMs[a] - timeMs[b])) {
      const host = this.writers.hostOf[stream[row]];
      const startUps = this.startUps.get(host) ?? [];
      this.startUps.set(host, startUps);
      const latest = startUps.at(-1);
      const endMs = timeMs[row] + START_UP_TAIL_MS;
      // A process reaches each mark once. Reaching one again is another start, whose first lines are missing.
      const mark = this.subjectOf(row);
      if (
        !starts.has(row) &&
        latest &&
        !latest.progress.includes(mark) &&
        timeMs[row] - latest.startMs < MAX_START_UP_MS
      ) {
        latest.endMs = endMs;
        latest.progress.push(mark);
      } else startUps.push({ startMs: timeMs[row], endMs, progress: [mark] });
    }
  }
}

function countsOf({ streams, traces }: LogIndex, requestOf: Uint32Array): Counts {
  let fragments = 0;
  let requests = 0;
  for (let row = 0; row < traces.length; row++) {
    const role = traces.role[row];
    if (role === TraceRole.Fragment) fragments++;
    else if (role === TraceRole.Request || (role === TraceRole.Part && requestOf[row] === row)) requests++;
  }
  return {
    records: streams.list.reduce((sum, stream) => sum + stream.records, 0),
    traces: traces.length - fragments,
    fragments,
    requests,
  };
}
