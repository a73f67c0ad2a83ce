import type { LogRecord } from '../model/record';
import type { Clock } from './clock';

/** Last words that come this soon after a record are part of the same moment. */
const SAME_MOMENT_MS = 5000;

/** What the log's clock read at a record. */
export function placeRecord(clock: Clock, { level, stamp, syntax, collectedMs = NaN }: LogRecord): number {
  const { latestMs } = clock;
  // The Go runtime prints a crash with no header, and so does a command its wrong flag.
  if (level === 'F' && Number.isNaN(stamp)) {
    if (Number.isNaN(collectedMs)) return latestMs;
    if (Number.isNaN(latestMs)) clock.learnZone(collectedMs, collectedMs);
    const ownStamp = collectedMs + (clock.zone?.aheadMs ?? NaN);
    const isLater = !(clock.copy().place(ownStamp) - latestMs <= SAME_MOMENT_MS);
    return isLater && clock.zone ? clock.place(ownStamp) : latestMs;
  }
  const wallMs = clock.place(stamp);
  // A stamp in whole seconds must not put its record before others of that second.
  const isCoarse = stamp % 1000 === 0 && (level === 'F' || syntax === 'logfmt' || syntax === 'plain');
  return isCoarse && latestMs > wallMs && latestMs < wallMs + 1000 ? clock.place(stamp + latestMs - wallMs) : wallMs;
}
