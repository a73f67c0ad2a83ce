import type { Case } from '../case/case';
import { countOf, formatDuration, formatPercent, listOf, times } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { SLOW_REQUEST_MS, Trait } from '../model/request';
import { type Leaders, listLeaders, MOST_NAMED } from './affected';
import { duringAll, type Found, type IncidentKind, lengthOf } from './kind';
import { GET_AUDIT_LOG } from './traffic/other-logs';
import { rowsBetween } from './traffic/periods';
import { nameSender, rankBy, senderOf } from './traffic/senders';
import { findSurges, type Surge } from './traffic/surges';

declare module '../model/incident' {
  interface KindNames {
    overload: true;
  }
}

/** A harmless surge that recurs more often than this is the sender's routine. */
const MAX_HARMLESS = 3;

type Load = Pick<Surge, 'sender' | 'requests' | 'share' | 'ask' | 'asked' | 'harmed' | 'isOfTraces'> & {
  /** Whose requests were harmed, the most first. */
  victims: Leaders;
  /** Of those requests. */
  longestWaitMs: number;
};

export const OVERLOAD: IncidentKind<Load> = {
  name: 'overload',
  reference: {
    explanation:
      'One client held most of the time spent in requests, and far more than it usually does, with slow lists or a flood that harmed others. A client that lists all day, sends many cheap requests or is held up by a stall is not blamed. The audit log names its user, and HTTP lines or traces only its program.',
    check:
      'Have that client watch, or list in pages. Meanwhile give it a FlowSchema that leads to a priority level with few seats.',
  },
  find: findOverloads,
  causes: () => ['busy-apiserver'],
  harm: (overload) =>
    overload.severity === 'info' ? {} : { waitingMs: lengthOf(overload), longestWaitMs: overload.facts.longestWaitMs },
  title: ({ facts }) => `Overload by ${nameSender(facts.sender)}: ${countOf(facts.requests, 'request')}`,
  describe: (overload, calendar) => {
    const { startMs, facts } = overload;
    const wait = facts.longestWaitMs >= SLOW_REQUEST_MS ? `, waiting up to ${formatDuration(facts.longestWaitMs)}` : '';
    const whose = listLeaders(facts.victims) || 'others';
    const harm = facts.harmed > 0 ? `, and ${countOf(facts.harmed, 'small request')} of ${whose} suffered${wait}` : '';
    return [
      `From ${calendar.timeOf(startMs, 's')}, ${describeAsk(overload)}; that was ${formatPercent(facts.share, 1)} of ` +
        `the time spent in ${facts.isOfTraces ? 'slow ' : ''}requests${harm}.`,
      ...(facts.isOfTraces ? ['Only requests of 500 ms or more are traced, so it probably made more.'] : []),
    ];
  },
  headline: (overload) => `One client overloaded the apiserver: ${describeAsk(overload)}`,
  checks: ({ facts: { ask } }) => [
    ask.verb === 'list'
      ? 'Have that client watch instead of listing, or list in pages and with selectors.'
      : 'Find out what made that client send so much more, such as a loop of retries.',
    'Meanwhile, give it a FlowSchema that leads to a priority level with few seats.',
    ...(ask.user === '' ? [`The audit log would name its user. ${GET_AUDIT_LOG}`] : []),
  ],
  details: ({ facts: { requests, share, ask, harmed, victims } }) => ({
    requests,
    user: ask.user || null,
    client: ask.client || null,
    verb: ask.verb,
    resource: ask.resource,
    shareOfTime: Number(share.toFixed(3)),
    otherRequestsHarmed: harmed,
    victims: victims.names,
  }),
  nameGroup: (count) => countOf(count, 'overload by one client', 'overloads by one client'),
  describeGroup: (group, { calendar }) =>
    `The apiserver was overloaded ${times(group.length)}${duringAll(group, calendar)}, by ` +
    `${listOf([...new Set(group.map(({ facts }) => nameSender(facts.sender)))], 3)}; at worst ${describeAsk(group[0])}.`,
};

/** "tools/scan listed all configmaps 125 times in 7 s, without a limit". */
function describeAsk({ startMs, endMs, facts: { sender, ask, asked, isOfTraces } }: Incident<Load>): string {
  const { verb, resource, namespace, traits } = ask;
  const [who, within] = [nameSender(sender), `in ${formatDuration(endMs - startMs)}`];
  if (verb !== 'list') return `${who} sent ${countOf(asked, `${verb} request`)} for ${resource} ${within}`;
  const isWhole = !(traits & (Trait.Selected | Trait.Limited | Trait.QueryUnknown)) && namespace === '';
  const limit = traits & (Trait.Limited | Trait.QueryUnknown) ? '' : ', without a limit';
  return `${who} listed ${isWhole ? 'all ' : ''}${resource} ${isOfTraces ? 'at least ' : ''}${times(asked)} ${within}${limit}`;
}

function* findOverloads(theCase: Case): Work<Found<Load>[]> {
  const surges = yield* findSurges(theCase);
  const matters = (surge: Surge): boolean => surge.harmed > 0 || surge.isHeavy;
  const harmless = rankBy(
    surges.filter((surge) => surge.harmed === 0),
    ({ sender }) => sender,
  );
  const routine = new Set(harmless.filter(({ count }) => count > MAX_HARMLESS).map(({ name }) => name));
  return surges
    .filter((surge) => surge.harmed > 0 || !routine.has(surge.sender))
    .map((surge) => {
      const { sender, startMs, endMs, requests, share, ask, asked, harmed, isOfTraces, slow } = surge;
      const table = theCase.requests;
      const own = rowsOfSender(theCase, surge);
      const names = rankBy(surge.victims, (row) => nameSender(senderOf(table.shapeOf(row)))).map(({ name }) => name);
      const victims = { names: names.slice(0, MOST_NAMED), total: names.length };
      const longestWaitMs = surge.victims.reduce((max, row) => Math.max(max, table.totalMs[row] || 0), 0);
      return {
        severity: matters(surge) ? 'warning' : 'info',
        subject: ask.user || (slow.length > 0 && table.nameOf(slow[0], 'userAgent')) || sender,
        startMs,
        endMs,
        evidence: table.cite(
          [...new Set([...own, ...surge.victims])].sort((a, b) => table.timeMs[a] - table.timeMs[b]),
        ),
        victims: table.cite(surge.victims),
        anchor: table.evidenceOf(own[0]),
        facts: { sender, requests, share, ask, asked, harmed, isOfTraces, victims, longestWaitMs },
      };
    });
}

function rowsOfSender({ requests }: Case, { sender, startMs, endMs, slow }: Surge): number[] {
  if (slow.length > 0) return slow;
  // Of fast requests only a sample is kept, and always a sender's first.
  const own = rowsBetween(requests, -Infinity, endMs + 1000).filter(
    (row) => senderOf(requests.shapeOf(row)) === sender,
  );
  const within = own.filter((row) => requests.timeMs[row] >= startMs);
  return within.length > 0 ? within : own.slice(-1);
}
