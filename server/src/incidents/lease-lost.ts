import type { Case } from '../case/case';
import { groupBy, partitionPoint, splitAtGaps } from '../common/rows';
import { countOf, formatDuration, listOf, times } from '../common/words';
import type { Work } from '../common/work';
import { COMPONENT_NAMES } from '../components/components';
import { causeByCode } from '../formats/causes';
import { neighbourOf } from '../formats/klog/messages/exits';
import type { Incident } from '../model/incident';
import { onNode } from './failures';
import { duringAll, type Found, type IncidentKind, windowOf } from './kind';
import { lastWordsOf, OF_LOST_LEASE, nameAtStart, nameInSentence, programNamed } from './last-words';
import { type Platform, platformOf, showState } from './platform';

declare module '../model/incident' {
  interface KindNames {
    'lease-lost': true;
  }
}

/** By default, renewals fail for 10 s before the lease is given up, and handing it back can take another 5 s. */
const LOSS_MS = 15_000;

interface Loss {
  label: string;
  /** The cause of its last failed call, or empty. */
  why: string;
  /** When any instance of it next became the leader. NaN if the logs do not say. */
  regainedMs: number;
  /** The apiserver ran in the same process, and ended with it. */
  isShared: boolean;
  /** That was the last apiserver. */
  isFinal: boolean;
  platform: Platform;
}

export const LEASE_LOST: IncidentKind<Loss> = {
  name: 'lease-lost',
  reference: {
    explanation:
      'A leader, such as the controller manager or the scheduler, could not renew its lease in time, and exited. It is usually an effect of slow storage or of a starved or absent apiserver.',
    check: "Add etcd's and the apiserver's logs of that time to the case.",
  },
  find: findLosses,
  isOfRun: true,
  causes: ({ facts }) => (facts.isShared ? ['exit', 'no-apiserver'] : []),
  follows: () => [
    {
      on: ['no-storage', 'stalled-storage', 'full-storage', 'busy-apiserver', 'no-apiserver', 'slow-disk'],
      afterMs: LOSS_MS,
      spansRepeats: true,
    },
    { on: ['slow-storage', 'failed-calls'], afterMs: LOSS_MS },
  ],
  harm: ({ facts }) => ({ lostLeases: 1, endedProcesses: 1, isOngoing: facts.isFinal, isDown: facts.isFinal }),
  groupRepeats: (roots) => groupBy(roots, () => ''),
  title: ({ subject }) => `${nameAtStart(subject ?? '')} lost its lease`,
  describe: ({ subject, startMs, endMs, facts }, calendar) => [
    `${nameAtStart(subject ?? '')}${onNode(facts.label)} lost its lease${calendar.during(startMs, startMs)} and exited${describeWhy(facts)}.`,
    Number.isNaN(facts.regainedMs)
      ? 'The logs show no leader after that.'
      : `It had a leader again ${formatDuration(facts.regainedMs - endMs)} later.`,
  ],
  describeGroup: (group, { calendar }) =>
    `${capitalized(tell(group))}${duringAll(group, calendar)}${describeWhy(group[0].facts)}.`,
  headline: (worst, group) => `${capitalized(tell(group))}${describeWhy(worst.facts)}`,
  consequence: (group) => [tell(group), `${countOf(group.length, 'lease was', 'leases were')} lost`],
  checks: ({ subject, facts: { why, platform } }) => [
    why === '' || why === 'timeout'
      ? "Add etcd's and the apiserver's logs of that time: a slow disk or a starved CPU is the usual cause. `kubectl get --raw '/readyz?verbose'` tells how they are now."
      : `See whether the apiserver ran at that time: ${showState(platform, 'kube-apiserver')}.`,
    `See who leads now: \`kubectl -n ${platform.name === 'openshift' && subject === 'scheduler' ? 'openshift-kube-scheduler' : 'kube-system'} get lease${/^(?:controller-manager|scheduler)$/.test(subject ?? '') ? ` ${programNamed(subject ?? '')}` : ''}\`.`,
  ],
  details: ({ facts }, calendar) => ({ node: facts.platform.node, regained: calendar.stampOf(facts.regainedMs) }),
  nameGroup: (count) => countOf(count, 'lost lease'),
};

