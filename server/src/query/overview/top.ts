// All requests of a period, counted by who asked for what, and with which result.
import { filterRows, partitionPoint, selectRows, sumOf } from '../../common/rows';
import { countOf, formatDuration, listOf, printable } from '../../common/words';
import type { Work } from '../../common/work';
import type { Period, TopChoice, TopKey, TopTable } from '../../protocol/overview';
import { queryRequests, type RequestTable } from '../requests/query';
import { pageStart } from './paging';
import type { Traffic } from './source';
import { NAME_CHARS } from './totals';

const PAGE_SIZE = 10;

export function* topTable(traffic: Traffic, period: Period | undefined, choice: TopChoice): Work<TopTable> {
  const { servers, shapes, examples } = traffic;
  const { sums, stepMs } = traffic.forTable;
  const [first, end] = period ? rangeOfSums(traffic.forTable, period) : [0, sums.length];
  const valuesOf =
    (shape: ArrayLike<number>): RequestTable['valueOf'] =>
    (row, field) =>
      String(shapes[shape[row]][field as TopKey] || '');
  const query = { groupBy: choice.keys, order: choice.order };
  const listed = yield* selectRows(end, (row) => row >= first && servers[sums.server[row]].isCounted);
  const { second: timeMs, totalMs, count, maxMs } = sums;
  const groups = yield* queryRequests({ listed, timeMs, totalMs, count, maxMs, valueOf: valuesOf(sums.shape) }, query);

  const endedMeanwhile = yield* filterRows(examples.listed, (row) => {
    const endMs = examples.timeMs[row] + (examples.totalMs[row] || 0);
    return endMs >= sums.second[first] && endMs < sums.second[end - 1] + stepMs;
  });
  const shown = { timeMs: examples.timeMs, totalMs: examples.totalMs, valueOf: valuesOf(examples.shape) };
  const slowestAmong = function* (listed: ArrayLike<number>): Work<Map<string, number>> {
    const ofExamples = yield* queryRequests({ ...shown, listed }, query);
    return new Map(ofExamples.map(({ values, slowestRow }) => [values.join('\0'), slowestRow]));
  };
  const slowest = yield* slowestAmong(endedMeanwhile);
  const ofWholeLog = period ? yield* slowestAmong(examples.listed) : slowest;

  const start = pageStart(choice.start, PAGE_SIZE, groups.length);
  const uncounted = servers.filter(({ isCounted }) => !isCounted).map(({ node }) => printable(node, NAME_CHARS));
  return {
    items: groups.slice(start, start + PAGE_SIZE).map(({ values, requests, errors, totalMs, maxMs }) => {
      const own = slowest.get(values.join('\0'));
      const example = own ?? ofWholeLog.get(values.join('\0'));
      // A report rounds the times that it holds.
      const isSlowest = own !== undefined && (examples.totalMs[own] || 0) >= 0.99 * maxMs - 0.1;
      return {
        values: values.map((value) => printable(value, NAME_CHARS) || '–'),
        requests,
        errors,
        totalMs: totalMs > 0 ? formatDuration(totalMs) : '',
        maxMs: maxMs > 0 ? formatDuration(maxMs) : '',
        place: example === undefined ? undefined : examples.offsetOf(example),
        caveat: isSlowest
          ? undefined
          : `Most fast requests are only counted, and ${maxMs > 0 ? `the slowest of that row (${formatDuration(maxMs)}) was` : 'those of that row were'} not kept. This is another like it${own === undefined ? ', from outside the period' : ''}.`,
      };
    }),
    start,
    size: PAGE_SIZE,
    total: groups.length,
    caption: [
      countOf(
        sumOf(groups, ({ requests }) => requests),
        'request',
      ),
      traffic.isPartial && ' (only the slow and the failed, from timeout lines and etcd’s slow calls)',
      period && ` that ended in this period, widened to steps of ${stepMs / 1000} s`,
      uncounted.some(Boolean) && `; without ${listOf(uncounted.filter(Boolean), 3)}, of which there are only traces`,
    ]
      .filter(Boolean)
      .join(''),
  };
}

/** The first row whose step overlaps the period, and the one after the last. */
export function rangeOfSums({ sums, stepMs }: Traffic['forTable'], { fromMs, toMs }: Period): [number, number] {
  return [
    partitionPoint(sums.length, (row) => sums.second[row] + stepMs <= fromMs),
    partitionPoint(sums.length, (row) => sums.second[row] <= toMs),
  ];
}
