import { appendRows } from '../../common/table';
import { eachRow, type Work } from '../../common/work';
import type { LogIndex } from '../../index/log-index';
import { DETAIL_NAMES, SHARED_NAMES } from '../../index/requests/tables';

type Change = (cell: number) => number;

/**
 * Adds the requests of one log to those of a case, before its traces. `record` changes the columns that every table of
 * records has. Returns the changes for the columns that traces share with requests.
 */
export function* mergeRequests(
  merged: LogIndex,
  log: LogIndex,
  record: Record<'offset' | 'line' | 'timeMs' | 'writer', Change>,
  name: Change,
): Work<Record<string, Change>> {
  const [to, from] = [merged.traffic, log.traffic];
  const { timeMs } = record;
  const [firstSource, firstTrace] = [to.sources.length, merged.traces.length];
  const source: Change = (id) => id + firstSource;
  const shapes = new Uint32Array(from.shapes.list.length);
  yield* eachRow(shapes.length, (id) => (shapes[id] = to.shapes.idOf(from.shapes.list[id])));
  to.shapes.hasOverflowed ||= from.shapes.hasOverflowed;
  to.repeats.hasMissed ||= from.repeats.hasMissed;
  const shape: Change = (id) => shapes[id];

  const named = (columns: readonly string[]): object => Object.fromEntries(columns.map((column) => [column, name]));
  const shared = { ...named(SHARED_NAMES), source, shape };
  for (const table of ['requests', 'mentions'] as const) {
    const [rows, firstRow]: [LogIndex['requests'], number] = [merged[table], merged[table].length];
    yield* appendRows(rows, log[table], { ...record, ...shared, ...named(DETAIL_NAMES) });
    merged.auditIds.adopt(rows, firstRow, log.auditIds);
  }
  yield* appendRows(merged.traceShares, log.traceShares, { trace: (row) => row + firstTrace, label: name });
  yield* appendRows(to.tally.sums, from.tally.sums, { second: timeMs, source, shape });
  yield* appendRows(to.tally.activity, from.tally.activity, {
    second: timeMs,
    firstMs: timeMs,
    lastMs: timeMs,
    source,
  });
  for (const own of from.sources) {
    to.sources.push({
      ...own,
      writer: record.writer(own.writer),
      firstMs: timeMs(own.firstMs),
      lastMs: timeMs(own.lastMs),
    });
  }
  return shared;
}
