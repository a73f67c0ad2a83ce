import type { Incident } from '../../model/incident';
import type { Context } from '../context';
import type { Names } from '../index/names';
import { TraceRole } from '../index/tables';

export interface Tally {
  name: string;
  count: number;
}

type Rows = ArrayLike<number>;

/** The traces of all these incidents, in one list. */
export function traceRowsOf(incidents: readonly Incident[]): Uint32Array {
  const rows = new Uint32Array(incidents.reduce((count, incident) => count + incident.traceRows.length, 0));
  let length = 0;
  for (const { traceRows } of incidents) for (let at = 0; at < traceRows.length; at++) rows[length++] = traceRows[at];
  return rows;
}

/** Each once, however many blocks it printed. */
export function countRequests({ index, requestOf }: Context, traceRows: Rows): { requests: number; internal: number } {
  const { role } = index.traces;
  let requests = 0;
  let internal = 0;
  for (let at = 0; at < traceRows.length; at++) {
    const row = traceRows[at];
    if (requestOf[row] !== row) continue;
    if (role[row] === TraceRole.Internal) internal++;
    else requests++;
  }
  return { requests, internal };
}

/** Who sent the requests among these traces, most frequent first. */
export function clientsOf(context: Context, traceRows: Rows): Tally[] {
  return tally(context, traceRows, context.index.traces.client, context.index.clients);
}

export function resourcesOf(context: Context, traceRows: Rows): Tally[] {
  return tally(context, traceRows, context.index.traces.resource, context.index.words);
}

/** By name's number. It is all zeros between calls, since a report tallies thousands of small incidents. */
let counts = new Uint32Array(0);

function tally({ requestOf }: Context, traceRows: Rows, column: Rows, names: Names): Tally[] {
  if (counts.length < names.size) counts = new Uint32Array(names.capacity);
  const ids: number[] = [];
  for (let at = 0; at < traceRows.length; at++) {
    const row = traceRows[at];
    const id = column[row];
    if (id !== 0 && requestOf[row] === row && counts[id]++ === 0) ids.push(id);
  }
  const tallies = ids.map((id) => ({ name: names.nameOf(id), count: counts[id] }));
  for (const id of ids) counts[id] = 0;
  return tallies.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
}

export function namesOf(tallies: readonly Tally[]): string[] {
  return tallies.map((entry) => entry.name);
}

/** These traces with the requests that they are part of, in file order. */
export function withRequests(context: Context, traceRows: readonly number[]): number[] {
  const rows = new Set(traceRows);
  for (const row of traceRows) rows.add(context.requestOf[row]);
  return Array.from(Uint32Array.from(rows).sort());
}

/** The part of an incident that follows from its records, which must be oldest first. */
export function windowOf(
  context: Context,
  rows: readonly number[],
): Pick<Incident, 'startMs' | 'endMs' | 'traceRows' | 'records'> {
  const { timeMs } = context.index.messages;
  return { startMs: timeMs[rows[0]], endMs: timeMs[rows[rows.length - 1]], traceRows: [], records: { messages: rows } };
}
