import { groupBy, sumOf } from '../../common/rows';
import { clipWords } from '../../common/word-count';
import { countOf, listOf, times } from '../../common/words';
import type { Incident } from '../../model/incident';
import { MAX_RESTART_MS } from '../etcd/times';
import { because } from '../failures';
import { type IncidentKind, lengthOf, listSubjects } from '../kind';
import { checks } from './checks';
import { findMemberFailures, type MemberFailure } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'etcd-member-failure': true;
  }
}

type Failure = Incident<MemberFailure>;

/** The last moments of any log that ends with its cluster show peers going. */
const MIN_AWAY_MS = 10_000;

export const ETCD_MEMBER_FAILURE: IncidentKind<MemberFailure> = {
  name: 'etcd-member-failure',
  reference: {
    explanation:
      'One member of etcd was not part of its cluster. The others serve on while more than half are left, so a member that is back within five minutes is a blip.',
    check:
      "Read that member's last lines, and check the others with `etcdctl endpoint status --cluster`. Stop none of them meanwhile.",
    causes: {
      unreachable: 'Its peers could not reach it, and no line says why.',
      crash: 'It exited on an error or a panic.',
      config: 'It rejected its flags or its files.',
      'no-space': 'Its disk is full.',
      removed: 'It was removed from the cluster.',
      'cluster-mismatch': "Its cluster ID differs from its peers'.",
      'certificate-rejected':
        'The others reject its peer certificate. The certificate and TLS causes of a connection say more, where the logs do.',
    },
  },
  find: findMemberFailures,
  isOfRun: true,
  isSubjectLocal: true,
  causes: ({ facts }) => (facts.isAlone ? ['etcd-member-away', 'no-storage'] : ['etcd-member-away']),
  // A member that waits for its disk reads nothing from its peers.
  follows: ({ cause, facts }) =>
    cause === 'unreachable' && facts.connection !== 'refused' ? [{ on: ['slow-disk'], afterMs: 5000 }] : [],
  harm: (failure) => {
    const { exits, lines, isOver, isOngoing, isAlone } = failure.facts;
    const isBrief = failure.cause === 'unreachable' && lengthOf(failure) < (isOver ? MAX_RESTART_MS : MIN_AWAY_MS);
    if (isBrief) return isOver ? {} : { errors: 1 };
    return { errors: lines, endedProcesses: exits, isOngoing, isDown: isOngoing && isAlone };
  },
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  title: (failure) => describe([failure], ''),
  describe: (failure, calendar) => {
    const { serving, isOngoing, isOver } = failure.facts;
    return [
      `${describe([failure], calendar.during(...periodOf([failure])))}.`,
      serving.length > 0 && `${listOf(serving, 4)} went on without it.`,
      isOngoing ? 'The logs do not show it back.' : isOver && failure.cause !== 'removed' && 'That ended.',
    ].filter((sentence) => sentence !== false);
  },
  describeGroup: (group, { calendar }) => `${describe(group, calendar.during(...periodOf(group)))}.`,
  headline: ({ facts: { serving, reason } }, group) =>
    `${describe(group, '')}${serving.length > 1 && group.length === 1 && reason === '' ? '; the others kept the quorum' : ''}`,
  consequence: (group) => `${whoOf(group)} fell out of touch`,
  checks,
  details: ({ facts }) => ({
    memberId: facts.id,
    address: facts.address,
    fatalError: facts.reason || null,
    exits: facts.exits,
    ongoing: facts.isOngoing,
  }),
  nameGroup: (count, { cause }) =>
    cause === 'unreachable'
      ? countOf(count, 'absence of an etcd member', 'absences of etcd members')
      : countOf(count, 'failure of an etcd member', 'failures of etcd members'),
};

/** Of their exits, if they have any: that a member stayed away afterwards is no further exit. */
function periodOf(group: Failure[]): [number, number] {
  return group.reduce<[number, number]>(
    ([fromMs, toMs], { startMs, endMs, facts: { exitsMs } }) => [
      Math.min(fromMs, exitsMs?.[0] ?? startMs),
      Math.max(toMs, exitsMs?.[1] ?? endMs),
    ],
    [Infinity, -Infinity],
  );
}

function whoOf(group: Failure[]): string {
  if (group.every(({ subject }) => subject === null)) return 'etcd';
  return `etcd member${new Set(group.map(({ subject }) => subject)).size > 1 ? 's' : ''} ${listSubjects(group)}`;
}

function describe(group: Failure[], when: string): string {
  const [{ cause, facts }] = group;
  const who = whoOf(group);
  const isPlural = who.startsWith('etcd members');
  const [was, is, its] = isPlural ? ['were', 'are', 'their'] : ['was', 'is', 'its'];
  const be = facts.isOngoing && when === '' ? is : was;
  const exits = sumOf(group, (failure) => failure.facts.exits);
  const often = exits > 1 ? ` ${times(exits)}` : '';
  const reason = clipWords(facts.reason.replace(/\. Was the raft log.*|[.?!]$/, ''), 30);
  const shutOut = `${who} ${be} shut out${when}`;
  switch (cause) {
    case 'crash':
      return `${who} crashed${often}${when}: ${reason}`;
    case 'config':
      return `${who} failed to start${often}${when} on ${its} flags or files: ${reason}`;
    case 'no-space':
      return `${who} ${exits > 0 ? `exited${often}` : 'could not write'}${when}: ${its} disk is full`;
    case 'removed':
      return `${who} stopped${often}${when}, having been removed from the cluster`;
    case 'cluster-mismatch':
      return `${shutOut}: ${its} cluster ID differs from that of ${its} peers`;
    case 'certificate-date':
      return `${shutOut}: ${its} peer certificate has expired or is not yet valid`;
    case 'certificate-trust':
      return `${shutOut}: ${its} peer certificate is not from a CA that the others trust`;
    case 'certificate-name':
      return `${shutOut}: ${its} peer certificate is for another name or address`;
    case 'certificate-rejected':
      return `${shutOut}: the others reject ${its} peer certificate`;
    case 'tls':
      return `${shutOut}: ${facts.error ? `TLS between the peers failed (${facts.error.replace(/^tls: /, '')})` : 'the TLS handshake between the peers failed'}`;
    default:
      if (facts.wasStopped) return `${who} ${was} told to stop, and ${be} away${when}`;
      if (facts.wasCutOff) return `${who} ${be} cut off from the others${when}, which kept their leader`;
      return `${who} ${be} out of reach of ${its} peers${when}${isPlural || facts.connection === 'unreachable' ? '' : because(facts.connection || null)}`;
  }
}
