// The one way to ask about requests, for the command line, for assistants and for the overview. It changes nothing.
import { filterRows, orLast, sortRowsBy } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { RequestField } from '../../model/request';
import { type RequestFilter, testOf } from './filter';

export const REQUEST_ORDERS = ['time', 'duration', 'line'] as const;
export type RequestOrder = (typeof REQUEST_ORDERS)[number];
export type GroupOrder = 'requests' | 'errors' | 'totalMs' | 'maxMs';

/** A case's `requests` is one. So are its sums by the second, and what an HTML report holds of either. */
export interface RequestTable {
  /** The rows to ask about. */
  listed: ArrayLike<number>;
  timeMs: ArrayLike<number>;
  /** NaN for a request without a latency. */
  totalMs: ArrayLike<number>;
  /** Where a row stands for several requests: how many, and the time of the slowest. */
  count?: ArrayLike<number>;
  maxMs?: ArrayLike<number>;
  valueOf(row: number, field: RequestField): string;
  /** Where it stands in the logs, if rows are not in that order. */
  offsetOf?(row: number): number;
}

export interface RequestGroup extends Record<GroupOrder, number> {
  /** One for each field of `groupBy`. Empty where the logs give none. */
  values: string[];
  rows: number[];
  slowestRow: number;
}

interface RowQuery {
  filter?: RequestFilter;
  groupBy?: undefined;
  /** Without it, as they are listed. */
  order?: RequestOrder;
}

interface GroupQuery {
  filter?: RequestFilter;
  groupBy: readonly RequestField[];
  /** The group with the most of this comes first. */
  order: GroupOrder;
}

export function queryRequests(table: RequestTable, query: RowQuery): Work<Uint32Array>;
export function queryRequests(table: RequestTable, query: GroupQuery): Work<RequestGroup[]>;
export function* queryRequests(table: RequestTable, query: RowQuery | GroupQuery): Work<Uint32Array | RequestGroup[]> {
  const { timeMs, totalMs } = table;
  const passes = testOf(query.filter ?? {}, (row: number, field) => table.valueOf(row, field));
  const rows = yield* filterRows(table.listed, (row) => passes(row, timeMs[row], totalMs[row]));
  if (query.groupBy) {
    const { order } = query;
    return (yield* groupRows(table, rows, query.groupBy)).sort(
      (a, b) =>
        b[order] - a[order] ||
        b.requests - a.requests ||
        b.maxMs - a.maxMs ||
        (a.values.join(' ') < b.values.join(' ') ? -1 : 1),
    );
  }
  const keys = {
    time: (row: number) => orLast(timeMs[row]),
    duration: (row: number) => orLast(-totalMs[row]),
    line: (row: number) => table.offsetOf?.(row) ?? row,
  };
  return query.order ? yield* sortRowsBy(rows, keys[query.order]) : rows;
}

/** A trie, with a level for each field. Joining the values into one key would cost a string for each row. */
interface Branch {
  next?: Map<string, Branch>;
  group?: RequestGroup;
}

function* groupRows(table: RequestTable, rows: Uint32Array, fields: readonly RequestField[]): Work<RequestGroup[]> {
  const { totalMs, maxMs = totalMs, count } = table;
  const groups: RequestGroup[] = [];
  const root: Branch = {};
  const addGroup = (row: number): RequestGroup => {
    const values = fields.map((field) => table.valueOf(row, field));
    return groups[groups.push({ values, rows: [], slowestRow: row, requests: 0, errors: 0, totalMs: 0, maxMs: 0 }) - 1];
  };
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    let branch = root;
    for (const field of fields) {
      const value = table.valueOf(row, field);
      let next = (branch.next ??= new Map<string, Branch>()).get(value);
      if (!next) branch.next.set(value, (next = {}));
      branch = next;
    }
    const group = (branch.group ??= addGroup(row));
    const requests = count?.[row] ?? 1;
    group.rows.push(row);
    group.requests += requests;
    if (Number(table.valueOf(row, 'code')) >= 400) group.errors += requests;
    group.totalMs += totalMs[row] || 0;
    if (maxMs[row] > group.maxMs) [group.maxMs, group.slowestRow] = [maxMs[row], row];
  });
  return groups;
}
