import { copyOf } from '../common/strings';
import type { LogFormat } from '../components/components';
import { type Recognition, recognizeWriter } from '../components/recognize';
import type { Syntax } from '../model/record';
import type { Skipped } from '../model/sink';
import { TraceRole } from '../model/trace';
import type { Origin } from './clock-steps';

/** The process that wrote a record, as far as its source and its pid tell. */
export interface Writer extends Recognition {
  /** Which of a case's logs it wrote. */
  log: number;
  /** Of its records, the trace blocks, by their role. */
  tracesByRole: number[];
  firstMs: number;
  /** When it wrote its earliest record. A trace is written when it ends, and so can start before that. */
  beganMs: number;
  lastMs: number;
  /** The same of the records that give their pid. The others are only taken to be its own. */
  lastWithPidMs: number;
  /** The time of its latest record in file order. */
  previousMs: number;
  /** How often the clock went on to a later second from one record to the next, and how often back to an earlier one. */
  rises: number;
  falls: number;
  /** Where it first went back by seconds. */
  firstResetOffset: number;
  /** It printed a message that only `-v=2` and above shows. */
  isVerbose: boolean;
  /** It printed a message in a form that came with 1.31. */
  hasRecentWording: boolean;
  skipped: Partial<Record<Skipped['reason'] | 'cut-off', { count: number; offset: number; line: number }>>;
}

/** Neighbouring records can be a little out of order, but not by this much. */
const CLOCK_RESET_SECONDS = 3;
export const MAX_WRITERS = 4096;
/** A process prints its flags and a line or two before its version. */
export const BEFORE_VERSION_MS = 3000;
/** In a container a new process gets the same small pid. On a host, the same large one means the same process. */
export const MAX_CONTAINER_PID = 1000;

export class Writers {
  list: Writer[] = [];
  /** What the path of the file that is being read suggests. */
  expected: LogFormat | undefined;
  /** By syntax and source, then by pid. Pid 0 has the source's newest writer. */
  private ids = new Map<string, Map<number, number>>();
  private lastId = -1;

  /** The one that `idOf` gave last. */
  get latest(): Writer {
    return this.list[this.lastId];
  }

  /** A record without a pid is taken to be from the newest process of its source. */
  idOf(source: string, pid: number, syntax: Syntax = 'klog'): number {
    const last = this.lastId < 0 ? undefined : this.list[this.lastId];
    if (last?.source === source && last.syntax === syntax && (pid === 0 || last.pid === pid)) return this.lastId;
    const ids = this.ids.get(syntax + source) ?? new Map<number, number>();
    const id = ids.get(pid);
    if (id !== undefined) return (this.lastId = id);
    if (this.list.length >= MAX_WRITERS) return (this.lastId = MAX_WRITERS - 1);

    const writer: Writer = {
      log: 0,
      syntax,
      ...recognizeWriter(
        syntax,
        source.slice(0, 1000),
        this.expected,
        this.list[this.ids.get(`logfmt${source}`)?.get(0) ?? -1]?.isSure,
      ),
      source: copyOf(source.slice(0, 1000)),
      pid,
      records: 0,
      tracesByRole: Object.values(TraceRole).map(() => 0),
      firstMs: Infinity,
      beganMs: NaN,
      lastMs: -Infinity,
      lastWithPidMs: -Infinity,
      previousMs: NaN,
      rises: 0,
      falls: 0,
      firstResetOffset: Infinity,
      lastTraceMs: -Infinity,
      isVerbose: false,
      hasRecentWording: false,
      skipped: {},
    };
    this.ids.set(syntax + writer.source, ids.set(pid, this.list.length).set(0, this.list.length));
    return (this.lastId = this.list.push(writer) - 1);
  }

  /** Whether a record of the latest writer would be the first with its prefix, and its pid is that of a container. */
  readonly originOfLatest = (): Origin => {
    const { source, pid } = this.latest;
    const isNewSource = !this.list.some((writer) => writer.source === source && writer.records > 0);
    return { isNewSource, isContainer: pid > 0 && pid <= MAX_CONTAINER_PID };
  };

  /** For text that any program could have printed: the syntax of the line before, unless that source writes klog too. */
  syntaxAround(source: string): Syntax {
    const last = this.lastId < 0 ? undefined : this.list[this.lastId];
    if (last?.syntax !== 'zap' || last.source !== source) return 'klog';
    return this.list[this.ids.get(`klog${source}`)?.get(0) ?? -1]?.records > 0 ? 'klog' : 'zap';
  }

  copy(): Writers {
    const copy = new Writers();
    copy.list = structuredClone(this.list);
    copy.ids = structuredClone(this.ids);
    copy.lastId = this.lastId;
    copy.expected = this.expected;
    return copy;
  }
}

export function cover(writer: Writer, startMs: number, endMs: number): void {
  if (startMs < writer.firstMs) writer.firstMs = startMs;
  if (!(writer.beganMs <= endMs) && !Number.isNaN(endMs)) writer.beganMs = endMs;
  if (endMs > writer.lastMs) writer.lastMs = endMs;
}

/** For a record outside the traces, which come in the order of their times unless the log was rearranged. */
export function countRecord(writer: Writer, timeMs: number, offset: number): void {
  writer.records++;
  cover(writer, timeMs, timeMs);
  const seconds = Math.floor(timeMs / 1000) - Math.floor(writer.previousMs / 1000);
  if (seconds > 0) writer.rises++;
  else if (seconds < 0) writer.falls++;
  if (seconds < -CLOCK_RESET_SECONDS) writer.firstResetOffset = Math.min(writer.firstResetOffset, offset);
  writer.previousMs = timeMs;
}

export function countSkipped(writer: Writer, reason: keyof Writer['skipped'], offset: number, line: number): void {
  (writer.skipped[reason] ??= { count: 0, offset, line }).count++;
}
