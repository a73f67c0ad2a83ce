import { markdownTable } from 'markdown-table';
import { capitalize, countOf, escapeMarkdown } from '../common/words';
import type { Diagnosis } from '../diagnosis/diagnose';
import { incidentAccount, incidentChecks, incidentTitle, withNames } from '../incidents/kinds';
import { compareRuns } from './comparison';
import {
  clientTable,
  describeAffected,
  describeCause,
  describeEvidence,
  describeScope,
  findingTable,
  type ReportedLog,
  webhookTable,
} from './facts';
import { describeGate, gateMarkdown } from './gate';
import { type ShownIncident, selectIncidents } from './selection';

/** Short enough for an issue tracker's comment box. */
const DEFAULT_MOST = 15;

/** `most` caps each list of incidents, webhooks and messages. */
export function markdownReport(logs: ReportedLog[], most = DEFAULT_MOST): string {
  const blocks: string[] = [];
  if (logs.length > 1) {
    const { table, conclusion } = compareRuns(logs);
    blocks.push(`## ${logs.length} API server logs compared`, tableOf(table, Infinity), escapeMarkdown(conclusion));
  }
  for (const { path, diagnosis, judgement } of logs) {
    const { verdict, notices, incidents, findings, clientFindings } = diagnosis;
    blocks.push(`## API server log: ${escapeMarkdown(path)}`, escapeMarkdown(describeScope(diagnosis)));
    blocks.push(`**${capitalize(diagnosis.health)}:** ${escapeMarkdown(diagnosis.headline)}`);
    blocks.push(verdict.map((sentence) => `- ${escapeMarkdown(sentence.text)}`).join('\n'));
    blocks.push(...notices.map((notice) => `> **Note:** ${escapeMarkdown(notice.message)}`));
    if (judgement) blocks.push(gateMarkdown(describeGate(diagnosis.theCase, judgement, most)));
    if (incidents.length > 0 && most > 0) blocks.push('### Incidents');
    for (const entry of selectIncidents(diagnosis, most)) blocks.push(describeIncident(diagnosis, entry));
    const webhooks = webhookTable(diagnosis);
    if (webhooks.length > 1) blocks.push('### Failed webhook calls', tableOf(webhooks, most));
    if (clientFindings.length > 0) blocks.push('### Clients', tableOf(clientTable(diagnosis), most));
    if (findings.length > 0) blocks.push('### Messages', tableOf(findingTable(diagnosis), most));
  }
  return `${blocks.join('\n\n')}\n`;
}

function describeIncident(diagnosis: Diagnosis, { incident: found, alike, effects }: ShownIncident): string {
  const incident = withNames(found, diagnosis.theCase);
  const cause = describeCause(incident);
  const { clients, resources } = describeAffected(diagnosis, incident);
  const items = [
    clients && `Clients: ${escapeMarkdown(clients)}`,
    resources && `Resources: ${escapeMarkdown(resources)}`,
    `Evidence: ${escapeMarkdown(describeEvidence(diagnosis.theCase, incident))}`,
    incident.example && `Example: ${escapeMarkdown(incident.example)}`,
    cause && `Caused by: ${escapeMarkdown(cause)}`,
    ...effects.map(
      ({ incident: effect, text }) =>
        `Effect: ${escapeMarkdown(`${text} (${describeEvidence(diagnosis.theCase, effect)})`)}`,
    ),
    // Checks are the project's own words, and hold a name from the log only if it is a plain one.
    ...incidentChecks(incident, diagnosis.theCase.calendar).map((check) => `Next: ${check}`),
    alike && `And ${escapeMarkdown(alike)}.`,
  ];
  const heading = `**${escapeMarkdown(incidentTitle(incident))}** (${incident.severity})`;
  return `${heading}\n\n${escapeMarkdown(incidentAccount(incident, diagnosis.theCase.calendar).join(' '))}\n\n${items
    .filter(Boolean)
    .map((item) => `- ${item}`)
    .join('\n')}`;
}

function tableOf([heading, ...rows]: string[][], most: number): string {
  const table = markdownTable([heading, ...rows.slice(0, most).map((row) => row.map(escapeMarkdown))]);
  return rows.length > most ? `${table}\n\nAnd ${countOf(rows.length - most, 'more row')}.` : table;
}
