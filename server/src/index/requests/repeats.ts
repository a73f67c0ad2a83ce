import type { LoggedRequest } from '../../model/request';
import { mixIn } from './shapes';

const SLOTS = 2 ** 15;
const WAYS = 4;

/** The latest audit events of a log. A collector that is not sure of a delivery sends the batch again. */
export class Repeats {
  private readonly hashes = new Int32Array(SLOTS);
  private readonly timesMs = new Float64Array(SLOTS);
  private readonly offsets = new Float64Array(SLOTS).fill(-1);

  /** Whether the same event stood earlier. The end of a growing log is read again, which is no repeat. */
  isRepeat({ auditId, stage }: LoggedRequest, timeMs: number, writer: number, offset: number): boolean {
    if (auditId === '') return false;
    const hash = mixIn(mixIn(writer + 1, stage), auditId);
    const first = ((hash >>> 12) * WAYS) & (SLOTS - 1);
    let oldest = first;
    for (let slot = first; slot < first + WAYS; slot++) {
      if (this.hashes[slot] === hash && this.timesMs[slot] === timeMs) return this.offsets[slot] < offset;
      if (this.offsets[slot] < this.offsets[oldest]) oldest = slot;
    }
    this.hashes[oldest] = hash;
    this.timesMs[oldest] = timeMs;
    this.offsets[oldest] = offset;
    return false;
  }
}
