import type { Case } from '../case/case';
import { groupBy } from '../common/rows';
import { clipWords } from '../common/word-count';
import { countOf, times } from '../common/words';
import { eachRow, type Work } from '../common/work';
import type { Incident } from '../model/incident';
import { dependenciesOfExit, onNode } from './failures';
import { duringAll, type Found, type IncidentKind } from './kind';
import { checksOfLastWords, isOwnExit } from './last-words';
import { type Platform, platformOf } from './platform';

declare module '../model/incident' {
  interface KindNames {
    crash: true;
  }
}

export interface Exit {
  error: string;
  /** The Go runtime prints no time, so a crash has only that of the record before it. */
  isUndated: boolean;
  /** No apiserver ran after it. */
  isFinal: boolean;
  platform: Platform;
}

export const CRASH: IncidentKind<Exit> = {
  name: 'crash',
  reference: {
    explanation:
      'An apiserver that had started exited on an error: an F line, whatever it quotes, or a crash of the Go runtime.',
    check:
      'Read the lines just before it. For a panic, search the Kubernetes issues for the first frames of the stack.',
  },
  find: findCrashes,
  isOfRun: true,
  isSubjectLocal: true,
  causes: () => ['exit', 'no-apiserver'],
  follows: dependenciesOfExit,
  harm: ({ facts }) => ({ endedProcesses: 1, isOngoing: facts.isFinal, isDown: facts.isFinal }),
  groupRepeats: (roots) => groupBy(roots, ({ facts }) => facts.error.replace(/\d+/g, '')),
  title: ({ facts }) => `Exit on an error: ${clipWords(facts.error, 12)}`,
  describe: (crash, calendar) => {
    const when = calendar.during(crash.startMs, crash.endMs);
    return [`${describe(crash, crash.facts.isUndated ? when.replace(' at ', ' at or after ') : when)}.`];
  },
  headline: (crash, group) => describe(crash, group.length > 1 ? ` ${times(group.length)}` : ''),
  consequence: (group) => `the apiserver exited${group.length > 1 ? ` ${times(group.length)}` : ''}`,
  checks: ({ cause, facts: { error, platform } }) => [
    ...checksOfLastWords(error, cause, 'kube-apiserver', platform),
    /memory|SIGKILL/.test(error)
      ? "Compare the apiserver's memory with its limit, and look for large lists just before."
      : 'Read the lines just before it. For a panic, search the Kubernetes issues for the first frames of the stack.',
  ],
  details: ({ facts }) => ({ fatalError: facts.error, component: null }),
  nameGroup: (count) => countOf(count, 'exit on an error', 'exits on an error'),
  describeGroup: (group, { calendar }) =>
    `${describe(group[0], ` ${times(group.length)}${duringAll(group, calendar)}, the last time`)}.`,
};

function describe({ subject, facts }: Incident<Exit>, when: string): string {
  return `The apiserver${onNode(subject)} exited${when} on an error: ${clipWords(facts.error, 30)}`;
}

function* findCrashes(theCase: Case): Work<Found<Exit>[]> {
  const { runs, index } = theCase;
  const found: Found<Exit>[] = [];
  yield* eachRow(runs.of('apiserver').length, (at) => {
    const run = runs.of('apiserver')[at];
    const row = run.rows.exit;
    if (row === undefined || run.wasNeverReady || !isOwnExit(theCase, row)) return;
    found.push({
      severity: 'error',
      subject: run.label || null,
      startMs: index.messages.timeMs[row],
      endMs: index.messages.timeMs[row],
      evidence: { traces: [], messages: [row, ...run.furtherExits] },
      facts: {
        error: theCase.subjectOf(row),
        isUndated: theCase.detailOf(row) === 'runtime',
        platform: platformOf(theCase, run.log),
        isFinal: runs.isFinal(run),
      },
    });
  });
  return found;
}
