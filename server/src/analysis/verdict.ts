import { compareSeverity, type Finding, type Notice } from '../model/finding';
import type { Incident, IncidentKind, Sentence } from '../model/incident';
import type { Context } from './context';
import { firstEvidence } from './evidence';
import { clientsOf, namesOf, resourcesOf, traceRowsOf } from './incidents/affected';
import { coveredMs, describeCaught, describeSlowestLease, StorageStall } from './incidents/storage-stall';
import { times, WebhookOutage } from './incidents/webhook-outage';
import { TraceRole } from './index/tables';
import { countOf, formatCount, formatDuration, listOf } from './words';
import { inStretches, type Work } from './work';

const MAX_SENTENCES = 7;
/** Findings that an incident already speaks for. */
export const COVERED_BY_INCIDENTS = new Set([
  'request-timeout',
  'conversion-webhook-failure',
  'apiservice-failure',
  'etcd-deadline',
  'etcd-slow',
]);

/** A sentence that may have to make room, and then lives on as a few words in the last one. */
interface Candidate extends Sentence {
  weight: number;
  brief: string;
}

/** At most seven sentences, the most serious first. `incidents` and `findings` must be in that order too. */
export function* writeVerdict(
  context: Context,
  incidents: Incident[],
  findings: Finding[],
  notices: Notice[],
): Work<Sentence[]> {
  const candidates: Candidate[] = [];
  const topics = new Map<string, Incident[]>();
  for (const incident of incidents) {
    const topic = topicOf(incident);
    const group = topics.get(topic);
    if (group) group.push(incident);
    else topics.set(topic, [incident]);
  }
  for (const group of topics.values()) {
    candidates.push(describeGroup(context, group));
    yield;
  }
  const stalls = incidents.filter((incident) => incident.kind === 'storage-stall');
  const lease = describeSlowestLease(context, traceRowsOf(stalls));
  if (lease)
    candidates.push({
      ...describeGroup(context, [stalls[0]]),
      text: lease,
      brief: '',
      ...(lease.includes(' past ') ? { weight: 699 } : { severity: 'info', weight: 690 }),
    });
  const open = incidents.find((incident) => incident instanceof WebhookOutage && incident.endsLog);
  if (open) {
    const text = `The log ends on a failure of webhook ${open.subject}, so recovery is unknown.`;
    candidates.push({ ...describeGroup(context, [open]), text, severity: 'info', weight: 200, brief: '' });
  }
  yield;
  candidates.push(...describeFindings(context, findings), ...(yield* describeOtherTraces(context, incidents)));
  candidates.sort((a, b) => compareSeverity(a.severity, b.severity) || b.weight - a.weight);

  const limit = describeLimits(notices);
  const isQuiet = candidates.every((candidate) => candidate.severity === 'info' && !candidate.incident);
  const opening = isQuiet ? [describeQuiet(context, notices)] : [];
  const room = MAX_SENTENCES - limit.length - opening.length;
  // A side remark is the first to go.
  const kept =
    candidates.length > room
      ? candidates.filter((candidate) => candidate.brief !== '' || candidate.severity === 'error')
      : candidates;
  const shown = kept.length > room ? [...kept.slice(0, room - 1), summarize(kept.slice(room - 1))] : kept;
  if (!isQuiet) return [...shown, ...limit];
  // Where no incident was found, what could not be seen and what was slow all the same are the things to know.
  const slow = shown.filter((sentence) => sentence.evidence?.table === 'traces');
  return [...limit, ...slow, ...opening, ...shown.filter((sentence) => !slow.includes(sentence))];
}

