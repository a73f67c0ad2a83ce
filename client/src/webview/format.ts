import type { Timeline } from '../../../server/src/protocol/overview';

export const DAY_MS = 86_400_000;

/** For the round numbers on an axis. Measured durations come as text from the server. */
export function formatTick(durationMs: number): string {
  const [value, unit] = durationMs < 1000 ? [durationMs, 'ms'] : [durationMs / 1000, 's'];
  return value === 0 ? '0' : `${Number(value.toPrecision(4))} ${unit}`;
}

/** The log's own time of day, with no finer digits than `stepMs` needs. */
export function formatClock(timeMs: number, stepMs = 1): string {
  const time = new Date(Math.floor(timeMs)).toISOString().slice(11, 23);
  return time.slice(0, stepMs >= 60_000 ? 5 : stepMs >= 1000 ? 8 : stepMs >= 100 ? 10 : 12);
}

/** `MM-DD`, or undefined if the log stays within one day. */
export function dateOf({ dates, period }: Timeline, timeMs: number): string | undefined {
  return dates[Math.floor(timeMs / DAY_MS) - Math.floor(period.fromMs / DAY_MS)];
}
