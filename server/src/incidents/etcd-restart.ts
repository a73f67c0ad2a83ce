import type { Case } from '../case/case';
import { findTemporaryRuns } from '../case/etcd-noise';
import { findMembers, nameOf } from '../case/etcd/members';
import type { Run } from '../case/run';
import { programOf } from '../case/supervised';
import { groupBy, latestBefore, sumOf } from '../common/rows';
import { countOf, formatDuration, times } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { AFTER_HOST_OFF, wasHostOff } from './boot';
import { evidenceOfAbsence, isRestart } from './etcd-member-failure/find';
import { type Absence, findAbsences } from './etcd/absences';
import { commandsFor } from './etcd/commands';
import { findQuorumLosses } from './etcd/quorum';
import { inTimeOrder, WHO_STOPPED_IT } from './failures';
import { type Dependency, duringAll, type Found, type IncidentKind, listSubjects } from './kind';
import { checksOfKill } from './last-words';
import { type Platform, platformOf } from './platform';

declare module '../model/incident' {
  interface KindNames {
    'etcd-restart': true;
  }
}

/** How long before or after etcd the apiserver starts, on a node that boots or in k3s. */
const BOOT_MS = { before: 10_000, after: 90_000 };

/** In k3s, whatever ends the process ends etcd too. */
const OF_SHARED_PROCESS: Dependency = { on: ['exit'], afterMs: BOOT_MS.after };

interface EtcdRestart {
  ended: 'stop' | 'error' | 'k3s' | 'unknown';
  version: string;
  startedMs: number;
  /** From its start until it served clients. Null if the log does not show that it did. */
  readyAfterMs: number | null;
  /** Nothing else in the logs says why the member was away. */
  isCause: boolean;
  /** The apiserver beside it had stopped too, and started with it. */
  isOfNode: boolean;
  wasHostOff: boolean;
  readLog: string;
  platform: Platform;
}

const HOW = {
  stop: 'after an orderly stop',
  error: 'after a fatal error',
  k3s: 'after k3s, which holds it, had failed',
  unknown: 'with no stop logged',
};

export const ETCD_RESTART: IncidentKind<EtcdRestart> = {
  name: 'etcd-restart',
  reference: {
    explanation:
      'The same member of etcd started again. etcd is silent while all is well, so only its peers or the apiserver can tell when a killed process ended.',
    check: "If no stop was logged, check the container's last state and exit code, and the node's kernel log.",
  },
  find: findEtcdRestarts,
  isOfRun: true,
  isSubjectLocal: true,
  causes: ({ facts }) => (facts.isCause ? ['etcd-member-away'] : []),
  follows: ({ facts: { isCause, isOfNode } }) =>
    isCause
      ? []
      : [{ on: ['etcd-member-away', 'no-storage'], afterMs: 30_000 }, ...(isOfNode ? [OF_SHARED_PROCESS] : [])],
  // An exit on an error is counted with the member's failure, or with that of k3s.
  harm: ({ facts }) => ({
    endedProcesses: Number(facts.ended === 'unknown'),
    ...(facts.readyAfterMs !== null && { isOngoing: false }),
  }),
  groupRepeats: (roots) => groupBy(roots, ({ facts }) => facts.ended),
  title: ({ facts }) => `etcd restart ${HOW[facts.ended]}`,
  describe: (restart, calendar) => {
    const { ended, startedMs, readyAfterMs, isOfNode } = restart.facts;
    return [
      `${whoOf([restart])} restarted${calendar.during(startedMs, startedMs)}${isOfNode && !restart.facts.wasHostOff ? ' along with the apiserver,' : ''} ${restart.facts.wasHostOff ? AFTER_HOST_OFF : HOW[ended]}, and ` +
        `${readyAfterMs === null ? 'the log does not show it ready again' : `was ready ${formatDuration(readyAfterMs)} later`}.`,
    ];
  },
  headline: ({ startMs, endMs, facts }, group) => {
    if (group.length > 1) return `${whoOf(group)} restarted ${times(group.length)} ${HOW[facts.ended]}`;
    const away = startMs < facts.startedMs ? ` was down for ${formatDuration(endMs - startMs)} and` : '';
    return `${whoOf(group)}${away} restarted ${HOW[facts.ended]}`;
  },
  checks: ({ facts: { ended, readLog, platform } }) => {
    if (ended === 'unknown') return checksOfKill('etcd', platform);
    if (ended === 'stop') return [`If nobody meant to restart it, ${WHO_STOPPED_IT}`];
    return [
      `Read ${ended === 'k3s' ? 'how k3s ended' : "etcd's fatal error"}, and the lines just before it, with ${readLog}.`,
    ];
  },
  details: ({ facts }) => ({ clean: facts.ended === 'stop', version: facts.version }),
  nameGroup: (count) => countOf(count, 'restart of etcd', 'restarts of etcd'),
  describeGroup: (group, { calendar }) => {
    const unclean = sumOf(group, ({ facts }) => Number(facts.ended !== 'stop'));
    const how = unclean === 0 ? 'each time after' : `${times(unclean)} without`;
    return `${whoOf(group)} restarted ${times(group.length)}${duringAll(group, calendar)}, ${how} an orderly stop.`;
  },
};

