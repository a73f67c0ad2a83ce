import { SLOW_REQUEST_MS } from '../../model/request';
import { createTable } from '../../common/table';
import { SOURCE_ACTIVITY, SUMS } from './tables';

const MAX_SLOTS = 2 ** 16;
const RUSH_MS = 25;

/** Counts requests by the second. A log is nearly in order, so the row to add to is nearly always a recent one. */
export class Tally {
  readonly sums = createTable(SUMS);
  readonly activity = createTable(SOURCE_ACTIVITY);
  /** By a hash: one more than the latest row that had it. A miss only costs a further row. */
  private recentSums = new Uint32Array(16);
  private recentActivity = new Uint32Array(16);
  /** Rows before these are no longer changed. */
  private sealedSums = 0;
  private sealedActivity = 0;

  /** Returns how many requests its row now counts. */
  count(source: number, shape: number, timeMs: number, latencyMs: number, isClosing: boolean, requests = 1): number {
    const { sums } = this;
    const second = secondOf(timeMs);
    if (isCrowded(this.recentSums, sums.length)) this.recentSums = new Uint32Array(16 * this.recentSums.length);
    const slot = hashOf(second, source, 2 * shape + Number(isClosing)) & (this.recentSums.length - 1);
    let row = this.recentSums[slot] - 1;
    const isOpen = row >= this.sealedSums && row < sums.length && Object.is(sums.second[row], second);
    if (!isOpen || sums.shape[row] !== shape || sums.source[row] !== source || sums.isClosing[row] !== +isClosing) {
      row = sums.addRow();
      this.recentSums[slot] = row + 1;
      sums.second[row] = second;
      sums.shape[row] = shape;
      sums.source[row] = source;
      sums.isClosing[row] = Number(isClosing);
    }
    if (latencyMs > 0) sums.totalMs[row] += latencyMs;
    if (latencyMs > sums.maxMs[row]) sums.maxMs[row] = latencyMs;
    if (latencyMs >= SLOW_REQUEST_MS) sums.slow[row]++;
    return (sums.count[row] += requests);
  }

  markActive(source: number, timeMs: number, isEnd: boolean): void {
    if (Number.isNaN(timeMs)) return;
    const { activity } = this;
    const second = secondOf(timeMs);
    if (isCrowded(this.recentActivity, activity.length))
      this.recentActivity = new Uint32Array(16 * this.recentActivity.length);
    const slot = hashOf(second, source, 0) & (this.recentActivity.length - 1);
    let row = this.recentActivity[slot] - 1;
    const isOpen = row >= this.sealedActivity && row < activity.length;
    if (!isOpen || activity.second[row] !== second || activity.source[row] !== source) {
      row = activity.addRow();
      this.recentActivity[slot] = row + 1;
      activity.second[row] = second;
      activity.source[row] = source;
      activity.firstMs[row] = activity.lastMs[row] = timeMs;
    }
    (isEnd ? activity.ended : activity.arrived)[row]++;
    if (timeMs < activity.firstMs[row] - RUSH_MS) activity.rush[row] = 0;
    if (!isEnd && timeMs <= activity.firstMs[row] + RUSH_MS) activity.rush[row]++;
    if (timeMs < activity.firstMs[row]) activity.firstMs[row] = timeMs;
    if (timeMs > activity.lastMs[row]) activity.lastMs[row] = timeMs;
  }

  /** From now on only new rows change, so that truncating the tables takes all back. Returns what undoes this. */
  seal(): () => void {
    const { sealedSums, sealedActivity } = this;
    this.sealedSums = this.sums.length;
    this.sealedActivity = this.activity.length;
    return () => Object.assign(this, { sealedSums, sealedActivity });
  }
}

export function secondOf(timeMs: number): number {
  return Math.floor(timeMs / 1000) * 1000;
}

function isCrowded(slots: Uint32Array, rows: number): boolean {
  return 2 * rows > slots.length && slots.length < MAX_SLOTS;
}

function hashOf(second: number, source: number, key: number): number {
  return Math.imul((second / 1000) | 0, 0x9e3779b1) + Math.imul(source, 0x85ebca6b) + key;
}
