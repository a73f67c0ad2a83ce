// Which witnesses are of one apiserver, and whose counts stand where two of them tell of the same seconds.
import type { LogIndex } from '../../index/log-index';
import { type Accounts, hasLatency, rankOf, type Witness } from '../../index/requests/tables';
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
  /** By witness. */
  serverOf: number[];
  /** Whether a better witness tells of the same requests in that second. */
  isCovered(witness: number, second: number): boolean;
  /** Whether a long-running request that arrived in that second was counted when it opened. */
  sawOpenings(witness: number, second: number): boolean;
}

/** `best` joins the accounts. */
export function* findServers(
  witnesses: readonly Witness[],
  accounts: Accounts,
  best: Uint32Array,
  { files, writers }: LogIndex,
  components: Components,
): Work<Servers> {
  const nodes = witnesses.map(({ writer }) => {
    const { log } = writers.list[writer];
    return (
      files.find((file) => file.log === log)?.node ?? (components.labelOf[writer] || components.nodeOfLog[log]) ?? ''
    );
  });
  const groups = new Groups(witnesses.length);
  const firstOf = new Map<string | number, number>();
  witnesses.forEach(({ writer }, id) => {
    for (const key of [components.hostOf[writer], nodes[id]].filter((key) => key !== '')) {
      groups.unite(id, firstOf.get(key) ?? id);
      firstOf.set(key, id);
    }
  });
  // Two of one basis that both saw a request end, as AKS's two categories do, repeat each other.
  const repeats = new Groups(witnesses.length);
  yield* eachRow(accounts.length, (row) => {
    const [own, other] = [accounts.witness[row], accounts.witness[best[row]]];
    groups.unite(own, other);
    if (witnesses[own].basis === witnesses[other].basis && !accounts.isOpening[row]) repeats.unite(own, other);
  });

  const members = new Map<number, number[]>();
  for (const [id, { writer }] of witnesses.entries()) {
    if (!components.isForeign[writer]) members.set(groups.rootOf(id), [...(members.get(groups.rootOf(id)) ?? []), id]);
  }
  const roots = [...members.keys()];
  const peersOf = (id: number): number[] => members.get(groups.rootOf(id)) ?? [];
  const isBetter = (other: number, id: number): boolean =>
    rankOf(witnesses[other]) < rankOf(witnesses[id]) ||
    (repeats.rootOf(other) === repeats.rootOf(id) &&
      (witnesses[other].requests - witnesses[id].requests || id - other) > 0);
  const better = witnesses.map((_, id) => peersOf(id).filter((other) => isBetter(other, id)));
  const openers = witnesses.map((_, id) => peersOf(id).filter((other) => witnesses[other].hasOpenings));
  const covers = (ids: number[], second: number): boolean =>
    ids.some((id) => secondOf(witnesses[id].firstMs) <= second && second <= witnesses[id].lastMs);
  return {
    list: [...members.values()].map((ids) =>
      describeServer(
        ids.map((id) => witnesses[id]),
        ids.map((id) => nodes[id]).find(Boolean) ?? '',
      ),
    ),
    serverOf: witnesses.map((_, id) => roots.indexOf(groups.rootOf(id))),
    isCovered: (id, second) => covers(better[id], second),
    sawOpenings: (id, second) => covers(openers[id], second),
  };
}

function describeServer(witnesses: Witness[], node: string): RequestServer {
  const audits = witnesses.filter(({ basis }) => basis === 'audit');
  return {
    node,
    writers: [...new Set(witnesses.map(({ writer }) => writer))],
    hasAudit: audits.length > 0,
    hasHttpLines: witnesses.some(({ basis }) => basis === 'http'),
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
