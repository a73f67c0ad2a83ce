// Everything that a verdict could say of a log, one sentence each.
import { compareSeverity, type Finding } from '../model/finding';
import type { Incident, Sentence } from '../model/incident';
import type { Context } from './context';
import { firstEvidence } from './evidence';
import { describeGroup, nameGroup, topicOf } from './incidents/groups';
import { concernOf } from './incidents/leases';
import type { StallTotals } from './incidents/stall-totals';
import { WebhookOutage } from './incidents/webhook-outage';
import type { LooseEnds } from './loose-ends';
import { groupBy } from './rows';
import { countOf, formatDuration, listOf } from './words';
import type { Work } from './work';

/** Findings that an incident already speaks for. */
const COVERED_BY_INCIDENTS = new Set([
  'request-timeout',
  'conversion-webhook-failure',
  'apiservice-failure',
  'etcd-deadline',
  'etcd-slow',
]);

/** A sentence that may have to make room, and then lives on as a few words in the last one. */
export interface Candidate extends Sentence {
  weight: number;
  brief: string;
}

/** Most serious first. `findings` and the `incidents` other than stalls must be in that order too. */
export function* findCandidates(
  context: Context,
  stalls: StallTotals,
  incidents: Incident[],
  findings: Finding[],
  looseEnds: LooseEnds,
): Work<Candidate[]> {
  const groups = [...(yield* groupBy(incidents, topicOf)).values()];
  const candidates: Candidate[] = [];
  for (const group of stalls.groups) {
    candidates.push({
      ...about(group.worst),
      text: stalls.describe(group),
      brief: nameGroup(group.worst, group.count),
    });
    yield;
  }
  for (const group of groups) {
    candidates.push({
      ...about(group[0]),
      text: describeGroup(context, group),
      brief: nameGroup(group[0], group.length),
    });
    yield;
  }
  candidates.push(
    ...describeLeases(context, stalls),
    ...describeOpenEnd(groups.flat()),
    ...(yield* describeFindings(context, findings)),
    ...describeOtherTraces(context, looseEnds),
    ...describeRefusedWrites(looseEnds),
  );
  return candidates.sort((a, b) => compareSeverity(a.severity, b.severity) || b.weight - a.weight);
}

function about(incident: Incident): Omit<Candidate, 'text' | 'brief'> {
  return { severity: incident.severity, weight: incident.weight, evidence: firstEvidence(incident), incident };
}

function describeLeases(context: Context, stalls: StallTotals): Candidate[] {
  const lease = concernOf(context, stalls.leases);
  if (!lease) return [];
  const severity = lease.isWorrying ? stalls.groups[0].worst.severity : 'info';
  const evidence = { table: 'traces', row: lease.row } as const;
  return [{ text: lease.sentence, severity, weight: 699, evidence, incident: undefined, brief: '' }];
}

function describeOpenEnd(incidents: Incident[]): Candidate[] {
  const open = incidents.find((incident) => incident instanceof WebhookOutage && incident.endsLog);
  if (!open) return [];
  const text = `The log ends on a failure of webhook ${open.subject}, so recovery is unknown.`;
  return [{ ...about(open), text, severity: 'info', weight: 200, brief: '' }];
}

function* describeFindings(context: Context, findings: Finding[]): Work<Candidate[]> {
  const { timeMs } = context.index.messages;
  const worthASentence = findings.filter(
    ({ severity, code }) => (severity !== 'info' || code === 'unknown-message') && !COVERED_BY_INCIDENTS.has(code),
  );
  const byCode = yield* groupBy(worthASentence, (finding) => finding.code);
  return Array.from(byCode.values(), (group) => {
    const { code, title, severity, rows } = group[0];
    const count = group.reduce((sum, finding) => sum + finding.rows.length, 0);
    const startMs = group.reduce((min, finding) => Math.min(min, timeMs[finding.rows[0]]), Infinity);
    const endMs = group.reduce(
      (max, finding) => Math.max(max, timeMs[finding.rows[finding.rows.length - 1]]),
      -Infinity,
    );
    const subjects = listOf(group.map((finding) => finding.subject).filter(Boolean), 3);
    // The Go runtime prints no time, so a crash has only that of the record before it.
    const when =
      context.detailOf(rows[0]) === 'undated'
        ? context.during(startMs, startMs).replace(' at ', ' at or after ')
        : context.during(startMs, endMs);
    const isUnknown = code === 'unknown-message';
    const brief = isUnknown
      ? `${countOf(count, 'warning or error', 'warnings or errors')} that no rule knows`
      : `${countOf(count, `${code} line`)}`;
    const text = isUnknown
      ? `The log also holds ${brief}, in ${countOf(group.length, 'wording')}, which may or may not matter.`
      : `${title}${when} (${countOf(count, 'line')}${subjects && `: ${subjects}`}).`;
    const weight = code === 'fatal' || code === 'etcd-full' ? 950 : isUnknown ? 0 : 450;
    return { text, severity, weight, evidence: { table: 'messages', row: rows[0] }, incident: undefined, brief };
  });
}

function describeOtherTraces({ index }: Context, { slowRequests }: LooseEnds): Candidate[] {
  const { count, row, othersAreExplained } = slowRequests;
  if (count === 0) return [];
  const brief = countOf(count, othersAreExplained ? 'other slow request' : 'slow request');
  const text = `${brief} took ${count > 1 ? 'up to ' : ''}${formatDuration(index.traces.totalMs[row])}, for reasons that the log does not tie to an incident.`;
  return [{ text, severity: 'info', weight: 100, evidence: { table: 'traces', row }, incident: undefined, brief }];
}

function describeRefusedWrites({ refusedWrites: { count, row } }: LooseEnds): Candidate[] {
  if (count === 0) return [];
  const brief = countOf(count, 'refused write');
  const text = `The traces show ${brief}, for an object that is too large or an etcd that is full.`;
  return [{ text, severity: 'warning', weight: 450, evidence: { table: 'traces', row }, incident: undefined, brief }];
}
