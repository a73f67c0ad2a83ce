// The requests that a query is about, out of the ledger of all that the logs tell of.
import type { Case } from '../../case/case';
import { joinAccounts } from '../../case/requests/join';
import { findServers } from '../../case/requests/servers';
import { filterRows } from '../../common/rows';
import type { Table } from '../../common/table';
import { eachRow, type Work } from '../../common/work';
import { hasLatency, type LEDGER } from '../../index/requests/tables';
import { periodTest } from '../period';
import { matcherOf, type RequestFilter } from './filter';

export interface Selection {
  ledger: Table<typeof LEDGER>;
  /** For each request the row of its best account, earliest first. */
  rows: Uint32Array;
  /** By any row: the row of its request's best account. */
  best: Uint32Array;
  /** The names of the nodes, each once, and which of them served a request. */
  nodes: string[];
  nodeOf(row: number): number;
  /** Whether its time is known only because it was slow. */
  isTimedOnlyIfSlow(row: number): boolean;
}

/** `isWanted` says of a tag whether the request passed the part of the filter that one record can answer. */
export function* selectRequests(
  theCase: Case,
  filter: RequestFilter,
  isWanted: (tag: number) => boolean,
): Work<Selection> {
  const { index, components } = theCase;
  const { ledger, sources } = index.traffic;
  const { order, best } = yield* joinAccounts(ledger, sources);
  const servers = yield* findServers(sources, ledger, best, index, components);
  const nodes = [...new Set(servers.list.map(({ node }) => node))];
  const nodeOfSource = servers.serverOf.map((server) => nodes.indexOf(servers.list[server]?.node));
  const isSlowOnly = sources.map((source) => source.basis === 'trace' || !hasLatency(source));

  // An audit log without latency takes it from the HTTP line or the trace.
  const timedBy = new Map<number, number>();
  yield* eachRow(ledger.length, (row) => {
    const { totalMs, source } = ledger;
    if (!isSlowOnly[source[best[row]]] || !Number.isNaN(totalMs[best[row]]) || Number.isNaN(totalMs[row])) return;
    totalMs[best[row]] = totalMs[row];
    timedBy.set(best[row], source[row]);
  });

  const isInPeriod = periodTest(theCase, filter);
  const isNode = filter.node === undefined ? undefined : matcherOf(filter.node);
  const isAsked = nodeOfSource.map((node) => node >= 0 && (isNode?.(nodes[node]) ?? true));
  const { minDuration } = filter;
  const rows = yield* filterRows(
    order,
    (row) =>
      best[row] === row &&
      isWanted(ledger.tag[row]) &&
      isAsked[ledger.source[row]] &&
      (minDuration === undefined || ledger.totalMs[row] >= minDuration) &&
      isInPeriod(ledger.timeMs[row], ledger.totalMs[row]),
  );
  return {
    ledger,
    rows,
    best,
    nodes,
    nodeOf: (row) => nodeOfSource[ledger.source[row]],
    isTimedOnlyIfSlow: (row) => isSlowOnly[timedBy.get(row) ?? ledger.source[row]],
  };
}
