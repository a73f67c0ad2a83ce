import { RULES } from '../components/components';
import { formatOf, noteRecord, noteTrace } from '../components/recognize';
import { isAnyProgramsRecord, isEtcdPanic } from '../formats/etcd/zap';
import { startsHttpLine } from '../formats/klog/http-line';
import { auditIdOf } from '../formats/klog/messages/audit-id';
import { isRoutine, isVerboseMessage } from '../formats/klog/messages/routine';
import { dominantCategory } from '../formats/klog/traces/attribution';
import { isInformerTrace } from '../formats/klog/traces/catalogue';
import { phasesOf, wholeTraceMeaning } from '../formats/klog/traces/phases';
import { describeRequest, roleOf } from '../formats/klog/traces/request';
import { asMinikubesLastWords } from '../formats/supervisor/reader';
import { footprintOf, lastLineOf, type Level, type LogRecord, type Syntax } from '../model/record';
import type { LoggedRequest } from '../model/request';
import type { LogSink, RecordCounter, Skipped } from '../model/sink';
import type { Line } from '../model/source';
import type { Stamp } from '../model/time';
import { CATEGORIES, type Trace, TraceRole } from '../model/trace';
import { type Aspect, namesOfAspect, writeAspects } from './aspects';
import { AuditIds } from './audit-ids';
import { Clock } from './clock';
import { Examples } from './examples';
import { beginFile, countInFile, fileIdAt, type IndexedFile } from './files';
import { addFolds } from './folds';
import { addIntervals } from './intervals';
import { MessageReader } from './message-ids';
import { Names } from './names';
import { placeRecord } from './record-time';
import { ANY_NUMBER_OF_NAMES, type RequestOptions, Traffic } from './requests/traffic';
import { isUnremarkable, mayMatchRule } from './screen';
import { addRecordRow, Tables } from './tables';
import { countRecord, countSkipped, cover, type Writer, Writers } from './writers';

export interface IndexOptions extends RequestOptions {
  /** Also keep the place of every record and fold, which only an editor asks for. */
  forEditor: boolean;
  /**
   * Sees each trace in full. One at the end of the text can be seen again, when more of it has come. A number that it
   * returns stays with the trace, as `traces.shelved`.
   */
  onTrace?: (trace: Trace) => unknown;
}

/** Fills the tables from what the parser finds. It only appends, so a provisional tail can be taken back. */
export class LogIndex extends Tables implements LogSink, RecordCounter {
  readonly words = new Names(65_000);
  readonly clients = new Names(100_000);
  readonly subjects = new Names(100_000);
  readonly services = new Names(100_000);
  readonly auditIds: AuditIds;
  /** In the order of their text. */
  files = [beginFile({ path: '' })];
  /** As they were at the mark. A log can have thousands, so one is copied only when it is written to. */
  private markedFiles: readonly IndexedFile[] = [];
  /** Where the text ends. */
  end = { offset: 0, line: 0 };
  /** The file of the latest record or block. */
  private latestFile = 0;
  readonly counter: RecordCounter | undefined;
  clock = new Clock();
  writers = new Writers();
  /** Its text starts with what no text file holds. */
  isBinary = false;
  readonly examples = new Examples();
  readonly traffic: Traffic;
  private readonly messageReader = new MessageReader(this);

  constructor(readonly options: IndexOptions) {
    super();
    this.auditIds = new AuditIds(options.everyRequest && ANY_NUMBER_OF_NAMES);
    this.traffic = new Traffic(this, options);
    this.counter = options.forEditor ? undefined : this;
  }