function topicOf(incident: Incident): string {
  if (incident instanceof WebhookOutage)
    return incident.closed > 0 ? 'closed' : incident.isInstallRace ? 'race' : 'open';
  if (incident instanceof StorageStall)
    return incident.window.isApproximate ? 'untraced' : incident.isDuringStartUp ? 'start-up' : 'stall';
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

function describeGroup(context: Context, group: Incident[]): Candidate {
  const [worst] = group;
  const noun =
    worst instanceof WebhookOutage
      ? `webhook failing ${worst.closed > 0 ? 'closed' : worst.isInstallRace ? 'open around an install' : 'open'}`
      : NOUNS[worst.kind];
  const brief = countOf(group.length, noun, noun.replace(/^(webhook|run)\b|$/, '$1s'));
  const text = group.length === 1 ? worst.account()[0] : describeMany(context, group, brief);
  return {
    text,
    severity: worst.severity,
    weight: worst.weight,
    evidence: firstEvidence(worst),
    incident: worst,
    brief,
  };
}

function describeMany(context: Context, group: Incident[], brief: string): string {
  const [worst] = group;
  const startMs = group.reduce((min, incident) => Math.min(min, incident.startMs), Infinity);
  const endMs = group.reduce((max, incident) => Math.max(max, incident.endMs), -Infinity);
  const when = context.during(startMs, endMs);
  const sum = (key: string): number => group.reduce((total, incident) => total + Number(incident.details()[key]), 0);

  if (worst instanceof WebhookOutage) {
    const outages = group as WebhookOutage[];
    const calls = outages.reduce((total, outage) => total + (worst.closed > 0 ? outage.closed : outage.rows.length), 0);
    const names = outages.map((outage, at) =>
      at < 3 ? `${outage.subject} (${times(outage.rows.length)}: ${outage.describeCauses()})` : '',
    );
    const effect =
      worst.closed > 0
        ? 'so those requests were rejected'
        : worst.isInstallRace
          ? 'each around the creation of its Service, which looks like an install race'
          : 'so those requests went ahead without them';
    return `${formatCount(group.length)} webhooks failed ${worst.closed > 0 ? 'closed' : 'open'} on ${countOf(calls, 'call')}${when}, ${effect}: ${listOf(names, 3)}.`;
  }
  if (worst instanceof StorageStall && !worst.window.isApproximate) {
    const stalls = group as StorageStall[];
    const longest = stalls.reduce((a, b) => (b.durationMs > a.durationMs ? b : a));
    const traceRows = traceRowsOf(stalls);
    const [resource] = resourcesOf(context, traceRows);
    const clients = namesOf(clientsOf(context, traceRows));
    const hosts = new Set(stalls.map((stall) => context.writers.labelOf[stall.window.stream]));
    const [host] = hosts;
    const where = hosts.size > 1 ? ` across ${hosts.size} apiservers` : host && ` on ${host}`;
    const notes = [
      ...(resource && resource.count * 2 > traceRows.length ? [`mostly for ${resource.name}`] : []),
      ...(clients.length > 0 ? [`from ${listOf(clients, 3)}`] : []),
    ];
    return (
      `Storage stalled ${times(group.length)}${where}${worst.isDuringStartUp ? ' during start-up' : ''}${when}, for ${formatDuration(coveredMs(stalls))} in all and at most ` +
      `${formatDuration(longest.durationMs)} (from ${context.timeOf(longest.startMs)}), holding up ${listOf(describeCaught(context, traceRows))}${notes.length > 0 ? `, ${notes.join(', ')}` : ''}.`
    );
  }
  if (worst.kind === 'storage-stall')
    return `Storage answered late or not at all in ${formatCount(group.length)} periods${when}, going by slow or timed-out etcd calls; the windows are approximate, as no trace covers them.`;
  if (worst.kind === 'request-timeout')
    return `${countOf(sum('requests'), 'request')} timed out or lost their client${when}.`;
  if (worst.kind === 'restart')
    return `The apiserver restarted ${times(group.length)}${when}, ${group.length === sum('clean') ? 'each time after' : `${times(group.length - sum('clean'))} without`} a clean shutdown.`;
  const names = listOf(
    group.map((incident) => incident.subject ?? 'unnamed'),
    3,
  );
  if (worst.kind === 'slow-webhook')
    return `${formatCount(group.length)} webhooks answered slowly on ${countOf(sum('calls'), 'call')}${when}, taking up to ${formatDuration(Number(worst.details().slowestMs))}: ${names}.`;
  return `The log shows ${brief}${when}: ${names}.`;
}

function describeFindings(context: Context, findings: Finding[]): Candidate[] {
  const { timeMs } = context.index.messages;
  const byCode = new Map<string, Finding[]>();
  for (const finding of findings) {
    const isWorthASentence = finding.severity !== 'info' || finding.code === 'unknown-message';
    if (!isWorthASentence || COVERED_BY_INCIDENTS.has(finding.code)) continue;
    const group = byCode.get(finding.code);
    if (group) group.push(finding);
    else byCode.set(finding.code, [finding]);
  }
  return Array.from(byCode.values(), (group) => {
    const { code, title, severity, rows } = group[0];
    const count = group.reduce((sum, finding) => sum + finding.rows.length, 0);
    const startMs = group.reduce((min, finding) => Math.min(min, timeMs[finding.rows[0]]), Infinity);
    const endMs = group.reduce(
      (max, finding) => Math.max(max, timeMs[finding.rows[finding.rows.length - 1]]),
      -Infinity,
    );
    const subjects = listOf(group.map((finding) => finding.subject).filter(Boolean), 3);
    const isUnknown = code === 'unknown-message';
    const brief = isUnknown
      ? `${countOf(count, 'warning or error', 'warnings or errors')} that no rule knows`
      : `${countOf(count, `${code} line`)}`;
    const text = isUnknown
      ? `The log also holds ${brief}, in ${countOf(group.length, 'wording')}, which may or may not matter.`
      : `${title}${context.during(startMs, endMs)} (${countOf(count, 'line')}${subjects && `: ${subjects}`}).`;
    const weight = code === 'fatal' || code === 'etcd-full' ? 950 : isUnknown ? 0 : 450;
    return { text, severity, weight, evidence: { table: 'messages', row: rows[0] }, incident: undefined, brief };
  });
}

/** Slow requests that no incident explains must not vanish behind a quiet verdict. */
function* describeOtherTraces(
  { index: { traces }, writers, requestOf }: Context,
  incidents: Incident[],
): Work<Candidate[]> {
  const isExplained = new Uint8Array(traces.length);
  const explained = traceRowsOf(incidents);
  yield* inStretches(explained.length, (start, end) => {
    for (let at = start; at < end; at++) isExplained[explained[at]] = 1;
  });
  let count = 0;
  let slowest = -1;
  yield* inStretches(traces.length, (start, end) => {
    for (let row = start; row < end; row++) {
      if (isExplained[row] || requestOf[row] !== row || !(traces.totalMs[row] >= 500)) continue;
      if (traces.role[row] === TraceRole.Client || writers.isForeign[traces.stream[row]]) continue;
      count++;
      if (slowest < 0 || traces.totalMs[row] > traces.totalMs[slowest]) slowest = row;
    }
  });
  if (count === 0) return [];
  const brief = countOf(count, explained.length > 0 ? 'other slow request' : 'slow request');
  const text = `${brief} took ${count > 1 ? 'up to ' : ''}${formatDuration(traces.totalMs[slowest])}, for reasons that the log does not tie to an incident.`;
  return [
    { text, severity: 'info', weight: 100, evidence: { table: 'traces', row: slowest }, incident: undefined, brief },
  ];
}

function summarize(rest: Candidate[]): Sentence {
  const text = `The log also shows ${listOf(rest.map((candidate) => candidate.brief).filter(Boolean), 8)}.`;
  return { ...rest[0], text };
}

function describeLimits(notices: Notice[]): Sentence[] {
  const has = (...codes: string[]): boolean => notices.some((notice) => codes.includes(notice.code));
  const isPartial = has('text-not-understood', 'record-too-long', 'nesting-too-deep', 'blocks-cut-off');
  const partial = 'part of the log was cut off or could not be read';
  if (has('traces-disabled', 'traces-unknown')) {
    const state = has('traces-disabled') ? 'Traces are off' : 'Traces may be off';
    return [
      plain(
        `${state}, or nothing took 500 ms, so slow requests and stalls cannot be ruled out (turn them on with --vmodule=trace=2)${isPartial ? `, and ${partial}` : ''}.`,
      ),
    ];
  }
  return isPartial ? [plain(`This may not be the whole picture, as ${partial}.`)] : [];
}

function describeQuiet(context: Context, notices: Notice[]): Sentence {
  const records = context.writers.own.reduce((sum, stream) => sum + stream.records, 0);
  if (records === 0) return plain('No apiserver record was found, so nothing can be said of this log.');
  const seesTraces = !notices.some((notice) => notice.code.startsWith('traces-') || notice.code === 'blocks-cut-off');
  const sought = [
    ...(seesTraces ? ['storage stall', 'failing or slow webhook'] : ['etcd timeout', 'failing webhook']),
    'restart',
    'request timeout',
  ];
  const spanMs = context.lastMs - context.firstMs;
  const period = spanMs > 0 ? `${context.during(context.firstMs, context.lastMs)} (${formatDuration(spanMs)})` : '';
  return plain(`No ${sought.join(', ')} or known error was found in the ${countOf(records, 'record')} read${period}.`);
}

function plain(text: string): Sentence {
  return { text, severity: 'info', evidence: undefined, incident: undefined };
}
