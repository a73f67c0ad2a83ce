// A process that is killed or stopped often says nothing of it. Its supervisor does.
import { groupBy, partitionPoint } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { COMPONENT_NAMES, type ComponentName, ruleIdOf } from '../components/components';
import { supervisedProgramOf } from '../components/supervisor';
import type { LogIndex } from '../index/log-index';
import type { Run } from './run';

/** RKE2 is not among these: its components are pods, which outlive it. */
const HOLDS_APISERVER = ['k3s', 'k0s', 'kubelite'];

/** `k3s`, or the name of the component whose unit it is. Undefined where the log does not say. */
export function programOf({ messages, writers }: LogIndex, { rows, version }: Run): string | undefined {
  const [row] = Object.values(rows);
  return supervisedProgramOf(writers.list[messages.writer[row]]?.source ?? '', version)?.replace(/^kube-/, '');
}

/** The component whose process a program is. */
export function componentIn(program = ''): ComponentName | undefined {
  return HOLDS_APISERVER.includes(program) ? 'apiserver' : COMPONENT_NAMES.find((name) => name === program);
}

/** By log: when a supervisor began a process. `marks` are rows of `messages`, oldest first. */
export function* findLaunches({ messages, writers }: LogIndex, marks: Uint32Array): Work<Map<number, number[]>> {
  const start = ruleIdOf('supervisor-start');
  const byLog = yield* groupBy(
    marks.filter((row) => messages.rule[row] === start),
    (row) => writers.list[messages.writer[row]].log,
  );
  return new Map(Array.from(byLog, ([log, rows]) => [log, rows.map((row) => messages.timeMs[row])]));
}

/** Gives each run that just stops the end that its supervisor logged. */
export function* endSupervisedRuns(index: LogIndex, runsOf: (component: ComponentName) => Run[]): Work<void> {
  const supervisors = runsOf('supervisor');
  yield* eachRow(supervisors.length, (at) => {
    const supervisor = supervisors[at];
    const { exit, signal } = supervisor.rows;
    const component = componentIn(programOf(index, supervisor));
    const endMs = index.messages.timeMs[exit ?? signal ?? -1];
    if (component === undefined || !Number.isFinite(endMs)) return;
    const runs = runsOf(component);
    // Several machines can start at the same time, each in its own log.
    const begun = partitionPoint(runs.length, (other) => runs[other].startMs <= endMs);
    const run = runs.slice(Math.max(0, begun - 16), begun).findLast(({ log }) => log === supervisor.log);
    const earlier = supervisor.previous;
    const sinceMs = supervisor.rows.start === undefined ? (earlier?.endMs ?? NaN) : supervisor.startMs;
    if (!run || (earlier && (earlier.supervised === run || run.startMs < sinceMs - 1000))) return;
    supervisor.supervised = run;
    if (run.ended !== null) return;
    run.ended = supervisor.ended;
    run.rows[exit === undefined ? 'signal' : 'exit'] = exit ?? signal;
    const { start, serving, ready } = run.rows;
    run.wasNeverReady =
      component !== 'apiserver' && supervisor.rows.start !== undefined && (start ?? serving ?? ready) === undefined;
    run.endMs = Math.max(run.endMs, endMs);
  });
}
