import type { Calendar } from '../../case/calendar';
import type { Case } from '../../case/case';
import { flagRequests } from '../../case/evidence';
import { groupBy } from '../../common/rows';
import { countOf, formatCount, formatDuration, listOf, times } from '../../common/words';
import { eachMatch, eachRow, type Work } from '../../common/work';
import type { Incident, Sentence } from '../../model/incident';
import { Affected, listLeaders } from '../affected';
import { describeWorst, slowDisksIn } from '../etcd/slow-disks';
import { duringAll, type IncidentKind, lengthOf } from '../kind';
import { because, checks } from './checks';
import { findStalls, type StallFacts, victimsOf } from './find';
import { dependenciesOfStall, faultsOfStall, groupStalls, harmOfStall } from './harm';
import { describeLateness, headline, linesOf, slowestAnswerOf } from './headline';
import { stalledTime } from './stalled-time';
import { describeLeaseConcern, isWorrying, LeaseWatch } from './leases';

declare module '../../model/incident' {
  interface KindNames {
    'storage-stall': true;
  }
}

type Stall = Incident<StallFacts>;

export const STORAGE_STALL: IncidentKind<StallFacts> = {
  name: 'storage-stall',
  reference: {
    explanation:
      "Writes and quorum reads waited for storage at the same time, while reads from the watch cache stayed fast. A Txn step of 400 ms proves it, and so do small requests of unrelated clients that were slow together. Overlap alone does not, and nor do lists that are slow by their own size. Where only error lines show it, its window is called approximate. Only etcd's log gives a cause, and a slow link to etcd or a frozen etcd leaves none.",
    check: "Add etcd's log of that time to the case, and look at etcd_disk_wal_fsync_duration_seconds.",
    causes: {
      disk: 'etcd logged `slow fdatasync`. It does so only from 1 s, and a process that freezes inside a sync logs it too.',
      defragmentation: 'A member was being defragmented.',
      'leader-election': 'etcd lost its leader, or had none.',
      network: 'A peer timed out or had no route.',
      load: 'Large reads kept ending, and took half of the time or more.',
    },
  },
  find: findStalls,
  withNames,
  isSubjectLocal: true,
  causes: faultsOfStall,
  follows: dependenciesOfStall,
  harm: harmOfStall,
  groupRepeats: groupStalls,
  title,
  describe,
  headline,
  checks,
  details: ({ facts }) => ({
    nodes: facts.nodes,
    requests: facts.requests,
    internalOperations: facts.internal,
    leases: facts.victims?.leases,
    duringStartUp: facts.isDuringStartUp,
    approximate: facts.shownBy === 'errors',
  }),
  nameGroup: (count) => countOf(count, 'storage stall'),
  describeGroup,
  remarkOn: remarkOnLeases,
};

function withNames(stall: Stall, theCase: Case): Stall {
  if (stall.facts.victims) return stall;
  const lines = linesOf([stall]);
  const named = {
    victims: victimsOf(theCase, stall.evidence),
    slowDisks: slowDisksIn(theCase, lines),
    slowestAnswerMs: slowestAnswerOf(theCase, lines),
  };
  return { ...stall, facts: { ...stall.facts, ...named } };
}

function title({ startMs, endMs, evidence, facts }: Stall): string {
  const name = facts.isDuringStartUp ? 'Storage stall during start-up' : 'Storage stall';
  if (facts.shownBy === 'errors')
    return `${name} (approximate): ${countOf(evidence.messages?.length ?? 0, 'late call')} to storage`;
  const parts = [...describeCaught(facts), ...(facts.renewals > 0 ? [countOf(facts.renewals, 'lease renewal')] : [])];
  return `${name}, ${formatDuration(facts.undatedMs || endMs - startMs)}: ${parts.join(', ')}`;
}

function describe({ cause, startMs, endMs, evidence, facts }: Stall, calendar: Calendar): string[] {
  const { nodes, failedTxns, failedRequests, victims, shownBy } = facts;
  const { leases = [], leaseConcern } = victims ?? {};
  const isNamed = nodes.length > (shownBy === 'errors' ? 1 : 0);
  const where = `${isNamed ? ` on ${listOf(nodes, 5)}` : ''}${facts.isDuringStartUp ? ' during start-up' : ''}`;
  const why = because(cause) + describeWorst(facts.slowDisks);
  if (shownBy === 'errors') {
    return [
      `${describeLateness(facts.slowestAnswerMs)}${where}${calendar.during(startMs, endMs)}${why}, going by ` +
        `${countOf(evidence.messages?.length ?? 0, 'line')} on slow or timed-out storage calls; the window is approximate, as no trace covers it.`,
      ...(victims?.resources.total ? [`The slow calls were for ${listLeaders(victims.resources)}.`] : []),
    ];
  }
  if (facts.undatedMs > 0) {
    return [
      `Storage took ${facts.requests > 1 ? 'up to ' : ''}${formatDuration(facts.undatedMs)} to answer ${countOf(facts.requests, 'write')}${where}.`,
      'Those traces have lost their headers, so the log does not say when, or for whom.',
    ];
  }
  const clients = victims ? listLeaders(victims.clients) : '';
  const failures =
    failedRequests > 0 ? formatCount(failedRequests) : failedTxns > 0 ? countOf(failedTxns, 'write') : '';
  const failed = failures && `, and ${failures} failed`;
  return [
    `Storage stalled for ${formatDuration(endMs - startMs)}${where} from ${calendar.timeOf(startMs)}${why}, holding up ` +
      `${listOf(describeCaught(facts))}${clients && ` (${clients})`}${failed}.`,
    shownBy === 'reads' && 'No write shows it, but the reads were released together.',
    leases.length > 0 && `${leases.length > 1 ? 'Leases' : 'Lease'} caught: ${listOf(leases, 6)}.`,
    leaseConcern !== undefined && describeLeaseConcern(leaseConcern),
  ].filter((sentence) => sentence !== false);
}

