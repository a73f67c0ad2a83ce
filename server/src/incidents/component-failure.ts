import type { Case } from '../case/case';
import type { Run } from '../case/run';
import { componentIn } from '../case/supervised';
import { groupBy, splitAtGaps, sumOf } from '../common/rows';
import { clipWords } from '../common/word-count';
import { countOf, times } from '../common/words';
import type { Work } from '../common/work';
import { COMPONENT_NAMES } from '../components/components';
import { neighbourOf } from '../formats/klog/messages/exits';
import type { Incident } from '../model/incident';
import { isRunning, newestContainerOf } from './containers';
import { dependenciesOfExit, MAX_INSTALL_MS, onNode } from './failures';
import { type Dependency, type Found, type IncidentKind, lengthOf, windowOf } from './kind';
import {
  causeOfEnd,
  checksOfLastWords,
  inPlainWords,
  lastWordsOf,
  OF_LOST_LEASE,
  nameAtStart,
  nameInSentence,
  programNamed,
  programOfExit,
  isOwnExit,
} from './last-words';
import { type Platform, platformOf, showState } from './platform';

declare module '../model/incident' {
  interface KindNames {
    'component-failure': true;
  }
}

/** The kubelet waits for up to five minutes before it starts a container again. */
const MAX_RETRY_MS = 600_000;
/** systemd gives a service 90 s to start. A run that has lasted longer got going. */
const MAX_START_MS = 120_000;
const NEEDS_APISERVER = / Get "http|wait for apiserver/;
const OF_CLIENT: Dependency[] = [
  {
    on: ['no-storage', 'no-apiserver', 'stalled-storage', 'failed-calls'],
    afterMs: 60_000,
    leadMs: 60_000,
    overrunMs: MAX_RETRY_MS,
  },
];

interface Failures {
  exits: number;
  error: string;
  label: string;
  wasNeverReady: boolean;
  /** The apiserver runs in the same process, or is started by it. */
  holdsApiserver: boolean;
  /** The logs show no run that got going after it. */
  isFinal: boolean;
  /** Nor an apiserver that ran on. */
  isDown: boolean;
  platform: Platform;
}

type Failure = Incident<Failures> & { subject: string };

export const COMPONENT_FAILURE: IncidentKind<Failures> = {
  name: 'component-failure',
  reference: {
    explanation:
      'The controller manager, the scheduler or a supervisor such as k3s exited or failed to start, or a neighbour ended the process that it shares with the apiserver. Exits in a row on one error are one incident, with the causes of `startup-failure`.',
    check: 'Read the last words that it quotes. If they are about the apiserver, see first whether that runs.',
  },
  find: findFailures,
  isOfRun: true,
  causes: ({ facts }) => (facts.holdsApiserver ? ['exit', 'no-apiserver'] : []),
  follows: (failure) => {
    const own = dependenciesOfExit(failure);
    if (own.length === 0 || /inotify/.test(failure.facts.error)) return [];
    return failure.facts.holdsApiserver
      ? [...own, { on: ['no-storage'], afterMs: MAX_START_MS, overrunMs: MAX_START_MS }]
      : OF_CLIENT;
  },
  harm: (failure) => {
    const { exits, holdsApiserver, isFinal, isDown } = failure.facts;
    const harm = holdsApiserver
      ? { endedProcesses: exits, outageMs: lengthOf(failure) }
      : { endedProcesses: 1, failures: exits - 1 };
    return { ...harm, isOngoing: isFinal, isDown };
  },
  title: (failure) =>
    `${nameAtStart(failure.subject ?? '')} ${verbOf(failure.facts)}: ${clipWords(inPlainWords(failure.facts.error), 12)}`,
  describe: (failure, calendar) => [
    `${tell(failure as Failure, failure.facts.exits, calendar.during(failure.startMs, failure.endMs))}.`,
    failure.facts.isFinal
      ? 'The logs show no good start after that.'
      : 'It ran again after that, or the logs do not say.',
  ],
  headline: (worst, group) => tell(worst as Failure, exitsOf(group), ''),
  consequence: (group) =>
    `${nameInSentence(group[0].subject ?? '')} ${verbOf(group[0].facts)}${repeats(exitsOf(group.filter(({ subject }) => subject === group[0].subject)))}`,
  checks: ({ subject, cause, facts: { error, platform } }) => {
    const program = programNamed(subject ?? '');
    const ofWords = checksOfLastWords(error, cause, program, platform);
    if (NEEDS_APISERVER.test(error))
      ofWords.push(`It needs the apiserver to start. See whether that runs: ${showState(platform, 'kube-apiserver')}.`);
    return [...ofWords, `See how it last ended, and whether it runs now: ${showState(platform, program)}.`];
  },
  details: ({ facts }) => ({ exits: facts.exits, fatalError: facts.error, node: facts.platform.node }),
  nameGroup: (count, { subject, facts }) =>
    count > 1
      ? 'failures of other components'
      : `${countOf(facts.exits, 'failure')} of ${nameInSentence(subject ?? '')}`,
  describeGroup: (group, { calendar }) =>
    `${tell(group[0] as Failure, exitsOf(group), `, most of all${calendar.during(group[0].startMs, group[0].endMs)}`)}.`,
};

function exitsOf(group: Incident<Failures>[]): number {
  return sumOf(group, ({ facts }) => facts.exits);
}

function repeats(exits: number): string {
  return exits > 1 ? ` ${times(exits)}` : '';
}

function verbOf({ wasNeverReady }: Failures): string {
  return wasNeverReady ? 'failed to start' : 'exited';
}

