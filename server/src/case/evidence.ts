import { lowestRows, orLast, sumOf } from '../common/rows';
import { eachRow, finish, type Work } from '../common/work';
import type { LogIndex } from '../index/log-index';
import type { Evidence } from '../model/finding';
import type { EvidenceRows, Incident } from '../model/incident';
import type { Case } from './case';

/** An incident's places in file order. Past `most`, the slowest traces and the first and last records are kept. */
export function evidenceOf(index: LogIndex, all: EvidenceRows, most: number): Evidence[] {
  const { totalMs } = index.traces;
  const traceRows = all.traces;
  const slowest =
    traceRows.length > most ? finish(lowestRows(traceRows, most, (row) => orLast(-totalMs[row]))) : traceRows;
  const evidence = slowest.map((row): Evidence => ({ table: 'traces', row }));
  for (const table of ['messages', 'webhookLines', 'requests'] as const) {
    const rows = all[table] ?? [];
    const room = Math.max(2, most - evidence.length);
    const kept = rows.length > room ? [...rows.slice(0, room - 1), rows[rows.length - 1]] : rows;
    for (const row of kept) evidence.push({ table, row });
  }
  return evidence.sort((a, b) => offsetOf(index, a) - offsetOf(index, b));
}

/** Where an incident first shows. For a webhook that is its first failure, and not its Service's allocation. */
export function firstEvidence({
  anchor,
  evidence: { webhookLines, traces, requests, messages = [] },
}: Incident): Evidence {
  if (anchor) return anchor;
  if (webhookLines) return { table: 'webhookLines', row: webhookLines[0] };
  if (traces.length > 0) return { table: 'traces', row: traces[0] };
  return requests?.length ? { table: 'requests', row: requests[0] } : { table: 'messages', row: messages[0] };
}

export function evidenceCount({ evidence }: Incident): number {
  return sumOf(Object.values(evidence), (rows) => rows.length);
}

/** The rows of the case's requests that some records are of. A request counts once, however many blocks it printed. */
export function requestsIn(theCase: Case, { traces, requests }: EvidenceRows): number[] {
  const rows = requests?.slice() ?? [];
  for (let at = 0; at < traces.length; at++)
    if (theCase.requestOf(traces[at]) === traces[at]) rows.push(theCase.requests.rowOfTrace(traces[at]));
  return rows;
}

/** By row of the case's requests: 1 if one of these incidents cites it. */
export function* flagRequests(theCase: Case, incidents: readonly Incident[]): Work<Uint8Array> {
  const flags = new Uint8Array(theCase.requests.length);
  yield* eachRow(
    incidents.length,
    (at) => requestsIn(theCase, incidents[at].evidence).forEach((row) => (flags[row] = 1)),
    64,
  );
  return flags;
}

/** Names an incident by its place, so that the name holds across appends, and leads nowhere once the log is replaced. */
export function keyOf(index: LogIndex, incident: Incident): string {
  return `${incident.kind}@${offsetOfIncident(index, incident)}/${incident.subject ?? (Math.round(incident.startMs) || '')}`;
}

export function offsetOfIncident(index: LogIndex, incident: Incident): number {
  return offsetOf(index, firstEvidence(incident));
}

export function offsetOf(index: LogIndex, { table, row }: Evidence): number {
  return index[table].offset[row];
}
