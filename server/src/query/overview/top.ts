// All requests of a period, counted by who asked for what, and with which result.
import { partitionPoint } from '../../common/rows';
import { countOf, formatDuration, listOf, printable } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import type { Period, TopChoice, TopTable } from '../../protocol/overview';
import { pageStart } from './paging';
import type { Traffic } from './source';
import { NAME_CHARS } from './totals';

const PAGE_SIZE = 10;

interface Group {
  values: string[];
  requests: number;
  errors: number;
  totalMs: number;
  maxMs: number;
  example?: number;
}

export function* topTable(traffic: Traffic, period: Period | undefined, choice: TopChoice): Work<TopTable> {
  const { servers, shapes, examples } = traffic;
  const { sums, stepMs } = traffic.forTable;
  const groups = new Map<string, Group>();
  const ofShape = new Array<Group | undefined>(shapes.length);
  const groupOf = (shape: number): Group => {
    const values = choice.keys.map((key) => String(shapes[shape][key] || ''));
    const group = groups.get(values.join('\0')) ?? { values, requests: 0, errors: 0, totalMs: 0, maxMs: 0 };
    groups.set(values.join('\0'), group);
    return group;
  };
  const [first, end] = period ? rangeOfSums(traffic.forTable, period) : [0, sums.length];
  let requests = 0;
  yield* eachRow(end - first, (at) => {
    const row = first + at;
    if (!servers[sums.server[row]].isCounted) return;
    const group = (ofShape[sums.shape[row]] ??= groupOf(sums.shape[row]));
    requests += sums.count[row];
    group.requests += sums.count[row];
    if (shapes[sums.shape[row]].code >= 400) group.errors += sums.count[row];
    group.totalMs += sums.totalMs[row];
    group.maxMs = Math.max(group.maxMs, sums.maxMs[row]);
  });
  yield* eachRow(examples.length, (row) => {
    const group = ofShape[examples.shape[row]];
    const endMs = examples.timeMs[row] + (examples.totalMs[row] || 0);
    if (!group || endMs < sums.second[first] || endMs >= sums.second[end - 1] + stepMs) return;
    if (group.example === undefined || examples.totalMs[row] > examples.totalMs[group.example]) group.example = row;
  });

  const start = pageStart(choice.start, PAGE_SIZE, groups.size);
  const sorted = [...groups.values()].sort((a, b) => b[choice.order] - a[choice.order] || b.requests - a.requests);
  const uncounted = servers.filter(({ isCounted }) => !isCounted).map(({ node }) => printable(node, NAME_CHARS));
  return {
    items: sorted.slice(start, start + PAGE_SIZE).map(({ values, requests, errors, totalMs, maxMs, example }) => ({
      values: values.map((value) => printable(value, NAME_CHARS) || '(none)'),
      requests,
      errors,
      totalMs: totalMs > 0 ? formatDuration(totalMs) : '',
      maxMs: maxMs > 0 ? formatDuration(maxMs) : '',
      place: example === undefined ? undefined : traffic.placeOf(example),
    })),
    start,
    size: PAGE_SIZE,
    total: groups.size,
    caption: [
      countOf(requests, 'request'),
      period && ` that ended in this period, widened to steps of ${stepMs / 1000} s`,
      uncounted.some(Boolean) && `; without ${listOf(uncounted.filter(Boolean), 3)}, of which only traces tell`,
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
