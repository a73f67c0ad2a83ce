// Events and sums at a coarser grain, with their counts kept.
import { printable } from '../../../common/words';
import { overlaps } from '../periods';
import type { Period } from '../../../protocol/overview';
import { LABEL_CHARS } from '../marks';
import type { EventSeries, Traffic, TrafficShape } from '../source';
import { rangeOfSums } from '../top';
import { NAME_CHARS } from '../totals';
import { inTurns } from './fit';
import type { HeldEvent, HeldSums, Snapshot } from './snapshot';

const MAX_SHAPES = 400;
const OTHERS = '(others)';

/** About `most` rows. Events of one lane and severity that lie close together become one, and the smallest lanes go. */
export function thinEvents(all: EventSeries[], period: Period, most: number): Snapshot['events'] {
  const total = all.reduce((sum, { rows }) => sum + rows.length, 0);
  const lanes = new Map<string, { parts: EventSeries[]; size: number }>();
  for (const series of all) {
    const lane = lanes.get(`${series.lane} ${series.name}`) ?? { parts: [], size: 0 };
    lanes.set(`${series.lane} ${series.name}`, lane);
    lane.parts.push(series);
    lane.size += series.rows.length;
  }
  const kept = [...lanes.values()].sort((a, b) => b.size - a.size).slice(0, Math.ceil(most / 10));
  const widthMs = ((period.toMs - period.fromMs + 1) * kept.length) / most;
  const labels = new Map<string, number>();
  const series = kept.map(({ parts, size }) => {
    const isWhole = total <= most || size <= most / kept.length;
    const held = new Map<string | number, HeldEvent>();
    for (const part of parts) {
      for (const row of Array.from(part.rows)) {
        const [timeMs, severity] = [part.timeMs[row], part.severityOf(row)];
        if (!overlaps(period, timeMs, timeMs)) continue;
        const key = isWhole ? held.size : `${severity} ${Math.floor(timeMs / widthMs)}`;
        const known = held.get(key);
        if (known) known[1]++;
        else {
          const { label, place } = part.describe(row);
          held.set(key, [timeMs, 1, severity, idIn(labels, printable(label, LABEL_CHARS)), place]);
        }
      }
    }
    return { lane: parts[0].lane, name: parts[0].name, rows: [...held.values()] };
  });
  return { labels: [...labels.keys()], series };
}

export function idIn(ids: Map<string, number>, name: string): number {
  if (!ids.has(name)) ids.set(name, ids.size);
  return ids.get(name) ?? 0;
}

export interface ThinShapes {
  shapes: TrafficShape[];
  /** From a shape of the case to one of these. */
  forTable: number[];
  forLanes: number[];
  merged: number;
}

/** Those with the most requests, time and errors. The rest keep only their code. */
export function thinShapes({ shapes, forTable: { sums } }: Traffic, most = MAX_SHAPES): ThinShapes {
  const short = (name: string): string => printable(name, NAME_CHARS);
  const keys = shapes.map(({ user, client, verb, resource, code }) =>
    JSON.stringify({ user: short(user), client: short(client), verb: short(verb), resource: short(resource), code }),
  );
  const totals = new Map<string, number[]>();
  for (let row = 0; row < sums.length; row++) {
    const total = totals.get(keys[sums.shape[row]]) ?? [0, 0, 0];
    totals.set(keys[sums.shape[row]], total);
    total[0] += sums.count[row];
    total[1] += sums.totalMs[row];
    if (shapes[sums.shape[row]].code >= 400) total[2] += sums.count[row];
  }
  const ranked = [0, 1, 2].map((by) =>
    [...totals]
      .sort(([, a], [, b]) => b[by] - a[by])
      .slice(0, most)
      .map(([key]) => key),
  );
  const kept = new Set(inTurns(ranked).slice(0, most));
  const othersWith = (code: number): string =>
    JSON.stringify({ user: OTHERS, client: OTHERS, verb: OTHERS, resource: OTHERS, code });
  const ids = new Map<string, number>();
  const forTable = keys.map((key, shape) => idIn(ids, kept.has(key) ? key : othersWith(shapes[shape].code % 1000)));
  const forLanes = shapes.map(({ code }) => idIn(ids, othersWith(code >= 500 || code === 429 ? 500 : 200)));
  return {
    shapes: Array.from(ids.keys(), (key) => JSON.parse(key) as TrafficShape),
    forTable,
    forLanes,
    merged: totals.size - kept.size,
  };
}

/** In the finest step that gives no more than `most` rows. Empty if none does. */
export function thinSums(whole: Traffic['forTable'], kindOf: number[], period: Period, most: number): HeldSums {
  const { sums: from } = whole;
  const [first, end] = rangeOfSums(whole, period);

  for (let stepMs = whole.stepMs; ; stepMs *= 2) {
    const originMs = Math.floor(period.fromMs / stepMs) * stepMs;
    const sums: HeldSums['sums'] = { second: [], server: [], shape: [], count: [], totalMs: [], maxMs: [] };
    if (stepMs > 4 * (period.toMs - period.fromMs + whole.stepMs)) return { originMs, stepMs, sums };
    const inStep = new Map<number, number>();
    for (let row = first; row < end && sums.second.length <= most; row++) {
      const [step, shape] = [Math.floor((from.second[row] - originMs) / stepMs), kindOf[from.shape[row]]];
      if (step !== sums.second.at(-1)) inStep.clear();
      const key = shape * 2 ** 16 + from.server[row];
      const at = inStep.get(key) ?? sums.second.length;
      inStep.set(key, at);
      [sums.second[at], sums.server[at], sums.shape[at]] = [step, from.server[row], shape];
      sums.count[at] = (sums.count[at] ?? 0) + from.count[row];
      sums.totalMs[at] = (sums.totalMs[at] ?? 0) + from.totalMs[row];
      sums.maxMs[at] = Math.max(sums.maxMs[at] ?? 0, from.maxMs[row]);
    }
    if (sums.second.length > most) continue;
    const rounded = (times: number[]): number[] => times.map((ms) => Math.round(ms * 10) / 10);
    return { originMs, stepMs, sums: { ...sums, totalMs: rounded(sums.totalMs), maxMs: rounded(sums.maxMs) } };
  }
}
