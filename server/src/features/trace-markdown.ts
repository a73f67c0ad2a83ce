// A trace in a few lines of Markdown, for its hover and for pasting into a bug report.
import { markdownTable } from 'markdown-table';
import { escapeMarkdown, formatDuration, formatPercent, listOf, printable } from '../common/words';
import { incidentsOfTrace } from '../diagnosis/diagnose';
import { isInformerTrace } from '../formats/klog/traces/catalogue';
import { firstErrorOf, remarkOnMissingSteps, remarkOnRetries } from '../formats/klog/traces/remarks';
import { describeRequest, isLongRunning, labelOf, senderOf, titleOf } from '../formats/klog/traces/request';
import { incidentTitle } from '../incidents/kinds';
import { hasAuditId } from '../index/audit-ids';
import type { Phase, Share, Trace } from '../model/trace';
import type { AnalysedLog } from '../sources/analysed-log';
import { readableLines } from './readable';

const BAR_CELLS = 20;
const PARTIAL_CELLS = ' ▏▎▍▌▋▊▉';
const MAX_ROWS = 8;

export function quote(text: string, mostChars = 200): string {
  return escapeMarkdown(printable(text, mostChars));
}

/** `gap` goes before each number in the table. A hover has no space between its columns. */
export function describeTrace(log: AnalysedLog, row: number, trace: Trace, gap = '&ensp;'): string {
  const { phases, shares } = log.breakdownOf(row, trace);
  const total = trace.totalMs === null ? '' : ` · **${formatDuration(trace.totalMs)}**`;
  const paragraphs = [
    `**${quote(titleOf(trace))}**${total}  \n${describeOrigin(log, row, trace)}`,
    shares.length > 0 ? breakdown(shares, trace.totalMs ?? 0, gap) : '',
    ...remarks(log, row, trace, phases, shares),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

/** With the block itself, in a fence that nothing in it can close. */
export function traceAsMarkdown(log: AnalysedLog, row: number, trace: Trace): string {
  const text = readableLines(trace)
    .map((line) => printable(line.text))
    .join('\n');
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  const incidents = incidentsOfTrace(log.diagnosis, row)
    .slice(0, 2)
    .map((incident) => `Incident: ${quote(incidentTitle(incident))}`);
  return [describeTrace(log, row, trace, ''), ...incidents, `${fence}text\n${text}\n${fence}\n`].join('\n\n');
}

function describeOrigin(log: AnalysedLog, row: number, trace: Trace): string {
  const request = describeRequest(trace);
  const sender = senderOf(request);
  const started = trace.name === null ? null : log.index.clock.format(log.index.traces.timeMs[row]);
  const isInternal = trace.fields.get('audit-id') === '';
  return [
    sender === '' ? request.verb && quote(request.verb) : `${quote(request.verb)} from ${quote(sender)}`.trim(),
    isInternal && "The apiserver's own work",
    isInformerTrace(trace.name) && "An informer's own work, not an API request",
    started && `started ${started.replace('T', ' ')}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export type ShownShare = Pick<Share, 'label' | 'durationMs'> & Partial<Share>;

export function breakdown(shares: ShownShare[], totalMs: number, gap: string): string {
  const rest = shares.at(-1)?.category === 'unattributed' ? shares.slice(-1) : [];
  const named = shares.slice(0, shares.length - rest.length);
  const others = named.splice(named.length > MAX_ROWS ? MAX_ROWS - 1 : MAX_ROWS);
  const otherMs = others.reduce((sum, share) => sum + share.durationMs, 0);
  if (others.length > 0) named.push({ ...others[0], label: `${others.length} more`, durationMs: otherMs });
  const rows = [...named, ...rest]
    .filter((share) => share.durationMs >= 0.05)
    .map(({ label, durationMs, isUpperBound }) => [
      quote(label, 80),
      `${gap}${isUpperBound ? '≤ ' : ''}${formatDuration(durationMs)}`,
      gap + formatPercent(durationMs, totalMs),
      `\`${bar(durationMs / totalMs)}\``,
    ]);
  return markdownTable([['Phase', 'Time', '', ''], ...rows], {
    align: ['l', 'r', 'r', 'l'],
  });
}

function bar(fraction: number): string {
  const eighths = Math.max(1, Math.round(fraction * BAR_CELLS * 8));
  return '█'.repeat(eighths >> 3) + PARTIAL_CELLS[eighths & 7].trim();
}

function remarks(log: AnalysedLog, row: number, trace: Trace, phases: Phase[], shares: Share[]): string[] {
  const lines: string[] = [];
  const error = firstErrorOf(phases);
  if (error) lines.push(`Failed: ${quote(error)}`);
  lines.push(...remarkOnRetries(trace, phases));
  const calls = phases.flatMap(({ meaning }) => (meaning.category === 'webhook' ? meaning.label : []));
  const repeated = shares.find(({ label }) => calls.indexOf(label) < calls.lastIndexOf(label))?.label;
  if (repeated)
    lines.push(
      `The time of ${quote(repeated)} is that of ${calls.filter((label) => label === repeated).length} calls.`,
    );
  if (isLongRunning(describeRequest(trace))) lines.push('This is a stream, so the total is how long it stayed open.');
  lines.push(...remarkOnMissingSteps(trace, shares));

  const lineOf = (row: number): number => log.theCase.placeOf({ table: 'traces', row }).line + 1;
  const requestRow = log.theCase.requestOf(row);
  const request = requestRow === row ? undefined : log.traceOf(requestRow);
  if (request) {
    const sender = senderOf(describeRequest(request));
    const how = hasAuditId(log.index.traces, row) ? 'by audit ID' : 'going by its time';
    lines.push(
      `Part of ${quote(labelOf(request))}${sender && ` from ${quote(sender)}`}, ${how} (line ${lineOf(requestRow)}).`,
    );
  }
  const parts: string[] = [];
  for (const part of log.theCase.blocksOf(row)) {
    if (parts.length >= MAX_ROWS) break;
    const block = part === row ? undefined : log.traceOf(part);
    if (block) parts.push(`${quote(labelOf(block))} (line ${lineOf(part)})`);
  }
  if (parts.length > 0) lines.push(`Printed separately: ${listOf(parts)}.`);
  return lines;
}
