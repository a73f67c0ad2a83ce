// Which sources are of one apiserver, and whose counts stand where two of them tell of the same seconds.
import type { LogIndex } from '../../index/log-index';
import { type Accounts, hasLatency, rankOf, type RequestSource } from '../../index/requests/tables';
import { secondOf } from '../../index/requests/tally';
import { eachRow, type Work } from '../../common/work';
import type { Components } from '../components';

export interface RequestServer {
  /** Empty if nothing names it. */
  node: string;
  /** Those of the index that told of its requests. */
  writers: number[];
  /** With neither, only its slow requests are known, from traces. */
  hasAudit: boolean;
  hasHttpLines: boolean;
  hasLatency: boolean;
  /** Some audit event had latency annotations. */
  hasPhases: boolean;
}

export interface Servers {
  list: RequestServer[];
  /** By source. */
  serverOf: number[];
  /** Whether a better source tells of the same requests in that second. */
  isCovered(source: number, second: number): boolean;
  /** Whether a long-running request that arrived in that second was counted when it opened. */
  sawOpenings(source: number, second: number): boolean;
}

/** `best` joins the accounts. */
export function* findServers(
  sources: readonly RequestSource[],
  accounts: Accounts,
  best: Uint32Array,
  { files, writers }: LogIndex,
  components: Components,
): Work<Servers> {
  const nodes = sources.map(({ writer }) => {
    const { log } = writers.list[writer];
    return (
      files.find((file) => file.log === log)?.node ?? (components.labelOf[writer] || components.nodeOfLog[log]) ?? ''
    );
  });
  const groups = new Groups(sources.length);
  const firstOf = new Map<string | number, number>();
  sources.forEach(({ writer }, id) => {
    for (const key of [components.hostOf[writer], nodes[id]].filter((key) => key !== '')) {
      groups.unite(id, firstOf.get(key) ?? id);
      firstOf.set(key, id);
    }
  });
  // Two of one basis that both saw a request end, as AKS's two categories do, repeat each other.
  const repeats = new Groups(sources.length);
  yield* eachRow(accounts.length, (row) => {
    const [own, other] = [accounts.source[row], accounts.source[best[row]]];
    groups.unite(own, other);
    if (sources[own].basis === sources[other].basis && !accounts.isOpening[row]) repeats.unite(own, other);
  });

  const members = new Map<number, number[]>();
  for (const [id, { writer }] of sources.entries()) {
    if (!components.isForeign[writer]) members.set(groups.rootOf(id), [...(members.get(groups.rootOf(id)) ?? []), id]);
  }
  const roots = [...members.keys()];
  const peersOf = (id: number): number[] => members.get(groups.rootOf(id)) ?? [];
  const isBetter = (other: number, id: number): boolean =>
    rankOf(sources[other]) < rankOf(sources[id]) ||
    (repeats.rootOf(other) === repeats.rootOf(id) &&
      (sources[other].requests - sources[id].requests || id - other) > 0);
  const better = sources.map((_, id) => peersOf(id).filter((other) => isBetter(other, id)));
  const openers = sources.map((_, id) => peersOf(id).filter((other) => sources[other].hasOpenings));
  const covers = (ids: number[], second: number): boolean =>
    ids.some((id) => secondOf(sources[id].firstMs) <= second && second <= sources[id].lastMs);
  return {
    list: [...members.values()].map((ids) =>
      describeServer(
        ids.map((id) => sources[id]),
        ids.map((id) => nodes[id]).find(Boolean) ?? '',
      ),
    ),
    serverOf: sources.map((_, id) => roots.indexOf(groups.rootOf(id))),
    isCovered: (id, second) => covers(better[id], second),
    sawOpenings: (id, second) => covers(openers[id], second),
  };
}

function describeServer(sources: RequestSource[], node: string): RequestServer {
  const audits = sources.filter(({ basis }) => basis === 'audit');
  return {
    node,
    writers: [...new Set(sources.map(({ writer }) => writer))],
    hasAudit: audits.length > 0,
    hasHttpLines: sources.some(({ basis }) => basis === 'http'),
    hasLatency: audits.length === 0 || audits.some(hasLatency),
    hasPhases: audits.some(({ hasPhases }) => hasPhases),
  };
}

class Groups {
  private readonly parents: number[];

  constructor(size: number) {
    this.parents = Array.from({ length: size }, (_, id) => id);
  }

  rootOf(id: number): number {
    while (this.parents[id] !== id) id = this.parents[id] = this.parents[this.parents[id]];
    return id;
  }

  unite(a: number, b: number): void {
    if (a !== b) this.parents[this.rootOf(a)] = this.rootOf(b);
  }
}
