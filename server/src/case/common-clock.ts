// One clock for several logs. A klog header has no year and no zone, so each log borrows what it lacks from the others.
import { finish } from '../common/work';
import { type AuditIdTable, isUuid } from '../index/audit-ids';
import { Clock } from '../index/clock';
import type { LogIndex } from '../index/log-index';
import { nearestZoneMs } from '../model/time';
import { AuditIdLookup } from './audit-id-lookup';

const MAX_ZONE_MS = 14 * 3_600_000;
/** Logs that were cut out for one period start and end within this of each other. It is well short of half a zone step. */
const SAME_MOMENT_MS = 300_000;

/** How a log's times became those of the case. */
export type ClockBasis =
  /** A prefix or a record of its own gives the zone. */
  | 'stated'
  /** It tells of the same requests as a log that states its zone. */
  | 'audit-ids'
  /** A shift by whole quarters of an hour makes its period that of a log that states its zone. */
  | 'period'
  /** Nothing tells, so its times are taken as they stand. */
  | 'as-written';

export interface Alignment {
  basis: ClockBasis;
  /** The log's own. */
  clock: Clock;
  /** How far its own clock is taken to be ahead of the case's. */
  zoneMs: number;
  /** Added to a time on its own timeline, gives that on the case's. */
  shiftMs: number;
}

export interface CommonClock {
  clock: Clock;
  /** By log. */
  alignments: Alignment[];
}

export type TimedLog = Pick<LogIndex, 'files' | 'clock'> &
  Record<'requests' | 'traces', AuditIdTable & { timeMs: Float64Array }>;

/** Only what `alignClocks` reads, so that the rest of the index can be freed. */
export function timesOfLog({ files, clock, requests, traces }: LogIndex): TimedLog {
  const slim = ({ length, timeMs, audit0, audit1, audit2, audit3 }: TimedLog['traces']): TimedLog['traces'] => ({
    length,
    timeMs,
    audit0,
    audit1,
    audit2,
    audit3,
  });
  return { files, clock, requests: slim(requests), traces: slim(traces) };
}

export function alignClocks(logs: readonly TimedLog[]): CommonClock {
  const periods = logs.map(({ files }) => ({
    firstMs: Math.min(...files.map((file) => file.firstMs)),
    lastMs: Math.max(...files.map((file) => file.lastMs)),
  }));
  const best = logs.reduce((a, b, at) => (b.clock.isBetterDatedThan(logs[a].clock) ? at : a), 0);
  const nearMs = periods[best].firstMs + logs[best].clock.shiftToCalendarMs();
  const alignments = logs.map(({ clock }): Alignment => {
    const zoneMs = clock.zone?.aheadMs ?? 0;
    // A clock that stepped back is taken to have been right from then on.
    const shiftMs = clock.shiftToCalendarMs(nearMs) - zoneMs - clock.steps.aheadAtEndMs(clock.zone !== undefined);
    return { basis: clock.zone ? 'stated' : 'as-written', clock, zoneMs, shiftMs };
  });

  const periodOf = (log: number): Period => ({
    firstMs: periods[log].firstMs + alignments[log].shiftMs,
    lastMs: periods[log].lastMs + alignments[log].shiftMs,
  });
  const zoned = alignments.flatMap(({ basis }, log) => (basis === 'stated' ? periodOf(log) : []));
  const stated = alignments.flatMap(({ basis, shiftMs }, log) =>
    basis === 'stated' ? { index: logs[log], shiftMs } : [],
  );
  for (const [log, alignment] of alignments.entries()) {
    if (alignment.basis === 'stated') continue;
    const byIds = zoneByAuditIds({ index: logs[log], shiftMs: alignment.shiftMs }, stated);
    const zoneMs = byIds ?? zoneByPeriod(periodOf(log), zoned);
    const basis = byIds === undefined ? 'period' : 'audit-ids';
    if (zoneMs !== undefined) alignments[log] = { ...alignment, basis, zoneMs, shiftMs: alignment.shiftMs - zoneMs };
  }
  return {
    clock: Clock.common(
      logs.map((log) => log.clock),
      nearMs,
    ),
    alignments,
  };
}

interface ShiftedLog {
  index: TimedLog;
  shiftMs: number;
}

/** A client can send any ID, and again. So only a UUID counts, and the zone that most of them give. */
function zoneByAuditIds(own: ShiftedLog, stated: ShiftedLog[]): number | undefined {
  const votes = new Map<number, number>();
  for (const other of stated) {
    const { requests } = other.index;
    for (const table of [own.index.requests, own.index.traces]) {
      if (table.length === 0 || requests.length === 0) continue;
      const lookup = finish(AuditIdLookup.of(requests));
      for (let row = 0; row < table.length; row++) {
        const [twin] = isUuid(table, row) ? lookup.rowsLike(table, row, 1) : [];
        const zoneMs = zoneBetween(table.timeMs[row] + own.shiftMs, requests.timeMs[twin] + other.shiftMs);
        if (zoneMs !== undefined) votes.set(zoneMs, (votes.get(zoneMs) ?? 0) + 1);
      }
    }
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}

interface Period {
  firstMs: number;
  lastMs: number;
}

/** Logs that are fetched together end together, and those of one run begin together too. */
function zoneByPeriod(own: Period, zoned: Period[]): number | undefined {
  const zones = zoned.flatMap((other) => {
    const [atStart, atEnd] = [zoneBetween(own.firstMs, other.firstMs), zoneBetween(own.lastMs, other.lastMs)];
    // Logs that overlap as they stand may well be on one clock, and one end alone can coincide by chance.
    const overlaps = own.firstMs <= other.lastMs && other.firstMs <= own.lastMs;
    return atStart === atEnd ? (atStart ?? []) : overlaps ? 0 : [];
  });
  return zones.includes(0) ? 0 : zones[0];
}

function zoneBetween(ownMs: number, utcMs: number): number | undefined {
  const zoneMs = nearestZoneMs(ownMs - utcMs);
  return Math.abs(zoneMs) <= MAX_ZONE_MS && Math.abs(ownMs - utcMs - zoneMs) <= SAME_MOMENT_MS ? zoneMs : undefined;
}
