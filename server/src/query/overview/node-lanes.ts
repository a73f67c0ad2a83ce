// For each node: how many requests it answered, how slowly and how many failed, and what its etcd logged.
import { countOf, formatCount, formatDuration, printable } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import type { Lane, Mark, Period } from '../../protocol/overview';
import { COLUMNS, eventLane } from './marks';
import type { OverviewSource, Traffic } from './source';
import { rangeOfSums } from './top';
import { NAME_CHARS } from './totals';

const MAX_NODES = 9;
/** Latency is drawn on a logarithmic scale, which starts about here. */
const LATENCY_FLOOR_MS = 20;

interface Cell extends Period {
  count: number;
  failed: number;
  maxMs: number;
  /** Rows of the examples. */
  slowest?: number;
  firstFailed?: number;
}

export function* nodeLanes({ traffic, events, period: whole }: OverviewSource, period: Period): Work<Lane[]> {
  const members = events.filter(({ lane }) => lane === 'etcd');
  const servers = traffic?.servers.filter(({ isCounted }) => isCounted) ?? [];
  const all = [...new Set([...servers.map(({ node }) => node), ...members.map(({ name }) => name)])].sort();
  const nodes = all.slice(0, MAX_NODES);
  const shown = whole && { fromMs: Math.max(period.fromMs, whole.fromMs), toMs: Math.min(period.toMs, whole.toMs) };
  const cells = traffic && shown ? yield* cellsOf(traffic, nodes, shown) : [];
  const everyCell = cells.flat();
  const lanes: Lane[] = [];
  for (const [at, node] of nodes.entries()) {
    const own = servers.filter((server) => server.node === node);
    if (all.length > 1 || node !== '') lanes.push(headingOf(printable(node, NAME_CHARS) || 'Node not named'));
    if (traffic && own.length > 0) {
      const hasLatency = own.some((server) => server.hasLatency);
      const load = loadLanes(traffic, cells[at]?.flat() ?? [], everyCell);
      lanes.push(
        ...load.filter(({ kind }) => (kind === 'rate' ? !traffic.isPartial : kind !== 'latency' || hasLatency)),
      );
    }
    const etcd = members.filter(({ name }) => name === node);
    if (etcd.length > 0) lanes.push(yield* eventLane({ kind: 'etcd', label: 'etcd' }, etcd, period, COLUMNS));
  }
  if (all.length > nodes.length) lanes.push(headingOf(`Not drawn: ${countOf(all.length - nodes.length, 'node')}`));
  return lanes;
}

function headingOf(label: string): Lane {
  return { kind: 'node', label, count: 0, figure: '', marks: [] };
}

function isFailure(code: number): boolean {
  return code >= 500 || code === 429;
}

/** By node and column, with holes. A column is a whole number of steps, so that steady traffic looks steady. */
function* cellsOf(traffic: Traffic, nodes: string[], period: Period): Work<Cell[][]> {
  const { shapes, examples } = traffic;
  const { sums, stepMs } = traffic.forLanes;
  const [fromMs, toMs] = [Math.floor(period.fromMs / stepMs) * stepMs, (Math.floor(period.toMs / stepMs) + 1) * stepMs];
  const widthMs = Math.ceil((toMs - fromMs) / stepMs / COLUMNS) * stepMs;
  const cells = nodes.map((): Cell[] => []);
  const ofServer = traffic.servers.map(({ node, isCounted }) => (isCounted ? cells[nodes.indexOf(node)] : undefined));
  const [first, end] = rangeOfSums(traffic.forLanes, period);
  yield* eachRow(end - first, (at) => {
    const row = first + at;
    const own = ofServer[sums.server[row]];
    if (!own) return;
    const column = Math.floor((sums.second[row] - fromMs) / widthMs);
    const startMs = fromMs + column * widthMs;
    const cell = (own[column] ??= {
      fromMs: startMs,
      toMs: Math.min(toMs, startMs + widthMs),
      count: 0,
      failed: 0,
      maxMs: 0,
    });
    cell.count += sums.count[row];
    cell.maxMs = Math.max(cell.maxMs, sums.maxMs[row]);
    if (isFailure(shapes[sums.shape[row]].code)) cell.failed += sums.count[row];
  });
  yield* eachRow(examples.listed.length, (at) => {
    const row = examples.listed[at];
    const totalMs = examples.totalMs[row] || 0;
    const column = Math.floor((examples.timeMs[row] + totalMs - fromMs) / widthMs);
    const cell = column >= 0 ? ofServer[examples.serverOf(row)]?.[column] : undefined;
    if (!cell) return;
    if (Math.abs(totalMs - cell.maxMs) < 1) cell.slowest = row;
    if (isFailure(shapes[examples.shape[row]].code)) cell.firstFailed ??= row;
  });
  return cells;
}

/** All nodes share a scale, so that their lanes can be compared. */
function loadLanes(traffic: Traffic, cells: Cell[], everyCell: Cell[]): Lane[] {
  const peakOf = (among: Cell[], valueOf: (cell: Cell) => number): number => Math.max(0, ...among.map(valueOf));
  const marksOf = (heightOf: (cell: Cell) => number, describe: (cell: Cell) => [string, number?]): Mark[] => {
    const peak = peakOf(everyCell, heightOf);
    return cells
      .filter((cell) => heightOf(cell) > 0)
      .map((cell) => {
        const [label, example] = describe(cell);
        const place = example === undefined ? undefined : traffic.examples.offsetOf(example);
        const level = Math.round((heightOf(cell) / peak) * 100) / 100;
        return { fromMs: cell.fromMs, toMs: cell.toMs, count: 1, severity: 'info', label, place, level };
      });
  };
  const rateOf = ({ count, fromMs, toMs }: Cell): number => (count * 1000) / (toMs - fromMs);
  const formatRate = (rate: number): string =>
    `${rate < 10 ? Number(rate.toPrecision(2)) : formatCount(Math.round(rate))}/s`;
  const count = cells.reduce((sum, cell) => sum + cell.count, 0);
  const slowestMs = peakOf(cells, ({ maxMs }) => maxMs);
  return [
    {
      kind: 'rate',
      label: 'Requests',
      count,
      figure: `peak ${formatRate(peakOf(cells, rateOf))}`,
      marks: marksOf(rateOf, (cell) => [`${countOf(cell.count, 'request')}, ${formatRate(rateOf(cell))}`]),
    },
    {
      kind: 'latency',
      label: 'Slowest',
      count,
      figure: slowestMs > 0 ? formatDuration(slowestMs) : '',
      marks: marksOf(
        ({ maxMs }) => Math.log1p(maxMs / LATENCY_FLOOR_MS),
        ({ maxMs, slowest }) => [`The slowest request that ended here took ${formatDuration(maxMs)}`, slowest],
      ),
    },
    {
      kind: 'failures',
      label: traffic.isPartial ? 'Timeouts' : '5xx and 429',
      count: cells.reduce((sum, cell) => sum + cell.failed, 0),
      marks: marksOf(
        ({ failed }) => failed,
        (cell) => [
          traffic.isPartial
            ? `${countOf(cell.failed, 'request')} timed out or lost the client`
            : `${formatCount(cell.failed)} of ${countOf(cell.count, 'request')} got a 5xx or 429`,
          cell.firstFailed,
        ],
      ),
    },
  ];
}
