import type { Diagnosis } from '../diagnosis/diagnose';
import { compareRuns } from './comparison';
import { describeScope, type ReportedLog } from './facts';
import { describeGate, gateText } from './gate';
import { type IncidentSection, type Length, type Outline, outlineOf, type Row } from './outline';
import type { Terminal } from './terminal';

const LABEL_WIDTH = 11;

/** Block by block. */
export function* textReport(logs: ReportedLog[], terminal: Terminal, length: Length): Generator<string> {
  if (logs.length > 1) {
    const { table, conclusion } = compareRuns(logs);
    yield `${terminal.table(table, 0)}\n\n${terminal.paragraph(conclusion, 0)}\n\n`;
  }
  for (const [at, { path, diagnosis, judgement }] of logs.entries()) {
    const outline = outlineOf(diagnosis, length);
    yield `${at > 0 ? '\n' : ''}${terminal.heading(path)}\n${terminal.colors.dim(terminal.paragraph(describeScope(diagnosis), 0))}\n`;
    yield verdictText(diagnosis, terminal, outline);
    for (const [position, { title, rows, incidents }] of outline.episodes.entries()) {
      // The headline has just said it.
      const isSaid = position === 0 && title === diagnosis.headline && outline.verdict.length === 0;
      yield `${isSaid ? '' : `\n${headlineText(title, terminal)}\n`}${rowsText(rows, terminal, 2)}`;
      for (const incident of incidents) yield `\n${incidentText(incident, terminal)}`;
    }
    for (const { title, rows } of outline.tables) yield `\n${terminal.heading(title)}\n${terminal.table(rows, 2)}\n`;
    yield noticesText(outline, terminal);
    if (outline.rest) yield `\n${terminal.colors.dim(terminal.paragraph(outline.rest, 0))}\n`;
    // Last, where the reader of a job's log looks first.
    if (judgement) yield gateText(describeGate(diagnosis.theCase, judgement, length), terminal);
  }
}

export function verdictText(
  diagnosis: Diagnosis,
  terminal: Terminal,
  { verdict } = outlineOf(diagnosis, 'brief'),
): string {
  return `\n${headlineText(diagnosis.headline, terminal)}\n${listText('Verdict', verdict, terminal)}`;
}

export function noticesText({ notices }: Pick<Outline, 'notices'>, terminal: Terminal): string {
  return listText(
    'Notices',
    notices.map(({ message, code }) => `${message} [${code}]`),
    terminal,
  );
}

/** With the health and the state in bold. */
export function headlineText(headline: string, terminal: Terminal): string {
  return terminal.paragraph(headline, 0).replace(/^[^:]*/, (opening) => terminal.heading(opening));
}

export function incidentText({ severity, title, rows }: IncidentSection, terminal: Terminal): string {
  return `  ${terminal.severity(severity)}  ${terminal.heading(title)}\n${rowsText(rows, terminal, LABEL_WIDTH)}`;
}

export function rowsText(rows: Row[], terminal: Terminal, indent: number): string {
  const lineOf = ([label, text]: Row, at: number): string => {
    if (label === '') return terminal.paragraph(text, indent);
    const shown = label === rows[at - 1]?.[0] ? '' : label;
    return terminal.paragraph(
      text,
      indent + LABEL_WIDTH,
      ' '.repeat(indent) + terminal.colors.dim(shown.padEnd(LABEL_WIDTH)),
    );
  };
  return rows.map((row, at) => `${lineOf(row, at)}\n`).join('');
}

function listText(title: string, items: string[], terminal: Terminal): string {
  if (items.length === 0) return '';
  return `\n${terminal.heading(title)}\n${items.map((item) => `${terminal.paragraph(item, 4, '  - ')}\n`).join('')}`;
}
