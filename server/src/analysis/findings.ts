import { compareSeverity, type Finding } from '../model/finding';
import type { Context } from './context';
import { filterRows, groupBy } from './rows';
import { RULES } from './rules/match';
import type { Work } from './work';

/** Controllers that lost a race at start-up retry for a while. */
const START_UP_GRACE_MS = 30_000;
const REPEAT_WINDOW_MS = 600_000;
const MAX_MILD_LINES = 5;

/** One finding for each rule and subject, most serious first. */
export function* groupFindings(context: Context): Work<Finding[]> {
  const { messages } = context.index;
  const findings: Finding[] = [];
  for (const { code, severity, title, isNormalAtStartUp, isMildAtStartUp, minCount = 1 } of RULES) {
    if (severity === 'harmless' || severity === 'marker') continue;
    let all: ArrayLike<number> = context.messagesOf(code);
    if (isNormalAtStartUp) {
      // etcd being down is not part of any start-up.
      const isExcused = (row: number): boolean =>
        !context.subjectOf(row).includes('etcd') &&
        context.startUps.includes(messages.stream[row], messages.timeMs[row], START_UP_GRACE_MS);
      all = yield* filterRows(all, (row) => !isExcused(row));
    }
    for (const [subject, rows] of yield* groupBy(all, (row) => context.subjectOf(row))) {
      const isRepeated = rows.some(
        (row, at) =>
          at >= minCount - 1 && !(messages.timeMs[row] - messages.timeMs[rows[at - minCount + 1]] > REPEAT_WINDOW_MS),
      );
      const isMild =
        isMildAtStartUp &&
        rows.length <= MAX_MILD_LINES &&
        rows.every((row) => context.startUps.includes(messages.stream[row], messages.timeMs[row]));
      if (!isRepeated && isNormalAtStartUp) continue;
      findings.push({ code, severity: isMild || !isRepeated ? 'info' : severity, title, subject, rows });
    }
  }
  return findings.sort(
    (a, b) =>
      compareSeverity(a.severity, b.severity) || b.rows.length - a.rows.length || (a.subject < b.subject ? -1 : 1),
  );
}
