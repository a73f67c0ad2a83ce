// The rows of `top`: whom or what the requests and their time went to.
import type { Requests } from '../../case/requests/requests';
import { sumOf } from '../../common/rows';
import type { RequestGroup } from './query';

export const TOP_KEYS = ['user', 'client', 'verb', 'resource', 'namespace', 'code', 'node'] as const;
export type TopKey = (typeof TOP_KEYS)[number];
export const TOP_ORDERS = { time: 'totalMs', requests: 'requests', errors: 'errors' } as const;
export type TopOrder = keyof typeof TOP_ORDERS;

export interface TopRow {
  /** The values, joined by spaces. */
  key: string;
  requests: number;
  totalMs: number;
  /** Null if none of the requests has a latency. */
  p50Ms: number | null;
  p99Ms: number | null;
  maxMs: number | null;
  errors: number;
  /** Whether the times are of all the requests, or only of those that were slow enough for a log to give their time. */
  timesOf: 'all' | 'slow' | 'mixed' | null;
  values: string[];
}

export function topRow(table: Requests, { values: given, rows, requests, errors, totalMs }: RequestGroup): TopRow {
  const values = given.map((value) => value || '(none)');
  const timed = rows.filter((row) => !Number.isNaN(table.totalMs[row]));
  const sortedMs = new Float64Array(timed.length).map((_, at) => table.totalMs[timed[at]]).sort();
  const slowOnly = sumOf(timed, (row) => Number(table.isTimedOnlyIfSlow(row)));
  const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;
  // The nearest rank, so that a percentile is the time of a real request.
  const percentile = (percent: number): number | null =>
    timed.length === 0 ? null : toMicroseconds(sortedMs[Math.ceil((percent * timed.length) / 100) - 1]);
  return {
    key: values.join(' '),
    requests,
    totalMs: toMicroseconds(totalMs),
    p50Ms: percentile(50),
    p99Ms: percentile(99),
    maxMs: percentile(100),
    errors,
    timesOf: timed.length === 0 ? null : slowOnly === 0 ? 'all' : slowOnly === timed.length ? 'slow' : 'mixed',
    values,
  };
}

/** What the logs know of requests, in a sentence, and whether that is all of them. */
export function describeCoverage({ servers, areMentions }: Requests): { sentence: string; isWhole: boolean } {
  const whole = (sentence: string): { sentence: string; isWhole: boolean } => ({
    sentence: `${sentence} A watch adds no time.`,
    isWhole: true,
  });
  if (servers.some(({ hasAudit }) => hasAudit)) return whole('The requests that the audit policy logs.');
  if (servers.some(({ hasHttpLines }) => hasHttpLines))
    return whole('All requests, from HTTP lines, which name no user.');
  const known = areMentions
    ? "Only the slow and the failed are known, from timeout lines and etcd's slow calls, which name no user or client."
    : 'Only slow requests are known, from traces, which have no user and no code.';
  return { sentence: `${known} The audit log has the others.`, isWhole: false };
}
