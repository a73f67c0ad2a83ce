import type { Case } from '../case/case';
import type { Run } from '../case/run';
import { groupBy, sumOf } from '../common/rows';
import { countOf, times } from '../common/words';
import { eachRow, type Work } from '../common/work';
import { AFTER_HOST_OFF, wasHostOff } from './boot';
import { onNode } from './failures';
import { duringAll, type Found, type IncidentKind } from './kind';
import { checksOfKill, lastWordsOf } from './last-words';
import { type Platform, platformOf } from './platform';

declare module '../model/incident' {
  interface KindNames {
    restart: true;
  }
}

/** In a log that is newest first or shuffled, a clock that runs back means nothing. */
const ORDERLY_RISES_A_FALL = 3;

/** For an exit that a supervisor logged, which is another writer than the apiserver. */
const MAX_RESTART_MS = 300_000;

interface Restart {
  isClean: boolean;
  wasHostOff: boolean;
  fatalError: string | null;
  version: string;
  oldVersion: string;
  platform: Platform;
}

export const RESTART: IncidentKind<Restart> = {
  name: 'restart',
  reference: {
    explanation:
      'The same apiserver started again. After a logged shutdown that is information. With none logged it suggests a kill.',
    check: "Check the container's last state and exit code, and the node's kernel log for an out-of-memory kill.",
  },
  find: findRestarts,
  isOfRun: true,
  isSubjectLocal: true,
  causes: () => ['no-apiserver'],
  follows: ({ facts }) =>
    facts.fatalError === null
      ? []
      : [
          { on: ['exit'], afterMs: Infinity, isOnSameHost: true },
          { on: ['exit'], afterMs: MAX_RESTART_MS },
        ],
  // An exit on an error is an incident of its own.
  harm: ({ facts }) => ({ endedProcesses: Number(!facts.isClean && facts.fatalError === null), isOngoing: false }),
  groupRepeats: (roots) => groupBy(roots, ({ facts }) => facts.isClean),
  title: ({ facts: { isClean, fatalError } }) =>
    `Restart ${isClean ? 'after a clean shutdown' : fatalError === null ? 'with no shutdown logged' : 'after a fatal error'}`,
  describe: ({ subject, endMs, facts: { isClean, wasHostOff, fatalError, version, oldVersion } }, calendar) => {
    const how =
      fatalError !== null
        ? 'after a fatal error'
        : isClean
          ? 'after a clean shutdown'
          : wasHostOff
            ? AFTER_HOST_OFF
            : 'with no shutdown logged before it, which suggests a kill';
    const upgrade = oldVersion === version ? '' : `, from ${oldVersion} to ${version},`;
    return [
      `The apiserver${subject ? ` on ${subject}` : ''} restarted${calendar.during(endMs, endMs)}${upgrade} ${how}.`,
    ];
  },
  headline: ({ subject, facts: { isClean, fatalError } }, group) =>
    `The apiserver${onNode(subject)} restarted${group.length > 1 ? ` ${times(group.length)}` : ''}${isClean || fatalError !== null ? '' : `${group.length > 1 ? ', at least once' : ''} with no shutdown logged, which suggests a kill`}`,
  checks: ({ facts: { isClean, fatalError, platform } }) => {
    if (isClean) return ['If nobody meant to restart it, check for a failed liveness probe or a changed manifest.'];
    return fatalError === null
      ? checksOfKill('kube-apiserver', platform)
      : ['Read the fatal error, and the lines just before it.'];
  },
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
  const runs = theCase.runs.of('apiserver');
  const found: Found<Restart>[] = [];
  yield* eachRow(runs.length, (at) => {
    const { previous, rows } = runs[at];
    if (previous && rows.start !== undefined && !isOfAnotherLog(theCase, rows.start, previous))
      found.push(describeRestart(theCase, rows.start, previous, wasHostOff(theCase, runs[at])));
  });
  return found;
}

/** Where two apiservers' logs were put into one file, nothing may name them, but the clock runs back where the second begins. */
function isOfAnotherLog({ index }: Case, start: number, previous: Run): boolean {
  const { writer, offset } = index.messages;
  const { rises, falls, firstResetOffset } = index.writers.list[writer[start]];
  const lastOffset = Math.max(offset[start], offset[previous.rows.start ?? start]);
  return rises > ORDERLY_RISES_A_FALL * falls && firstResetOffset <= lastOffset;
}

function describeRestart(theCase: Case, start: number, previous: Run, wasOff: boolean): Found<Restart> {
  const { timeMs } = theCase.index.messages;
  const { signal, exit } = previous.rows;
  const end = exit ?? signal;
  const isClean = previous.ended === 'shutdown';
  return {
    severity: isClean || (wasOff && exit === undefined) ? 'info' : 'error',
    subject: previous.label || null,
    startMs: timeMs[signal ?? start],
    endMs: timeMs[start],
    evidence: { traces: [], messages: end === undefined ? [start] : [end, start] },
    anchor: { table: 'messages', row: start },
    facts: {
      isClean,
      wasHostOff: wasOff,
      platform: platformOf(theCase, previous.log),
      fatalError: exit === undefined ? null : lastWordsOf(theCase, exit),
      version: theCase.subjectOf(start),
      oldVersion: previous.version ?? theCase.subjectOf(start),
    },
  };
}
