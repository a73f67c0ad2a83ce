import type { Context } from '../context';
import { TraceRole } from '../index/tables';

export interface Tally {
  name: string;
  count: number;
}

/** The rows that stand for a request or a piece of the apiserver's own work, and not for a part of one. */
export function wholeRequests(context: Context, traceRows: readonly number[]): number[] {
  return traceRows.filter((row) => context.requestOf[row] === row);
}

export function isApiRequest(context: Context, row: number): boolean {
  return context.index.traces.role[row] !== TraceRole.Internal;
}

/** Who sent the requests among these traces, most frequent first. */
export function clientsOf(context: Context, traceRows: readonly number[]): Tally[] {
  const { traces, clients } = context.index;
  return tally(wholeRequests(context, traceRows), (row) => clients.nameOf(traces.client[row]));
}

export function resourcesOf(context: Context, traceRows: readonly number[]): Tally[] {
  const { traces, words } = context.index;
  return tally(wholeRequests(context, traceRows), (row) => words.nameOf(traces.resource[row]));
}

function tally(rows: readonly number[], nameOf: (row: number) => string): Tally[] {
  const counts = new Map<string, number>();
  for (const row of rows) {
    const name = nameOf(row);
    if (name !== '') counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return Array.from(counts, ([name, count]) => ({ name, count })).sort(
    (a, b) => b.count - a.count || (a.name < b.name ? -1 : 1),
  );
}

export function namesOf(tallies: readonly Tally[]): string[] {
  return tallies.map((entry) => entry.name);
}

/** These traces with the requests that they are part of, in file order. */
export function withRequests(context: Context, traceRows: readonly number[]): number[] {
  return [...new Set(traceRows.flatMap((row) => [row, context.requestOf[row]]))].sort((a, b) => a - b);
}
