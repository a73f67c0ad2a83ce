import type uPlot from 'uplot';
import type { Point, Timeline } from '../../../../server/src/protocol/overview';
import { dateOf, DAY_MS, formatClock, formatTick } from '../format';
import { themeValue } from './canvas';

const inUnits = (unitMs: number, counts: number[]): number[] => counts.map((count) => count * unitMs);
/** Each divides a day or is whole days, so ticks fall on round times of the log's clock. */
const TIME_STEPS_MS = [
  ...inUnits(1, [1, 2, 5, 10, 20, 50, 100, 200, 500]),
  ...inUnits(1000, [1, 2, 5, 10, 15, 30]),
  ...inUnits(60_000, [1, 2, 5, 10, 15, 30]),
  ...inUnits(3_600_000, [1, 2, 3, 6, 12]),
  ...inUnits(DAY_MS, [1, 2, 7, 14, 30, 90, 365, 3650]),
];
const MOST_DURATION_TICKS = 6;
export const DURATION_AXIS_PX = 56;

function themed(): uPlot.Axis {
  return {
    font: `11px ${themeValue('vscode-font-family')}`,
    stroke: () => themeValue('muted'),
    grid: { stroke: () => themeValue('grid'), width: 1 },
    ticks: { show: false },
    gap: 4,
  };
}

export function timeAxis(current: () => Timeline | undefined, hasLabels: boolean): uPlot.Axis {
  const labelOf = (timeMs: number, stepMs: number): string => {
    const timeline = current();
    const date = timeline && dateOf(timeline, timeMs);
    return [date, (!date || stepMs < DAY_MS) && formatClock(timeMs, stepMs)].filter(Boolean).join(' ');
  };
  return {
    ...themed(),
    size: hasLabels ? 22 : 0,
    space: () => (current()?.dates.length ? 110 : 76),
    incrs: TIME_STEPS_MS,
    values: (_plot, ticks, _axis, _space, stepMs) => ticks.map((timeMs) => (hasLabels ? labelOf(timeMs, stepMs) : '')),
  };
}

/** Logarithmic, so that one 60 s timeout does not flatten the rest. */
export function durationAxis(): uPlot.Axis {
  return {
    ...themed(),
    size: DURATION_AXIS_PX,
    splits: (_plot, _axis, minMs, maxMs) => durationTicks(minMs, maxMs),
    filter: (_plot, ticks) => ticks,
    values: (_plot, ticks) => ticks.map(formatTick),
  };
}

export function durationRange(points: Point[]): [number, number] {
  const durations = points.map(([, durationMs]) => Math.max(1, durationMs));
  const [minMs, maxMs] = [Math.min(500, ...durations), Math.max(1000, ...durations)];
  const room = (maxMs / minMs) ** 0.08;
  return [minMs / room, maxMs * room];
}

function durationTicks(minMs: number, maxMs: number): number[] {
  const powers = Array.from({ length: Math.ceil(Math.log10(maxMs)) + 1 }, (_, exponent) => 10 ** exponent);
  const candidates = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((factors) =>
    powers.flatMap((power) => factors.map((factor) => factor * power)).filter((tick) => tick >= minMs && tick <= maxMs),
  );
  return candidates.find((ticks) => ticks.length <= MOST_DURATION_TICKS) ?? candidates[candidates.length - 1];
}
