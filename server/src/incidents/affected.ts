import type { Case } from '../case/case';
import { requestsIn } from '../case/evidence';
import { append } from '../common/rows';
import { listOf } from '../common/words';
import type { EvidenceRows } from '../model/incident';
import { TraceRole } from '../model/trace';

export const MOST_NAMED = 3;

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

/** Whether the row is of the apiserver's own work, and of no API request. */
export function isInternal({ requests, index }: Case, row: number): boolean {
  const trace = requests.traceOf(row);
  return trace >= 0 && index.traces.role[trace] === TraceRole.Internal;
}

/** Who and what some requests were about. */
export class Affected {
  requests = 0;
  /** Work of the apiserver's own. */
  internal = 0;
  readonly clients = new NameCounts();
  readonly resources = new NameCounts();

  constructor(private readonly theCase: Case) {}

  add(row: number): void {
    const { client, resource } = this.theCase.requests.shapeOf(row);
    if (isInternal(this.theCase, row)) this.internal++;
    else this.requests++;
    this.clients.add(client);
    this.resources.add(resource);
  }
}

/** A request that several of them cite counts once. */
export function affectedBy(theCase: Case, evidence: EvidenceRows | EvidenceRows[]): Affected {
  const affected = new Affected(theCase);
  const { requests } = theCase;
  const isSeen = Array.isArray(evidence) ? new Uint8Array(requests.length) : undefined;
  for (const one of Array.isArray(evidence) ? evidence : [evidence]) {
    const rows = requestsIn(theCase, one);
    if (requests.areMentions)
      append(rows, [...new Set(one.messages?.map((row) => requests.rowOf({ table: 'messages', row })))]);
    for (const row of rows) {
      if (row >= 0 && !isSeen?.[row]) affected.add(row);
      if (isSeen) isSeen[row] = 1;
    }
  }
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
