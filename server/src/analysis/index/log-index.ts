import { lastLineOf, type Level, type LogRecord, placeOf } from '../../model/record';
import type { LogSink, SkimSink, Skipped } from '../../model/sink';
import type { Place } from '../../model/source';
import type { Stamp } from '../../model/time';
import { CATEGORIES, type BareTrace, type Trace } from '../../model/trace';
import { auditIdOf } from '../audit-id';
import { isRoutine, isVerboseMessage } from '../routine';
import { isSlowEtcdRequest } from '../rules/match';
import { isUnremarkable, mayMatchRule } from '../rules/screen';
import { dominantCategory } from '../traces/attribution';
import { isInformerTrace } from '../traces/catalogue';
import { phasesOf, wholeTraceMeaning } from '../traces/phases';
import { Clock } from './clock';
import { type Aspect, Descriptions } from './descriptions';
import { addFolds } from './folds';
import { addIntervals } from './intervals';
import { Lulls, ROWS_A_CHAPTER } from './lulls';
import { MessageReader } from './message-ids';
import { hashOf, Names } from './names';
import { countRecord, countSkipped, cover, Streams } from './streams';
import { addPlace, Tables, TraceRole } from './tables';

export interface IndexOptions {
  /** Also keep the place of every record and fold, which only an editor asks for. Without, the text can be skimmed. */
  forEditor: boolean;
  /** No result depends on it. */
  rowsAChapter?: number;
}

/** Fills the tables from what the parser finds. It only appends, so a provisional tail can be taken back. */
export class LogIndex extends Tables implements LogSink, SkimSink {
  readonly words = new Names(65_000);
  readonly clients = new Names(100_000);
  readonly subjects = new Names(100_000);
  readonly skimmed: SkimSink | undefined;
  clock = new Clock();
  streams = new Streams();
  lulls: Lulls;
  readonly descriptions = new Descriptions(this);
  private readonly messageReader = new MessageReader(this);

  constructor(readonly options: IndexOptions) {
    super();
    this.lulls = new Lulls(this, options.rowsAChapter ?? ROWS_A_CHAPTER);
    this.skimmed = options.forEditor ? undefined : this;
  }

  record(record: LogRecord): void {
    const streamId = this.streams.idOf(record.source, record.pid);
    const stream = this.streams.list[streamId];
    // A crash is printed by the Go runtime, with no header.
    const timeMs =
      record.level === 'F' && Number.isNaN(record.stamp) ? this.clock.latestMs : this.clock.place(record.stamp);
    countRecord(stream, record.pid, timeMs, record.map.startOf(record.index));
    const { level, text, messageStart } = record;
    if (messageStart === 0 || !isUnremarkable(level, text, messageStart, text.length, stream.isVerbose)) {
      stream.isVerbose ||= isVerboseMessage(record);
      if (mayMatchRule(record)) this.addMessage(record, timeMs, streamId);
    }
    if (!this.options.forEditor) return;

    const { records } = this;
    const row = addPlace(records, placeOf(record), timeMs, streamId);
    records.lastLine[row] = lastLineOf(record).line;
    records.isRoutine[row] = Number(isRoutine(record));
    records.auditHash[row] = hashOf(auditIdOf(record)?.id ?? '');
  }

  isQuiet(level: Level, text: string, start: number, end: number): boolean {
    return isUnremarkable(level, text, start, end, this.streams.latest.isVerbose);
  }

  quietRecords(count: number, earliest: Stamp, latest: Stamp): void {
    const stream = this.streams.latest;
    stream.records += count;
    cover(stream, stream.pid, this.clock.place(earliest), this.clock.place(latest));
  }

  trace(trace: Trace): void {
    const first = trace.lines[0];
    const last = trace.lines[trace.lines.length - 1];
    const { source, pid } = trace.header ?? first;
    this.bareTrace(trace, placeOf(first, last), source, pid, trace.header?.stamp);
    if (this.options.forEditor) addFolds(this.traceFolds, trace);
  }

  bareTrace(trace: BareTrace, place: Place, source: string, pid: number, loggedAt: Stamp = NaN): void {
    const streamId = this.streams.idOf(source, pid);
    const stream = this.streams.list[streamId];
    const startMs = this.clock.placeTrace(trace, loggedAt);
    stream.records++;
    cover(stream, pid, startMs, startMs + (trace.totalMs ?? 0));

    const description = this.descriptions.rowOf(trace);
    const role = this.descriptions.table.role[description];
    const phases = phasesOf(trace);
    const whole = wholeTraceMeaning(trace);
    if (role !== TraceRole.Background || !isInformerTrace(trace.name))
      stream.lastTraceMs = Math.max(stream.lastTraceMs, Number.isNaN(startMs) ? Infinity : startMs);
    if (trace.isCutOff) countSkipped(stream, 'cut-off', place.offset, place.line);
    stream.tracesByRole[role]++;
    if (role !== TraceRole.Background) this.lulls.beforeTrace(startMs, trace.totalMs ?? 0);

    const { traces } = this;
    const row = addPlace(traces, place, startMs, streamId);
    traces.totalMs[row] = trace.totalMs ?? NaN;
    traces.role[row] = role;
    traces.dominant[row] = CATEGORIES.indexOf(dominantCategory(trace, phases, whole));
    traces.auditHash[row] = this.descriptions.auditHash;
    traces.description[row] = description;
    traces.request[row] = row;
    addIntervals(this, row, trace, phases, whole);
  }

  skipped({ reason, offset, line, source }: Skipped): void {
    countSkipped(this.streams.list[this.streams.idOf(source, 0)], reason, offset, line);
  }

  /** One aspect of the trace in `row`, as a number in `namesFor(aspect)`. */
  idOf(row: number, aspect: Aspect): number {
    return this.descriptions.table[aspect][this.traces.description[row]];
  }

  nameOf(row: number, aspect: Aspect): string {
    return this.namesFor(aspect).nameOf(this.idOf(row, aspect));
  }

  namesFor(aspect: Aspect): Names {
    return aspect === 'client' ? this.clients : aspect === 'lease' ? this.subjects : this.words;
  }

  /** Returns the function that takes back everything added from now on. */
  mark(): () => void {
    const lengths = this.tables.map((table) => table.length);
    const clock = this.clock.copy();
    const streams = this.streams.copy();
    const lulls = this.lulls.copy();
    return () => {
      this.tables.forEach((table, at) => table.truncate(lengths[at]));
      this.clock = clock;
      this.streams = streams;
      this.lulls = lulls;
    };
  }

  private addMessage(record: LogRecord, timeMs: number, streamId: number): void {
    const { failure, match, hasRecentWording } = this.messageReader.idsOf(record);
    const stream = this.streams.list[streamId];
    stream.hasRecentWording ||= hasRecentWording;
    const { webhookLines, messages } = this;
    if (failure) {
      this.lulls.beforeWebhookLine(timeMs);
      const row = addPlace(webhookLines, placeOf(record), timeMs, streamId);
      webhookLines.webhook[row] = failure.webhook;
      webhookLines.service[row] = failure.service;
      webhookLines.kind[row] = failure.kind;
      webhookLines.cause[row] = failure.cause;
    } else if (match) {
      this.lulls.beforeMessage(match.rule, timeMs, match.durationMs);
      const row = addPlace(messages, placeOf(record), timeMs, streamId);
      messages.rule[row] = match.rule;
      messages.subject[row] = match.subject;
      messages.detail[row] = match.detail;
      messages.durationMs[row] = match.durationMs;
      stream.isSlowEtcd ||= isSlowEtcdRequest(match.rule, messages.durationMs[row]);
    }
  }
}
