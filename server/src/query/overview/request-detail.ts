// A request as all its records tell of it: its audit event, its HTTP line and its trace.
import { AuditIdLookup } from '../../case/audit-id-lookup';
import type { Case } from '../../case/case';
import { capitalize, formatDuration, formatPercent, printable } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import { incidentsOfTrace } from '../../diagnosis/diagnose';
import type { Evidence } from '../../model/finding';
import { REQUEST_PHASES } from '../../model/request';
import type { Category, Offset, TraceDetail } from '../../protocol/overview';
import type { AnalysedLog } from '../../sources/analysed-log';
import { incidentLink } from './incident-list';
import { periodOf } from './periods';
import { evidenceAt } from './places';
import { quoteOf } from './quotes';
import { traceDetail } from './trace-detail';
import { TITLE_CHARS } from './trace-table';

const MAX_RECORDS = 4;
const MAX_INCIDENTS = 5;
const PHASES: Record<(typeof REQUEST_PHASES)[number], [string, Category]> = {
  authenticationMs: ['authentication', 'handler'],
  queueMs: ['queue wait', 'handler'],
  authorizationMs: ['authorization', 'handler'],
  mutatingMs: ['mutating webhooks', 'webhook'],
  validatingMs: ['validating webhooks', 'webhook'],
  etcdMs: ['etcd', 'storage-write'],
  encodeMs: ['encoding', 'encode'],
  writeMs: ['response write', 'response'],
};

/** From a row of the index to the joined request, plus one. */
const joins = new WeakMap<Case, { requests: Uint32Array; traces: Uint32Array; byAuditId: AuditIdLookup }>();

/** The request that the trace, audit event or HTTP line at `place` tells of. */
export function* requestDetail(log: AnalysedLog, place: Offset): Work<TraceDetail | null> {
  const { index, diagnosis } = log;
  const { theCase } = diagnosis;
  // An HTTP line can also be a message.
  const found = evidenceAt(index, place, ['traces', 'requests']);
  if (!found || index.requests.length === 0) return yield* traceDetail(log, place);
  const { rows, shapes, names, servers } = yield* theCase.joinRequests();
  const join = joins.get(theCase) ?? {
    requests: new Uint32Array(index.requests.length),
    traces: new Uint32Array(index.traces.length),
    byAuditId: yield* AuditIdLookup.of(index.requests),
  };
  if (!joins.has(theCase))
    yield* eachRow(rows.length, (row) => {
      if (rows.record[row] >= 0) join.requests[rows.record[row]] = row + 1;
      if (rows.trace[row] >= 0) join.traces[theCase.requestOf(rows.trace[row])] = row + 1;
    });
  joins.set(theCase, join);
  const row = (found.table === 'traces' ? join.traces[theCase.requestOf(found.row)] : join.requests[found.row]) - 1;
  if (row < 0 || rows.record[row] < 0) return yield* traceDetail(log, place);

  const [record, trace, timeMs] = [rows.record[row], rows.trace[row], rows.timeMs[row]];
  // A client can choose its audit ID, and use it again.
  const others = join.byAuditId
    .rowsLike(index.requests, record, 1000)
    .filter((other) => join.requests[other] === 0 && Math.abs(index.requests.timeMs[other] - timeMs) < 2000);
  const quotes = [record, ...others.slice(0, MAX_RECORDS)].map((row) => quoteOf(log, { table: 'requests', row }));
  const traced = trace < 0 ? null : yield* traceDetail(log, index.traces.offset[trace]);
  const detail = traced ?? untracedDetail(log, row, { table: 'requests', row: record });
  const facts = Object.entries({
    User: names.nameOf(rows.user[row]),
    Code: String(shapes[rows.shape[row]].code || ''),
    Node: servers[rows.server[row]].node,
    'Priority level': names.nameOf(rows.priorityLevel[row]),
    'User agent': names.nameOf(rows.userAgent[row]),
    Address: names.nameOf(rows.address[row]),
  }).filter(([name, value]) => value !== '' && !detail.facts.some((fact) => fact.name === name));
  const message = names.nameOf(rows.message[row]);
  const ofTrace = trace < 0 ? [] : incidentsOfTrace(diagnosis, trace);
  return {
    ...detail,
    facts: [...detail.facts, ...facts.map(([name, value]) => ({ name, value: printable(value, TITLE_CHARS) }))],
    remarks: [...(message ? [`Answer: ${printable(message, 500)}`] : []), ...detail.remarks],
    evidence: [...quotes, ...detail.evidence],
    incidents: diagnosis.incidents
      .filter((incident) => ofTrace.includes(incident) || incident.evidence.requests?.includes(record))
      .slice(0, MAX_INCIDENTS)
      .map((incident) => incidentLink(theCase, incident)),
  };
}

/** Annotations say how long each phase took, but not when, so there is no waterfall. */
function untracedDetail({ index, diagnosis: { theCase } }: AnalysedLog, row: number, record: Evidence): TraceDetail {
  const { rows, shapes, names } = theCase.requests;
  const { verb, resource, subresource, client } = shapes[rows.shape[row]];
  const [timeMs, totalMs] = [rows.timeMs[row], rows.totalMs[row]];
  const path = (...parts: string[]): string => parts.filter(Boolean).join('/');
  const object = path(names.nameOf(rows.namespace[row]), names.nameOf(rows.name[row]));
  const start = theCase.calendar.timeOf(timeMs);
  const shares = REQUEST_PHASES.filter((phase) => rows[phase][row] >= 0.05 && totalMs > 0).map((phase) => {
    const [label, category] = PHASES[phase];
    const isRead = phase === 'etcdMs' && (verb === 'get' || verb === 'list');
    return { label, category: isRead ? 'storage-read' : category, durationMs: rows[phase][row] };
  });
  const restMs = shares.reduce((rest, { durationMs }) => rest - durationMs, totalMs);
  if (shares.length > 0 && restMs >= 1)
    shares.push({ label: 'unattributed', category: 'unattributed', durationMs: restMs });
  return {
    place: index.requests.offset[record.row],
    title: printable(`${capitalize(verb)} ${path(resource, subresource)} ${object}`.trim(), TITLE_CHARS),
    duration: Number.isNaN(totalMs) ? '' : formatDuration(totalMs),
    client: { value: '', label: printable(client, TITLE_CHARS) },
    period: periodOf(timeMs, timeMs + (totalMs || 0)),
    facts: [{ name: 'Started', value: start }],
    shares: shares.map(({ label, category, durationMs }) => ({
      label,
      category,
      duration: formatDuration(durationMs),
      percent: formatPercent(durationMs, totalMs),
      fraction: durationMs / totalMs,
    })),
    remarks: [],
    waterfall: { start, lengthMs: 0, bars: [], omitted: 0 },
    evidence: [],
    incidents: [],
  };
}
