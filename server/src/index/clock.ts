import { clockDifferenceMs, dateOf, DAY_MS, isDated, nearestZoneMs, type Stamp } from '../model/time';
import type { Trace } from '../model/trace';
import { ClockSteps } from './clock-steps';

/** The calendar that stands in until the log names its year. */
const COMMON_YEAR = 2001;
const LEAP_YEAR = 2004;
/** A collector stamps a line within moments. A time that is further from any zone's is some other time. */
const MAX_COLLECTOR_DELAY_MS = 120_000;
const KNOWLEDGE = ['nothing', 'time', 'date', 'year'] as const;

/**
 * Puts stamps on one timeline that runs on across midnight and New Year. klog prints no year and a cut-off block no
 * date, so the timeline starts anywhere, and is tied to the calendar as the log reveals more. Times already handed
 * out stay valid.
 */
export class Clock {
  /** How far the log's clock is ahead of UTC, and a moment at which it was. Undefined until the log tells. */
  zone: { aheadMs: number; utcMs: number } | undefined;
  /** `place` gives the clock's reading. These lead from that to the timeline, and back. */
  steps = new ClockSteps();
  private knows: (typeof KNOWLEDGE)[number] = 'nothing';
  /** Added to a timeline time, gives the date. */
  private shiftMs = 0;
  private lastMs = Date.UTC(COMMON_YEAR, 6, 1);
  private yearlessDay = NaN;
  private yearlessOffsetMs = 0;

  /** For logs that were shifted onto the calendar, around `nearMs`. */
  static common(clocks: Clock[], nearMs: number): Clock {
    const clock = new Clock();
    clock.knows = KNOWLEDGE[Math.max(...clocks.map(({ knows }) => KNOWLEDGE.indexOf(knows)))];
    if (Number.isFinite(nearMs)) clock.lastMs = nearMs;
    if (clocks.some(({ zone }) => zone)) clock.zone = { aheadMs: 0, utcMs: nearMs };
    return clock;
  }

  /** Takes in that the log printed `stamp` at `utcMs`. The first such pair counts. */
  learnZone(stamp: Stamp, utcMs: number): void {
    if (this.zone) return;
    const { month, day } = dateOf(stamp);
    const differenceMs = nearestDate(month, day, utcMs) + (stamp % DAY_MS) - utcMs;
    const aheadMs = nearestZoneMs(differenceMs);
    if (Math.abs(aheadMs) < DAY_MS && Math.abs(differenceMs - aheadMs) <= MAX_COLLECTOR_DELAY_MS)
      this.zone = { aheadMs, utcMs };
  }

  /**
   * Takes in a log's first audit event, which has UTC. klog records before it, since `firstMs`, are those of the
   * apiserver's start, and tell its zone. Any others do not.
   */
  learnZoneBeside(utcMs: number, firstMs: number): void {
    if (this.knows !== 'nothing' && this.lastMs - firstMs <= MAX_COLLECTOR_DELAY_MS)
      this.learnZone(this.lastMs + this.shiftMs, utcMs);
    this.zone ??= { aheadMs: 0, utcMs };
  }

  isBetterDatedThan(other: Clock): boolean {
    const rank = ({ knows, zone }: Clock): number => KNOWLEDGE.indexOf(zone ? 'year' : knows);
    return rank(this) > rank(other);
  }

  /** Added to a timeline time, gives the date: in the year, or on the day, nearest to `nearMs` if the log does not say. */
  shiftToCalendarMs(nearMs = NaN): number {
    const aroundMs = this.zone?.utcMs ?? nearMs;
    if (this.knows === 'year' || !Number.isFinite(aroundMs)) return this.shiftMs;
    if (this.knows !== 'date') return Math.round((aroundMs - this.lastMs) / DAY_MS) * DAY_MS;
    const { month, day } = dateOf(this.lastMs + this.shiftMs);
    return nearestDate(month, day, aroundMs) - Math.floor(this.lastMs / DAY_MS) * DAY_MS;
  }

  place(stamp: Stamp): number {
    if (Number.isNaN(stamp)) return NaN;
    if (isDated(stamp)) {
      if (this.knows !== 'year') this.learnYear(stamp);
      return (this.lastMs = stamp - this.shiftMs);
    }
    const day = Math.floor(stamp / DAY_MS);
    if (day !== this.yearlessDay) {
      this.yearlessOffsetMs = this.midnightOf(stamp) - day * DAY_MS;
      this.yearlessDay = day;
    }
    return (this.lastMs = stamp + this.yearlessOffsetMs);
  }

  /** The start of a trace. */
  placeTrace(trace: Trace): number {
    const loggedAt = trace.header?.stamp ?? NaN;
    if (Number.isNaN(trace.start)) return this.placeTimeOfDay(trace.startOfDayMs);
    // A JSON record's stamp is UTC, but the date inside the trace is local.
    if (!isDated(loggedAt)) return this.place(trace.start);
    return this.place(trace.start + nearestZoneMs(loggedAt - trace.start - (trace.totalMs ?? 0)));
  }

