// One sentence for all the incidents of a sort. That for stalls is in `stall-totals`.
import type { Incident, IncidentKind } from '../../model/incident';
import type { Context } from '../context';
import { countOf, formatCount, formatDuration, listOf, times } from '../words';
import { WebhookOutage } from './webhook-outage';

/** Incidents of one topic share a sentence. */
export function topicOf(incident: Incident): string {
  if (!(incident instanceof WebhookOutage)) return incident.kind;
  return incident.closed > 0 ? 'closed' : incident.isInstallRace ? 'race' : 'open';
}

const NOUNS: Record<IncidentKind, string> = {
  'storage-stall': 'storage stall',
  'webhook-outage': 'failing webhook',
  'slow-webhook': 'slow webhook',
  'conversion-webhook-outage': 'failing conversion webhook',
  'apiservice-unavailable': 'unavailable APIService',
  restart: 'restart',
  'slow-response': 'slowly served client',
  'request-timeout': 'run of request timeouts',
};

/** In a few words, such as "3 slow webhooks". */
export function nameGroup(worst: Incident, count: number): string {
  const policy =
    worst instanceof WebhookOutage &&
    (worst.closed > 0 ? 'closed' : worst.isInstallRace ? 'open around an install' : 'open');
  const noun = policy ? `webhook failing ${policy}` : NOUNS[worst.kind];
  return countOf(count, noun, noun.replace(/^(webhook|run)\b|$/, '$1s'));
}

/** `group` is most serious first. */
export function describeGroup(context: Context, group: Incident[]): string {
  const [worst] = group;
  if (group.length === 1) return worst.account()[0];
  const when = context.during(
    group.reduce((min, { startMs }) => Math.min(min, startMs), Infinity),
    group.reduce((max, { endMs }) => Math.max(max, endMs), -Infinity),
  );
  const sum = (key: string): number => group.reduce((total, incident) => total + Number(incident.details()[key]), 0);
  const names = (): string =>
    listOf(
      group.map((incident) => incident.subject ?? 'unnamed'),
      3,
    );
  switch (worst.kind) {
    case 'webhook-outage':
      return describeOutages(group as WebhookOutage[], when);
    case 'request-timeout':
      return `${countOf(sum('requests'), 'request')} timed out or lost their client${when}.`;
    case 'restart': {
      const unclean = group.length - sum('clean');
      const how =
        unclean === 0 ? 'each time after' : unclean === group.length ? 'never after' : `${times(unclean)} without`;
      return `The apiserver restarted ${times(group.length)}${when}, ${how} a clean shutdown.`;
    }
    case 'slow-webhook':
      return `${formatCount(group.length)} webhooks answered slowly on ${countOf(sum('calls'), 'call')}${when}, taking up to ${formatDuration(Number(worst.details().slowestMs))}: ${names()}.`;
    default:
      return `The log shows ${nameGroup(worst, group.length)}${when}: ${names()}.`;
  }
}

function describeOutages(outages: WebhookOutage[], when: string): string {
  const [{ closed, isInstallRace }] = outages;
  const callsOf = (outage: WebhookOutage): number => outage.closed || outage.rows.length;
  const calls = outages.reduce((total, outage) => total + callsOf(outage), 0);
  const names = outages
    .slice(0, 3)
    .map((outage) => `${outage.subject} (${times(callsOf(outage))}: ${outage.describeCauses()})`);
  const effect =
    closed > 0
      ? 'so those requests were rejected'
      : isInstallRace
        ? 'each around the creation of its Service, which looks like an install race'
        : 'so those requests went ahead without them';
  return `${formatCount(outages.length)} webhooks failed ${closed > 0 ? 'closed' : 'open'} on ${countOf(calls, 'call')}${when}, ${effect}: ${listOf(names, 3, outages.length)}.`;
}
