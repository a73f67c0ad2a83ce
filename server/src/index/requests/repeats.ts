import type { LoggedRequest } from '../../model/request';
import { mixIn } from './shapes';

const MAX_SLOTS = 2 ** 15;
const WAYS = 4;
/** Events must also have the same time, so the ends of an ID and of a name are enough to tell them apart. */
const TELLING_CHARS = 8;

/**
 * A set-associative cache of the latest audit events of a log. A collector that is not sure of a delivery sends the batch
 * again.
 */
export class Repeats {
  /** Three numbers for each slot: an event's hash, its time, and one more than its offset. */
  private slots = new Float64Array(3 * 2 * WAYS);
  private added = 0;

  /** Whether the same event stood earlier. The end of a growing log is read again, which is no repeat. */
  isRepeat(
    { auditId, stage, elapsedMs, name }: LoggedRequest,
    timeMs: number,
    writer: number,
    offset: number,
  ): boolean {
    if (auditId === '') return false;
    // A client chooses its Audit-ID, and can send the same one with every request.
    const hash = mixIn(
      mixIn((writer + 1) ^ (elapsedMs * 1000) ^ (stage.length << 24), auditId, TELLING_CHARS),
      name,
      TELLING_CHARS,
    );
    if (this.slots.length < 3 * MAX_SLOTS && 3 * 8 * this.added++ > this.slots.length) this.grow();
    return this.firstEnd(hash, timeMs, offset + 1) <= offset;
  }

  /** Adds the event unless it is there, and returns the `end` that it was first given. */
  private firstEnd(hash: number, timeMs: number, end: number): number {
    const { slots } = this;
    const first = 3 * (((hash >>> 12) * WAYS) & (slots.length / 3 - 1));
    let oldest = first;
    for (let at = first; at < first + 3 * WAYS; at += 3) {
      if (slots[at] === hash && slots[at + 1] === timeMs) return slots[at + 2];
      if (slots[at + 2] < slots[oldest + 2]) oldest = at;
    }
    slots[oldest] = hash;
    slots[oldest + 1] = timeMs;
    return (slots[oldest + 2] = end);
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Float64Array(8 * old.length);
    for (let at = 0; at < old.length; at += 3) if (old[at + 2] > 0) this.firstEnd(old[at], old[at + 1], old[at + 2]);
  }
}