  /** On whichever day puts it nearest to the last time seen. */
  private placeTimeOfDay(timeOfDayMs: number): number {
    if (Number.isNaN(timeOfDayMs)) return NaN;
    if (this.knows === 'nothing') this.knows = 'time';
    return (this.lastMs += clockDifferenceMs(timeOfDayMs, this.lastMs % DAY_MS));
  }

  /** The time of the record before, for one that has none. */
  get latestMs(): number {
    return this.knows === 'nothing' ? NaN : this.lastMs;
  }

  /** `2026-05-29T05:48:37.927`, less whatever the log does not say. */
  format(timeMs: number): string | null {
    if (!Number.isFinite(timeMs)) return null;
    const iso = isoTimeOf(Math.floor(this.steps.toWallMs(timeMs + 1e-4) + this.shiftMs));
    return this.knows === 'year' ? iso : this.knows === 'date' ? iso.slice(5).replace('T', ' ') : iso.slice(11);
  }

  /** The reverse of `format`, or NaN. A time without a date is taken on the first day that puts it in the given period, or nearest to it. */
  parse(text: string, firstMs: number, lastMs: number): number {
    return this.steps.toTimelineMs(this.parseWallMs(text, firstMs, lastMs), firstMs);
  }

  private parseWallMs(text: string, firstMs: number, lastMs: number): number {
    const parts = /^(?:(?:(\d{4})-)?(\d\d)-(\d\d)[T ])?(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?Z?$/.exec(text.trim());
    if (!parts || +parts[4] > 23 || +parts[5] > 59 || +parts[6] >= 60 || +parts[2] > 12 || +parts[3] > 31) return NaN;
    const timeOfDayMs = ((+parts[4] * 60 + +parts[5]) * 60 + +(parts[6] ?? 0)) * 1000;
    if (!parts[2] || this.knows === 'time') {
      const nextMs = firstMs + ((timeOfDayMs - (firstMs % DAY_MS) + DAY_MS) % DAY_MS);
      return nextMs - lastMs <= firstMs - (nextMs - DAY_MS) ? nextMs : nextMs - DAY_MS;
    }
    const midnight =
      parts[1] && this.knows === 'year'
        ? Date.UTC(+parts[1], +parts[2] - 1, +parts[3])
        : nearestDate(+parts[2], +parts[3], firstMs + this.shiftMs);
    return midnight + timeOfDayMs - this.shiftMs;
  }

  copy(): Clock {
    return Object.assign(new Clock(), this, { steps: this.steps.copy() });
  }

  private learnYear(stamp: Stamp): void {
    const timeMs = this.midnightOf(stamp) + (stamp % DAY_MS);
    this.shiftMs = Math.round((stamp - timeMs) / DAY_MS) * DAY_MS;
    this.knows = 'year';
    this.yearlessDay = NaN;
  }

  private midnightOf(stamp: Stamp): number {
    const { month, day } = dateOf(stamp);
    const isLeapDay = month === 2 && day === 29;
    if (this.knows === 'nothing' || this.knows === 'time') {
      const timeOfDayMs = stamp % DAY_MS;
      const midnight = Math.round((this.placeTimeOfDay(timeOfDayMs) - timeOfDayMs) / DAY_MS) * DAY_MS;
      this.shiftMs = Date.UTC(isLeapDay ? LEAP_YEAR : COMMON_YEAR, month - 1, day) - midnight;
      this.knows = 'date';
    } else if (isLeapDay && this.knows === 'date') {
      const last = new Date(this.lastMs + this.shiftMs);
      const assumedMs = last.getTime();
      this.shiftMs += last.setUTCFullYear(LEAP_YEAR) - assumedMs;
    }
    return nearestDate(month, day, this.lastMs + this.shiftMs) - this.shiftMs;
  }
}

function nearestDate(month: number, day: number, nearMs: number): number {
  const year = new Date(nearMs).getUTCFullYear();
  return [year, year - 1, year + 1]
    .map((candidate) => Date.UTC(candidate, month - 1, day))
    .reduce((best, date) => (Math.abs(date - nearMs) < Math.abs(best - nearMs) ? date : best));
}

let latestDay = { number: NaN, date: '' };

/** A large report prints a million times, on a few days. `toISOString` for each would take a tenth of its time. */
function isoTimeOf(wholeMs: number): string {
  const number = Math.floor(wholeMs / DAY_MS);
  if (number !== latestDay.number)
    latestDay = { number, date: new Date(wholeMs).toISOString().slice(0, -'00:00:00.000Z'.length) };
  const ms = wholeMs - number * DAY_MS;
  const two = (value: number): string => (value < 10 ? '0' : '') + Math.floor(value);
  return `${latestDay.date}${two(ms / 3_600_000)}:${two((ms / 60_000) % 60)}:${two((ms / 1000) % 60)}.${two((ms % 1000) / 10)}${ms % 10}`;
}
