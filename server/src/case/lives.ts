import { groupBy, joinRows, partitionPoint, sortRows } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import type { LogIndex } from '../index/log-index';
import { type Life, splitIntoLives } from './life';
import type { Roster } from './roster';

export const LIFE_MARKS = ['process-start', 'start-up-progress', 'shutdown', 'fatal', 'component-fatal'];

/** Each run of an apiserver in the case. */
export class Lives {
  /** Oldest first. */
  readonly all: Life[];
  private readonly lastByHost: Map<number, Life>;
  private latest = 0;

  private constructor(
    private readonly byProcess: Map<number, Life[]>,
    private readonly processOf: number[],
    private readonly timeMs: Float64Array,
  ) {
    this.all = [...byProcess.values()].flat().sort((a, b) => a.startMs - b.startMs || 0);
    this.lastByHost = new Map(this.all.map((life) => [life.host, life]));
  }

  /** `messages` are the apiserver's rows, oldest first, and `marks` those of them that LIFE_MARKS names. */
  static *of(index: LogIndex, roster: Roster, messages: ArrayLike<number>, marks: number[][]): Work<Lives> {
    const { writer, timeMs } = index.messages;
    const processOf = joinNameless(index, roster);
    const inOrder = joinRows(marks).sort();
    const isDated = inOrder.every((row) => !Number.isNaN(timeMs[row]));
    const marksOf = yield* groupBy(
      isDated ? yield* sortRows(inOrder, timeMs) : inOrder,
      (row) => processOf[writer[row]],
    );
    const byProcess = new Map<number, Life[]>();
    for (const [process, writers] of yield* groupBy(
      speakers(index, roster, processOf, marksOf.keys()),
      (id) => processOf[id],
    )) {
      byProcess.set(process, splitIntoLives(index, roster, writers, marksOf.get(process) ?? []));
      yield;
    }
    const lives = new Lives(byProcess, processOf, timeMs);
    // Where runs share a pid, only the records that have a row can tell when one fell silent.
    if (lives.all.length > byProcess.size) {
      yield* eachRow(messages.length, (at) => lives.cover(writer[messages[at]], timeMs[messages[at]]));
      const { traces } = index;
      yield* eachRow(traces.length, (row) => lives.cover(traces.writer[row], traces.timeMs[row] + traces.totalMs[row]));
    }
    return lives;
  }

  at(writer: number, timeMs: number): Life | undefined {
    const lives = this.byProcess.get(this.processOf[writer]) ?? [];
    const { latest } = this;
    // Rows are asked about in their order, so most are in the same run as the one before.
    const isSame =
      latest < lives.length && timeMs <= lives[latest].untilMs && (latest === 0 || timeMs > lives[latest - 1].untilMs);
    return lives[
      isSame ? latest : (this.latest = partitionPoint(lives.length - 1, (at) => lives[at].untilMs < timeMs))
    ];
  }

  /** Whether it had been told to stop, or would be within `leadMs`. */
  isStopping(writer: number, timeMs: number, leadMs = 0): boolean {
    const signal = this.at(writer, timeMs)?.rows.signal;
    return signal !== undefined && timeMs >= this.timeMs[signal] - leadMs;
  }

  /** No run of any apiserver is known to have outlasted this one. */
  isFinal(life: Life): boolean {
    if (this.lastByHost.get(life.host) !== life) return false;
    return ![...this.lastByHost.values()].some(
      (other) => other !== life && other.ended === null && other.endMs >= life.endMs,
    );
  }

  private cover(writer: number, timeMs: number): void {
    const life = this.at(writer, timeMs);
    if (!life) return;
    if (timeMs > life.endMs) life.endMs = timeMs;
    if (life.rows.start === undefined && timeMs < life.startMs) life.startMs = timeMs;
  }
}

/** By writer: its process. Records without a pid that come before any with one belong to the first that has one. */
function joinNameless({ writers: { list } }: LogIndex, { hostOf, processOf }: Roster): number[] {
  const firstOnHost = new Map<number, number>();
  for (const [id, { pid, records }] of list.entries())
    if (pid !== 0 && records > 0 && !firstOnHost.has(hostOf[id])) firstOnHost.set(hostOf[id], processOf[id]);
  return list.map(({ pid }, id) => (pid === 0 ? firstOnHost.get(hostOf[id]) : undefined) ?? processOf[id]);
}

/** A paste can hold a line of kubectl's, with a pid of its own. That is no run of the apiserver. */
function speakers(index: LogIndex, { isForeign }: Roster, processOf: number[], marked: Iterable<number>): number[] {
  const own = index.writers.list.flatMap(({ records, format }, id) =>
    records > 0 && format === 'apiserver' && !isForeign[id] ? id : [],
  );
  const heard = own.filter((id) => index.voices[id]?.isSure || index.voices[id]?.likely > 0);
  const processes = new Set([...marked, ...heard.map((id) => processOf[id])]);
  return processes.size > 0 ? own.filter((id) => processes.has(processOf[id])) : own;
}
