// The output of `apiserver-log traces`: one row for each block.
import { formatDuration, formatPercent, printable } from '../common/words';
import { attribute, dominantShare } from '../formats/klog/traces/attribution';
import { isInformerTrace } from '../formats/klog/traces/catalogue';
import { phasesOf } from '../formats/klog/traces/phases';
import { describeRequest, nameOf, objectOf } from '../formats/klog/traces/request';
import { txnPhases } from '../formats/klog/traces/txn';
import { placeAt } from '../index/files';
import type { LogIndex } from '../index/log-index';
import type { Trace } from '../model/trace';
import { csvRow } from './csv';
import { type Citation, formatLine } from './facts';

export interface PhaseRow {
  phase: string;
  category: string;
  ms: number;
}

export interface TraceRow extends Citation {
  id: string;
  name: string | null;
  kind: 'apiserver' | 'client';
  totalMs: number | null;
  txnMs: number[];
  start: string | null;
  verb: string | null;
  resource: string | null;
  namespace: string | null;
  objectName: string | null;
  object: string | null;
  client: string | null;
  address: string | null;
  auditId: string | null;
  dominantPhase: string | null;
  phases: PhaseRow[];
  cutOff: boolean;
  fields: Record<string, string>;
}

/** Its place and its start are the index's to say, and are left empty. */
export function traceRow(trace: Trace): TraceRow {
  const request = describeRequest(trace);
  const phases = phasesOf(trace);
  const shares = attribute(trace, phases);
  return {
    id: trace.id,
    name: trace.name,
    kind:
      isInformerTrace(trace.name) || trace.items.some((item) => item.name === 'Objects listed')
        ? 'client'
        : 'apiserver',
    totalMs: trace.totalMs,
    txnMs: txnPhases(phases).map((phase) => phase.item.printedMs),
    line: 0,
    column: 0,
    file: '',
    start: null,
    verb: request.verb || null,
    resource: request.resource || null,
    namespace: request.namespace || null,
    objectName: nameOf(trace, request) || null,
    object: objectOf(trace, request) || null,
    client: request.client || null,
    address: request.address || null,
    auditId: request.auditId || null,
    dominantPhase: dominantShare(shares)?.label ?? null,
    phases: shares.map(({ label, category, durationMs }) => ({
      phase: label,
      category,
      ms: Number(durationMs.toFixed(6)),
    })),
    cutOff: trace.isCutOff,
    fields: Object.fromEntries(trace.fields.all()),
  };
}

/** Fills in what `traceRow` left empty. */
export function placeTraceRow(facts: TraceRow, { traces, files, clock }: LogIndex, row: number): TraceRow {
  const { file, line, column } = placeAt(files, traces.offset[row], traces.line[row], traces.column[row]);
  const start = facts.name === null ? null : clock.format(traces.timeMs[row]);
  return Object.assign(facts, { line: line + 1, column: column + 1, file: files[file].path, start });
}

const CSV_COLUMNS = [
  'id',
  'name',
  'kind',
  'totalMs',
  'txnMs',
  'line',
  'column',
  'file',
  'start',
  'verb',
  'resource',
  'namespace',
  'objectName',
  'client',
  'address',
  'auditId',
  'dominantPhase',
] as const;

export const CSV_HEADING = csvRow(CSV_COLUMNS);

export function csvLine(row: TraceRow): string {
  return csvRow(CSV_COLUMNS.map((column) => row[column]));
}

export function tableHeading(hasSeveralFiles: boolean): string[] {
  return [...(hasSeveralFiles ? ['File'] : []), 'Line', 'Start', 'Total', 'Trace', 'Client', 'Mostly'];
}

export function tableCells(row: TraceRow, hasSeveralFiles: boolean): string[] {
  const dominantMs = row.phases.find(({ phase }) => phase === row.dominantPhase)?.ms;
  return [
    ...(hasSeveralFiles ? [row.file] : []),
    formatLine(row),
    row.start?.replace(/^\d{4}-/, '').replace('T', ' ') ?? '-',
    row.totalMs === null ? '-' : formatDuration(row.totalMs),
    printable(row.name === null ? `Trace[${row.id}] (header missing)` : `${row.name} ${row.object ?? ''}`, 70),
    printable(row.client ?? '-', 30),
    dominantMs === undefined ? '-' : `${row.dominantPhase} ${formatPercent(dominantMs, row.totalMs ?? 0)}`,
  ];
}
