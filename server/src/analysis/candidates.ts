// Everything that a verdict could say of a log, one sentence each.
import { compareSeverity, type Finding } from '../model/finding';
import type { Incident, Sentence } from '../model/incident';
import type { Context } from './context';
import { firstEvidence } from './evidence';
import { describeGroup, type Group, groupIncidents, nameGroup } from './incidents/groups';
import { findLeaseConcern } from './incidents/leases';
import { WebhookOutage } from './incidents/webhook-outage';
import { WaitKind } from './index/tables';
import { groupBy, joinRows } from './rows';
import { countOf, formatDuration, listOf } from './words';
import { eachRow, type Work } from './work';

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

/** Most serious first. `incidents` and `findings` must be in that order too. */
export function* findCandidates(context: Context, incidents: Incident[], findings: Finding[]): Work<Candidate[]> {
  const candidates: Candidate[] = [];
  const isExplained = new Uint8Array(context.index.traces.length);
  const groups = yield* groupIncidents(context, incidents, isExplained);
  for (const group of groups) {
    const text = yield* describeGroup(context, group);
    candidates.push({ ...about(group.incidents[0]), text, brief: nameGroup(group.incidents) });
    yield;
  }
  candidates.push(
    ...(yield* describeLeases(context, groups)),
    ...describeOpenEnd(groups),
    ...(yield* describeFindings(context, findings)),
    ...(yield* describeOtherTraces(context, isExplained)),
    ...describeRefusedWrites(context),
  );
  return candidates.sort((a, b) => compareSeverity(a.severity, b.severity) || b.weight - a.weight);
}

function about(incident: Incident): Omit<Candidate, 'text' | 'brief'> {
  return { severity: incident.severity, weight: incident.weight, evidence: firstEvidence(incident), incident };
}

function* describeLeases(context: Context, groups: Group[]): Work<Candidate[]> {
  const stalls = groups.filter((group) => group.incidents[0].kind === 'storage-stall');
  const rows = joinRows(stalls.map((group) => group.affected.leaseRows));
  const lease = yield* findLeaseConcern(context, rows);
  if (!lease) return [];
  const severity = lease.isWorrying ? stalls[0].incidents[0].severity : 'info';
  const evidence = { table: 'traces', row: lease.row } as const;
  return [{ text: lease.sentence, severity, weight: 699, evidence, incident: undefined, brief: '' }];
}

function describeOpenEnd(groups: Group[]): Candidate[] {
  const open = groups
    .flatMap((group) => (group.incidents[0] instanceof WebhookOutage ? (group.incidents as WebhookOutage[]) : []))
    .find((outage) => outage.endsLog);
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

/** Slow requests that no incident explains must not vanish behind a quiet verdict. */
function* describeOtherTraces(context: Context, isExplained: Uint8Array): Work<Candidate[]> {
  const { traces } = context.index;
  const { requestOf } = context;
  let count = 0;
  let slowest = -1;
  yield* eachRow(traces.length, (row) => {
    if (isExplained[row] || requestOf[row] !== row || !(traces.totalMs[row] >= 500)) return;
    if (!context.isOwnTrace(row)) return;
    count++;
    if (slowest < 0 || traces.totalMs[row] > traces.totalMs[slowest]) slowest = row;
  });
  if (count === 0) return [];
  const brief = countOf(count, isExplained.includes(1) ? 'other slow request' : 'slow request');
  const text = `${brief} took ${count > 1 ? 'up to ' : ''}${formatDuration(traces.totalMs[slowest])}, for reasons that the log does not tie to an incident.`;
  return [
    { text, severity: 'info', weight: 100, evidence: { table: 'traces', row: slowest }, incident: undefined, brief },
  ];
}

/** A write that etcd turns down at once makes no stall, but must not pass for health. */
function describeRefusedWrites({ index: { waits } }: Context): Candidate[] {
  const kinds = waits.kind.subarray(0, waits.length);
  const first = kinds.indexOf(WaitKind.RefusedTxn);
  if (first < 0) return [];
  const brief = countOf(kinds.filter((kind) => kind === WaitKind.RefusedTxn).length, 'refused write');
  const text = `The traces show ${brief}, for an object that is too large or an etcd that is full.`;
  return [
    {
      text,
      severity: 'warning',
      weight: 450,
      evidence: { table: 'traces', row: waits.trace[first] },
      incident: undefined,
      brief,
    },
  ];
}
