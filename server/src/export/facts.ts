// What every format of the report says, as plain data.
import type { Case } from '../case/case';
import { evidenceCount, evidenceOf, firstEvidence } from '../case/evidence';
import { countCauses, countOutcomes } from '../case/webhook-failures';
import { orLast } from '../common/rows';
import { countOf, formatCount, formatDuration, listOf } from '../common/words';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { Judgement } from '../diagnosis/gate/judge';
import { type Affected, affectedBy } from '../incidents/affected';
import { isOfKind } from '../incidents/kind';
import { WEBHOOK_OUTAGE } from '../incidents/webhook-outage/kind';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';

export interface ReportedLog {
  path: string;
  diagnosis: Diagnosis;
  /** What a gate made of it, where that is to be shown. */
  judgement?: Judgement;
}

/** A place as people name it: by its file's path, and counted from 1. */
export interface Citation {
  file: string;
  line: number;
  column: number;
}

export interface WebhookFacts {
  name: string;
  failures: number;
  causes: Record<string, number>;
  failedClosed: number;
  failedOpen: number;
  first: string | null;
  last: string | null;
}

/** A prefix is never this long, so a record further right shares its line with others. */
const MAX_PREFIX_CHARS = 300;

export function cite(theCase: Case, evidence: Evidence): Citation {
  const { file, line, column } = theCase.placeOf(evidence);
  return { file: theCase.index.files[file].path, line: line + 1, column: column + 1 };
}

export function formatLine({ line, column }: Citation): string {
  return column > MAX_PREFIX_CHARS ? `${line}:${column}` : String(line);
}

/** Without the folders that all files of the case share. */
export function shortPath({ index: { files } }: Case, path: string): string {
  let shared = /^.*[\\/]/.exec(path)?.[0] ?? '';
  while (!files.every((file) => file.path.startsWith(shared))) shared = shared.replace(/[^\\/]*.$/, '');
  return path.slice(shared.length);
}

/** With its file, if the case has several. */
function formatCitation(theCase: Case, evidence: Evidence): string {
  const citation = cite(theCase, evidence);
  return theCase.index.files.length > 1
    ? `${shortPath(theCase, citation.file)}:${formatLine(citation)}`
    : formatLine(citation);
}

/** "lines 12, 40 and 7 more", or in a case of several files "a.log:12, 40, b.log:3 and 7 more". */
export function describeEvidence(theCase: Case, incident: Incident): string {
  const all = evidenceOf(theCase.index, incident.evidence, 4).map((evidence) => cite(theCase, evidence));
  // A pod's log has a path of a hundred characters.
  const files = [...new Set(all.map(({ file }) => file))].slice(0, 2);
  const citations = all.filter(({ file }) => files.includes(file));
  const hasSeveral = theCase.index.files.length > 1;
  const places = citations.map((citation, at) =>
    hasSeveral && citation.file !== citations[at - 1]?.file
      ? `${shortPath(theCase, citation.file)}:${formatLine(citation)}`
      : formatLine(citation),
  );
  const more = evidenceCount(incident) - places.length;
  const noun = hasSeveral ? '' : places.length > 1 ? 'lines ' : 'line ';
  return `${noun}${listOf(more > 0 ? [...places, `${formatCount(more)} more`] : places)}`;
}

export function describeAffected(
  theCase: Case,
  incidents: Incident[],
  most: number,
): { clients: string; resources: string } {
  const describe = (names: Affected['clients']): string =>
    listOf(
      names.top(most).map(({ name, count }) => `${name} (${formatCount(count)})`),
      most,
      names.size,
    );
  const { clients, resources } = affectedBy(
    theCase,
    incidents.map(({ victims, evidence }) => victims ?? evidence),
  );
  return { clients: describe(clients), resources: describe(resources) };
}

