// A request with all its records: its audit event, its HTTP line and its trace.
import type { Case } from '../../case/case';
import { capitalize, formatDuration, formatPercent, printable } from '../../common/words';
import type { Work } from '../../common/work';
import { incidentsOfTrace } from '../../diagnosis/diagnose';
import { REQUEST_PHASES } from '../../model/request';
import type { Category, Offset, TraceDetail } from '../../protocol/overview';
import type { AnalysedLog } from '../../sources/analysed-log';
import { incidentLink } from './incident-list';
import { explainMissingTime } from './missing-time';
import { periodOf } from './periods';
import { evidenceAt } from './places';
import { quoteOf } from './quotes';
import { traceDetail } from './trace-detail';
import { TITLE_CHARS } from './trace-table';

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

/** The request whose trace, audit event or HTTP line stands at `place`. */
export function* requestDetail(log: AnalysedLog, place: Offset): Work<TraceDetail | null> {
  const { index, diagnosis } = log;
  const { theCase } = diagnosis;
  // An HTTP line can also be a message.
  const found = evidenceAt(index, place, ['traces', 'requests', 'messages']);
  if (!found) return null;
  const { requests } = theCase;
  const row = requests.rowOf(found.table === 'traces' ? { ...found, row: theCase.requestOf(found.row) } : found);
  if (row < 0) return null;
  const records = requests.recordsOf(row).filter(({ table }) => table !== 'traces');
  const trace = requests.traceOf(row);
  const traced = trace < 0 ? null : yield* traceDetail(log, index.traces.offset[trace]);
  if (!traced && records.length === 0) return null;
  const untraced = untracedDetail(theCase, row);
  const detail = traced ?? untraced;
  // A trace has the finer steps, but prints none for a call that failed.
  const known = [detail, untraced].find(({ shares }) => shares.some(isTelling) && !shares.some(isMostlyUnknown));
  const why = known ? undefined : explainMissingTime(theCase, row);
  const shares = (known ?? detail).shares;
  const facts = Object.entries({
    User: requests.nameOf(row, 'user'),
    Code: requests.valueOf(row, 'code'),
    Node: requests.valueOf(row, 'node'),
    'Priority level': requests.nameOf(row, 'priorityLevel'),
    'User agent': requests.nameOf(row, 'userAgent'),
    Address: requests.nameOf(row, 'address'),
  }).filter(([name, value]) => value !== '' && !detail.facts.some((fact) => fact.name === name));
  const message = requests.nameOf(row, 'message');
  const ofTrace = trace < 0 ? [] : incidentsOfTrace(diagnosis, trace);
  return {
    ...detail,
    facts: [...detail.facts, ...facts.map(([name, value]) => ({ name, value: printable(value, TITLE_CHARS) }))],
    shares: shares.some(isTelling) ? shares : [],
    remarks: [...(message ? [`Answer: ${printable(message, 500)}`] : []), ...detail.remarks, ...(why ? [why] : [])],
    evidence: [...records.map((record) => quoteOf(log, record)), ...detail.evidence],
    incidents: diagnosis.incidents
      .filter(
        (incident) =>
          ofTrace.includes(incident) || records.some((record) => incident.evidence[record.table]?.includes(record.row)),
      )
      .slice(0, MAX_INCIDENTS)
      .map((incident) => incidentLink(theCase, incident)),
  };
}

function isTelling({ category, fraction }: TraceDetail['shares'][number]): boolean {
  return category !== 'unattributed' && fraction >= 0.01;
}

function isMostlyUnknown({ category, fraction }: TraceDetail['shares'][number]): boolean {
  return category === 'unattributed' && fraction > 0.5;
}

/** "Get leases kube-system/scheduler by kubelet, 1.20 s". */
export function describeRequest(theCase: Case, row: number): string {
  const { title, client, duration } = untracedDetail(theCase, row);
  return `${title}${client.label && ` by ${client.label}`}${duration && `, ${duration}`}`;
}

/** Annotations say how long each phase took, but not when, so there is no waterfall. */
function untracedDetail({ requests, calendar }: Case, row: number): TraceDetail {
  const { verb, resource, subresource, client } = requests.shapeOf(row);
  const [timeMs, totalMs] = [requests.timeMs[row], requests.totalMs[row]];
  const path = (...parts: string[]): string => parts.filter(Boolean).join('/');
  const object = path(requests.nameOf(row, 'namespace'), requests.nameOf(row, 'objectName'));
  const start = calendar.timeOf(timeMs);
  const shares = REQUEST_PHASES.filter((phase) => requests.phaseMs(row, phase) >= 0.05 && totalMs > 0).map((phase) => {
    const [label, category] = PHASES[phase];
    const isRead = phase === 'etcdMs' && (verb === 'get' || verb === 'list');
    return { label, category: isRead ? 'storage-read' : category, durationMs: requests.phaseMs(row, phase) };
  });
  const restMs = shares.reduce((rest, { durationMs }) => rest - durationMs, totalMs);
  if (shares.length > 0 && restMs >= 1)
    shares.push({ label: 'unattributed', category: 'unattributed', durationMs: restMs });
  return {
    place: requests.offsetOf(row),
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