function tell(group: Incident<Loss>[]): string {
  const names = [...new Set(group.map(({ subject }) => nameInSentence(subject ?? '')))].sort();
  const again = group.length > names.length ? ` ${times(group.length)}` : '';
  return `${listOf(names)} lost ${names.length > 1 ? 'their leases' : 'its lease'}${again}`;
}

function capitalized(clause: string): string {
  return clause.replace(/^the /, 'The ');
}

function describeWhy({ why, isShared }: Loss): string {
  if (isShared) return ", which ended the apiserver's process";
  if (why === '' || why === 'other') return '';
  if (why === 'unauthorized') return ': the apiserver rejected its credentials';
  return why === 'timeout'
    ? ': the apiserver did not answer in time'
    : `: calls to the apiserver failed (${causeByCode(why).words})`;
}

function* findLosses(theCase: Case): Work<Found<Loss>[]> {
  const { runs, index, components } = theCase;
  const { timeMs, writer } = index.messages;
  const exits = COMPONENT_NAMES.flatMap((name) => runs.of(name)).filter(
    ({ rows: { exit }, supervised }) =>
      exit !== undefined && !supervised && OF_LOST_LEASE.test(lastWordsOf(theCase, exit)),
  );
  const runOfExit = new Map(exits.map((run) => [run.rows.exit ?? -1, run]));
  const expired = theCase.messagesOf('lease-expired');
  const ofNeighbours = theCase.messagesOf('component-fatal').filter((row) => OF_LOST_LEASE.test(theCase.detailOf(row)));
  const all = [...new Set([...expired, ...ofNeighbours, ...runOfExit.keys()])]
    .filter((row) => !runs.isStopping(writer[row], timeMs[row]))
    .sort((a, b) => timeMs[a] - timeMs[b] || a - b);
  const componentOf = (row: number): string => components.componentOf[writer[row]] ?? '';
  const acquired = yield* groupBy(theCase.messagesOf('lease-acquired'), componentOf);
  const calls = yield* groupBy(theCase.messagesOf('apiserver-call-failed'), (row) => components.hostOf[writer[row]]);
  const firstAfter = (rows: number[], fromMs: number): number =>
    partitionPoint(rows.length, (at) => timeMs[rows[at]] <= fromMs);

  const found: Found<Loss>[] = [];
  for (const [host, own] of yield* groupBy(all, (row) => components.hostOf[writer[row]]))
    for (const rows of yield* splitAtGaps(own, timeMs, LOSS_MS)) {
      const [last, window] = [rows[rows.length - 1], windowOf(theCase, rows)];
      const run = runOfExit.get(last);
      const isShared = run?.component === 'apiserver';
      const [failed, next] = [calls.get(host) ?? [], acquired.get(componentOf(last)) ?? []];
      const call = failed[firstAfter(failed, window.startMs) - 1];
      const subject =
        theCase.codeOf(last) === 'component-fatal'
          ? theCase.subjectOf(last)
          : theCase.codeOf(last) === 'supervisor-fatal'
            ? neighbourOf(theCase.subjectOf(last), 'supervisor')
            : componentOf(last);
      found.push({
        ...window,
        severity: 'error',
        subject,
        facts: {
          label: components.labelOf[writer[last]],
          why: window.startMs - timeMs[call] <= LOSS_MS ? theCase.detailOf(call) : '',
          regainedMs: timeMs[next[firstAfter(next, window.startMs)]] ?? NaN,
          isShared,
          isFinal: isShared && runs.isFinal(run),
          platform: platformOf(theCase, index.writers.list[writer[last]].log),
        },
      });
      yield;
    }
  return found;
}