function whoOf(group: Incident[]): string {
  return group.some(({ subject }) => subject === null) ? 'etcd' : `etcd on ${listSubjects(group)}`;
}

function* findEtcdRestarts(theCase: Case): Work<Found<EtcdRestart>[]> {
  const members = yield* findMembers(theCase);
  const { timeMs } = theCase.index.messages;
  const losses = yield* findQuorumLosses(theCase);
  const told = new Set(losses.flatMap((loss) => loss.told));
  const lossAt = latestBefore(losses);
  const absenceOf = new Map<number, Absence>();
  for (const absence of yield* findAbsences(theCase)) for (const start of absence.starts) absenceOf.set(start, absence);
  const temporary = yield* findTemporaryRuns(theCase.runs, theCase.index);
  const k3sEndOf = yield* findEndsOfK3s(theCase);
  const found: Found<EtcdRestart>[] = [];
  for (const run of theCase.runs.of('etcd')) {
    const { start, ready } = run.rows;
    let { previous } = run;
    while (previous && temporary.has(previous)) previous = previous.previous;
    if (!previous || start === undefined || temporary.has(run)) continue;
    const { exit, signal } = previous.rows;
    const ended = exit !== undefined ? 'error' : signal !== undefined ? 'stop' : k3sEndOf(previous, run);
    const [member, absence] = [members.authorOf(start), absenceOf.get(start)];
    const wasOff = ended === 'unknown' && wasHostOff(theCase, run);
    // A member that its peers missed was a loss to the cluster, whatever became of its node.
    const isOfNode = ended === 'unknown' && !absence?.rows.length && (wasOff || startedWithApiserver(theCase, run));
    const isInLoss =
      absence !== undefined && (told.has(absence) || absence.startMs <= (lossAt(absence.startMs)?.endMs ?? NaN));
    const isCause = absence?.starts[0] === start && isRestart(theCase, absence) && !isInLoss && !isOfNode;
    const isToldByK3s = ended === 'k3s' && !isCause;
    const marks = [exit ?? signal, start, ready].filter((row) => row !== undefined);
    found.push({
      severity: ended === 'stop' || isOfNode || isToldByK3s ? 'info' : 'warning',
      isBackground: isToldByK3s,
      subject: (member && members.all.length > 1 && nameOf(member)) || null,
      // etcd is silent while all is well, so only others can tell when a killed process ended.
      startMs: isCause && (exit ?? signal) === undefined ? absence.startMs : timeMs[start],
      endMs: timeMs[ready ?? start],
      evidence: {
        traces: [],
        messages: isCause
          ? [...new Set(yield* inTimeOrder(theCase, [marks, yield* evidenceOfAbsence(theCase, absence)]))]
          : marks,
      },
      anchor: { table: 'messages', row: start },
      facts: {
        ended,
        version: theCase.subjectOf(start),
        startedMs: timeMs[start],
        readyAfterMs: timeMs[ready ?? -1] - timeMs[start] >= 0 ? timeMs[ready ?? -1] - timeMs[start] : null,
        isCause,
        isOfNode,
        wasHostOff: wasOff,
        platform: platformOf(theCase, run.log),
        readLog: ended === 'error' || ended === 'k3s' ? commandsFor(theCase, member).readLog : '',
      },
    });
    yield;
  }
  return found;
}

/** Makes the function that tells how k3s ended between two runs of its etcd. They are one process, and only systemd logs its end. */
function* findEndsOfK3s({ runs, index }: Case): Work<(previous: Run, next: Run) => EtcdRestart['ended']> {
  const ends = runs
    .of('supervisor')
    .filter((run) => run.ended !== null && programOf(index, run) === 'k3s')
    .map(({ log, ended, endMs }) => ({ log, ended, startMs: endMs, endMs }));
  const byLog = yield* groupBy(ends, ({ log }) => log);
  const endAt = new Map(Array.from(byLog, ([log, own]) => [log, latestBefore(own)]));
  return (previous, next) => {
    const end = endAt.get(next.log)?.(next.startMs);
    return !end || end.endMs < previous.startMs ? 'unknown' : end.ended === 'error' ? 'k3s' : 'stop';
  };
}

/** The apiserver did not outlive the old member to miss it, so what happened was the node's, and its restart tells that. */
function startedWithApiserver({ runs, components }: Case, run: Run): boolean {
  const beside = runs.of('apiserver').filter(({ log }) => components.nodeOfLog[log] === components.nodeOfLog[run.log]);
  const next = beside.find(({ endMs }) => endMs >= run.startMs);
  const afterMs = (next?.rows.start ?? next?.rows.serving) === undefined ? NaN : (next?.startMs ?? NaN) - run.startMs;
  return afterMs >= -BOOT_MS.before && afterMs <= BOOT_MS.after;
}
