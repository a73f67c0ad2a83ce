// A time range as the user types it.
import type { Case } from '../case/case';

/** `toMs` is the first moment after it. Either is NaN if it is no time. */
export function readPeriod(
  { index, firstMs, lastMs }: Case,
  from: string,
  to: string,
): { fromMs: number; toMs: number } {
  const fromMs = index.clock.parse(from, firstMs, lastMs);
  return { fromMs, toMs: index.clock.parse(to, fromMs, Math.max(fromMs, lastMs)) + lastDigitMs(to) };
}

/** Only the log can tell a range that is reversed from one that crosses midnight. */
export function refusalOfPeriod(theCase: Case, from: string, to: string): string | null {
  if (Number.isNaN(theCase.firstMs)) return 'This log has no times.';
  const { fromMs, toMs } = readPeriod(theCase, from, to);
  if (Number.isNaN(fromMs + toMs)) return 'There is no such date.';
  return toMs <= fromMs ? 'The range ends before it starts.' : null;
}

/** The end includes the whole of its last digit: "to 10:15" means until 10:16. */
function lastDigitMs(time: string): number {
  const decimals = /\.(\d+)$/.exec(time)?.[1].length ?? 0;
  return /:\d\d:/.test(time) ? 10 ** (3 - decimals) : 60_000;
}