/** Those that failed closed first, then by the number of failures. */
export function webhooksOf({ theCase: { index, failures }, incidents, span }: Diagnosis): WebhookFacts[] {
  const webhooks = [...failures.byWebhook].flatMap(([name, all]): WebhookFacts | [] => {
    const rows = all.filter((row) => span.includes(index.webhookLines.timeMs[row], 0));
    if (rows.length === 0) return [];
    const outcomes = countOutcomes(index, rows);
    return {
      name,
      failures: rows.length,
      causes: Object.fromEntries(countCauses(index, rows).map(({ cause, count }) => [cause.code, count])),
      failedClosed: outcomes.closed,
      failedOpen: outcomes.open,
      first: index.clock.format(index.webhookLines.timeMs[rows[0]]),
      last: index.clock.format(index.webhookLines.timeMs[rows[rows.length - 1]]),
    };
  });
  for (const incident of incidents) {
    if (!isOfKind(incident, WEBHOOK_OUTAGE) || !incident.facts.auditedCauses) continue;
    const { calls, closed, auditedCauses } = incident.facts;
    webhooks.push({
      name: incident.subject ?? '',
      failures: calls,
      causes: auditedCauses,
      failedClosed: closed,
      failedOpen: calls - closed,
      first: index.clock.format(incident.startMs),
      last: index.clock.format(incident.endMs),
    });
  }
  return webhooks.sort(
    (a, b) =>
      Math.sign(b.failedClosed) - Math.sign(a.failedClosed) || b.failures - a.failures || (a.name < b.name ? -1 : 1),
  );
}

export function versionsOf({ theCase }: Diagnosis): string[] {
  return [...new Set(theCase.messagesOf('process-start').map((row) => theCase.subjectOf(row)))];
}

/** "v1.29.4 · 2026-05-29 05:47:53 to 05:50:57 (183 s) · 180 records · 13 traces". */
export function describeScope(diagnosis: Diagnosis): string {
  const { index, counts, firstMs, lastMs } = diagnosis.theCase;
  const first = index.clock.format(firstMs)?.replace('T', ' ').slice(0, -4);
  const period =
    first &&
    `${first} to ${diagnosis.theCase.calendar.timeOf(lastMs, 's')} ${index.files.length > 1 && index.clock.zone ? 'UTC ' : ''}(${formatDuration(lastMs - firstMs)})`;
  const files = index.files.length > 1 && countOf(index.files.length, 'file');
  return [
    listOf(versionsOf(diagnosis), 3),
    period,
    files,
    countOf(counts.records, 'record'),
    countOf(counts.traces, 'trace'),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Of the apiserver's own traces; NaN if it has none. */
export function slowestTraceMs({ theCase }: Diagnosis): number {
  const { traces } = theCase.index;
  let slowestMs = -1;
  for (let row = 0; row < traces.length; row++) {
    if (traces.totalMs[row] > slowestMs && theCase.isOwnTrace(row)) slowestMs = traces.totalMs[row];
  }
  return slowestMs < 0 ? NaN : slowestMs;
}

export function webhookTable(diagnosis: Diagnosis): string[][] {
  const rows = webhooksOf(diagnosis).map(({ name, failures, failedClosed, failedOpen, causes }) => [
    name,
    ...[failures, failedClosed, failedOpen].map(formatCount),
    Object.entries(causes)
      .map(([cause, count]) => (count === failures ? cause : `${cause} (${formatCount(count)})`))
      .join(', '),
  ]);
  return [['Webhook', 'Failed', 'Closed', 'Open', 'Causes'], ...rows];
}

export function findingTable({ findings, theCase }: Diagnosis): string[][] {
  const rows = findings.map((finding) => {
    const { severity, code, kind, subject, facts } = finding;
    const what = kind === 'message' && subject ? `${facts.title}: ${subject}` : facts.title;
    return [severity, code, formatCount(facts.count), formatCitation(theCase, firstEvidence(finding)), what];
  });
  return [['Severity', 'Code', 'Count', 'First', 'Finding'], ...rows];
}

export function oldestFirst<Item extends { startMs: number }>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => orLast(a.startMs) - orLast(b.startMs) || 0);
}