  record(written: LogRecord): void {
    const record = asMinikubesLastWords(written) ?? written;
    const syntax = record.syntax ?? this.syntaxOfHeaderless(record);
    const writerId = this.writers.idOf(record.source, record.pid, syntax);
    const writer = this.writers.list[writerId];
    const wallMs = placeRecord(this.clock, record);
    const offset = record.map.startOf(record.index);
    const { steps } = this.clock;
    const timeMs = Number.isNaN(record.stamp)
      ? wallMs + steps.shiftAt(offset)
      : steps.follow(wallMs, offset, syntax, this.writers.originOfLatest);
    countRecord(writer, timeMs, offset);
    if (record.pid !== 0 && timeMs > writer.lastWithPidMs) writer.lastWithPidMs = timeMs;
    const { level, text, messageStart } = record;
    if (!writer.isSure)
      noteRecord(writer, record, () =>
        mayMatchRule(record) ? this.messageReader.idsOf(record, 'apiserver').proof : undefined,
      );
    this.countInFile(fileIdAt(this.files, offset), 1, timeMs, timeMs, writer);
    if (syntax !== 'klog') this.addMessage(record, timeMs, writerId);
    else if (messageStart === 0 || !isUnremarkable(level, text, messageStart, text.length, writer.isVerbose)) {
      writer.isVerbose ||= isVerboseMessage(record);
      if (mayMatchRule(record)) this.addMessage(record, timeMs, writerId);
    }
    if (syntax === 'klog' && startsHttpLine(text, messageStart)) this.traffic.addHttpLine(record, timeMs, writerId);
    if (!this.options.forEditor) return;

    const { records } = this;
    const row = addRecordRow(records, footprintOf(record), timeMs, writerId);
    records.lastLine[row] = lastLineOf(record).line;
    records.isRoutine[row] = Number(isRoutine(record));
    this.auditIds.write(records, row, auditIdOf(record)?.id ?? '');
  }

  auditEvent(request: LoggedRequest, line: Line, source: string): void {
    if (!this.clock.zone) this.clock.learnZoneBeside(request.stamp, this.files[0].firstMs);
    const timeMs = this.clock.place(request.stamp + (this.clock.zone?.aheadMs ?? 0));
    const writerId = this.writers.idOf(source, 0, 'audit');
    const writer = this.writers.list[writerId];
    writer.records++;
    cover(writer, timeMs, timeMs);
    this.countInFile(fileIdAt(this.files, line.map.startOf(line.index)), 1, timeMs, timeMs, writer);
    this.traffic.addAuditEvent(request, line, timeMs, writerId);
  }

  isQuiet(level: Level, text: string, start: number, end: number): boolean {
    // A quiet record is counted with the one before it, which must be of the same file and syntax.
    const isSameFile = this.latestFile === this.files.length - 1;
    const writer = this.writers.latest;
    if (!isSameFile || writer.syntax !== 'klog' || startsHttpLine(text, start)) return false;
    return writer.isSure && isUnremarkable(level, text, start, end, writer.isVerbose);
  }

  quietRecords(count: number, earliest: Stamp, latest: Stamp): void {
    const writer = this.writers.latest;
    writer.records += count;
    const { clock } = this;
    const shiftMs = clock.steps.shiftAt(Infinity);
    const [firstMs, lastMs] = [clock.place(earliest) + shiftMs, clock.place(latest) + shiftMs];
    clock.steps.pass(count, lastMs - shiftMs);
    for (const timeMs of [firstMs, lastMs]) cover(writer, timeMs, timeMs);
    if (writer.pid !== 0) writer.lastWithPidMs = Math.max(writer.lastWithPidMs, lastMs);
    this.countInFile(this.latestFile, count, firstMs, lastMs, writer);
  }

  zone(stamp: Stamp, utcMs: number): void {
    this.clock.learnZone(stamp, utcMs);
  }

