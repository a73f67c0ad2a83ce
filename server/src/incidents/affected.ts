import type { Case } from '../case/case';
import { listOf } from '../common/words';
import { TraceRole } from '../model/trace';

const MOST_NAMED = 3;

export interface Tally {
  name: string;
  count: number;
}

/** The most frequent few of some names. */
export interface Leaders {
  names: string[];
  /** How many different names there are in all. */
  total: number;
}

/** Who and what some requests were about. A request counts once, however many blocks it printed. */
export class Affected {
  requests = 0;
  /** Work of the apiserver's own. */
  internal = 0;
  readonly clients = new NameCounts();
  readonly resources = new NameCounts();

  constructor(private readonly theCase: Case) {}

  add(row: number): void {
    const { theCase } = this;
    if (theCase.requestOf(row) !== row) return;
    const { role, client, resource } = theCase.index.traces;
    if (role[row] === TraceRole.Internal) this.internal++;
    else this.requests++;
    this.clients.add(theCase.index.clients.nameOf(client[row]));
    this.resources.add(theCase.index.words.nameOf(resource[row]));
  }

  /** An audit event or an HTTP line. */
  addRecord(row: number): void {
    const { requests, traffic } = this.theCase.index;
    const { client, resource } = traffic.shapes.list[requests.shape[row]];
    this.requests++;
    this.clients.add(client);
    this.resources.add(resource);
  }
}

export function affectedBy(theCase: Case, traceRows: ArrayLike<number>, records: readonly number[] = []): Affected {
  const affected = new Affected(theCase);
  for (let at = 0; at < traceRows.length; at++) affected.add(traceRows[at]);
  for (const row of records) affected.addRecord(row);
  return affected;
}

class NameCounts {
  private readonly byName = new Map<string, number>();

  add(name: string): void {
    if (name !== '') this.byName.set(name, (this.byName.get(name) ?? 0) + 1);
  }

  /** The most frequent first. There can be too many to sort them all between two pauses. */
  top(most: number): Tally[] {
    const top: Tally[] = [];
    this.byName.forEach((count, name) => {
      let at = top.length;
      while (at > 0 && (top[at - 1].count - count || (top[at - 1].name < name ? 1 : -1)) < 0) at--;
      if (at < most) top.splice(at, 0, { name, count });
      if (top.length > most) top.pop();
    });
    return top;
  }

  leaders(): Leaders {
    return { names: this.top(MOST_NAMED).map(({ name }) => name), total: this.size };
  }

  get size(): number {
    return this.byName.size;
  }
}

/** "a, b, c and 9 more". */
export function listLeaders({ names, total }: Leaders): string {
  return listOf(names, MOST_NAMED, total);
}

/** These traces with the requests that they are part of, in file order. */
export function withRequests(theCase: Case, traceRows: readonly number[]): number[] {
  const rows = new Set(traceRows);
  for (const row of traceRows) rows.add(theCase.requestOf(row));
  return Array.from(Uint32Array.from(rows).sort());
}
