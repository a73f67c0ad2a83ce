import type { Calendar } from '../../case/calendar';
import type { Case } from '../../case/case';
import { groupBy, sumOf } from '../../common/rows';
import { countOf, formatCount, formatDuration, listOf, shellWord, times } from '../../common/words';
import { causeByCode } from '../../formats/causes';
import type { Incident } from '../../model/incident';
import { because } from '../failures';
import { duringAll, type IncidentKind, listSubjects } from '../kind';
import { GET_APISERVER_LOG } from '../traffic/other-logs';
import { findAuditedOutages } from './audited';
import { type FailedCalls, findWebhookOutages } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'webhook-outage': true;
  }
}

type Outage = Incident<FailedCalls>;

/** An installer retries a few times. More than this, and others were turned away too. */
const MAX_RACE_REJECTIONS = 20;

export const WEBHOOK_OUTAGE: IncidentKind<FailedCalls> = {
  name: 'webhook-outage',
  reference: {
    explanation:
      'Calls to one admission webhook failed. Successful calls are not logged, so no recovery is claimed. It is a likely install race if its Service was created within two minutes of all its failures, and each was `service-missing`, `no-endpoints` or `refused`. A race that rejects up to 20 calls does no harm.',
    check: 'Follow the check of its cause. If it failed open, look over the objects that were written meanwhile.',
  },
  *find(theCase) {
    return (yield* findWebhookOutages(theCase)).concat(yield* findAuditedOutages(theCase));
  },
  isScattered: true,
  causes: ({ facts }) => (facts.closed > 0 ? ['server-errors'] : []),
  harm: ({ facts: { calls, closed, isInstallRace } }) =>
    isInstallRace && closed <= MAX_RACE_REJECTIONS ? {} : { failures: closed, errors: calls },
  // One server usually answers for several webhooks.
  groupRepeats: (roots) => groupBy(roots, ({ subject, facts }) => `${facts.closed > 0} ${facts.service || subject}`),
  title: ({ subject, facts: { calls, closed, isInstallRace } }) =>
    `Webhook ${subject} failed ${closed > 0 ? 'closed' : 'open'}: ${countOf(closed || calls, 'call')}${isInstallRace ? ', likely an install race' : ''}`,
  describe,
  headline,
  checks,
  details: ({ facts }, calendar) => ({
    failures: facts.calls,
    failedClosed: facts.closed,
    causes: facts.causes,
    service: facts.service || null,
    serviceAllocated: calendar.stampOf(facts.allocatedMs),
    installRace: facts.isInstallRace,
  }),
  nameGroup: (count, { facts }) =>
    `${countOf(count, 'webhook')} failing ${facts.closed > 0 ? 'closed' : 'open'}${facts.isInstallRace && (count === 1 || facts.closed === 0) ? ' around an install' : ''}`,
  describeGroup,
};

function describe(outage: Outage, calendar: Calendar): string[] {
  const { calls, closed, service, allocatedMs, isInstallRace, endsLog } = outage.facts;
  const open = calls - closed;
  const how = listOf([
    ...(closed > 0 ? [`closed ${times(closed)}`] : []),
    ...(open > 0 ? [`open ${times(open)}`] : []),
  ]);
  const effect =
    closed === 0
      ? `${open === 1 ? 'that request' : 'those requests'} went ahead without it`
      : open === 0
        ? `${closed === 1 ? 'that request was' : 'those requests were'} rejected`
        : 'requests were rejected';
  const race = isInstallRace ? `; it looks like an install race, as ${describeAllocation(outage)}` : '';
  return [
    `Webhook ${outage.subject} failed ${how}${calendar.during(outage.startMs, outage.endMs)} (${describeCauses(outage)}), so ${effect}${race}.`,
    ...(!isInstallRace && !Number.isNaN(allocatedMs)
      ? [`Its Service ${service} was created at ${calendar.timeOf(allocatedMs, 's')}.`]
      : []),
    endsLog
      ? 'The log ends on its last failure, so recovery is unknown.'
      : 'Successful calls are not logged, so the log does not show whether or when it recovered.',
  ];
}

function headline(worst: Outage, group: Outage[]): string {
  const { closed, isInstallRace } = worst.facts;
  const calls = sumOf(group, ({ facts }) => facts.closed || facts.calls);
  const who = group.length === 1 ? `Webhook ${worst.subject}` : `Webhooks ${listSubjects(group)}`;
  const effect = closed > 0 ? `closed, rejecting ${countOf(calls, 'call')}` : `open ${times(calls)}`;
  if (group.every(({ facts }) => facts.isInstallRace))
    return `${who} failed ${effect}, in what looks like an install race`;
  return `${who} failed ${effect}${group.every(({ cause }) => cause === worst.cause) && !isInstallRace ? because(worst.cause) : ''}`;
}

function describeCauses({ facts }: Outage): string {
  const words = facts.causes.map((code) => causeByCode(code).words);
  if (words.length === 0) return 'the audit log does not say why';
  return words.length > 3 ? listOf(words, 3) : words.join(', then ');
}

function describeAllocation({ startMs, endMs, facts: { allocatedMs } }: Outage): string {
  if (allocatedMs <= startMs)
    return `its Service was created ${formatDuration(startMs - allocatedMs)} before the first failure`;
  if (allocatedMs <= endMs)
    return `its Service was created only ${formatDuration(endMs - allocatedMs)} before the last failure`;
  return `its Service was created only ${formatDuration(allocatedMs - endMs)} later`;
}

function checks({ facts: { calls, closed, causes, service, isInstallRace } }: Outage): string[] {
  const [namespace, name = ''] = service.split('/');
  return [
    isInstallRace &&
      "If this was an install, make it wait for the webhook's pods before it applies anything that the webhook checks.",
    causes.length === 0 && `The apiserver's own log says why the calls failed. ${GET_APISERVER_LOG}`,
    ...causes.map((code) => causeByCode(code).check),
    service !== '' &&
      `Run \`kubectl -n ${shellWord(namespace, 'NAMESPACE')} get endpointslices -l kubernetes.io/service-name=${shellWord(name, 'SERVICE')}\`.`,
    closed < calls && 'Look over the objects written meanwhile: this webhook did not change or check them.',
  ].filter((check) => check !== false);
}

function describeGroup(outages: Outage[], { calendar }: Case): string {
  const { closed, isInstallRace } = outages[0].facts;
  const callsOf = ({ facts }: Outage): number => facts.closed || facts.calls;
  const names = outages
    .slice(0, 3)
    .map((outage) => `${outage.subject} (${times(callsOf(outage))}: ${describeCauses(outage)})`);
  const effect =
    closed > 0
      ? 'so those requests were rejected'
      : isInstallRace
        ? 'each around the creation of its Service, which looks like an install race'
        : 'so those requests went ahead without them';
  return (
    `${formatCount(outages.length)} webhooks failed ${closed > 0 ? 'closed' : 'open'} on ${countOf(sumOf(outages, callsOf), 'call')}` +
    `${duringAll(outages, calendar)}, ${effect}: ${listOf(names, 3, outages.length)}.`
  );
}