  trace(trace: Trace): void {
    const first = trace.lines[0];
    const footprint = footprintOf(first, trace.lines[trace.lines.length - 1]);
    const { source, pid } = trace.header ?? first;
    const writerId = this.writers.idOf(source, pid);
    const writer = this.writers.list[writerId];
    const wallMs = this.clock.placeTrace(trace);
    const startMs = wallMs + this.clock.steps.shiftAt(footprint.offset, wallMs, trace.totalMs ?? 0);
    if (pid !== 0 && startMs > writer.lastWithPidMs) writer.lastWithPidMs = startMs;
    if (!writer.isSure) noteTrace(writer, trace);
    writer.records++;
    cover(writer, startMs, startMs + (trace.totalMs ?? 0));
    this.countInFile(fileIdAt(this.files, footprint.offset), 1, startMs, startMs + (trace.totalMs ?? 0), writer);

    const { traces } = this;
    const row = addRecordRow(traces, footprint, startMs, writerId);
    const request = describeRequest(trace);
    const role = roleOf(trace, request);
    writeAspects(this, traces, row, trace.name, request);
    this.auditIds.write(traces, row, request.auditId);
    const phases = phasesOf(trace);
    const whole = wholeTraceMeaning(trace);
    if (role !== TraceRole.Background || !isInformerTrace(trace.name))
      writer.lastTraceMs = Math.max(writer.lastTraceMs, Number.isNaN(startMs) ? Infinity : startMs);
    if (trace.isCutOff) countSkipped(writer, 'cut-off', footprint.offset, footprint.line);
    writer.tracesByRole[role]++;
    traces.totalMs[row] = trace.totalMs ?? NaN;
    traces.role[row] = role;
    traces.dominant[row] = CATEGORIES.indexOf(dominantCategory(trace, phases, whole));
    this.traffic.addTrace(row, trace, request, phases);
    const shelved = this.options.onTrace?.(trace);
    if (typeof shelved === 'number') traces.shelved[row] = shelved;
    addIntervals(this, row, trace, phases, whole);
    if (this.options.forEditor) addFolds(this.traceFolds, trace);
  }

  skipped({ reason, offset, line, source }: Skipped): void {
    countSkipped(
      this.writers.list[
        this.writers.idOf(source, 0, reason === 'damaged-event' ? 'audit' : this.writers.syntaxAround(source))
      ],
      reason,
      offset,
      line,
    );
  }

  /** One aspect of the trace in `row`, as a number in `namesFor(aspect)`. */
  idOf(row: number, aspect: Aspect): number {
    return this.traces[aspect][row];
  }

  nameOf(row: number, aspect: Aspect): string {
    return this.namesFor(aspect).nameOf(this.idOf(row, aspect));
  }

  namesFor(aspect: Aspect): Names {
    return namesOfAspect(this, aspect);
  }

  /** Returns the function that takes back everything added from now on. */
  mark(): () => void {
    const lengths = this.tables.map((table) => table.length);
    const takeBackTraffic = this.traffic.mark();
    const clock = this.clock.copy();
    const writers = this.writers.copy();
    const files = (this.markedFiles = this.files);
    this.files = files.slice();
    const examples = this.examples.size;
    return () => {
      this.tables.forEach((table, at) => table.truncate(lengths[at]));
      takeBackTraffic();
      this.clock = clock;
      this.writers = writers;
      [this.files, this.markedFiles] = [files, []];
      this.examples.truncate(examples);
    };
  }

  private syntaxOfHeaderless(record: LogRecord): Syntax {
    if (!isAnyProgramsRecord(record)) return 'klog';
    return isEtcdPanic(record) ? 'zap' : this.writers.syntaxAround(record.source);
  }

  private countInFile(id: number, records: number, firstMs: number, lastMs: number, writer: Writer): void {
    if (id < this.markedFiles.length && this.files[id] === this.markedFiles[id])
      this.files[id] = structuredClone(this.files[id]);
    countInFile(this.files[(this.latestFile = id)], formatOf(writer), records, firstMs, lastMs);
  }

  private addMessage(record: LogRecord, timeMs: number, writerId: number): void {
    const writer = this.writers.list[writerId];
    const { failure, match, hasRecentWording, sort } = this.messageReader.idsOf(
      record,
      writer.component,
      writer.isShared,
    );
    if (failure ?? match) this.examples.offer(sort, timeMs, record);
    writer.hasRecentWording ||= hasRecentWording;
    const { webhookLines, messages } = this;
    if (failure) {
      const row = addRecordRow(webhookLines, footprintOf(record), timeMs, writerId);
      webhookLines.webhook[row] = failure.webhook;
      webhookLines.service[row] = failure.service;
      webhookLines.kind[row] = failure.kind;
      webhookLines.cause[row] = failure.cause;
    } else if (match) {
      const row = addRecordRow(messages, footprintOf(record), timeMs, writerId);
      messages.rule[row] = match.rule;
      messages.subject[row] = match.subject;
      messages.detail[row] = match.detail;
      messages.durationMs[row] = match.durationMs;
      this.traffic.addMention(record, RULES[match.rule].code, match.durationMs, timeMs, writerId);
    }
  }
}
