// The output of `apiserver-log requests`: one row for each request.
import type { Case } from '../case/case';
import { partitionPoint } from '../common/rows';
import { formatDuration, formatPercent, printable } from '../common/words';
import { type Basis, REQUEST_PHASES, Trait } from '../model/request';
import { CATEGORIES } from '../model/trace';
import type { Cell } from './csv';
import { type Citation, cite, formatLine } from './facts';
import type { PhaseRow } from './trace-rows';

export interface RequestRow {
  auditId: string | null;
  start: string | null;
  totalMs: number | null;
  user: string | null;
  client: string | null;
  verb: string | null;
  resource: string | null;
  subresource: string | null;
  namespace: string | null;
  objectName: string | null;
  code: number | null;
  phases: PhaseRow[];
  evidence: (Citation & { record: Basis })[];
  longRunning: boolean;
  userAgent: string | null;
  address: string | null;
  priorityLevel: string | null;
  node: string | null;
}

const PHASES: Record<(typeof REQUEST_PHASES)[number], Omit<PhaseRow, 'ms'>> = {
  authenticationMs: { phase: 'authentication', category: 'filter' },
  queueMs: { phase: 'queue wait', category: 'filter' },
  authorizationMs: { phase: 'authorization', category: 'filter' },
  mutatingMs: { phase: 'mutating webhooks', category: 'webhook' },
  validatingMs: { phase: 'validating webhooks', category: 'webhook' },
  etcdMs: { phase: 'etcd', category: 'storage' },
  encodeMs: { phase: 'encoding', category: 'encode' },
  writeMs: { phase: 'response write', category: 'response' },
};

/** `row` is one of the case's requests, whose index must have been asked for every request whole. */
export function requestRow(theCase: Case, row: number): RequestRow {
  const { requests, index } = theCase;
  const { client, verb, resource, subresource, code, traits } = requests.shapeOf(row);
  const totalMs = requests.totalMs[row];
  return {
    auditId: requests.valueOf(row, 'auditId') || null,
    start: index.clock.format(requests.timeMs[row]),
    totalMs: Number.isNaN(totalMs) ? null : rounded(totalMs),
    user: requests.nameOf(row, 'user') || null,
    client: client || null,
    verb: verb || null,
    resource: resource || null,
    subresource: subresource || null,
    namespace: requests.nameOf(row, 'namespace') || null,
    objectName: requests.nameOf(row, 'objectName') || null,
    code: code || null,
    phases: phasesOfRequest(theCase, row),
    evidence: requests.recordsOf(row).map((record) => ({ ...cite(theCase, record), record: record.basis })),
    longRunning: (traits & Trait.LongRunning) !== 0,
    userAgent: requests.nameOf(row, 'userAgent') || null,
    address: requests.nameOf(row, 'address') || null,
    priorityLevel: requests.nameOf(row, 'priorityLevel') || null,
    node: requests.valueOf(row, 'node') || null,
  };
}

/** A trace starts after the queue, and divides the rest more finely than annotations do. */
function phasesOfRequest({ requests, index: { traceShares: shares, traffic } }: Case, row: number): PhaseRow[] {
  const trace = requests.traceOf(row);
  const phases = REQUEST_PHASES.filter(
    (key) => requests.phaseMs(row, key) > 0 && (trace < 0 || PHASES[key].category === 'filter'),
    // The column holds seven digits.
  ).map((key) => ({ ...PHASES[key], ms: rounded(Number(requests.phaseMs(row, key).toPrecision(7))) }));
  const first = partitionPoint(shares.length, (at) => shares.trace[at] < trace);
  for (let at = first; at < shares.length && shares.trace[at] === trace; at++) {
    const phase = traffic.names.nameOf(shares.label[at]);
    phases.push({ phase, category: CATEGORIES[shares.category[at]], ms: rounded(shares.durationMs[at]) });
  }
  return phases;
}

function rounded(ms: number): number {
  return Math.round(ms * 1e6) / 1e6;
}

const CSV_FIELDS = [
  'auditId',
  'start',
  'totalMs',
  'user',
  'client',
  'verb',
  'resource',
  'subresource',
  'namespace',
  'objectName',
  'code',
  'address',
  'priorityLevel',
  'node',
] as const;
export const REQUEST_CSV_HEADING = [...CSV_FIELDS, 'dominantPhase', 'file', 'line'];

export function requestCsvCells(row: RequestRow): Cell[] {
  const [{ file, line }] = row.evidence;
  return [...CSV_FIELDS.map((field) => row[field]), largestPhase(row)?.phase ?? null, file, line];
}

export const REQUEST_TABLE_HEADING = ['Start', 'Total', 'Code', 'Request', 'By', 'Mostly', 'Line'];

export function requestTableCells(row: RequestRow, hasSeveralFiles: boolean): string[] {
  const { verb, resource, subresource, namespace, objectName, totalMs, evidence } = row;
  const kind = [resource, subresource].filter(Boolean).join('/');
  const object = objectName ? [namespace, objectName].filter(Boolean).join('/') : namespace && `in ${namespace}`;
  const largest = largestPhase(row);
  return [
    row.start?.replace(/^\d{4}-/, '').replace('T', ' ') ?? '-',
    totalMs === null ? '-' : formatDuration(totalMs),
    String(row.code ?? '-'),
    printable([verb, kind, object].filter(Boolean).join(' '), 70),
    printable(row.user ?? row.client ?? '-', 60),
    largest && totalMs !== null ? `${largest.phase} ${formatPercent(largest.ms, totalMs)}` : '-',
    (hasSeveralFiles ? `${evidence[0].file}:` : '') + formatLine(evidence[0]),
  ];
}

/** Annotations leave much out, so their largest part counts only if it is most of the total. */
function largestPhase({ phases, totalMs, evidence }: RequestRow): PhaseRow | undefined {
  const [largest] = phases.toSorted((a, b) => b.ms - a.ms);
  const isWhole = evidence.some(({ record }) => record === 'trace');
  return largest && (isWhole || largest.ms >= (totalMs ?? 0) / 2) ? largest : undefined;
}
