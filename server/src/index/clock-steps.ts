// A wall clock can step back: when summer time ends, when NTP corrects it, when a machine boots without a clock of its own.
// Within one log the order of the file outranks the clock, so the timeline runs on from where it was.
import type { Syntax } from '../model/record';

const HOUR_MS = 3_600_000;
/** Neighbouring records can be a little out of order, but not by this much. */
const MAX_DISORDER_MS = 5000;
/** Fewer records than this can be in order by chance. */
const MIN_RECORDS_IN_ORDER = 6;
/** A log can be silent for this long around the end of summer time. */
const MAX_SILENCE_MS = 900_000;
/** Logs that were fetched together begin within this of each other. */
const SAME_START_MS = 300_000;

interface Step {
  /** Where in the text the clock first showed it. */
  offset: number;
  /** The clock's last reading before it. */
  fromMs: number;
  /** From here on, this is added to the clock's reading to give the time on the timeline. */
  shiftMs: number;
  /** When that begins, on the timeline. */
  atMs: number;
}

/** What tells a record that goes on with a log from the first of another log that was put after it. */
export interface Origin {
  /** No record before it had its prefix or its section. */
  isNewSource: boolean;
  isContainer: boolean;
}

export class ClockSteps {
  private steps: readonly Step[] = [];
  /** Programs that share a file need not share a zone, so one syntax is followed: klog, if the log has any. */
  private syntax: Syntax | undefined;
  /** False for a log that is newest first, shuffled or put together from several. Its clock then counts. */
  private isInOrder = true;
  private firstMs = NaN;
  private latestMs = NaN;
  private recordsInOrder = 0;

  /** Takes in the clock's reading for the record at `offset`, and returns its time on the timeline. */
  follow(wallMs: number, offset: number, syntax: Syntax, originOf: () => Origin): number {
    if (Number.isNaN(wallMs)) return wallMs;
    if (this.syntax !== syntax && this.steps.length === 0 && (this.syntax === undefined || syntax === 'klog'))
      Object.assign(this, { syntax, isInOrder: true, firstMs: wallMs, latestMs: wallMs, recordsInOrder: 0 });
    if (this.isInOrder && this.syntax === syntax) {
      const backMs = this.latestMs - wallMs;
      if (backMs > MAX_DISORDER_MS) this.stepBack(wallMs, offset, originOf());
      else if (this.isLeapToOldTime(wallMs)) this.takeBack(wallMs, offset);
      this.latestMs = wallMs;
      this.recordsInOrder++;
    }
    return wallMs + this.shiftAt(offset);
  }

  /** For records that were only counted. They are of the same second as the one before them. */
  pass(count: number, latestMs: number): void {
    this.recordsInOrder += count;
    this.latestMs = latestMs;
  }

  /** What to add to a time that stands at `offset`. What lasted `lastedMs` can have begun before a step and been logged after it. */
  shiftAt(offset: number, wallMs = NaN, lastedMs = 0): number {
    if (this.steps.length === 0) return 0;
    const at = this.steps.findLastIndex((step) => step.offset <= offset);
    const { fromMs = NaN, shiftMs = 0, atMs = NaN } = this.steps[at] ?? {};
    const isAcross = Math.abs(wallMs - fromMs) <= lastedMs && this.latestMs + shiftMs - atMs <= lastedMs;
    return isAcross ? (this.steps[at - 1]?.shiftMs ?? 0) : shiftMs;
  }

  /** What the clock read at a time on the timeline. */
  toWallMs(timeMs: number): number {
    return this.steps.length === 0
      ? timeMs
      : timeMs - (this.steps.findLast(({ atMs }) => atMs <= timeMs)?.shiftMs ?? 0);
  }

  /** The reverse: the first time from `firstMs` on at which the clock read this. */
  toTimelineMs(wallMs: number, firstMs: number): number {
    const readings = [0, ...this.steps.map(({ shiftMs }) => shiftMs)].map((shiftMs) => wallMs + shiftMs);
    return readings.find((timeMs) => timeMs >= firstMs && Math.abs(this.toWallMs(timeMs) - wallMs) < 1) ?? wallMs;
  }

  /** How far the end of the timeline is ahead of the clock. With `hasZone`, less the hours by which that zone changed. */
  aheadAtEndMs(hasZone: boolean): number {
    const sizesMs = this.steps.map(({ shiftMs }, at) => shiftMs - (this.steps[at - 1]?.shiftMs ?? 0));
    return sizesMs.reduce((sum, sizeMs) => sum + (hasZone && Math.abs(sizeMs) === HOUR_MS ? 0 : sizeMs), 0);
  }

  copy(): ClockSteps {
    return Object.assign(new ClockSteps(), this);
  }

  private stepBack(wallMs: number, offset: number, { isNewSource, isContainer }: Origin): void {
    const { firstMs, latestMs } = this;
    const backMs = latestMs - wallMs;
    const isHour = backMs <= HOUR_MS + MAX_DISORDER_MS && backMs >= HOUR_MS - MAX_SILENCE_MS;
    const wasInOrder = this.recordsInOrder >= MIN_RECORDS_IN_ORDER && (latestMs > firstMs || this.steps.length > 0);
    const isSamePeriod =
      Math.abs(wallMs - firstMs) <= Math.min(latestMs - firstMs, SAME_START_MS) ||
      (wallMs > firstMs && backMs > HOUR_MS + MAX_DISORDER_MS);
    // `kubectl logs --previous` is often put after the current log.
    const isEarlierContainer = isContainer && wallMs < firstMs && !isHour;
    if (!wasInOrder || isNewSource || isSamePeriod || isEarlierContainer) return this.takeBack(wallMs, offset);
    this.add(wallMs, offset, this.shiftAt(offset) + (isHour ? Math.max(HOUR_MS, backMs + 1) : backMs + 1));
    this.recordsInOrder = 0;
  }

  /** The clock is back where it was before the latest step, which was therefore only a few late records. */
  private isLeapToOldTime(wallMs: number): boolean {
    const step = this.steps.at(-1);
    if (!step || wallMs < step.fromMs) return false;
    return wallMs - this.latestMs > (step.shiftMs - (this.steps.at(-2)?.shiftMs ?? 0)) / 2;
  }

  private takeBack(wallMs: number, offset: number): void {
    this.isInOrder = false;
    if (this.steps.length > 0) this.add(wallMs, offset, this.steps.at(-2)?.shiftMs ?? 0);
  }

  private add(wallMs: number, offset: number, shiftMs: number): void {
    this.steps = [...this.steps, { offset, fromMs: this.latestMs, shiftMs, atMs: wallMs + shiftMs }];
  }
}
