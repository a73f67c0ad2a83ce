import type { LogIndex } from './index/log-index';
import { partitionPoint, sortRows } from './rows';
import { eachRow, type Work } from './work';
import type { Writers } from './writers';

/** Bootstrapping of RBAC and the default objects goes on for about this long after the last line that marks progress. */
const TAIL_MS = 3000;
const MAX_START_UP_MS = 300_000;

interface StartUp {
  startMs: number;
  endMs: number;
  /** The subjects of the messages that mark it. */
  marks: number[];
}

/** The periods in which an apiserver was starting, when much that looks like a fault is normal. */
export class StartUps {
  /** By host, oldest first. */
  private readonly byHost: StartUp[][];

  private constructor(private readonly writers: Writers) {
    this.byHost = writers.hostOf.map(() => []);
  }

  /** `starts` and `progress` are rows of the `messages` table. */
  static *of(
    { messages }: LogIndex,
    writers: Writers,
    starts: readonly number[],
    progress: readonly number[],
  ): Work<StartUps> {
    const startUps = new StartUps(writers);
    const rows = yield* sortRows(new Uint32Array(starts.concat(progress)), messages.timeMs);
    const isStart = new Set(starts);
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      startUps.add(messages.stream[row], messages.timeMs[row], messages.subject[row], isStart.has(row));
    });
    return startUps;
  }

  includes(stream: number, timeMs: number, graceMs = 0): boolean {
    const startUps = this.byHost[this.writers.hostOf[stream]];
    const begun = partitionPoint(startUps.length, (at) => startUps[at].startMs <= timeMs);
    return begun > 0 && timeMs <= startUps[begun - 1].endMs + graceMs;
  }

  private add(stream: number, timeMs: number, mark: number, isStart: boolean): void {
    const startUps = this.byHost[this.writers.hostOf[stream]];
    const latest = startUps.at(-1);
    // A process reaches each mark once. Reaching one again is another start, whose first lines are missing.
    if (!isStart && latest && !latest.marks.includes(mark) && timeMs - latest.startMs < MAX_START_UP_MS) {
      latest.endMs = timeMs + TAIL_MS;
      latest.marks.push(mark);
    } else startUps.push({ startMs: timeMs, endMs: timeMs + TAIL_MS, marks: [mark] });
  }
}
