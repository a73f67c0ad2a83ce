// A case's requests, each once, whichever of its audit event, its HTTP line and its trace tell of it.
import { createTable, type Table } from '../../common/table';
import { eachRow, type Work } from '../../common/work';
import { copyAuditId } from '../../index/audit-ids';
import type { LogIndex } from '../../index/log-index';
import type { Names } from '../../index/names';
import { ACCOUNT, DETAILS, NAME_COLUMNS } from '../../index/requests/tables';
import { secondOf, Tally } from '../../index/requests/tally';
import { MAX_KEPT } from '../../index/requests/traffic';
import type { Evidence } from '../../model/finding';
import { REQUEST_PHASES, type RequestShape, Trait } from '../../model/request';
import { TRACE_THRESHOLD_MS } from '../../model/trace';
import type { Components } from '../components';
import { joinAccounts } from './join';
import { findServers, type RequestServer } from './servers';
import { addTraces } from './traced';
import { joinActivity, type SERVER_ACTIVITY, type SERVER_SUMS, sumUp } from './totals';

const ROWS = {
  ...DETAILS,
  /** When it arrived. */
  timeMs: Float64Array,
  /** NaN for a long-running request, and where no record says. */
  totalMs: Float64Array,
  server: Uint16Array,
  /** Its best record in the index's `requests`, and its row in `traces`. Either can be -1. */
  record: Float64Array,
  trace: Float64Array,
};

const FILLED = [...NAME_COLUMNS, ...REQUEST_PHASES];

/** Count with `sums`; quote and measure with `rows`. */
export interface CaseRequests {
  servers: RequestServer[];
  shapes: readonly RequestShape[];
  /** Every request, by the second. Where an audit log and HTTP lines cover the same second, as the audit log has them. */
  sums: Table<typeof SERVER_SUMS>;
  /** The slow, the failed and the rare, earliest first. */
  rows: Table<typeof ROWS>;
  /** By server, then by the second. */
  activity: Table<typeof SERVER_ACTIVITY>;
  /** For the names in `rows`. */
  names: Names;
}

export function evidenceOfRequest({ rows }: CaseRequests, row: number): Evidence {
  return rows.record[row] < 0
    ? { table: 'traces', row: rows.trace[row] }
    : { table: 'requests', row: rows.record[row] };
}

export function* joinRequests(index: LogIndex, components: Components): Work<CaseRequests> {
  const { traffic, requests: kept } = index;
  const sources = [...traffic.sources];
  const accounts = createTable(ACCOUNT);
  yield* eachRow(kept.length, (row) => {
    copyAuditId(kept, row, accounts, accounts.addRow());
    for (const column of ['timeMs', 'totalMs', 'source', 'isOpening', 'likeness'] as const)
      accounts[column][row] = kept[column][row];
  });
  const traced = yield* addTraces(index, accounts, sources);
  const { order, best } = yield* joinAccounts(accounts, sources);
  const servers = yield* findServers(sources, accounts, best, index, components);

  const rows = createTable(ROWS);
  const rowOf = new Int32Array(accounts.length).fill(-1);
  const lone = new Tally();
  yield* eachRow(order.length, (at) => {
    const account = order[at];
    const [source, timeMs, totalMs] = [accounts.source[account], accounts.timeMs[account], accounts.totalMs[account]];
    if (best[account] !== account || servers.serverOf[source] < 0) return;
    const row = (rowOf[account] = rows.addRow());
    const isTrace = account >= kept.length;
    rows.timeMs[row] = timeMs;
    rows.totalMs[row] = totalMs;
    rows.server[row] = servers.serverOf[source];
    rows.record[row] = isTrace ? -1 : account;
    rows.trace[row] = -1;
    rows.shape[row] = isTrace ? traced.shapes[account - kept.length] : kept.shape[account];
    // A better source keeps a row for every request this slow, so its policy left this one out.
    const isLeftOut = totalMs >= TRACE_THRESHOLD_MS && kept.length < MAX_KEPT;
    const endMs = timeMs + (totalMs || 0);
    if (servers.isCovered(source, secondOf(endMs)) ? isLeftOut : isTrace)
      lone.count(source, rows.shape[row], endMs, totalMs, false);
  });

  const fill = (account: number): void => {
    const row = rowOf[best[account]];
    if (row < 0) return;
    if (Number.isNaN(rows.totalMs[row]) && !(traffic.shapes.list[rows.shape[row]].traits & Trait.LongRunning))
      rows.totalMs[row] = accounts.totalMs[account];
    if (account < kept.length) for (const column of FILLED) rows[column][row] ||= kept[column][account];
    else {
      const trace = (rows.trace[row] = traced.rows[account - kept.length]);
      rows.namespace[row] ||= traffic.names.idOf(index.nameOf(trace, 'namespace'));
    }
  };
  yield* eachRow(accounts.length, (account) => best[account] === account && fill(account));
  yield* eachRow(accounts.length, (account) => best[account] !== account && fill(account));
  return {
    servers: servers.list,
    shapes: traffic.shapes.list,
    sums: yield* sumUp(traffic.tally, lone, servers),
    rows,
    activity: yield* joinActivity(traffic.tally, sources, servers),
    names: traffic.names,
  };
}
