import type { Case } from '../case/case';
import type { Run } from '../case/run';
import { groupBy, sumOf } from '../common/rows';
import { countOf, formatDuration, times } from '../common/words';
import type { Work } from '../common/work';
import { duringAll, type Found, type IncidentKind } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'etcd-restart': true;
  }
}

interface EtcdRestart {
  ended: 'stop' | 'error' | 'unknown';
  version: string;
  /** From its start until it served clients. Null if the log does not show that it did. */
  readyAfterMs: number | null;
}

const HOW = {
  stop: 'after an orderly stop',
  error: 'after a fatal error',
  unknown: 'with no stop logged',
};
const CHECKS = {
  stop: 'If nobody meant to restart it, check for a failed liveness probe or a changed manifest.',
  error: "Read etcd's fatal error, and the lines just before it.",
  unknown: "Check the etcd container's last state and exit code, and the node's kernel log for an out-of-memory kill.",
};

export const ETCD_RESTART: IncidentKind<EtcdRestart> = {
  name: 'etcd-restart',
  find: findEtcdRestarts,
  isOfRun: true,
  isSubjectLocal: true,
  harm: ({ facts }) => (facts.ended === 'stop' ? {} : { endedProcesses: 1 }),
  groupRepeats: (roots) => groupBy(roots, ({ facts }) => facts.ended),
  title: ({ facts }) => `etcd restart ${HOW[facts.ended]}`,
  describe: ({ subject, startMs, facts: { ended, readyAfterMs } }, calendar) => [
    `etcd${subject ? ` on ${subject}` : ''} restarted${calendar.during(startMs, startMs)} ${HOW[ended]}, and ` +
      `${readyAfterMs === null ? 'the log does not show it ready again' : `was ready ${formatDuration(readyAfterMs)} later`}.`,
  ],
  checks: ({ facts }) => [CHECKS[facts.ended]],
  details: ({ facts }) => ({ clean: facts.ended === 'stop', version: facts.version }),
  nameGroup: (count) => countOf(count, 'restart of etcd', 'restarts of etcd'),
  describeGroup: (group, { calendar }) => {
    const unclean = sumOf(group, ({ facts }) => Number(facts.ended !== 'stop'));
    const how = unclean === 0 ? 'each time after' : `${times(unclean)} without`;
    return `etcd restarted ${times(group.length)}${duringAll(group, calendar)}, ${how} an orderly stop.`;
  },
};

function* findEtcdRestarts(theCase: Case): Work<Found<EtcdRestart>[]> {
  const found: Found<EtcdRestart>[] = [];
  for (const { previous, rows } of theCase.runs.of('etcd')) {
    if (previous && rows.start !== undefined) found.push(describeRestart(theCase, previous, rows.start, rows.ready));
    yield;
  }
  return found;
}

/** etcd is silent while all is well, so the log does not say when a killed process ended. */
function describeRestart(
  theCase: Case,
  { rows: before }: Run,
  start: number,
  ready: number | undefined,
): Found<EtcdRestart> {
  const { timeMs, writer } = theCase.index.messages;
  const ended = before.exit !== undefined ? 'error' : before.signal !== undefined ? 'stop' : 'unknown';
  return {
    severity: ended === 'stop' ? 'info' : 'warning',
    subject: theCase.components.labelOf[writer[start]] || null,
    startMs: timeMs[start],
    endMs: timeMs[ready ?? start],
    evidence: { traces: [], messages: [before.exit ?? before.signal, start, ready].filter((row) => row !== undefined) },
    anchor: { table: 'messages', row: start },
    facts: {
      ended,
      version: theCase.subjectOf(start),
      readyAfterMs:
        ready === undefined || Number.isNaN(timeMs[ready] - timeMs[start]) ? null : timeMs[ready] - timeMs[start],
    },
  };
}
