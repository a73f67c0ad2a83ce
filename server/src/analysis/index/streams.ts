import type { Skipped } from '../../model/sink';
import { copyOf } from '../../model/text';
import { TraceRole } from './tables';

/** The process that wrote a record, as far as its source and its pid tell. */
export interface Stream {
  source: string;
  pid: number;
  records: number;
  /** Of those, the trace blocks, by their role. */
  tracesByRole: number[];
  firstMs: number;
  lastMs: number;
  /** The same of only the records that carry its pid. The others were merely taken to be its own. */
  lastSureMs: number;
  /** The time of its latest record in file order. */
  previousMs: number;
  /** How often the clock went on to a later second from one record to the next, and how often back to an earlier one. */
  rises: number;
  falls: number;
  /** Where it first went back by seconds. */
  firstResetOffset: number;
  /** Start of its latest trace; -Infinity if it printed none. */
  lastTraceMs: number;
  /** It printed a message that only `-v=2` and above shows. */
  isVerbose: boolean;
  /** It printed a message in a form that came with 1.31. */
  hasRecentWording: boolean;
  /** It is an etcd, and logged a request that was slow enough to be a stall. */
  isSlowEtcd: boolean;
  skipped: Partial<Record<Skipped['reason'] | 'cut-off', { count: number; offset: number; line: number }>>;
}

/** Neighbouring records can be a little out of order, but not by this much. */
const CLOCK_RESET_SECONDS = 3;
export const MAX_STREAMS = 4096;

export class Streams {
  list: Stream[] = [];
  /** By source, then by pid. Pid 0 has the source's newest stream. */
  private ids = new Map<string, Map<number, number>>();
  private lastId = -1;

  /** The one that `idOf` gave last. */
  get latest(): Stream {
    return this.list[this.lastId];
  }

  /** A record without a pid is taken to be from the newest process of its source. */
  idOf(source: string, pid: number): number {
    const last = this.lastId < 0 ? undefined : this.list[this.lastId];
    if (last?.source === source && (pid === 0 || last.pid === pid)) return this.lastId;
    const ids = this.ids.get(source) ?? new Map<number, number>();
    const id = ids.get(pid);
    if (id !== undefined) return (this.lastId = id);
    if (this.list.length >= MAX_STREAMS) return (this.lastId = MAX_STREAMS - 1);

    const stream: Stream = {
      source: copyOf(source.slice(0, 1000)),
      pid,
      records: 0,
      tracesByRole: Object.values(TraceRole).map(() => 0),
      firstMs: Infinity,
      lastMs: -Infinity,
      lastSureMs: -Infinity,
      previousMs: NaN,
      rises: 0,
      falls: 0,
      firstResetOffset: Infinity,
      lastTraceMs: -Infinity,
      isVerbose: false,
      hasRecentWording: false,
      isSlowEtcd: false,
      skipped: {},
    };
    this.ids.set(stream.source, ids.set(pid, this.list.length).set(0, this.list.length));
    return (this.lastId = this.list.push(stream) - 1);
  }

  copy(): Streams {
    const copy = new Streams();
    copy.list = structuredClone(this.list);
    copy.ids = structuredClone(this.ids);
    copy.lastId = this.lastId;
    return copy;
  }
}

export function cover(stream: Stream, pid: number, startMs: number, endMs: number): void {
  if (startMs < stream.firstMs) stream.firstMs = startMs;
  if (endMs > stream.lastMs) stream.lastMs = endMs;
  if (pid !== 0 && endMs > stream.lastSureMs) stream.lastSureMs = endMs;
}

/** For a record outside the traces, which come in the order of their times unless the log was rearranged. */
export function countRecord(stream: Stream, pid: number, timeMs: number, offset: number): void {
  stream.records++;
  cover(stream, pid, timeMs, timeMs);
  const seconds = Math.floor(timeMs / 1000) - Math.floor(stream.previousMs / 1000);
  if (seconds > 0) stream.rises++;
  else if (seconds < 0) stream.falls++;
  if (seconds < -CLOCK_RESET_SECONDS) stream.firstResetOffset = Math.min(stream.firstResetOffset, offset);
  stream.previousMs = timeMs;
}

export function countSkipped(stream: Stream, reason: keyof Stream['skipped'], offset: number, line: number): void {
  (stream.skipped[reason] ??= { count: 0, offset, line }).count++;
}
