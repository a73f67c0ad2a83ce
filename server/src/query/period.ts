import type { Case } from '../case/case';
import { ranIn, type RequestFilter } from './requests/filter';

/** Times as a user writes them: `[[YYYY-]MM-DD ]HH:MM[:SS[.mmm]]`. */
export interface Period {
  since?: string;
  until?: string;
}

/** A filter as the options of a command or of a tool give it. */
export type FilterOptions = Omit<RequestFilter, 'period' | 'exactly'> & Period;

/** Only the whole case tells on which day a bare time lies. */
export function filterOf({ index: { clock }, firstMs, lastMs }: Case, options: FilterOptions): RequestFilter {
  const { since, until } = options;
  if (since === undefined && until === undefined) return options;
  const fromMs = since === undefined ? -Infinity : clock.parse(since, firstMs, lastMs);
  const earliestMs = Math.max(firstMs, fromMs);
  const toMs = until === undefined ? Infinity : clock.parse(until, earliestMs, Math.max(earliestMs, lastMs));
  return { ...options, period: { fromMs, toMs } };
}

export function periodTest(theCase: Case, options: Period): (startMs: number, durationMs: number) => boolean {
  const { period } = filterOf(theCase, options);
  return (startMs, durationMs) => ranIn(period, startMs, durationMs);
}
