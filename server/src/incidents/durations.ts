import { formatDuration } from '../common/words';
import { OBJECTIVE_MS } from '../model/harm';

/** How long some slow calls or requests took. */
export interface Durations {
  count: number;
  shortestMs: number;
  longestMs: number;
  /** Of those that took longer than a request should, added up. */
  overObjectiveMs: number;
}

export function measureDurations(
  rows: readonly number[],
  startsMs: ArrayLike<number>,
  durationOf: (row: number) => number,
): { startMs: number; endMs: number; durations: Durations } {
  const durations = { count: rows.length, shortestMs: Infinity, longestMs: 0, overObjectiveMs: 0 };
  let [startMs, endMs] = [Infinity, -Infinity];
  for (const row of rows) {
    const durationMs = durationOf(row);
    startMs = Math.min(startMs, startsMs[row]);
    endMs = Math.max(endMs, startsMs[row] + durationMs);
    durations.shortestMs = Math.min(durations.shortestMs, durationMs);
    durations.longestMs = Math.max(durations.longestMs, durationMs);
    if (durationMs >= OBJECTIVE_MS.request) durations.overObjectiveMs += durationMs;
  }
  return { startMs, endMs, durations };
}

/** "600 ms to 2.10 s". */
export function describeRange({ shortestMs, longestMs }: Durations): string {
  return [...new Set([formatDuration(shortestMs), formatDuration(longestMs)])].join(' to ');
}