/** "5 requests" and "2 internal operations", whichever there are. */
function describeCaught({ requests, internal }: { requests: number; internal: number }): string[] {
  return [
    ...(requests > 0 ? [countOf(requests, 'request')] : []),
    ...(internal > 0 ? [countOf(internal, 'internal operation')] : []),
  ];
}

function* describeGroup(stalls: Stall[], theCase: Case): Work<string> {
  const { calendar } = theCase;
  const { periods, totalMs } = yield* stalledTime(stalls);
  const when = duringAll(stalls, calendar);
  const nodes = new Set<string>();
  let [longest, atStartUp, approximate] = [stalls[0], 0, 0];
  yield* eachRow(stalls.length, (at) => {
    const stall = stalls[at];
    for (const node of stall.facts.nodes) nodes.add(node);
    atStartUp += Number(stall.facts.isDuringStartUp);
    approximate += Number(stall.facts.shownBy === 'errors');
    if (lengthOf(stall) > lengthOf(longest)) longest = stall;
  });
  const lines = linesOf(stalls);
  const worst = describeWorst(slowDisksIn(theCase, lines));
  // Apiservers that wait for the same etcd see one stall.
  function* countOfStalls(some: Stall[]): Work<number> {
    return nodes.size > 1 || approximate === stalls.length ? (yield* stalledTime(some)).periods : some.length;
  }
  const why: string[] = [];
  for (const [cause, same] of yield* groupBy(stalls, (stall) => stall.cause))
    if (cause !== null)
      why.push(`${times(yield* countOfStalls(same))}${because(cause)}${cause === 'disk' ? worst : ''}`);
  const unseen = yield* countOfStalls(stalls.filter(({ cause, facts }) => cause === null && facts.storageLog === null));
  const gap = unseen > 0 ? `, and ${times(unseen)} at a time that etcd's logs do not cover` : '';
  const reasons = why.length > 0 ? `; ${listOf(why)}${gap}` : '';
  if (approximate === stalls.length)
    return `${describeLateness(slowestAnswerOf(theCase, lines))} in ${countOf(periods, 'period')}${when}, going by slow or timed-out storage calls, so the windows are approximate${reasons}.`;

  const where =
    nodes.size > 1 ? ` as seen by ${nodes.size} apiservers` : Array.from(nodes, (node) => ` on ${node}`).join('');
  const early =
    atStartUp === 0 ? '' : atStartUp === stalls.length ? ' during start-up' : ` (${times(atStartUp)} during start-up)`;
  const count = nodes.size > 1 ? periods : stalls.length;
  const length =
    count === 1 || lengthOf(longest) === 0
      ? formatDuration(totalMs)
      : `${formatDuration(totalMs)} in all and at most ${formatDuration(lengthOf(longest))} (from ${calendar.timeOf(longest.startMs)})`;
  const affected = new Affected(theCase);
  yield* eachMatch(yield* flagRequests(theCase, stalls), 1, (row) => affected.add(row));
  const resource = affected.resources.top(1).find(({ count }) => count * 2 > affected.requests + affected.internal);
  const caught = `${listOf(describeCaught(affected))}${resource ? `, mostly for ${resource.name}` : ''}`;
  return `Storage stalled ${times(count)}${where}${early}${when}, for ${length}, holding up ${caught}${reasons}.`;
}

/** A run of failed renewals can span several stalls, so the requests of all are looked at together. */
function* remarkOnLeases(stalls: Stall[], theCase: Case): Work<Sentence | undefined> {
  const watch = new LeaseWatch(theCase);
  yield* eachMatch(yield* flagRequests(theCase, stalls), 1, (row) => watch.add(row));
  const concern = watch.worst();
  if (!concern) return undefined;
  return {
    text: describeLeaseConcern(concern),
    severity: isWorrying(concern) ? stalls[0].severity : 'info',
    evidence: concern.evidence,
    incident: undefined,
  };
}
