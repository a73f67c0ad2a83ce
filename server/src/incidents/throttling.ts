import type { Case } from '../case/case';
import type { Requests } from '../case/requests/requests';
import { selectRows, splitAtGaps, sumOf } from '../common/rows';
import { countOf, formatCount, listOf } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { Trait } from '../model/request';
import { duringAll, type Found, type IncidentKind } from './kind';
import { hasTraffic } from './traffic/needs';
import { GET_AUDIT_LOG } from './traffic/other-logs';
import { rowsBetween, sumsBetween } from './traffic/periods';
import { nameSender, rankBy, senderOf } from './traffic/senders';

declare module '../model/incident' {
  interface KindNames {
    throttling: true;
  }
}

/** A client that is told to retry does so within 8 s. */
const GAP_MS = 10_000;
/** Fewer rejections are a blip that clients retry, unless they are this share of all requests. */
const MANY = { requests: 10, share: 0.25 };

interface Rejections {
  sender: string;
  knowsUser: boolean;
  requests: number;
  /** Of those, the sender's. */
  own: number;
  priorityLevels: string[];
  hasHttpLines: boolean;
}

export const THROTTLING: IncidentKind<Rejections> = {
  name: 'throttling',
  reference: {
    explanation:
      'Priority and fairness, or the in-flight limit, rejected requests with HTTP 429. The subject is the client most rejected, which need not be the one that filled the priority level. It takes an audit log or HTTP lines.',
    check: 'See who fills that level with `kubectl get --raw /debug/api_priority_and_fairness/dump_priority_levels`.',
  },
  find: findThrottling,
  // Requests that wait keep their seats.
  follows: () => [{ on: ['busy-apiserver', 'stalled-storage', 'no-storage'], afterMs: 1000 }],
  harm: ({ facts }) => ({ failures: facts.requests }),
  consequence: (group) => `${countOf(addUp(group).requests, 'request')} met HTTP 429`,
  title: ({ facts }) => `Throttling of ${nameSender(facts.sender)}: ${countOf(facts.requests, 'request')} rejected`,
  describe: ({ startMs, endMs, facts }, calendar) => [
    `${describe(facts)}${calendar.during(startMs, endMs)}.`,
    'They were turned away before they ran, as their share of the apiserver was used up.',
  ],
  headline: (_, group) => describe(addUp(group)),
  checks: ({ facts: { priorityLevels, hasHttpLines, knowsUser } }) =>
    [
      'See who fills that priority level with `kubectl get --raw /debug/api_priority_and_fairness/dump_priority_levels`.',
      'Have the client send less at once, or give its priority level more shares or a queue.',
      priorityLevels.length === 0 &&
        !hasHttpLines &&
        "The apiserver's HTTP lines would name the priority level. Turn them on with --vmodule=httplog=3.",
      !knowsUser && `The audit log would name the user. ${GET_AUDIT_LOG}`,
    ].filter((check) => check !== false),
  details: ({ facts }) => ({ requests: facts.requests, ofSubject: facts.own, priorityLevels: facts.priorityLevels }),
  nameGroup: (count) => countOf(count, 'period of throttling', 'periods of throttling'),
  describeGroup: (group, { calendar }) =>
    `${describe(addUp(group))} in ${group.length} periods${duringAll(group, calendar)}.`,
};

function describe({ sender, requests, own, priorityLevels }: Rejections): string {
  const whose =
    own === requests ? ` of ${nameSender(sender)}` : `, ${formatCount(own)} of them from ${nameSender(sender)},`;
  const level = priorityLevels.length > 0 ? ` at priority level ${listOf(priorityLevels, 2)}` : '';
  return `${countOf(requests, 'request')}${whose} ${requests === 1 ? 'was' : 'were'} throttled (HTTP 429)${level}`;
}

function addUp(group: readonly Incident<Rejections>[]): Rejections {
  const all = group.map(({ facts }) => facts);
  const [most] = rankBy(
    all,
    ({ sender }) => sender,
    ({ own }) => own,
  );
  const priorityLevels = [...new Set(all.flatMap((facts) => facts.priorityLevels))];
  return { ...most.first, own: most.count, requests: sumOf(all, ({ requests }) => requests), priorityLevels };
}

function* findThrottling(theCase: Case): Work<Found<Rejections>[]> {
  if (!hasTraffic(theCase)) return [];
  const { requests } = theCase;
  const { sums, shapes } = requests;
  const isThrottled = (shape: number): boolean => (shapes[shape].traits & Trait.Throttled) !== 0;
  const throttled = yield* selectRows(sums.length, (row) => isThrottled(sums.shape[row]));
  const found: Found<Rejections>[] = [];
  for (const period of yield* splitAtGaps(throttled, sums.second, GAP_MS)) {
    const [fromMs, toMs] = [sums.second[period[0]], sums.second[period[period.length - 1]] + 1000];
    // A request waits in a queue for a minute at most.
    const cited = rowsBetween(requests, fromMs - 60_000, toMs).filter(
      (row) => isThrottled(requests.shape[row]) && requests.endOf(row) >= fromMs - 1,
    );
    if (cited.length > 0) found.push(describePeriod(requests, period, cited));
    yield;
  }
  return found;
}

function describePeriod(requests: Requests, period: number[], cited: number[]): Found<Rejections> {
  const { sums, shapes, servers } = requests;
  const senders = rankBy(
    period,
    (row) => senderOf(shapes[sums.shape[row]]),
    (row) => sums.count[row],
  );
  const { name: sender, count: own, first } = senders[0];
  const { user } = shapes[sums.shape[first]];
  const example = cited.find((row) => senderOf(requests.shapeOf(row)) === sender) ?? cited[0];
  const rejected = sumOf(senders, ({ count }) => count);
  const startMs = requests.timeMs[cited[0]];
  const endMs = cited.reduce((max, row) => Math.max(max, requests.endOf(row)), startMs);
  const all = sumOf(sumsBetween(requests, startMs - GAP_MS, endMs + GAP_MS), (row) => sums.count[row]);
  const levels = rankBy(cited, (row) => requests.nameOf(row, 'priorityLevel')).map(({ name }) => name);
  return {
    severity: rejected >= MANY.requests || rejected >= MANY.share * all ? 'warning' : 'info',
    subject: user || requests.nameOf(example, 'userAgent') || null,
    startMs,
    endMs,
    evidence: requests.cite(cited),
    facts: {
      sender,
      knowsUser: user !== '',
      requests: rejected,
      own,
      priorityLevels: levels.filter(Boolean),
      hasHttpLines: servers[sums.server[first]].hasHttpLines,
    },
  };
}
