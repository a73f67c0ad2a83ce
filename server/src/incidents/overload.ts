import type { Case } from '../case/case';
import { countOf, formatDuration, formatPercent, listOf, times } from '../common/words';
import type { Work } from '../common/work';
import type { EvidenceRows, Incident } from '../model/incident';
import { Trait } from '../model/request';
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

type Load = Pick<Surge, 'sender' | 'requests' | 'share' | 'ask' | 'asked' | 'harmed' | 'isOfTraces'>;

export const OVERLOAD: IncidentKind<Load> = {
  name: 'overload',
  find: findOverloads,
  causes: () => ['busy-apiserver'],
  harm: (overload) => (overload.severity === 'info' ? {} : { waitingMs: lengthOf(overload) }),
  title: ({ facts }) => `Overload by ${nameSender(facts.sender)}: ${countOf(facts.requests, 'request')}`,
  describe: (overload, calendar) => {
    const { startMs, facts } = overload;
    const harm = facts.harmed > 0 ? `, and ${countOf(facts.harmed, 'small request')} of others suffered` : '';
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
  details: ({ facts: { requests, share, ask, harmed } }) => ({
    requests,
    user: ask.user || null,
    client: ask.client || null,
    verb: ask.verb,
    resource: ask.resource,
    shareOfTime: Number(share.toFixed(3)),
    otherRequestsHarmed: harmed,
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
      return {
        severity: matters(surge) ? 'warning' : 'info',
        subject: ask.user || (slow.length > 0 && theCase.requests.nameOf(slow[0], 'userAgent')) || sender,
        startMs,
        endMs,
        evidence: evidenceOfSurge(theCase, surge),
        facts: { sender, requests, share, ask, asked, harmed, isOfTraces },
      };
    });
}

function evidenceOfSurge({ requests }: Case, { sender, startMs, endMs, slow }: Surge): EvidenceRows {
  if (slow.length > 0) return requests.cite(slow);
  // Of fast requests only a sample is kept, and always a sender's first.
  const own = rowsBetween(requests, -Infinity, endMs + 1000).filter(
    (row) => senderOf(requests.shapeOf(row)) === sender,
  );
  const within = own.filter((row) => requests.timeMs[row] >= startMs);
  return requests.cite(within.length > 0 ? within : own.slice(-1));
}
