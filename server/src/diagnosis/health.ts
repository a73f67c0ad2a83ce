// Every threshold that decides health, each with its reason. Health is not severity: an install race can reject a call.
import { type Harm, OBJECTIVE_MS } from '../model/harm';

/** The worst first. */
export const HEALTHS = ['down', 'degraded', 'unknown', 'healthy'] as const;
export type Health = (typeof HEALTHS)[number];

/** The timeout of a lease renewal in the controller manager and the scheduler: a call that waits this long is lost. */
export const LOST_CALL_MS = 5000;
/** Harm is weighed against the time that the logs cover, up to this much. A bad ten minutes in a quiet day are bad. */
export const WINDOW_MS = 600_000;
/** Kubernetes' objective is that 99 calls in 100 end within a second. Waits that add up to a lost call count too. */
const WAITING_SHARE = 0.01;
/**
 * Logs of many days hold some bad minutes by chance, so the waits of one window must also fill this share of all the
 * time covered.
 */
const OVERALL_WAITING_SHARE = 0.0001;
/** A client's retries hide a failure that comes more rarely than once in this time. */
const RETRIED_FAILURE_MS = 180_000;
/**
 * Retries back off to five minutes at most. So errors that are further apart are separate, and errors that go on for
 * this long are no start-up or install race.
 */
export const BACK_OFF_MS = 300_000;
/** A first attempt and one retry can both lose the same race. */
const MIN_ERRORS = 3;

/** The harm of an episode, set against time. */
export interface Impact extends Harm {
  /** The time that the logs cover, and the same up to `WINDOW_MS`. */
  coveredMs: number;
  windowMs: number;
  /** The most that any one window has. */
  peakFailures: number;
  peakWaitingMs: number;
  /** The most errors in one spell that lasted for `BACK_OFF_MS`, or that is not known to be over. */
  lastingErrors: number;
}

export function healthOf(impact: Impact): Health {
  const { outageMs, longestWaitMs, lostLeases, endedProcesses, windowMs, peakFailures, peakWaitingMs } = impact;
  if (impact.isDown) return 'down';
  const noticedWaitingMs = Math.max(
    Math.min(WAITING_SHARE * windowMs, LOST_CALL_MS),
    Math.min(OVERALL_WAITING_SHARE * impact.coveredMs, 10 * WAITING_SHARE * windowMs),
  );
  const clientsNoticed =
    Math.max(outageMs, longestWaitMs) >= LOST_CALL_MS ||
    lostLeases + endedProcesses > 0 ||
    peakFailures >= Math.max(1, Math.floor(windowMs / RETRIED_FAILURE_MS)) ||
    (longestWaitMs >= OBJECTIVE_MS.request && peakWaitingMs >= noticedWaitingMs);
  const mustBeMended = impact.lastingErrors >= (impact.isOngoing ? 1 : MIN_ERRORS);
  return !clientsNoticed && !mustBeMended ? 'healthy' : impact.isUnexplained ? 'unknown' : 'degraded';
}

export function compareHealth(a: Health, b: Health): number {
  return HEALTHS.indexOf(a) - HEALTHS.indexOf(b);
}

export function worstOf(healths: readonly Health[]): Health {
  return HEALTHS.find((health) => healths.includes(health)) ?? 'healthy';
}
