// One run of a component, and how the lines that mark a start or an end divide a process's records into runs.
import type { Work } from '../common/work';
import type { RunMark } from '../components/component';
import { type ComponentName, ruleIdOf, RUN_MARKS } from '../components/components';
import type { LogIndex } from '../index/log-index';
import { BEFORE_VERSION_MS, MAX_CONTAINER_PID } from '../index/writers';
import type { Components } from './components';

/** Several hooks can fail at once, and each prints its own last line. */
const EXIT_MS = 1000;
/** Lines that were on their way, or that a supervisor adds, can follow the last words by this much. */
const AFTERMATH_MS = 10_000;
/** A shutdown delay and the longest request together. A process that writes on for longer was not stopping. */
const MAX_SHUTDOWN_MS = 180_000;
/** Without a line that says so, a process is taken to be ready this long after its last sign of starting. */
const READY_AFTER_MS = { signal: 15_000, exit: 60_000 };
/** Errors in the command line end a process before it has printed anything else. */
const BEFORE_VERSION = /\bflag\b|feature gate|--[a-z]+-[a-z]/;

export interface Run {
  component: ComponentName;
  /** A number in `Components.hostOf`. */
  host: number;
  /** Empty if the case has its component only once. */
  label: string;
  log: number;
  version: string | null;
  startMs: number;
  endMs: number;
  /** When its pid was last seen, which can be in a later run. */
  pidSeenMs: number;
  /** Null where the log just stops. */
  ended: 'error' | 'shutdown' | null;
  /** It ended while it was still starting. */
  wasNeverReady: boolean;
  /** The rows of `messages` that mark it. */
  rows: Partial<Record<RunMark, number>>;
  /** Lines of last words after `rows.exit`. Several hooks can fail at once. */
  furtherExits: number[];
  /** The run that it took the place of. Undefined for the first, and for a second process that ran beside another. */
  previous: Run | undefined;
  /** For a supervisor's run that has ended: the component's run that ended with it. */
  supervised?: Run;
  /** Later records of the same pid are another run's. */
  untilMs: number;
}

/** `how` is the detail of a line of last words. */
export function isCommandError(how: string): boolean {
  return how === 'command' || how === 'relayed';
}

/**
 * `writerIds` share a component, a host and a pid, and `marks` are their rows, oldest first. `launchBefore` gives the time
 * at which a supervisor last began a process that holds them, or NaN.
 */
