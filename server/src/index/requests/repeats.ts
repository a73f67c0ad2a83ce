import type { LoggedRequest } from '../../model/request';
import { mixIn } from './shapes';

/** docs/getting-logs.md states it. */
export const MAX_REPEAT_DISTANCE = 2 ** 15;
/** One event in 256 is remembered for 256 times as long. */
const SAMPLE_SHIFT = 24;
/** Events must also have the same time, so the ends of an ID and of a name are enough to tell them apart. */
const TELLING_CHARS = 8;
const FIELDS = 4;

/** A collector that is not sure of a delivery sends the batch again, and people join exports that overlap. */
export class Repeats {
  /** Some events stand twice, too far apart for all of them to be told. */
  hasMissed = false;
  private readonly latest = new LatestEvents();
  private readonly samples = new LatestEvents();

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
    const key = Math.imul(hash ^ (hash >>> 15) ^ timeMs, 0x9e3779b1);
    if (this.latest.firstOffset(key, timeMs, offset) < offset) return true;
    if (key >>> SAMPLE_SHIFT === 0 && this.samples.firstOffset(key, timeMs, offset) < offset) this.hasMissed = true;
    return false;
  }
}

/** A hash table over a ring, which forgets an event only when `MAX_REPEAT_DISTANCE` others have followed it. */
class LatestEvents {
  /** For each event: its key, its time, its offset, and the number of the one before it in its bucket. */
  private ring = new Float64Array(FIELDS * 8);
  /** The number of each bucket's latest event. Numbers begin at 1. */
  private buckets = new Uint32Array(8);
  private count = 0;

  /** Adds the event unless it is there, and returns the offset that it was first given. */
  firstOffset(key: number, timeMs: number, offset: number): number {
    if (this.count === this.buckets.length && this.count < MAX_REPEAT_DISTANCE) this.grow();
    const { ring, buckets } = this;
    const mask = buckets.length - 1;
    const bucket = (key >>> 8) & mask;
    const forgotten = Math.max(0, this.count - buckets.length);
    for (let number = buckets[bucket]; number > forgotten;) {
      const at = FIELDS * ((number - 1) & mask);
      if (ring[at] === key && ring[at + 1] === timeMs) return ring[at + 2];
      number = ring[at + 3];
    }
    const at = FIELDS * (this.count & mask);
    ring[at] = key;
    ring[at + 1] = timeMs;
    ring[at + 2] = offset;
    ring[at + 3] = buckets[bucket];
    buckets[bucket] = ++this.count;
    return offset;
  }

  private grow(): void {
    const old = this.ring;
    this.ring = new Float64Array(4 * old.length);
    this.buckets = new Uint32Array(4 * this.count);
    this.count = 0;
    for (let at = 0; at < old.length; at += FIELDS) this.firstOffset(old[at], old[at + 1], old[at + 2]);
  }
}
