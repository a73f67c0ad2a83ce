// Which request sources are of one apiserver, and which of them is counted where two cover the same second.
import type { LogIndex } from '../../index/log-index';
import { hasLatency, rankOf, type RequestSource } from '../../index/requests/tables';
import { secondOf } from '../../index/requests/tally';
import { eachRow, type Work } from '../../common/work';
import { isMention } from '../../model/request';
import type { Components } from '../components';
import type { Join } from './join';
import type { RequestRecords } from './records';

export interface RequestServer {
  /** Empty if nothing names it. */
  node: string;
  /** Those of the index's writers that logged its requests. */
  writers: number[];
  /** With neither, only its slow or failed requests are known. */
  hasAudit: boolean;
  hasHttpLines: boolean;
  hasLatency: boolean;
  /** Some audit event had latency annotations. */
  hasPhases: boolean;
}

export interface Servers {
  list: RequestServer[];
  /** By source: an index into `list`, or -1 for another component's. */
  serverOf: number[];
  /** Whether another source is counted in its place in that second. */
  isCovered(source: number, second: number): boolean;
  /** Whether a long-running request that arrived in that second was counted when it opened. */
  sawOpenings(source: number, second: number): boolean;
}

export function* findServers(
  records: RequestRecords,
  { best }: Join,
  { files, writers }: LogIndex,
  components: Components,
): Work<Servers> {
  const { sources } = records;
  const nodes = sources.map(({ writer }) => {
    const { log } = writers.list[writer];
    return (
      files.find((file) => file.log === log)?.node ?? (components.labelOf[writer] || components.nodeOfLog[log]) ?? ''
    );
  });
  const groups = new UnionFind(sources.length);
  const firstOf = new Map<string | number, number>();
  sources.forEach(({ writer }, id) => {
    for (const key of [components.hostOf[writer], nodes[id]].filter((key) => key !== '')) {
      groups.unite(id, firstOf.get(key) ?? id);
      firstOf.set(key, id);
    }
  });
  // Two sources of one sort that both logged a request's end are copies, as AKS's two audit categories are.
  const repeats = new UnionFind(sources.length);
  yield* eachRow(records.length, (row) => {
    // A slow call in etcd's log does not tell which apiserver made it, as each can call any member.
    if (best[row] === row || records.areMentions) return;
    const [own, other] = [records.source[row], records.source[best[row]]];
    groups.unite(own, other);
    if (sources[own].basis === sources[other].basis && !records.isOpening(row)) repeats.unite(own, other);
  });

  const members = new Map<number, number[]>();
  for (const [id, source] of sources.entries()) {
    const isCounted =
      isMention(source) === records.areMentions && (source.basis === 'etcd' || !components.isForeign[source.writer]);
    if (isCounted) members.set(groups.rootOf(id), [...(members.get(groups.rootOf(id)) ?? []), id]);
  }
  const roots = [...members.keys()];
  const peersOf = (id: number): number[] => members.get(groups.rootOf(id)) ?? [];
  const covers = (id: number, second: number): boolean =>
    secondOf(sources[id].firstMs) <= second && second <= sources[id].lastMs;
  const coveredMs = (id: number, second: number): number =>
    Math.min(second + 1000, sources[id].lastMs) - Math.max(second, sources[id].firstMs);
  // Of two copies, one can begin or end in the middle of a second that the other has whole.
  const isBetter = (other: number, id: number, second: number): boolean =>
    (rankOf(sources[id]) - rankOf(sources[other]) ||
      coveredMs(other, second) - coveredMs(id, second) ||
      sources[other].requests - sources[id].requests ||
      id - other) > 0;
  const rivals = sources.map((source, id) =>
    peersOf(id).filter(
      (other) =>
        other !== id && (rankOf(sources[other]) < rankOf(source) || repeats.rootOf(other) === repeats.rootOf(id)),
    ),
  );
  const openers = sources.map((_, id) => peersOf(id).filter((other) => sources[other].hasOpenings));
  return {
    list: [...members.values()].map((ids) =>
      describeServer(
        ids.map((id) => sources[id]),
        ids.map((id) => nodes[id]).find(Boolean) ?? '',
      ),
    ),
    serverOf: sources.map((_, id) => roots.indexOf(groups.rootOf(id))),
    isCovered: (id, second) => rivals[id].some((other) => covers(other, second) && isBetter(other, id, second)),
    sawOpenings: (id, second) => openers[id].some((other) => covers(other, second)),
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

class UnionFind {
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