function tell({ subject, facts }: Failure, exits: number, when: string): string {
  const isNeighbour = facts.holdsApiserver && !componentIn(subject) && !/^(?:rke2|supervisor|kine)$/.test(subject);
  const verb = isNeighbour ? "ended the apiserver's process" : verbOf(facts);
  return `${nameAtStart(subject)}${onNode(facts.label)} ${verb}${repeats(exits)}${when}: ${clipWords(inPlainWords(facts.error), 40)}`;
}

interface Exit {
  run: Run;
  row: number;
  name: string;
  error: string;
}

function* findFailures(theCase: Case): Work<Found<Failures>[]> {
  const { timeMs } = theCase.index.messages;
  const exits = COMPONENT_NAMES.flatMap((name) => theCase.runs.of(name)).flatMap((run) => exitOf(theCase, run) ?? []);
  exits.sort((a, b) => timeMs[a.row] - timeMs[b.row] || a.row - b.row);
  const byRow = new Map(exits.map((exit) => [exit.row, exit]));
  const lastOfLog = new Map(exits.map((exit) => [`${exit.run.log} ${exit.name}`, exit]));
  const found: Found<Failures>[] = [];
  const alike = yield* groupBy(
    exits,
    ({ run, name, error }) => `${run.log} ${name} ${error.replace(/\d+/g, '').slice(0, 60)}`,
  );
  for (const same of alike.values())
    for (const rows of yield* splitAtGaps(
      same.map(({ row }) => row),
      timeMs,
      MAX_RETRY_MS,
    )) {
      const streak = rows.flatMap((row) => byRow.get(row) ?? []);
      const last = streak[streak.length - 1];
      found.push(describeStreak(theCase, streak, lastOfLog.get(`${last.run.log} ${last.name}`) === last));
      yield;
    }
  return found;
}

/** Undefined where another kind tells of it: the apiserver's own exit, etcd's, and a lost lease. */
function exitOf(theCase: Case, run: Run): Exit | undefined {
  const row = run.rows.exit;
  if (row === undefined || run.supervised || run.component === 'etcd') return undefined;
  const [code, error] = [theCase.codeOf(row), lastWordsOf(theCase, row)];
  if ((run.component === 'apiserver' && isOwnExit(theCase, row)) || OF_LOST_LEASE.test(error)) return undefined;
  if (code === 'component-fatal') return { run, row, error, name: theCase.subjectOf(row) };
  if (code === 'component-exit') return { run, row, error, name: run.component };
  const name = /^(?:kube[\w-]+|scheduler|[\w-]*manager) (?:exited|panic)/.test(error)
    ? neighbourOf(error.slice(0, error.indexOf(' ')))
    : programOfExit(theCase, row);
  return { run, row, error, name: name ?? 'supervisor' };
}

function describeStreak(theCase: Case, streak: Exit[], isLast: boolean): Found<Failures> {
  const { runs, lastMs } = theCase;
  const [{ run: first }, { run, row, name, error }] = [streak[0], streak[streak.length - 1]];
  const window = windowOf(
    theCase,
    streak.map((exit) => exit.row),
  );
  const isOwnProcess =
    componentIn(name) !== undefined && componentIn(name) !== 'apiserver' && run.component !== 'apiserver';
  const good = [
    ...new Set([run.component, componentIn(name) ?? 'apiserver', isOwnProcess ? run.component : 'supervisor']),
  ]
    .flatMap((component) => (component === 'supervisor' && isOwnProcess ? [] : runs.of(component)))
    .filter((other) => other.log === run.log && gotGoing(other));
  const container = isOwnProcess ? newestContainerOf(theCase, name) : undefined;
  const hasRecovered =
    good.some((other) => other.ended !== 'error' && other.startMs >= window.endMs - 1000 && other !== run) ||
    (container !== undefined && isRunning(theCase, container));
  const cause = causeOfEnd(theCase, run);
  const wasNeverReady =
    run.wasNeverReady ||
    /^it did not become ready/.test(error) ||
    (run.component === 'supervisor' && run.rows.start !== undefined && run.rows.ready === undefined);
  // Without its next attempt, a log that ends long before the others is only an earlier container's. A wrong
  // flag's error can have only the time of the run before it.
  const isFinal =
    isLast &&
    !hasRecovered &&
    (!isOwnProcess || wasNeverReady || streak.length > 1) &&
    (cause === 'config' || !(lastMs - window.endMs > MAX_RETRY_MS));
  const isInstall =
    isOwnProcess &&
    (wasNeverReady || (NEEDS_APISERVER.test(error) && window.endMs - run.startMs <= MAX_INSTALL_MS)) &&
    !isFinal &&
    !(window.endMs - window.startMs > MAX_INSTALL_MS) &&
    !good.some((other) => other.startMs < first.startMs);
  const isOutlasted = runs
    .of('apiserver')
    .some((other) => other.ended === null && other.log !== run.log && other.endMs >= window.endMs);
  return {
    ...window,
    severity: isInstall ? 'info' : 'error',
    cause,
    subject: name,
    example: theCase.exampleOf({ table: 'messages', row }),
    facts: {
      exits: streak.length,
      error,
      label: run.label,
      wasNeverReady,
      holdsApiserver: !isOwnProcess,
      isFinal,
      isDown: isFinal && !isOwnProcess && !isOutlasted,
      platform: platformOf(theCase, run.log),
    },
  };
}

function gotGoing({ wasNeverReady, rows, startMs, endMs, component }: Run): boolean {
  if (wasNeverReady) return false;
  return (
    rows.ready !== undefined ||
    (rows.serving !== undefined && component !== 'apiserver') ||
    endMs - startMs > MAX_START_MS
  );
}
