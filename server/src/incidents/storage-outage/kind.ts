import { groupBy } from '../../common/rows';
import { countOf, formatDuration, listOf, times } from '../../common/words';
import type { Incident } from '../../model/incident';
import { MAX_ELECTION_MS, MAX_RESTART_MS, USUAL_ELECTION_MS } from '../etcd/times';
import { because } from '../failures';
import { type Dependency, duringAll, type IncidentKind, lengthOf } from '../kind';
import { checks } from './checks';
import type { OutageFacts } from './facts';
import { findOutages } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'storage-outage': true;
  }
}

type Outage = Incident<OutageFacts>;

// A slow disk costs etcd its leader, and not the reverse.
const OF_DISK: Dependency = { on: ['slow-disk'], afterMs: 5000, spansRepeats: true };
const OF_MEMBER: Dependency = { on: ['etcd-member-away'], afterMs: 10_000 };
/** A member that was away for hours has nothing to do with this election, unless its vote was missed. */
const OF_LEADER: Dependency = { ...OF_MEMBER, afterMs: 5000 };

export const STORAGE_OUTAGE: IncidentKind<OutageFacts> = {
  name: 'storage-outage',
  reference: {
    explanation:
      'Storage could not be reached, or turned calls down. Failed connections to one endpoint of several block nothing, unless it is on this host, calls say that no endpoint was left, or the start failed.',
    check:
      'Check that etcd runs and has a leader, with `etcdctl endpoint status --cluster`, and add its log to the case.',
    causes: {
      'no-quorum':
        'etcd had no leader for 5 s with half of its members missing, or for 30 s without a slow sync. Learners count as members. It is said of one member alone where the others may have kept their leader.',
      'leader-election':
        'etcd had no leader, or was changing it, though enough members ran. That is `down` only after 30 s.',
      'no-space':
        "etcd's quota, or the database's disk, is full. Compact, defragment and run `etcdctl alarm disarm`. etcd 3.6 does not log that an alarm was cleared.",
      'certificate-rejected':
        "etcd refused the apiserver's certificate. An old apiserver may see only a reset, and then etcd's log must tell.",
      locked: 'The SQLite or dqlite database behind kine was locked.',
      corrupt: 'The data is damaged.',
    },
  },
  find: findOutages,
  isSubjectLocal: true,
  causes: ({ cause, facts }) => {
    if (facts.isBlocking) return [cause === 'no-space' ? 'full-storage' : 'no-storage'];
    return facts.isOfMember ? [] : ['etcd-member-away'];
  },
  excuses: ({ facts }) => (facts.wasStopped ? ['no-storage'] : []),
  follows: ({ cause, facts }) => {
    if (cause === 'leader-election') return [OF_DISK, OF_LEADER];
    return facts.isOfMember || facts.nuance === 'disk' ? [{ ...OF_MEMBER, leadMs: facts.leadMs }] : [];
  },
  harm: (outage) => {
    const { lines, isBlocking, isOngoing, isPartial, wasWaitedOut, isOfMember } = outage.facts;
    const isRestart = !isOngoing && lengthOf(outage) < MAX_RESTART_MS;
    if (!isBlocking) return wasWaitedOut || isOfMember || isRestart ? {} : { errors: lines, isOngoing };
    const isDown = isOngoing && !isPartial && !mayBeElection(outage);
    return { outageMs: isPartial ? 0 : lengthOf(outage), failures: lines, isOngoing, isDown };
  },
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  title: (outage) => describe(outage, ''),
  describe: (outage, calendar) => {
    const { lines, isBlocking, isOngoing, wasWaitedOut, etcdStartedMs } = outage.facts;
    return [
      `${describe(outage, calendar.during(outage.startMs, outage.endMs))}.`,
      `${countOf(lines, 'line shows', 'lines show')} it${isOngoing ? ', up to the end of the log' : ''}.`,
      !Number.isNaN(etcdStartedMs) && `etcd's own log shows it starting at ${calendar.timeOf(etcdStartedMs, 's')}.`,
      !wasWaitedOut && !isBlocking && 'Other endpoints, if there are any, may have served meanwhile.',
    ].filter((sentence) => sentence !== false);
  },
  headline: (outage) =>
    describe(
      outage,
      outage.cause === 'no-quorum' && !mayBeElection(outage) ? ` for ${formatDuration(lengthOf(outage))}` : '',
    ),
  consequence: (group) => {
    const { cause, facts } = group.find((outage) => outage.cause === 'no-quorum') ?? group[0];
    if (cause === 'no-quorum')
      return facts.onlyOf
        ? `${whoOf(facts.onlyOf).replace(/^etcd members? /, '')} ${facts.isOngoing ? 'cannot' : 'could not'} reach a quorum`
        : 'etcd lost its quorum';
    return facts.isBlocking && cause !== 'leader-election' ? 'an apiserver lost its storage' : undefined;
  },
  checks,
  details: ({ cause, facts }) => ({
    errors: facts.lines,
    ongoing: facts.isOngoing,
    ...(cause === 'no-quorum' && { missingMembers: facts.missing.map(({ name }) => name) }),
  }),
  nameGroup: (count, { cause, facts }) => {
    if (facts.wasWaitedOut) return 'a wait for etcd at start-up';
    if (cause === 'no-quorum' && facts.onlyOf)
      return countOf(count, "loss of a member's quorum", "losses of a member's quorum");
    if (cause === 'no-quorum') return countOf(count, "loss of etcd's quorum", "losses of etcd's quorum");
    if (cause === 'leader-election') return countOf(count, "loss of etcd's leader", "losses of etcd's leader");
    return facts.isBlocking
      ? countOf(count, 'storage outage')
      : countOf(count, 'lost connection to etcd', 'lost connections to etcd');
  },
  describeGroup: (group, { calendar }) => {
    const endpoints = new Set(group.map(({ subject }) => subject)).size;
    const worst = endpoints > 1 ? { ...group[0], subject: countOf(endpoints, 'endpoint') } : group[0];
    return `${describe(worst, `${group.length > endpoints ? ` ${times(group.length)}` : ''}${duringAll(group, calendar)}`)}.`;
  },
};

