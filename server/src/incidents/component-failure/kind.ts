import { componentIn } from '../../case/supervised';
import { groupBy, sumOf } from '../../common/rows';
import { clipWords } from '../../common/word-count';
import { countOf, times } from '../../common/words';
import type { Incident } from '../../model/incident';
import { dependenciesOfExit, onNode } from '../failures';
import { type Dependency, duringAll, type IncidentKind, lengthOf } from '../kind';
import { checksOfLastWords, inPlainWords, nameAtStart, nameInSentence, programNamed } from '../last-words';
import { showState } from '../platform';
import { type Failures, findFailures, MAX_RETRY_MS, MAX_START_MS, NEEDS_APISERVER, sortOfExit } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'component-failure': true;
  }
}

const OF_CLIENT: Dependency[] = [
  {
    on: ['no-storage', 'no-apiserver', 'stalled-storage', 'failed-calls'],
    afterMs: 60_000,
    leadMs: 60_000,
    overrunMs: MAX_RETRY_MS,
  },
];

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
    const { exits, holdsApiserver, wasNeverReady, isFinal, isDown } = failure.facts;
    // A controller manager or a scheduler that never ran has ended no work.
    const harm = wasNeverReady && !holdsApiserver ? { failures: exits, errors: exits } : { endedProcesses: exits };
    return { ...harm, outageMs: holdsApiserver ? lengthOf(failure) : 0, isOngoing: isFinal, isDown };
  },
  groupRepeats: (roots) => groupBy(roots, ({ subject, facts }) => sortOfExit(subject, facts.error)),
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
    `${nameInSentence(group[0].subject ?? '')} ${verbOf(group[0].facts)}${repeats(exitsOf(group))}`,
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
  describeGroup: (group, { calendar }) => `${tell(group[0] as Failure, exitsOf(group), duringAll(group, calendar))}.`,
};

/** Those that are like the first. As effects, the failures of several components come in one group. */
function exitsOf(group: Incident<Failures>[]): number {
  return sumOf(group, ({ subject, facts }) => (subject === group[0].subject ? facts.exits : 0));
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
