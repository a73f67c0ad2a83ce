import { groupBy, sumOf } from '../../common/rows';
import { clipWords } from '../../common/word-count';
import { countOf, formatCount, times } from '../../common/words';
import type { Incident } from '../../model/incident';
import { dependenciesOfExit, onNode } from '../failures';
import { type IncidentKind, lengthOf } from '../kind';
import { checksOfLastWords, inPlainWords, STORAGE_ERROR } from '../last-words';
import { findFlag, onHost } from '../platform';
import { type FailedStarts, findFailedStarts } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'startup-failure': true;
  }
}

/** What the encryption configuration is told by, in errors that do not name their file. */
const ENCRYPTION_CONFIG = /resources\[\d+\]\.providers|encryption provider/;

type Failure = Incident<FailedStarts>;

export const STARTUP_FAILURE: IncidentKind<FailedStarts> = {
  name: 'startup-failure',
  reference: {
    explanation:
      'Starts in a row that ended, in the same way, before the apiserver was ready. A crash loop is one incident, with a count. A start that failed for want of storage or of a key is an effect of that incident.',
    check: 'Read the last words that it quotes. Its next check names the flag, the port or the file.',
    causes: {
      config: 'An option, or a file that one names, is wrong.',
      'port-in-use': 'Something listens on its port, often an earlier apiserver.',
      hook: 'A post-start hook gave up. The error before it is quoted.',
      stopped: 'It got a signal before it was ready, as after a failed probe or a changed manifest.',
    },
  },
  find: findFailedStarts,
  isOfRun: true,
  isSubjectLocal: true,
  causes: () => ['exit', 'no-apiserver'],
  follows: dependenciesOfExit,
  harm: (failure) => {
    const { starts, isFinal, hadServed } = failure.facts;
    // A node's first start can lose a race with what it needs, and no client is there yet to notice.
    const harm = hadServed || isFinal ? { endedProcesses: starts } : { failures: starts };
    return { ...harm, outageMs: lengthOf(failure), isOngoing: isFinal, isDown: isFinal };
  },
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  consequence: (group) =>
    `the apiserver failed to start${group.length > 1 ? ` ${times(sumOf(group, ({ facts }) => facts.starts))}` : repeats(group[0])}`,
  title: (failure) => `Failed to start${repeats(failure)}: ${clipWords(describeReason(failure), 14)}`,
  describe: (failure, calendar) => {
    const { subject, startMs, endMs, facts } = failure;
    const when = calendar.during(startMs, endMs).replace(' at ', facts.isUndated ? ' at or after ' : ' at ');
    const before = facts.lastError && `; before that it logged: ${clipWords(facts.lastError, 30)}`;
    return [
      `The apiserver${onNode(subject)} failed to start${repeats(failure)}${when}: ${clipWords(describeReason(failure), 45)}${before}.`,
      facts.isFinal ? 'The log shows no start after that.' : 'An apiserver ran after that.',
    ];
  },
  headline: (failure) =>
    `The apiserver${onNode(failure.subject)} failed to start${repeats(failure)}: ${describeReason(failure)}`,
  checks,
  details: ({ facts }) => ({ starts: facts.starts, fatalError: facts.error || null }),
  nameGroup: (count, { facts }) =>
    count === 1 ? countOf(facts.starts, 'failed start') : `${formatCount(count)} runs of failed starts`,
};

function repeats({ facts }: Failure): string {
  return facts.starts > 1 ? ` ${times(facts.starts)} in a row` : '';
}

function describeReason({ cause, facts: { error, wasAdmissionUnready, unservedType } }: Failure): string {
  if (cause === 'stopped') return 'it was told to stop before it was ready';
  if (unservedType !== '') return `admission waited for ${unservedType}, which it does not serve`;
  if (wasAdmissionUnready) return `admission was not yet ready, so ${error}`;
  if (ENCRYPTION_CONFIG.test(error))
    return `its encryption configuration is invalid: ${error.replace(/^(?:error while parsing [^:]*: )+/, '')}`;
  return inPlainWords(error);
}

function checks({ cause, facts: { error, wasAdmissionUnready, unservedType, platform } }: Failure): string[] {
  if (cause === 'stopped')
    return [
      `Find who sent the signal: ${onHost(platform, 'journalctl -u kubelet --grep kube-apiserver')} shows a failed probe or a changed manifest.`,
      'If a probe did, find what made the start slow, or give the startupProbe more time.',
    ];
  if (unservedType !== '')
    return [
      `Serve the version of ${unservedType} with --runtime-config, or turn off the feature gate that needs it. To see both, run ${findFlag(platform, 'kube-apiserver', 'runtime-config', 'feature-gates')}.`,
    ];
  const ofWords = checksOfLastWords(error, cause, 'kube-apiserver', platform);
  if (ofWords.length > 0) return ofWords;
  return [
    STORAGE_ERROR.test(error) && 'Check that etcd is running and answers: `etcdctl endpoint health --cluster`.',
    wasAdmissionUnready &&
      "Find the informers that did not sync, with `kubectl get --raw '/readyz?verbose'` while it starts.",
    'Read the errors just before the last line: they tell what it was waiting for.',
  ].filter((check) => check !== false);
}
