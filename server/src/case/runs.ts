import { filterRows, groupBy, partitionPoint } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { type ComponentName, RUN_MARKS } from '../components/components';
import type { LogIndex } from '../index/log-index';
import type { Components } from './components';
import { type Run, splitIntoRuns } from './run';
import { endSupervisedRuns, findLaunches } from './supervised';

/** Bootstrapping of RBAC and the default objects goes on for about this long after the last line that marks progress. */
const START_UP_TAIL_MS = 3000;
const MAX_START_UP_MS = 300_000;
const SECOND_PROCESS_MS = 10_000;

/** Each run of each component in the case. */
export class Runs {
  private readonly byComponent = new Map<ComponentName, Run[]>();
  private readonly lastByHost = new Map<number, Run>();
  private latest = 0;

  private constructor(
    private readonly byProcess: Map<number, Run[]>,
    private readonly processOf: number[],
    private readonly timeMs: Float64Array,
  ) {
    for (const run of [...byProcess.values()].flat().sort((a, b) => a.startMs - b.startMs || 0)) {
      const before = this.lastByHost.get(run.host);
      // A process with another pid that goes on writing is a second instance.
      if (before && !(Math.min(before.endMs, before.pidSeenMs) > this.timeMs[run.rows.start ?? -1]))
        run.previous ??= before;
      this.lastByHost.set(run.host, run);
      this.byComponent.set(run.component, this.of(run.component)).get(run.component)?.push(run);
    }
  }

  /** `messages` are the rows of the components, oldest first. */
  static *find(index: LogIndex, components: Components, messages: ArrayLike<number>): Work<Runs> {
    const { rule, writer, timeMs } = index.messages;
    const processOf = joinNameless(index, components);
    const marks = yield* filterRows(messages, (row) => RUN_MARKS[rule[row]] !== undefined);
    const marksOf = yield* groupBy(marks, (row) => processOf[writer[row]]);
    const launches = yield* findLaunches(index, marks);
    const byProcess = new Map<number, Run[]>();
    const ids = writersWithRuns(index, components, processOf, marksOf.keys());
    for (const [process, writers] of yield* groupBy(ids, (id) => processOf[id])) {
      const { log, isShared } = index.writers.list[writers[0]];
      const timesMs = (isShared && launches.get(log)) || [];
      const launchBefore = (atMs: number): number =>
        timesMs[partitionPoint(timesMs.length, (at) => timesMs[at] <= atMs) - 1] ?? NaN;
      byProcess.set(
        process,
        yield* splitIntoRuns(index, components, writers, marksOf.get(process) ?? [], launchBefore),
      );
    }
    const runs = new Runs(byProcess, processOf, timeMs);
    // Where runs share a pid, only the records that have a row can tell when one fell silent.
    if ([...byProcess.values()].some(({ length }) => length > 1)) {
      yield* eachRow(messages.length, (at) => runs.cover(writer[messages[at]], timeMs[messages[at]]));
      const { traces } = index;
      yield* eachRow(traces.length, (row) => runs.cover(traces.writer[row], traces.timeMs[row] + traces.totalMs[row]));
    }
    yield* endSupervisedRuns(index, (component) => runs.of(component));
    return runs;
  }

  /** Oldest first. */
  of(component: ComponentName): Run[] {
    return this.byComponent.get(component) ?? [];
  }

  at(writer: number, timeMs: number): Run | undefined {
    const runs = this.byProcess.get(this.processOf[writer]) ?? [];
    const { latest } = this;
    // Rows are asked about in their order, so most are in the same run as the one before.
    const isSame =
      latest < runs.length && timeMs <= runs[latest].untilMs && (latest === 0 || timeMs > runs[latest - 1].untilMs);
    return runs[isSame ? latest : (this.latest = partitionPoint(runs.length - 1, (at) => runs[at].untilMs < timeMs))];
  }

  /** Whether it was starting, when much that looks like a fault is normal, or had been `graceMs` before. */
  isStarting(writer: number, timeMs: number, graceMs = 0): boolean {
    const { start, serving, ready } = this.at(writer, timeMs)?.rows ?? {};
    const fromMs = this.timeMs[start ?? serving ?? ready ?? -1];
    const toMs = Math.min(this.timeMs[ready ?? serving ?? start ?? -1], fromMs + MAX_START_UP_MS);
    return timeMs >= fromMs && timeMs <= toMs + START_UP_TAIL_MS + graceMs;
  }

  /** Whether it had been told to stop, or would be within `leadMs`. */
  isStopping(writer: number, timeMs: number, leadMs = 0): boolean {
    const signal = this.at(writer, timeMs)?.rows.signal;
    return signal !== undefined && timeMs >= this.timeMs[signal] - leadMs;
  }

  /** No run of its component, on any machine, is known to have outlasted this one. */
  isFinal(run: Run): boolean {
    if (this.lastByHost.get(run.host) !== run) return false;
    // On its own host, a second process must write on after it, or it may only be the run before.
    return !this.of(run.component).some(
      (other) =>
        other !== run &&
        other.ended === null &&
        other.endMs >= run.endMs + (other.host === run.host ? SECOND_PROCESS_MS : 0),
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

/** A log can hold a line of kubectl's or of a wrapper's, with a pid of its own. That is no run of the component. */
function writersWithRuns(
  { writers: { list } }: LogIndex,
  { componentOf }: Components,
  processOf: number[],
  marked: Iterable<number>,
): number[] {
  const all = list.flatMap(({ records, syntax }, id) =>
    records > 0 && syntax !== 'audit' && componentOf[id] ? id : [],
  );
  const known = new Set([
    ...marked,
    ...all.flatMap((id) => (list[id].isSure || list[id].likely > 0 ? processOf[id] : [])),
  ]);
  const withKnown = new Set(all.flatMap((id) => (known.has(processOf[id]) ? componentOf[id] : [])));
  return all.filter((id) => known.has(processOf[id]) || !withKnown.has(componentOf[id]));
}