/** Whether an election that is still open when the logs end could yet be won. */
function mayBeElection(outage: Outage): boolean {
  if (outage.cause === 'no-quorum') return lengthOf(outage) < USUAL_ELECTION_MS;
  return outage.cause === 'leader-election' && lengthOf(outage) < MAX_ELECTION_MS;
}

function whoOf(names: string[]): string {
  if (names.includes('')) return names.length > 1 ? 'these etcd members' : 'this etcd member';
  return `etcd member${names.length > 1 ? 's' : ''} ${listOf(names, 3)}`;
}

function describe(outage: Outage, when: string): string {
  const { cause, subject, facts } = outage;
  const { nuance, isKine, wasStopped, wasWaitedOut } = facts;
  const store = isKine ? 'The database behind kine' : 'etcd';
  const peer =
    subject === 'kine.sock'
      ? 'kine'
      : `${isKine ? 'the database behind kine' : 'etcd'}${subject === null ? '' : ` at ${subject}`}`;
  switch (cause) {
    case 'no-space':
      return `${store} refused writes${when}: ${nuance === 'disk' ? 'its disk is full' : 'its space quota is used up'}`;
    case 'locked':
      return `${store} failed requests${when}: the database is locked`;
    case 'corrupt':
      return `${store} failed requests${when}: its data is corrupt`;
    case 'no-quorum': {
      const isPresent = facts.isOngoing && !when.startsWith(' between');
      const had = isPresent ? `${(facts.onlyOf?.length ?? 1) > 1 ? 'have' : 'has'} had` : 'had';
      const lack = facts.onlyOf
        ? `${whoOf(facts.onlyOf)} ${had} no leader${when} and ${isPresent ? 'cannot' : 'could not'} reach a quorum`
        : mayBeElection(outage)
          ? `etcd ${isPresent ? 'has' : 'had'} no leader${when}`
          : `etcd ${had} no quorum${when}`;
      return `${lack}${becauseOfMissing(facts)}`;
    }
    case 'leader-election':
      return `etcd failed requests${when}: it had no leader, or was changing it`;
    case 'certificate-rejected':
      return `${peer} rejected the apiserver's client certificate${nuance === 'expired' ? ' as expired' : ''}${when}`;
    default: {
      const why = because(cause) || (facts.error && `: ${facts.error}`);
      if (wasWaitedOut) return `A start waited for ${peer}${when}, which then answered`;
      if (wasStopped) return `${peer} was told to stop, and the apiserver could not reach it${when}`;
      return isKine && subject === null
        ? `${store} failed requests${when}${why}`
        : `Connections to ${peer} failed${when}${why}`;
    }
  }
}

function becauseOfMissing({ missing, isOngoing }: OutageFacts): string {
  if (missing.length === 0) return '';
  const isPlural = missing.length > 1;
  const how = missing.every(({ connection }) => connection === 'refused')
    ? `${isOngoing ? (isPlural ? 'refuse' : 'refuses') : 'refused'} connections`
    : `${isOngoing ? (isPlural ? 'are' : 'is') : isPlural ? 'were' : 'was'} out of reach`;
  const names = missing.map(({ name }) => name);
  return `, because member${isPlural ? 's' : ''} ${listOf(names, 3)} ${how}`;
}
