// What is drawn on the two plots, and what the pointer finds there.
import type uPlot from 'uplot';
import type { Lane, Mark, Point, Timeline } from '../../../../server/src/protocol/overview';
import { isIncident, type State } from '../state';
import { type Canvas, xOf } from './canvas';

export const LANE_PX = 18;
const BAR_COLOURS: Partial<Record<Lane['kind'], string>> = { rate: 'mixed', latency: 'response', failures: 'error' };
const REACH_PX = 9;
/** Past this many points, smaller symbols and no lines keep the shape of the cloud readable. */
const CROWD = 400;

export function drawPoints(canvas: Canvas, plot: uPlot, { points, lanes }: Timeline, detail: State['detail']): void {
  const isCrowded = points.length > CROWD;
  const stalls = lanes.find((lane) => lane.kind === 'stalls')?.marks ?? [];
  for (const stall of stalls) if (stall.count === 1) canvas.span(stall, 0, canvas.height, 'warning', 0.1, 1);
  if (isIncident(detail) && detail.period) {
    canvas.span(detail.period, 0, canvas.height, 'vscode-focusBorder', 0.06);
    for (const edgeMs of [detail.period.fromMs, detail.period.toMs])
      canvas.span({ fromMs: edgeMs, toMs: edgeMs }, 0, canvas.height, 'vscode-focusBorder', 1, 1);
  }

  // A request that started before the period has no symbol, only the rest of its line.
  const { min = 0, max = 0 } = plot.scales.x;
  for (const [startMs, durationMs, category] of points.filter(([startMs]) => !isCrowded || startMs < min))
    canvas.span({ fromMs: startMs, toMs: startMs + durationMs }, yOf(plot, durationMs) - 0.75, 1.5, category, 0.6);
  for (const [startMs, durationMs, category] of points.filter(([startMs]) => startMs >= min))
    canvas.symbol(category, xOf(plot, startMs), yOf(plot, durationMs), isCrowded ? 0.55 : 0.85);

  const period = isIncident(detail) ? undefined : detail?.period;
  if (!period || period.toMs < min || period.fromMs > max) return;
  const y = yOf(plot, period.toMs - period.fromMs);
  if (y >= 0 && y <= canvas.height) canvas.ring(xOf(plot, period.fromMs), y);
}

export function pointAt(plot: uPlot, points: Point[], x: number, y: number): Point | undefined {
  return nearest(points, ([startMs, durationMs]) => {
    const [across, down] = [x - xOf(plot, startMs), Math.abs(y - yOf(plot, durationMs))];
    // A symbol wins over another request's line that runs through it.
    const isAlongLine = across > 0 && x <= xOf(plot, startMs + durationMs);
    return Math.min(Math.hypot(across, down), isAlongLine ? down + REACH_PX / 2 : Infinity);
  });
}

export function drawLanes(canvas: Canvas, plot: uPlot, { lanes, period }: Timeline): void {
  lanes.forEach(({ kind, marks }, at) => {
    const middle = (at + 0.5) * LANE_PX;
    if (kind === 'node') return;
    canvas.span(period, at * LANE_PX + 1, LANE_PX - 2, 'vscode-foreground', 0.05);
    const colour = BAR_COLOURS[kind];
    if (colour) {
      for (const mark of marks) {
        const height = Math.max(kind === 'failures' ? 3 : 1, (mark.level ?? 0) * (LANE_PX - 2));
        canvas.span(mark, (at + 1) * LANE_PX - 1 - height, height, colour);
      }
      return;
    }
    for (const severity of ['info', 'warning', 'error'] as const) {
      const height = severity === 'info' ? 5 : 10;
      for (const mark of marks.filter((candidate) => candidate.severity === severity)) {
        // Several stalls in one column are taller than one.
        const stallPx = Math.min(LANE_PX - 2, height + 2 * Math.log2(mark.count));
        if (kind === 'stalls')
          canvas.span(mark, middle - stallPx / 2, stallPx, severity, 0.9, Math.min(8, 3 + mark.count));
        if (kind === 'incidents' && mark.count === 1) canvas.span(mark, middle - 1.5, 3, severity, 0.7);
        if (kind !== 'stalls' || severity === 'error') canvas.symbol(severity, xOf(plot, mark.fromMs), middle, 0.85);
      }
    }
  });
}

export function markAt(plot: uPlot, lanes: Lane[], x: number, y: number): Mark | undefined {
  const marks = lanes[Math.floor(y / LANE_PX)]?.marks ?? [];
  return nearest(marks, ({ fromMs, toMs }) => Math.max(xOf(plot, fromMs) - x, x - xOf(plot, toMs), 0));
}

function yOf(plot: uPlot, durationMs: number): number {
  return plot.valToPos(Math.max(1, durationMs), 'y');
}

function nearest<Item>(items: Item[], distanceOf: (item: Item) => number): Item | undefined {
  let best: Item | undefined;
  let bestPx = REACH_PX;
  for (const item of items) {
    const distancePx = distanceOf(item);
    if (distancePx <= bestPx) [best, bestPx] = [item, distancePx];
  }
  return best;
}
