// Each apiserver's requests by the second. Two logs can cover the same second, and then only one of them is counted.
import { orLast, selectRows, sortRowsBy } from '../../common/rows';
import { createTable, type Table } from '../../common/table';
import { eachRow, type Work } from '../../common/work';
import { hasAuditId } from '../../index/audit-ids';
import { ACTIVITY, TOTALS } from '../../index/requests/tables';
import { secondOf, Tally } from '../../index/requests/tally';
import { hasFailed, type Traffic } from '../../index/requests/traffic';
import { TRACE_THRESHOLD_MS } from '../../model/trace';
import { chainOf, type Join } from './join';
import type { RequestRecords } from './records';
import type { Servers } from './servers';

const SERVER_SUMS = { ...TOTALS, server: Uint16Array };
const SERVER_ACTIVITY = { ...ACTIVITY, server: Uint16Array };
export type Sums = Table<typeof SERVER_SUMS>;
export type Activity = Table<typeof SERVER_ACTIVITY>;

export function* sumUp(
  traffic: Traffic,
  records: RequestRecords,
  join: Join,
  listed: Uint32Array,
  servers: Servers,
  totalMs: Float64Array,
): Work<Sums> {
  const logged = traffic.tally.sums;
  const missed = yield* tallyMissed(traffic, records, join, listed, servers, totalMs);
  const { source, second, isClosing, length: first } = logged;
  const isCounted = (row: number): boolean =>
    row >= first ||
    (servers.serverOf[source[row]] >= 0 &&
      !servers.isCovered(source[row], second[row]) &&
      !(isClosing[row] && servers.sawOpenings(source[row], second[row])));
  const rows = yield* sortRowsBy(yield* selectRows(first + missed.length, isCounted), (row) =>
    orLast(row < first ? second[row] : missed.second[row - first]),
  );
  const sums = createTable(SERVER_SUMS);
  yield* eachRow(rows.length, (at) => {
    const from = rows[at] < first ? logged : missed;
    const row = rows[at] < first ? rows[at] : rows[at] - first;
    sums.addRow();
    sums.second[at] = from.second[row];
    sums.server[at] = servers.serverOf[from.source[row]];
    sums.shape[at] = from.shape[row];
    sums.count[at] = from.count[row];
    sums.slow[at] = from.slow[row];
    sums.totalMs[at] = from.totalMs[row];
    sums.maxMs[at] = from.maxMs[row];
  });
  return sums;
}

/**
 * Each second is counted from one log. This counts the requests that only another log has, or that no log has sums
 * for.
 */
function* tallyMissed(
  traffic: Traffic,
  records: RequestRecords,
  join: Join,
  listed: Uint32Array,
  servers: Servers,
  totalMs: Float64Array,
): Work<Tally['sums']> {
  const { timeMs, source, shape, firstTrace } = records;
  const endOf = (row: number): number => timeMs[row] + (totalMs[row] || 0);
  const isCovered = (row: number): boolean => servers.isCovered(source[row], secondOf(endOf(row)));
  // Every log keeps a row for a slow or failed request, so a log that has none for it did not count it either.
  const isKeptByAll = (row: number): boolean =>
    traffic.hasRoom &&
    (totalMs[row] >= TRACE_THRESHOLD_MS || (hasFailed(records.shapeOf(row)) && hasAuditId(records.ids, row)));
  const missed = new Tally();
  yield* eachRow(listed.length, (at) => {
    const row = listed[at];
    const isMissed = isCovered(row)
      ? isKeptByAll(row) && chainOf(join, row).every((record) => record >= firstTrace || isCovered(record))
      : row >= firstTrace || records.areMentions;
    if (isMissed) missed.count(source[row], shape[row], endOf(row), totalMs[row], false);
  });
  return missed.sums;
}

export function* joinActivity({ tally: { activity: from }, sources }: Traffic, servers: Servers): Work<Activity> {
  const serverOf = (row: number): number => servers.serverOf[from.source[row]];
  // An old watch arrived long before the log begins, and nothing else of that time is known.
  const isKnown = (row: number): boolean => serverOf(row) >= 0 && from.lastMs[row] >= sources[from.source[row]].firstMs;
  const bySecond = yield* sortRowsBy(yield* selectRows(from.length, isKnown), (row) => from.second[row]);
  const rows = yield* sortRowsBy(bySecond, serverOf);
  const activity = createTable(SERVER_ACTIVITY);
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    let last = activity.length - 1;
    if (last < 0 || activity.second[last] !== from.second[row] || activity.server[last] !== serverOf(row)) {
      last = activity.addRow();
      activity.second[last] = from.second[row];
      activity.server[last] = serverOf(row);
      activity.firstMs[last] = Infinity;
    }
    // A request that the audit policy leaves out still shows that the server was running.
    activity.firstMs[last] = Math.min(activity.firstMs[last], from.firstMs[row]);
    activity.lastMs[last] = Math.max(activity.lastMs[last], from.lastMs[row]);
    activity.rush[last] = Math.max(activity.rush[last], from.rush[row]);
    if (servers.isCovered(from.source[row], from.second[row])) return;
    activity.arrived[last] += from.arrived[row];
    activity.ended[last] += from.ended[row];
  });
  return activity;
}
