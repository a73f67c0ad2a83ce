import type { Case } from '../case/case';
import type { Work } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import { withoutContent } from '../formats/audit/shape';
import { asLastWords } from '../formats/klog/loose-lines';
import { attribute } from '../formats/klog/traces/attribution';
import { phasesWithParts } from '../formats/klog/traces/parts';
import { LogParser } from '../formats/parser';
import type { LogIndex } from '../index/log-index';
import { extentOfRow, type RecordTable } from '../index/tables';
import { bareRecord, type LogRecord } from '../model/record';
import type { LogSink } from '../model/sink';
import type { Span } from '../model/source';
import type { Phase, Share, Trace } from '../model/trace';
import { CHUNK_SIZE } from './feed';

const MAX_PARTS = 50;

/** Zero-based, in UTF-16 units, as in LSP. */
export interface TextPosition {
  line: number;
  character: number;
}

/** A log's text, wherever it is kept. */
export interface LogText {
  readonly length: number;
  slice(start: number, end: number): string;
  positionAt(offset: number): TextPosition;
  offsetAt(position: TextPosition): number;
}

interface Detail extends Span {
  traces: Map<number, Trace>;
  records: Map<number, LogRecord>;
}

/** Text with its index, but no judgement of it. It holds until the text changes, so take a new one for each request. */
export class ParsedLog {
  readonly index: LogIndex;
  /** One JSON string or CSV cell can hold many records, which then share an extent. */
  private lastDetail: Detail | undefined;

  constructor(
    readonly text: LogText,
    readonly theCase: Case,
  ) {
    this.index = theCase.index;
  }

  /** Parses a row of `traces` again. Undefined if the text has changed under the index. */
  traceOf(row: number): Trace | undefined {
    const { traces } = this.index;
    return this.detailOf(traces, row).traces.get(traces.offset[row]);
  }

  /** Where the time of the trace in `row` went, with those of its parts that were printed on their own. */
  breakdownOf(row: number, trace: Trace): { phases: Phase[]; shares: Share[]; parts: number } {
    const { timeMs } = this.index.traces;
    const rows = this.theCase.blocksOf(row).filter((other) => other !== row);
    const parts = rows.slice(0, MAX_PARTS).flatMap((other) => {
      const part = this.traceOf(other);
      return part ? { trace: part, shiftMs: Math.max(0, timeMs[other] - timeMs[row]) } : [];
    });
    const phases = phasesWithParts(trace, parts);
    return { phases, shares: attribute(trace, phases), parts: parts.length };
  }

  recordOf(table: RecordTable, row: number): LogRecord | undefined {
    return this.detailOf(table, row).records.get(table.offset[row]) ?? this.lastWordsOf(table, row);
  }

  rangeOf({ start, end }: Span): { start: TextPosition; end: TextPosition } {
    return { start: this.text.positionAt(start), end: this.text.positionAt(end) };
  }

  /** Parses part of the text into `sink`, until `isDone` says so. */
  *scan({ start, end }: Span, sink: LogSink, isDone: () => boolean = () => false): Work<void> {
    const parser = new LogParser(withEventsAsRecords(sink), start, this.text.positionAt(start).line);
    for (let at = start; at < end && !isDone(); at += CHUNK_SIZE) {
      parser.push(this.text.slice(at, Math.min(end, at + CHUNK_SIZE)));
      yield;
    }
    parser.end();
  }

  /** An old version's `Error:` is a record only by the line before it, which is not parsed again. */
  private lastWordsOf(table: RecordTable, row: number): LogRecord | undefined {
    const index = table.offset[row];
    const [text] = this.text.slice(index, extentOfRow(table, row).end).split(/[\r\n]/, 1);
    return asLastWords({ text, index, line: table.line[row], lineOffset: index - table.column[row] });
  }

  private detailOf(table: RecordTable, row: number): Detail {
    const { start, end } = extentOfRow(table, row);
    if (this.lastDetail?.start === start && this.lastDetail.end === end) return this.lastDetail;
    const detail: Detail = { start, end, traces: new Map(), records: new Map() };
    const offsetOf = (record: LogRecord): number => record.map.startOf(record.index);
    const sink: LogSink = {
      record: (record) => detail.records.set(offsetOf(record), record),
      trace: (trace) => detail.traces.set(offsetOf(trace.lines[0]), trace),
      skipped: () => {},
    };
    const parser = new LogParser(withEventsAsRecords(sink), start, table.line[row]);
    parser.push(this.text.slice(start, end));
    parser.end();
    return (this.lastDetail = detail);
  }
}

export class AnalysedLog extends ParsedLog {
  readonly diagnosis: Diagnosis;

  constructor(text: LogText, diagnosis: Diagnosis) {
    super(text, diagnosis.theCase);
    // What the rules make of another program's log is not true of any apiserver.
    const isForeign = diagnosis.refusal?.kind === 'other-component';
    this.diagnosis = isForeign
      ? { ...diagnosis, found: [], episodes: [], incidents: [], findings: [], notices: [], verdict: [] }
      : diagnosis;
  }
}

/** An audit event is read back without the objects in it, which can be Secrets. */
function withEventsAsRecords(sink: LogSink): LogSink {
  return {
    ...sink,
    auditEvent: ({ stamp }, line, source) =>
      sink.record(bareRecord({ ...line, text: withoutContent(line.text) }, source, stamp, 'audit')),
  };
}
