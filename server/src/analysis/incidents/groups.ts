// One sentence for all the incidents of a sort.
import type { Incident, IncidentKind } from '../../model/incident';
import type { Context } from '../context';
import { groupBy, partitionPoint } from '../rows';
import { countOf, formatCount, formatDuration, listOf, times } from '../words';
import { eachRow, type Work } from '../work';
import { type Affected, AffectedCount, describeCaught, namesOf } from './affected';
import { mergeStalls, StorageStall } from './storage-stall';
import { WebhookOutage } from './webhook-outage';

/** The most serious come first, and can hold hundreds of traces each. */
const INCIDENTS_A_STEP = 128;

/** Incidents that share a sentence. */
export interface Group {
  /** Most serious first. */
  incidents: Incident[];
  startMs: number;
  endMs: number;
  /** Whom they held up, if they are stalls. */
  affected: Affected;
}

/** Also sets `isExplained` for each trace that belongs to an incident. */
export function* groupIncidents(context: Context, ranked: Incident[], isExplained: Uint8Array): Work<Group[]> {
  const { traces, waits } = context.index;
  const groups: Group[] = [];
  for (const incidents of (yield* groupBy(ranked, topicOf)).values()) {
    // A request that retried is in one stall for each of its waits at most.
    const count = new AffectedCount(context, incidents[0] instanceof StorageStall ? traces.length + waits.length : 0);
    const period = { startMs: Infinity, endMs: -Infinity };
    yield* eachRow(
      incidents.length,
      (at) => {
        const incident = incidents[at];
        period.startMs = Math.min(period.startMs, incident.startMs);
        period.endMs = Math.max(period.endMs, incident.endMs);
        const { traceRows } = incident;
        for (let position = 0; position < traceRows.length; position++) isExplained[traceRows[position]] = 1;
        if (incident instanceof StorageStall) count.add(traceRows);
      },
      INCIDENTS_A_STEP,
    );
    groups.push({ incidents, ...period, affected: count.result() });
  }
  return groups;
}

function topicOf(incident: Incident): string {
  if (incident instanceof WebhookOutage)
    return incident.closed > 0 ? 'closed' : incident.isInstallRace ? 'race' : 'open';
  if (incident instanceof StorageStall)
    return incident.isApproximate ? 'untraced' : incident.isDuringStartUp ? 'start-up' : 'stall';
  return incident.kind;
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
export function nameGroup(group: Incident[]): string {
  const [worst] = group;
  const policy =
    worst instanceof WebhookOutage &&
    (worst.closed > 0 ? 'closed' : worst.isInstallRace ? 'open around an install' : 'open');
  const noun = policy ? `webhook failing ${policy}` : NOUNS[worst.kind];
  return countOf(group.length, noun, noun.replace(/^(webhook|run)\b|$/, '$1s'));
}

export function* describeGroup(context: Context, { incidents: group, startMs, endMs, affected }: Group): Work<string> {
  const [worst] = group;
  if (group.length === 1) return worst.account()[0];
  const when = context.during(startMs, endMs);
  const sum = (key: string): number => group.reduce((total, incident) => total + Number(incident.details()[key]), 0);
  const names = (): string =>
    listOf(
      group.map((incident) => incident.subject ?? 'unnamed'),
      3,
    );
  switch (worst.kind) {
    case 'webhook-outage':
      return describeOutages(group as WebhookOutage[], when);
    case 'storage-stall':
      return yield* describeStalls(context, group as StorageStall[], affected, when);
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
      return `The log shows ${nameGroup(group)}${when}: ${names()}.`;
  }
}

function describeOutages(outages: WebhookOutage[], when: string): string {
  const [{ closed, isInstallRace }] = outages;
  const callsOf = (outage: WebhookOutage): number => outage.closed || outage.rows.length;
  const calls = outages.reduce((total, outage) => total + callsOf(outage), 0);
  const names = outages.map((outage, at) =>
    at < 3 ? `${outage.subject} (${times(callsOf(outage))}: ${outage.describeCauses()})` : '',
  );
  const effect =
    closed > 0
      ? 'so those requests were rejected'
      : isInstallRace
        ? 'each around the creation of its Service, which looks like an install race'
        : 'so those requests went ahead without them';
  return `${formatCount(outages.length)} webhooks failed ${closed > 0 ? 'closed' : 'open'} on ${countOf(calls, 'call')}${when}, ${effect}: ${listOf(names, 3)}.`;
}

function* describeStalls(context: Context, stalls: StorageStall[], affected: Affected, when: string): Work<string> {
  const { periods, totalMs } = yield* mergeStalls(stalls);
  if (stalls[0].isApproximate) {
    return `Storage answered late or not at all in ${countOf(periods, 'period')}${when}, going by slow or timed-out etcd calls; the windows are approximate, as no trace covers them.`;
  }
  // Within one severity the longest comes first.
  const milder = partitionPoint(stalls.length, (at) => stalls[at].severity === stalls[0].severity);
  const longest = stalls[milder]?.durationMs > stalls[0].durationMs ? stalls[milder] : stalls[0];
  const { labelOf } = context.writers;
  const hosts = [...(yield* groupBy(stalls, (stall) => labelOf[stall.stream])).keys()];
  const where = `${hosts.length > 1 ? ` as seen by ${hosts.length} apiservers` : hosts[0] && ` on ${hosts[0]}`}${stalls[0].isDuringStartUp ? ' during start-up' : ''}`;
  const length =
    periods === 1
      ? formatDuration(totalMs)
      : `${formatDuration(totalMs)} in all and at most ${formatDuration(longest.durationMs)} (from ${context.timeOf(longest.startMs)})`;
  const { requests, internal, resources, clients } = affected;
  const victims = [
    listOf(describeCaught(affected)),
    resources[0]?.count * 2 > requests + internal && `mostly for ${resources[0].name}`,
    clients.length > 0 && `from ${listOf(namesOf(clients), 3)}`,
  ];
  return `Storage stalled ${times(periods)}${where}${when}, for ${length}, holding up ${victims.filter(Boolean).join(', ')}.`;
}
