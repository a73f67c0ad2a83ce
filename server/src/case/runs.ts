import { groupBy, joinRows, partitionPoint, sortRows } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import type { LogIndex } from '../index/log-index';
import { type Run, splitIntoRuns } from './run';
import type { Components } from './components';

export const RUN_MARKS = ['process-start', 'start-up-progress', 'shutdown', 'fatal', 'component-fatal'];

/** Each run of an apiserver in the case. */
export class Runs {
  /** Oldest first. */
  readonly all: Run[];
  private readonly lastByHost: Map<number, Run>;
  private latest = 0;

  private constructor(
    private readonly byProcess: Map<number, Run[]>,
    private readonly processOf: number[],
    private readonly timeMs: Float64Array,
  ) {
    this.all = [...byProcess.values()].flat().sort((a, b) => a.startMs - b.startMs || 0);
    this.lastByHost = new Map(this.all.map((run) => [run.host, run]));
  }

  /** `messages` are the apiserver's rows, oldest first, and `marks` those of them that RUN_MARKS names. */
  static *of(index: LogIndex, components: Components, messages: ArrayLike<number>, marks: number[][]): Work<Runs> {
    const { writer, timeMs } = index.messages;
    const processOf = joinNameless(index, components);
    const inOrder = joinRows(marks).sort();
    const isDated = inOrder.every((row) => !Number.isNaN(timeMs[row]));
    const marksOf = yield* groupBy(
      isDated ? yield* sortRows(inOrder, timeMs) : inOrder,
      (row) => processOf[writer[row]],
    );
    const byProcess = new Map<number, Run[]>();
    for (const [process, writers] of yield* groupBy(
      speakers(index, components, processOf, marksOf.keys()),
      (id) => processOf[id],
    )) {
      byProcess.set(process, splitIntoRuns(index, components, writers, marksOf.get(process) ?? []));
      yield;
    }
    const runs = new Runs(byProcess, processOf, timeMs);
    // Where runs share a pid, only the records that have a row can tell when one fell silent.
    if (runs.all.length > byProcess.size) {
      yield* eachRow(messages.length, (at) => runs.cover(writer[messages[at]], timeMs[messages[at]]));
      const { traces } = index;
      yield* eachRow(traces.length, (row) => runs.cover(traces.writer[row], traces.timeMs[row] + traces.totalMs[row]));
    }
    return runs;
  }

  at(writer: number, timeMs: number): Run | undefined {
    const runs = this.byProcess.get(this.processOf[writer]) ?? [];
    const { latest } = this;
    // Rows are asked about in their order, so most are in the same run as the one before.
    const isSame =
      latest < runs.length && timeMs <= runs[latest].untilMs && (latest === 0 || timeMs > runs[latest - 1].untilMs);
    return runs[isSame ? latest : (this.latest = partitionPoint(runs.length - 1, (at) => runs[at].untilMs < timeMs))];
  }

  /** Whether it had been told to stop, or would be within `leadMs`. */
  isStopping(writer: number, timeMs: number, leadMs = 0): boolean {
    const signal = this.at(writer, timeMs)?.rows.signal;
    return signal !== undefined && timeMs >= this.timeMs[signal] - leadMs;
  }

  /** No run of any apiserver is known to have outlasted this one. */
  isFinal(run: Run): boolean {
    if (this.lastByHost.get(run.host) !== run) return false;
    return ![...this.lastByHost.values()].some(
      (other) => other !== run && other.ended === null && other.endMs >= run.endMs,
    );
  }

  private cover(writer: number, timeMs: number): void {
    const run = this.at(writer, timeMs);
    if (!run) return;
    if (timeMs > run.endMs) run.endMs = timeMs;
    if (run.rows.start === undefined && timeMs < run.startMs) run.startMs = timeMs;
  }
}

/** By writer: its process. Records without a pid that come before any with one belong to the first that has one. */
function joinNameless({ writers: { list } }: LogIndex, { hostOf, processOf }: Components): number[] {
  const firstOnHost = new Map<number, number>();
  for (const [id, { pid, records }] of list.entries())
    if (pid !== 0 && records > 0 && !firstOnHost.has(hostOf[id])) firstOnHost.set(hostOf[id], processOf[id]);
  return list.map(({ pid }, id) => (pid === 0 ? firstOnHost.get(hostOf[id]) : undefined) ?? processOf[id]);
}

/** A paste can hold a line of kubectl's, with a pid of its own. That is no run of the apiserver. */
function speakers(index: LogIndex, { isForeign }: Components, processOf: number[], marked: Iterable<number>): number[] {
  const own = index.writers.list.flatMap(({ records, format }, id) =>
    records > 0 && format === 'apiserver' && !isForeign[id] ? id : [],
  );
  const heard = own.filter((id) => index.componentHints[id]?.isSure || index.componentHints[id]?.likely > 0);
  const processes = new Set([...marked, ...heard.map((id) => processOf[id])]);
  return processes.size > 0 ? own.filter((id) => processes.has(processOf[id])) : own;
}
