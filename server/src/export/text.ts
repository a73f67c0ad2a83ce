import { capitalize, formatCount } from '../common/words';
import type { Diagnosis } from '../diagnosis/diagnose';
import { incidentAccount, incidentChecks, incidentTitle, withNames } from '../incidents/kinds';
import type { Incident } from '../model/incident';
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
import { describeGate, gateText } from './gate';
import { type ShownIncident, selectIncidents } from './selection';
import type { Terminal } from './terminal';

const BODY_INDENT = 11;
const LABEL_WIDTH = 11;

/** Block by block. `most` caps each list of incidents, webhooks and messages; with 0 only the verdict is left. */
export function* textReport(logs: ReportedLog[], terminal: Terminal, most: number): Generator<string> {
  if (logs.length > 1) {
    const { table, conclusion } = compareRuns(logs);
    yield `${terminal.table(table, 0)}\n\n${terminal.paragraph(conclusion, 0)}\n\n`;
  }
  for (const [at, { path, diagnosis, judgement }] of logs.entries()) {
    yield `${at > 0 ? '\n' : ''}${terminal.heading(path)}\n${terminal.colors.dim(terminal.paragraph(describeScope(diagnosis), 0))}\n`;
    yield verdictText(diagnosis, terminal);
    if (judgement) yield gateText(describeGate(diagnosis.theCase, judgement, most), terminal);
    if (most === 0) continue;

    const { incidents, findings, clientFindings } = diagnosis;
    if (incidents.length > 0) yield `\n${terminal.heading(`Incidents (${formatCount(incidents.length)})`)}`;
    const saidChecks = new Set<string>();
    for (const entry of selectIncidents(diagnosis, most))
      yield `\n${incidentText(diagnosis, entry.incident, terminal, saidChecks, entry)}`;
    const webhooks = webhookTable(diagnosis);
    if (webhooks.length > 1) yield tableText('Failed webhook calls', webhooks, terminal, most);
    if (clientFindings.length > 0) yield tableText('Clients', clientTable(diagnosis), terminal, most);
    if (findings.length > 0) yield tableText('Messages', findingTable(diagnosis), terminal, most);
  }
}

export function verdictText({ health, headline, verdict, notices }: Diagnosis, terminal: Terminal): string {
  const list = (title: string, items: string[]): string =>
    items.length === 0
      ? ''
      : `\n${terminal.heading(title)}\n${items.map((item) => `${terminal.paragraph(item, 4, '  - ')}\n`).join('')}`;
  return (
    `\n${terminal.paragraph(headline, health.length + 2, `${terminal.heading(capitalize(health))}: `)}\n` +
    list(
      'Verdict',
      verdict.map((sentence) => sentence.text),
    ) +
    list(
      'Notices',
      notices.map((notice) => `${notice.message} [${notice.code}]`),
    )
  );
}

/** A check that is in `saidChecks` is not repeated. */
export function incidentText(
  diagnosis: Diagnosis,
  found: Incident,
  terminal: Terminal,
  saidChecks = new Set<string>(),
  { alike, effects }: Omit<ShownIncident, 'incident'> = { alike: '', effects: [] },
): string {
  const incident = withNames(found, diagnosis.theCase);
  const { clients, resources } = describeAffected(diagnosis, incident);
  const checks = incidentChecks(incident, diagnosis.theCase.calendar).filter((check) => !saidChecks.has(check));
  for (const check of checks) saidChecks.add(check);
  const labelled = (label: string, text: string): string =>
    text &&
    terminal.paragraph(
      text,
      BODY_INDENT + LABEL_WIDTH,
      ' '.repeat(BODY_INDENT) + terminal.colors.dim(label.padEnd(LABEL_WIDTH)),
    );
  const lines = [
    `  ${terminal.severity(incident.severity)}  ${terminal.heading(incidentTitle(incident))}`,
    terminal.paragraph(incidentAccount(incident, diagnosis.theCase.calendar).join(' '), BODY_INDENT),
    labelled('Clients', clients),
    labelled('Resources', resources),
    labelled('Evidence', describeEvidence(diagnosis.theCase, incident)),
    labelled('Example', incident.example ?? ''),
    labelled('Caused by', describeCause(incident)),
    ...effects.map(({ incident: effect, text }, at) =>
      labelled(at === 0 ? 'Effects' : '', `${text} (${describeEvidence(diagnosis.theCase, effect)})`),
    ),
    ...checks.map((check, at) => labelled(at === 0 ? 'Check' : '', check)),
    labelled('And', alike && `${alike}; --all lists them.`),
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

function tableText(title: string, rows: string[][], terminal: Terminal, most: number): string {
  const more = rows.length - 1 - most;
  return `\n${terminal.heading(title)}\n${terminal.table(rows.slice(0, most + 1), 2)}\n${more > 0 ? `  And ${formatCount(more)} more; --all lists them.\n` : ''}`;
}