export function* splitIntoRuns(
  index: LogIndex,
  components: Components,
  writerIds: number[],
  marks: number[],
  launchBefore: (timeMs: number) => number,
): Work<Run[]> {
  const { timeMs, rule, subject, detail } = index.messages;
  const writers = writerIds.map((id) => index.writers.list[id]);
  const { component, log } = writers[0];
  const finite = (value: number): number => (Number.isFinite(value) ? value : NaN);
  const lastMs = finite(Math.max(...writers.map((writer) => writer.lastMs)));
  const pidSeenMs = Math.max(...writers.map((writer) => writer.lastWithPidMs));
  const isOneProcess = writers.some(({ pid }) => pid > MAX_CONTAINER_PID);
  const runs: Run[] = [];
  let run: Run;
  let lastSignalMs = NaN;
  /** Up to when a record is still one of the current run's, if that has ended. */
  const overMs = (): number =>
    run.rows.exit === undefined ? lastSignalMs + MAX_SHUTDOWN_MS : timeMs[run.rows.exit] + EXIT_MS;
  const begin = (startMs: number, announcedMs?: number): Run => {
    if (runs.length > 0)
      run.untilMs = announcedMs !== undefined ? announcedMs - 0.001 : Math.min(startMs, overMs() || startMs);
    lastSignalMs = NaN;
    const [host, label] = [components.hostOf[writerIds[0]], components.labelOf[writerIds[0]]];
    runs.push({
      component,
      host,
      label,
      log,
      startMs,
      endMs: startMs,
      pidSeenMs,
      previous: runs.at(-1),
      version: null,
      ended: null,
      wasNeverReady: false,
      rows: {},
      furtherExits: [],
      untilMs: Infinity,
    });
    return runs[runs.length - 1];
  };
  run = begin(finite(Math.min(...writers.map((writer) => writer.firstMs))));

  for (const row of marks) {
    yield;
    const mark = RUN_MARKS[rule[row]];
    const [words, how] = [index.subjects.nameOf(subject[row]), index.words.nameOf(detail[row])];
    // In a paste, the logs of several containers follow each other under the one pid that each of them has.
    const isOfOtherContainer = writers[0].pid === 1 && !writers[0].isShared && !run.version?.includes('k3s');
    if (isOfOtherContainer && rule[row] === ruleIdOf('component-fatal')) continue;
    if (mark === 'start') {
      // In old releases of k3s, each component of the one process prints the same version line.
      if (isOneProcess && run.ended === null && timeMs[row] - timeMs[run.rows.start ?? -1] < READY_AFTER_MS.exit)
        continue;
      // systemd announces a start, and then the program does.
      if (
        writers[0].pid === 0 &&
        run.version === '' &&
        run.ended === null &&
        timeMs[row] - run.startMs < READY_AFTER_MS.signal
      ) {
        run.version = words;
        continue;
      }
      const isFresh = Object.keys(run.rows).length === 0;
      const launchMs = launchBefore(timeMs[row]);
      const isLaunched = launchMs > (timeMs[run.rows.start ?? -1] ?? timeMs[row] - MAX_SHUTDOWN_MS);
      const isLate = run.startMs < (isLaunched ? launchMs : timeMs[row] - BEFORE_VERSION_MS) && !isOneProcess;
      if (!isFresh || isLate) run = begin(timeMs[row], isLaunched ? launchMs : timeMs[row]);
      Object.assign(run, { version: words, rows: { start: row } });
    } else if (mark === 'serving' || mark === 'ready') {
      // A process reaches each mark once, though it may say so for each of its addresses.
      if (timeMs[row] - timeMs[run.rows[mark] ?? -1] > EXIT_MS || timeMs[row] > overMs()) run = begin(timeMs[row]);
      if (run.ended === null) run.rows[mark] ??= row;
    } else if (mark === 'signal') {
      if (timeMs[row] > overMs()) run = begin(timeMs[row]);
      lastSignalMs = timeMs[row];
      if (run.ended === null) end(run, 'signal', row, '');
    } else if (how === 'reported' && run.ended !== null && timeMs[row] - run.endMs < MAX_SHUTDOWN_MS) {
      // systemd only confirms an end, in up to three lines.
    } else {
      const isAnotherRun =
        how === 'command' && BEFORE_VERSION.test(words) && (run.ended !== null || run.rows.serving !== undefined);
      if (isAnotherRun || timeMs[row] > overMs()) run = begin(timeMs[row]);
      if (run.ended === null) end(run, 'exit', row, how);
      else {
        run.wasNeverReady ||= how === 'hook';
        if (run.ended === 'error') run.furtherExits.push(row);
      }
    }
    if (!(run.endMs >= timeMs[row])) run.endMs = timeMs[row];
  }
  if (lastMs > overMs() + AFTERMATH_MS) run = begin(lastMs);
  if (!(run.endMs >= lastMs)) run.endMs = lastMs;
  return runs;

  function end(ending: Run, by: 'signal' | 'exit', row: number, how: string): void {
    const { start, serving, ready } = ending.rows;
    const isEarly = timeMs[row] - timeMs[serving ?? start ?? -1] < READY_AFTER_MS[by];
    ending.rows[by] = row;
    ending.ended = by === 'signal' ? 'shutdown' : 'error';
    ending.wasNeverReady =
      how === 'hook' || (ready === undefined && (isEarly || (isCommandError(how) && serving === undefined)));
  }
}
