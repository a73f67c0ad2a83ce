// The sums and activity of all sources as one account of each server.
import { ACTIVITY, TOTALS, type RequestSource } from '../../index/requests/tables';
import type { Tally } from '../../index/requests/tally';
import { orLast, selectRows, sortRowsBy } from '../../common/rows';
import { createTable, type Table } from '../../common/table';
import { eachRow, type Work } from '../../common/work';
import type { Servers } from './servers';

export const SERVER_SUMS = { ...TOTALS, server: Uint16Array };
export const SERVER_ACTIVITY = { ...ACTIVITY, server: Uint16Array };

/** `lone` has the requests that no source's own sums count. */
export function* sumUp(tally: Tally, lone: Tally, servers: Servers): Work<Table<typeof SERVER_SUMS>> {
  const { source, second, isClosing } = tally.sums;
  const first = tally.sums.length;
  const isCounted = (row: number): boolean =>
    row >= first ||
    (servers.serverOf[source[row]] >= 0 &&
      !servers.isCovered(source[row], second[row]) &&
      !(isClosing[row] && servers.sawOpenings(source[row], second[row])));
  const rows = yield* sortRowsBy(yield* selectRows(first + lone.sums.length, isCounted), (row) =>
    orLast(row < first ? second[row] : lone.sums.second[row - first]),
  );
  const sums = createTable(SERVER_SUMS);
  yield* eachRow(rows.length, (at) => {
    const [from, row] = rows[at] < first ? [tally.sums, rows[at]] : [lone.sums, rows[at] - first];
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

export function* joinActivity(
  { activity: from }: Tally,
  sources: readonly RequestSource[],
  servers: Servers,
): Work<Table<typeof SERVER_ACTIVITY>> {
  const serverOf = (row: number): number => servers.serverOf[from.source[row]];
  // An old watch arrived long before the log begins, and nothing else of that time is known.
  const isKnown = (row: number): boolean => serverOf(row) >= 0 && from.lastMs[row] >= sources[from.source[row]].firstMs;
  const bySecond = yield* sortRowsBy(yield* selectRows(from.length, isKnown), (row) => from.second[row]);
  const rows = yield* sortRowsBy(bySecond, serverOf);
  const activity = createTable(SERVER_ACTIVITY);
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    let active = activity.length - 1;
    if (active < 0 || activity.second[active] !== from.second[row] || activity.server[active] !== serverOf(row)) {
      active = activity.addRow();
      activity.second[active] = from.second[row];
      activity.server[active] = serverOf(row);
      activity.firstMs[active] = Infinity;
    }
    // A request that the audit policy leaves out still shows that the server was running.
    activity.firstMs[active] = Math.min(activity.firstMs[active], from.firstMs[row]);
    activity.lastMs[active] = Math.max(activity.lastMs[active], from.lastMs[row]);
    activity.rush[active] = Math.max(activity.rush[active], from.rush[row]);
    if (servers.isCovered(from.source[row], from.second[row])) return;
    activity.arrived[active] += from.arrived[row];
    activity.ended[active] += from.ended[row];
  });
  return activity;
}
