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
import { REQUEST_PHASES, type RequestKind, Trait } from '../../model/request';
import { TRACE_THRESHOLD_MS } from '../../model/trace';
import type { Components } from '../components';
import { joinAccounts } from './join';
import { findServers, type RequestServer } from './servers';
import { addTraces } from './traced';
import { joinBeats, type SERVER_BEATS, type SERVER_SUMS, sumUp } from './totals';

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
  kinds: readonly RequestKind[];
  /** Every request, by the second. Where an audit log and HTTP lines cover the same second, as the audit log has them. */
  sums: Table<typeof SERVER_SUMS>;
  /** The slow, the failed and the rare, earliest first. */
  rows: Table<typeof ROWS>;
  /** By server, then by the second. */
  beats: Table<typeof SERVER_BEATS>;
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
  const witnesses = [...traffic.witnesses];
  const accounts = createTable(ACCOUNT);
  yield* eachRow(kept.length, (row) => {
    copyAuditId(kept, row, accounts, accounts.addRow());
    for (const column of ['timeMs', 'totalMs', 'witness', 'isOpening', 'likeness'] as const)
      accounts[column][row] = kept[column][row];
  });
  const traced = yield* addTraces(index, accounts, witnesses);
  const { order, best } = yield* joinAccounts(accounts, witnesses);
  const servers = yield* findServers(witnesses, accounts, best, index, components);

  const rows = createTable(ROWS);
  const rowOf = new Int32Array(accounts.length).fill(-1);
  const lone = new Tally();
  yield* eachRow(order.length, (at) => {
    const account = order[at];
    const [witness, timeMs, totalMs] = [accounts.witness[account], accounts.timeMs[account], accounts.totalMs[account]];
    if (best[account] !== account || servers.serverOf[witness] < 0) return;
    const row = (rowOf[account] = rows.addRow());
    const isTrace = account >= kept.length;
    rows.timeMs[row] = timeMs;
    rows.totalMs[row] = totalMs;
    rows.server[row] = servers.serverOf[witness];
    rows.record[row] = isTrace ? -1 : account;
    rows.trace[row] = -1;
    rows.kind[row] = isTrace ? traced.kinds[account - kept.length] : kept.kind[account];
    // A better witness keeps a row for every request this slow, so its policy left this one out.
    const isLeftOut = totalMs >= TRACE_THRESHOLD_MS && kept.length < MAX_KEPT;
    const endMs = timeMs + (totalMs || 0);
    if (servers.isCovered(witness, secondOf(endMs)) ? isLeftOut : isTrace)
      lone.count(witness, rows.kind[row], endMs, totalMs, false);
  });

  const fill = (account: number): void => {
    const row = rowOf[best[account]];
    if (row < 0) return;
    if (Number.isNaN(rows.totalMs[row]) && !(traffic.kinds.list[rows.kind[row]].traits & Trait.LongRunning))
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
    kinds: traffic.kinds.list,
    sums: yield* sumUp(traffic.tally, lone, servers),
    rows,
    beats: yield* joinBeats(traffic.tally, witnesses, servers),
    names: traffic.names,
  };
}
