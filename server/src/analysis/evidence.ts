import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import type { LogIndex } from './index/log-index';
import { lowestRows, orLast } from './rows';
import { finish } from './work';

/** An incident's places in file order. Past `most`, the slowest traces and the first and last records are kept. */
export function evidenceOf(
  index: LogIndex,
  incident: Pick<Incident, 'traceRows' | 'records'>,
  most: number,
): Evidence[] {
  const { totalMs } = index.traces;
  const { traceRows } = incident;
  const slowest =
    traceRows.length > most ? finish(lowestRows(traceRows, most, (row) => orLast(-totalMs[row]))) : traceRows;
  const evidence = slowest.map((row): Evidence => ({ table: 'traces', row }));
  for (const table of ['messages', 'webhookLines'] as const) {
    const rows = incident.records[table] ?? [];
    const room = Math.max(2, most - evidence.length);
    const kept = rows.length > room ? [...rows.slice(0, room - 1), rows[rows.length - 1]] : rows;
    for (const row of kept) evidence.push({ table, row });
  }
  return evidence.sort((a, b) => offsetOf(index, a) - offsetOf(index, b));
}

/** Where an incident first shows. For a webhook that is its first failure, and not its Service's allocation. */
export function firstEvidence({ traceRows, records, kind }: Incident): Evidence {
  if (records.webhookLines) return { table: 'webhookLines', row: records.webhookLines[0] };
  if (traceRows.length > 0) return { table: 'traces', row: traceRows[0] };
  const rows = records.messages ?? [];
  return { table: 'messages', row: kind === 'restart' ? rows[rows.length - 1] : rows[0] };
}

/** Names an incident across appends to the log. */
export function keyOf(index: LogIndex, incident: Incident): string {
  return `${incident.kind}@${offsetOfIncident(index, incident)}/${incident.subject ?? Math.round(incident.startMs)}`;
}

export function offsetOfIncident(index: LogIndex, incident: Incident): number {
  return offsetOf(index, firstEvidence(incident));
}

export function offsetOf(index: LogIndex, { table, row }: Evidence): number {
  return index[table].offset[row];
}
