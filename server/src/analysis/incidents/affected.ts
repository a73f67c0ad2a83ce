import type { Incident } from '../../model/incident';
import type { Context } from '../context';
import type { Names } from '../index/names';
import { TraceRole } from '../index/tables';
import { countOf, listOf } from '../words';

const MOST_NAMED = 3;

export interface Tally {
  name: string;
  count: number;
}

/** Who and what some traces were about. A request counts once, however many blocks it printed. */
export interface Affected {
  requests: number;
  /** Work of the apiserver's own. */
  internal: number;
  clients: Tally[];
  resources: Tally[];
  /** The requests for leases. */
  leaseRows: Uint32Array;
}

/** With the most frequent clients and resources first. */
export function affectedBy(context: Context, traceRows: ArrayLike<number>): Affected {
  const count = new AffectedCount(context, traceRows.length);
  count.add(traceRows);
  const affected = count.result();
  affected.clients.sort(compareFrequency);
  affected.resources.sort(compareFrequency);
  return affected;
}

export class AffectedCount {
  private requests = 0;
  private internal = 0;
  private readonly clients = new NameCounts();
  private readonly resources = new NameCounts();
  private readonly leaseRows: Uint32Array;
  private leases = 0;

  /** It will be given `mostRows` at most. */
  constructor(
    private readonly context: Context,
    mostRows: number,
  ) {
    this.leaseRows = new Uint32Array(mostRows);
  }

  add(traceRows: ArrayLike<number>): void {
    const { requestOf } = this.context;
    const { description } = this.context.index.traces;
    const { role, client, resource, lease } = this.context.index.descriptions.table;
    for (let at = 0; at < traceRows.length; at++) {
      const row = traceRows[at];
      if (requestOf[row] !== row) continue;
      if (role[description[row]] === TraceRole.Internal) this.internal++;
      else this.requests++;
      this.clients.add(client[description[row]]);
      this.resources.add(resource[description[row]]);
      if (lease[description[row]] !== 0) this.leaseRows[this.leases++] = row;
    }
  }

  result(): Affected {
    const { index } = this.context;
    return {
      requests: this.requests,
      internal: this.internal,
      clients: this.clients.tallies(index.clients),
      resources: this.resources.tallies(index.words),
      leaseRows: this.leaseRows.subarray(0, this.leases),
    };
  }
}

class NameCounts {
  private readonly byId = new Map<number, { count: number }>();

  add(id: number): void {
    const known = this.byId.get(id);
    if (known) known.count++;
    else this.byId.set(id, { count: 1 });
  }

  tallies(names: Names): Tally[] {
    // Zero is the empty name.
    this.byId.delete(0);
    return Array.from(this.byId, ([id, { count }]) => ({ name: names.nameOf(id), count }));
  }
}

/** "a, b, c and 9 more". There can be too many to sort between two pauses. */
export function listMostFrequent(tallies: readonly Tally[]): string {
  let named: Tally[] = [];
  for (const tally of tallies) {
    if (named.length < MOST_NAMED || compareFrequency(tally, named[MOST_NAMED - 1]) < 0)
      named = [...named, tally].sort(compareFrequency).slice(0, MOST_NAMED);
  }
  return listOf(
    named.map(({ name }) => name),
    MOST_NAMED,
    tallies.length,
  );
}

function compareFrequency(a: Tally, b: Tally): number {
  return b.count - a.count || (a.name < b.name ? -1 : 1);
}

/** "5 requests" and "2 internal operations", whichever there are. */
export function describeCaught({ requests, internal }: Pick<Affected, 'requests' | 'internal'>): string[] {
  return [
    ...(requests > 0 ? [countOf(requests, 'request')] : []),
    ...(internal > 0 ? [countOf(internal, 'internal operation')] : []),
  ];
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
