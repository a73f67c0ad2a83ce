import { partitionPoint, sortRows } from '../common/rows';
import { eachMatch, eachRow, type Work } from '../common/work';
import type { LogIndex } from '../index/log-index';
import { ruleIdOf } from '../index/rules';
import type { Components } from './components';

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

  private constructor(private readonly components: Components) {
    this.byHost = components.hostOf.map(() => []);
  }

  static *of({ messages }: LogIndex, components: Components): Work<StartUps> {
    const { writer, timeMs, subject } = messages;
    const rule = messages.rule.subarray(0, messages.length);
    const [start, progress] = ['process-start', 'start-up-progress'].map(ruleIdOf);
    const marks: number[] = [];
    for (const id of [start, progress]) {
      yield* eachMatch(rule, id, (row) => {
        if (!components.isForeign[writer[row]] && !Number.isNaN(timeMs[row])) marks.push(row);
      });
    }
    const rows = yield* sortRows(new Uint32Array(marks), timeMs);
    const startUps = new StartUps(components);
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      startUps.add(writer[row], timeMs[row], subject[row], rule[row] === start);
    });
    return startUps;
  }

  includes(writer: number, timeMs: number, graceMs = 0): boolean {
    const startUps = this.byHost[this.components.hostOf[writer]];
    const begun = partitionPoint(startUps.length, (at) => startUps[at].startMs <= timeMs);
    return begun > 0 && timeMs <= startUps[begun - 1].endMs + graceMs;
  }

  private add(writer: number, timeMs: number, mark: number, isStart: boolean): void {
    const startUps = this.byHost[this.components.hostOf[writer]];
    const latest = startUps.at(-1);
    // A process reaches each mark once. Reaching one again is another start, whose first lines are missing.
    if (!isStart && latest && !latest.marks.includes(mark) && timeMs - latest.startMs < MAX_START_UP_MS) {
      latest.endMs = timeMs + TAIL_MS;
      latest.marks.push(mark);
    } else startUps.push({ startMs: timeMs, endMs: timeMs + TAIL_MS, marks: [mark] });
  }
}
