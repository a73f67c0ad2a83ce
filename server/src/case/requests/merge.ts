import { appendRows } from '../../common/table';
import { eachRow, type Work } from '../../common/work';
import type { LogIndex } from '../../index/log-index';
import { NAME_COLUMNS } from '../../index/requests/tables';

type Change = (cell: number) => number;

/** Adds the requests of one log to those of a case. `record` changes the columns that every table of records has. */
export function* mergeRequests(
  merged: LogIndex,
  log: LogIndex,
  record: Record<'offset' | 'line' | 'timeMs' | 'writer', Change>,
  name: Change,
): Work<void> {
  const [to, from] = [merged.traffic, log.traffic];
  const { timeMs } = record;
  const [firstSource, firstKept, firstEntry] = [to.sources.length, merged.requests.length, to.ledger.length];
  const source: Change = (id) => id + firstSource;
  const shapes = new Uint32Array(from.shapes.list.length);
  yield* eachRow(shapes.length, (id) => (shapes[id] = to.shapes.idOf(from.shapes.list[id])));
  to.shapes.hasOverflowed ||= from.shapes.hasOverflowed;
  const shape: Change = (id) => shapes[id];

  const names = Object.fromEntries(NAME_COLUMNS.map((column) => [column, name]));
  yield* appendRows(merged.requests, log.requests, { ...record, ...names, source, shape });
  merged.auditIds.adopt(merged.requests, firstKept, log.auditIds);
  yield* appendRows(to.ledger, from.ledger, { timeMs, source });
  merged.auditIds.adopt(to.ledger, firstEntry, log.auditIds);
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
}
