// `top` and `requests`.
import type { Case } from '../case/case';
import { capitalize, countOf, formatCount, formatDuration, printable } from '../common/words';
import { finish } from '../common/work';
import { csvRow } from '../export/csv';
import { toJson } from '../export/json';
import {
  REQUEST_CSV_HEADING,
  REQUEST_TABLE_HEADING,
  requestCsvCells,
  requestRow,
  requestTableCells,
} from '../export/request-rows';
import type { RequestOptions } from '../index/requests/traffic';
import { type FilterOptions, filterOf } from '../query/period';
import { queryRequests, type RequestOrder } from '../query/requests/query';
import { describeCoverage, TOP_ORDERS, type TopKey, type TopOrder, type TopRow, topRow } from '../query/requests/top';
import { openOrRefuse } from './open';
import { Output } from './output';

export const QUERY_FORMATS = ['table', 'json', 'jsonl', 'csv'] as const;
/** A table is for reading, and must be held whole to line up. */
const TOP_TABLE_ROWS = 20;
const REQUEST_TABLE_ROWS = 1000;
const TOP_FIELDS = ['requests', 'totalMs', 'p50Ms', 'p99Ms', 'maxMs', 'errors', 'timesOf'] as const;
const TIMES_OF = {
  all: 'Times are of all requests. A watch or a stream counts as a request, but adds no time.',
  slow: 'Times are of slow requests only, as these logs give no others.',
  mixed: 'Times are of all requests in some logs, and of only the slow ones in others.',
  none: 'These requests have no latency.',
};

interface QueryOptions extends FilterOptions {
  format: (typeof QUERY_FORMATS)[number];
  limit?: number;
}
export type TopOptions = QueryOptions & { by: TopKey[]; sort: TopOrder };
export type RequestsOptions = QueryOptions & { sort: RequestOrder };

export async function listTop(paths: string[], options: TopOptions): Promise<void> {
  const { by, format, limit = format === 'table' ? TOP_TABLE_ROWS : Infinity } = options;
  const theCase = await read(paths, 'brief', options);
  if (!theCase) return;
  const query = { filter: filterOf(theCase, options), groupBy: by, order: TOP_ORDERS[options.sort] };
  const all = finish(queryRequests(theCase.requests, query)).map((group) => topRow(theCase.requests, group));
  const rows = all.slice(0, limit);
  const output = new Output();
  if (format === 'csv') {
    const cells = rows.map((row) => [...row.values, ...TOP_FIELDS.map((field) => row[field])]);
    await output.writeAll([[...by, ...TOP_FIELDS], ...cells].map(csvRow));
  } else if (format !== 'table') await output.writeAll(jsonOf(rows, format));
  else if (all.length === 0) tell('no request matches');
  else {
    const heading = [...by.map(capitalize), 'Requests', 'Total', 'p50', 'p99', 'Max', 'Errors'];
    const more =
      all.length > rows.length ? `And ${formatCount(all.length - rows.length)} more; --limit shows them. ` : '';
    const table = output.terminal.table([heading, ...rows.map(topCells)], 0);
    await output.writeAll([`${table}\n\n${output.terminal.paragraph(more + describeTimes(all), 0)}\n`]);
  }
}

function topCells({ values, requests, totalMs, p50Ms, p99Ms, maxMs, errors }: TopRow): string[] {
  const times = [totalMs, p50Ms, p99Ms, maxMs].map((ms) => (ms === null || maxMs === null ? '-' : formatDuration(ms)));
  return [...values, formatCount(requests), ...times, formatCount(errors)];
}

function describeTimes(rows: TopRow[]): string {
  const [first, second] = new Set(rows.flatMap(({ timesOf }) => timesOf ?? []));
  return TIMES_OF[second ? 'mixed' : (first ?? 'none')];
}

export async function listRequests(paths: string[], options: RequestsOptions): Promise<void> {
  const { format, sort, limit = format === 'table' ? REQUEST_TABLE_ROWS : Infinity } = options;
  const theCase = await read(paths, 'whole', options);
  if (!theCase) return;
  const all = finish(queryRequests(theCase.requests, { filter: filterOf(theCase, options), order: sort }));
  const rows = mapped(all.subarray(0, limit), (row) => requestRow(theCase, row));
  const output = new Output();
  if (format === 'csv') {
    output.add(csvRow(REQUEST_CSV_HEADING));
    return output.writeAll(mapped(rows, (row) => csvRow(requestCsvCells(row))));
  }
  if (format !== 'table') return output.writeAll(jsonOf(rows, format));
  const cells = Array.from(rows, (row) => requestTableCells(row, theCase.index.files.length > 1));
  if (cells.length === 0) return tell('no request matches');
  await output.writeAll([`${output.terminal.table([REQUEST_TABLE_HEADING, ...cells], 0)}\n`]);
  if (all.length > cells.length && options.limit === undefined)
    tell(`only the first ${countOf(cells.length, 'request')} are shown; narrow them, or give --limit`);
}

async function read(
  paths: string[],
  everyRequest: RequestOptions['everyRequest'],
  { user }: FilterOptions,
): Promise<Case | undefined> {
  const diagnosis = (await openOrRefuse(paths, { index: { forEditor: false, everyRequest, withoutSums: true } }))
    ?.diagnosis;
  if (!diagnosis) return undefined;
  for (const { message } of diagnosis.notices) tell(message);
  const { requests } = diagnosis.theCase;
  const { sentence, isWhole } = describeCoverage(requests);
  if (!isWhole && requests.listed.length > 0) tell(sentence);
  else if (user !== undefined && !requests.servers.some(({ hasAudit }) => hasAudit))
    tell('only an audit log names users; try --client');
  return diagnosis.theCase;
}

function* jsonOf(rows: Iterable<unknown>, format: 'json' | 'jsonl'): Generator<string> {
  if (format === 'jsonl') {
    for (const row of rows) yield `${toJson(row)}\n`;
    return;
  }
  let count = 0;
  yield '[';
  for (const row of rows) yield `${count++ > 0 ? ',' : ''}\n  ${toJson(row)}`;
  yield '\n]\n';
}

function* mapped<Row, Result>(rows: Iterable<Row>, render: (row: Row) => Result): Generator<Result> {
  for (const row of rows) yield render(row);
}

function tell(message: string): void {
  process.stderr.write(`apiserver-log: ${printable(message)}\n`);
}
