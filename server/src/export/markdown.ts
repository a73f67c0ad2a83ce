import { markdownTable } from 'markdown-table';
import { escapeMarkdown } from '../common/words';
import { compareRuns } from './comparison';
import { describeScope, type ReportedLog } from './facts';
import { describeGate, gateMarkdown } from './gate';
import { type Length, outlineOf, type Row } from './outline';

/** Slack cuts a message here. */
const USUAL_CHARS = 4000;

export function markdownReport(logs: ReportedLog[], length: Length = 'usual'): string {
  const blocks: string[] = [];
  if (logs.length > 1) {
    const { table, conclusion } = compareRuns(logs);
    blocks.push(`## ${logs.length} API server logs compared`, tableOf(table), escapeMarkdown(conclusion));
  }
  return `${[...blocks, ...logs.map((log) => describeLog(log, length))].join('\n\n')}\n`;
}

function describeLog({ path, diagnosis, judgement }: ReportedLog, length: Length): string {
  const { verdict, notices, episodes, rest, tables } = outlineOf(diagnosis, length);
  const opening = [
    `## API server log: ${escapeMarkdown(path)}`,
    escapeMarkdown(describeScope(diagnosis)),
    headlineOf(diagnosis.headline),
    verdict.map((sentence) => `- ${escapeMarkdown(sentence)}`).join('\n'),
    judgement && gateMarkdown(describeGate(diagnosis.theCase, judgement, length)),
  ];
  const sections = episodes.map(({ title, rows, incidents }, at) => [
    at === 0 && title === diagnosis.headline && verdict.length === 0 && !judgement ? '' : headlineOf(title),
    listOf(rows),
    ...incidents.flatMap((incident) => [
      `#### ${escapeMarkdown(incident.title)} (${incident.severity})`,
      listOf(incident.rows),
    ]),
  ]);
  const closing = [
    ...tables.flatMap(({ title, rows }) => [`### ${title}`, tableOf(rows)]),
    ...notices.map(({ message }) => `> **Note:** ${escapeMarkdown(message)}`),
    escapeMarkdown(rest).replace(/^\\?--all/, '`--all`'),
  ];
  const join = (): string => [...opening, ...sections.flat(), ...closing].filter(Boolean).join('\n\n');
  // Long names can fill the room. Then the lesser episodes keep only their headline.
  for (let at = sections.length - 1; length === 'usual' && at > 0 && join().length >= USUAL_CHARS - 1; at--)
    sections[at].length = 1;
  return join();
}

/** With the health and the state in bold. */
function headlineOf(headline: string): string {
  return escapeMarkdown(headline).replace(/^[^:]*:/, '**$&**');
}

function listOf(rows: Row[]): string {
  return rows
    .map(([label, text, isCheck]) => `- ${label && `${label}: `}${isCheck ? text : escapeMarkdown(text)}`)
    .join('\n');
}

function tableOf([heading, ...rows]: string[][]): string {
  return markdownTable([heading, ...rows.map((row) => row.map(escapeMarkdown))]);
}
