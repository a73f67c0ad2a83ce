import type { Case } from '../case/case';
import { groupBy, sumOf } from '../common/rows';
import { countOf, times } from '../common/words';
import type { Work } from '../common/work';
import { BEFORE_VERSION_MS, MAX_CONTAINER_PID } from '../index/writers';
import { onNode } from './failures';
import { duringAll, type Found, type IncidentKind } from './kind';

declare module '../model/incident' {
  interface KindNames {
    restart: true;
  }
}

/** In a log that is newest first or shuffled, a clock that runs back means nothing. */
const ORDERLY_RISES_A_FALL = 3;

/** When a process wrote its first and its last record. */
interface Activity {
  process: number;
  firstMs: number;
  lastMs: number;
  hasPid: boolean;
}

interface Restart {
  isClean: boolean;
  fatalError: string | null;
  version: string;
  oldVersion: string;
}

export const RESTART: IncidentKind<Restart> = {
  name: 'restart',
  find: findRestarts,
  isOfRun: true,
  isSubjectLocal: true,
  causes: () => ['no-apiserver'],
  follows: ({ facts }) => (facts.fatalError === null ? [] : [{ on: ['exit'], afterMs: Infinity, isOnSameHost: true }]),
  // An exit on an error is an incident of its own.
  harm: ({ facts }) => ({ endedProcesses: Number(!facts.isClean && facts.fatalError === null) }),
  groupRepeats: (roots) => groupBy(roots, ({ facts }) => facts.isClean),
  title: ({ facts: { isClean, fatalError } }) =>
    `Restart ${isClean ? 'after a clean shutdown' : fatalError === null ? 'with no shutdown logged' : 'after a fatal error'}`,
  describe: ({ subject, endMs, facts: { isClean, fatalError, version, oldVersion } }, calendar) => {
    const how =
      fatalError !== null
        ? 'after a fatal error'
        : isClean
          ? 'after a clean shutdown'
          : 'with no shutdown logged before it, which suggests a kill';
    const upgrade = oldVersion === version ? '' : `, from ${oldVersion} to ${version},`;
    return [
      `The apiserver${subject ? ` on ${subject}` : ''} restarted${calendar.during(endMs, endMs)}${upgrade} ${how}.`,
    ];
  },
  headline: ({ subject, facts: { isClean, fatalError } }, group) =>
    `The apiserver${onNode(subject)} restarted${group.length > 1 ? ` ${times(group.length)}` : ''}${isClean || fatalError !== null ? '' : `${group.length > 1 ? ', at least once' : ''} with no shutdown logged, which suggests a kill`}`,
  checks: ({ facts: { isClean, fatalError } }) => [
    isClean
      ? 'If nobody meant to restart it, check for a failed liveness probe or a changed manifest.'
      : fatalError !== null
        ? 'Read the fatal error, and the lines just before it.'
        : "Check the container's last state and exit code, and the node's kernel log for an out-of-memory kill.",
  ],
  details: ({ facts: { isClean, fatalError, version } }) => ({ clean: isClean, fatalError, version }),
  nameGroup: (count) => countOf(count, 'restart'),
  describeGroup: (group, { calendar }) => {
    const unclean = sumOf(group, ({ facts }) => Number(!facts.isClean));
    const how =
      unclean === 0 ? 'each time after' : unclean === group.length ? 'never after' : `${times(unclean)} without`;
    return `The apiserver restarted ${times(group.length)}${duringAll(group, calendar)}, ${how} a clean shutdown.`;
  },
};

function* findRestarts(theCase: Case): Work<Found<Restart>[]> {
  const { writer } = theCase.index.messages;
  const runsByHost = yield* groupBy(theCase.runs.all, (run) => run.host);
  const startsByHost = yield* groupBy(
    theCase.messagesOf('process-start'),
    (row) => theCase.components.hostOf[writer[row]],
  );
  const found: Found<Restart>[] = [];
  for (const [host, starts] of startsByHost) {
    const activity = activityOn(theCase, host);
    const runs = runsByHost.get(host) ?? [];
    const earlier = new Map(runs.map((run, at) => [run.rows.start, runs[at - 1]?.rows]));
    for (const [at, row] of starts.entries()) {
      const previous = at > 0 ? starts[at - 1] : undefined;
      if (!followsEarlierProcess(theCase, row, previous, activity)) continue;
      const { signal, exit } = earlier.get(row) ?? {};
      found.push(describeRestart(theCase, row, previous, signal, exit));
      yield;
    }
  }
  return found;
}

/** By process, in the order in which they fell silent. */
function activityOn({ index, components }: Case, host: number): Map<number, Activity> {
  const activity = new Map<number, Activity>();
  for (const [id, { firstMs, lastSureMs: lastMs, pid, records }] of index.writers.list.entries()) {
    if (components.hostOf[id] !== host || records === 0) continue;
    const process = components.processOf[id];
    const known = activity.get(process) ?? { firstMs, lastMs };
    activity.set(process, {
      process,
      firstMs: Math.min(firstMs, known.firstMs),
      lastMs: Math.max(lastMs, known.lastMs),
      hasPid: pid !== 0,
    });
  }
  return new Map([...activity].sort(([, a], [, b]) => a.lastMs - b.lastMs));
}

/** False for the log's first process, and for a second apiserver whose log was put into the same file. */
function followsEarlierProcess(
  { index, components }: Case,
  start: number,
  previousStart: number | undefined,
  activity: Map<number, Activity>,
): boolean {
  const { timeMs, writer, offset } = index.messages;
  const process = components.processOf[writer[start]];
  const { rises, falls, firstResetOffset, pid } = index.writers.list[writer[start]];
  // Nothing names the two, but the clock runs back where one log ends and the next begins.
  if (
    rises > ORDERLY_RISES_A_FALL * falls &&
    firstResetOffset <= Math.max(offset[start], offset[previousStart ?? start])
  )
    return false;
  if (previousStart !== undefined && components.processOf[writer[previousStart]] === process)
    return pid <= MAX_CONTAINER_PID;
  if (pid <= MAX_CONTAINER_PID && (activity.get(process)?.firstMs ?? Infinity) < timeMs[start] - BEFORE_VERSION_MS)
    return true;
  // A process with another pid that goes on writing is a second apiserver.
  for (const other of activity.values())
    if (other.hasPid && other.process !== process) return other.lastMs <= timeMs[start];
  return false;
}

function describeRestart(
  theCase: Case,
  start: number,
  previous: number | undefined,
  shutdown: number | undefined,
  fatal: number | undefined,
): Found<Restart> {
  const { timeMs, writer } = theCase.index.messages;
  const isClean = shutdown !== undefined && fatal === undefined;
  const end = fatal ?? shutdown;
  return {
    severity: isClean ? 'info' : 'error',
    subject: theCase.components.labelOf[writer[start]] || null,
    startMs: timeMs[fatal === undefined ? (shutdown ?? start) : start],
    endMs: timeMs[start],
    evidence: { traces: [], messages: end === undefined ? [start] : [end, start] },
    anchor: { table: 'messages', row: start },
    facts: {
      isClean,
      fatalError:
        fatal === undefined
          ? null
          : theCase.codeOf(fatal) === 'fatal'
            ? theCase.subjectOf(fatal)
            : theCase.detailOf(fatal),
      version: theCase.subjectOf(start),
      oldVersion: theCase.subjectOf(previous ?? start),
    },
  };
}
