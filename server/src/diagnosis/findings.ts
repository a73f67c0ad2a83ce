import type { Case } from '../case/case';
import { filterRows, groupBy, partitionPoint } from '../common/rows';
import type { Work } from '../common/work';
import { isRepeated, reasonOf, SHUTDOWN_LEAD_MS } from '../incidents/failures';
import { compareSeverity, type Finding } from '../model/finding';

/** Controllers that lost a race at start-up retry for a while. */
const START_UP_GRACE_MS = 30_000;
const MAX_MILD_LINES = 5;
const SAME_REQUEST_MS = 50;

/** One for each rule and subject, most serious first. */
export function* findFindings(theCase: Case): Work<Finding[]> {
  const { startUps, index } = theCase;
  const { writer, timeMs } = index.messages;
  // etcd being down is not part of any start-up.
  const isExcused = (row: number): boolean =>
    !theCase.subjectOf(row).includes('etcd') && startUps.includes(writer[row], timeMs[row], START_UP_GRACE_MS);
  const findings: Finding[] = [];
  for (const { code, severity, title, isNormalAtStartUp, isMildAtStartUp, minCount = 1 } of theCase.rules) {
    if (severity === 'harmless' || severity === 'marker') continue;
    const all = yield* filterRows(theCase.messagesOf(code), (row) => !isAftermath(theCase, code, row));
    const counted = isNormalAtStartUp ? yield* filterRows(all, (row) => !isExcused(row)) : all;
    for (const [subject, rows] of yield* groupBy(counted, (row) => theCase.subjectOf(row))) {
      const isFrequent = isRepeated(rows, timeMs, minCount);
      const isMild =
        isMildAtStartUp &&
        rows.length <= MAX_MILD_LINES &&
        rows.every((row) => startUps.includes(writer[row], timeMs[row]));
      if (!isFrequent && isNormalAtStartUp) continue;
      const reason = yield* reasonOf(theCase, rows);
      findings.push({ code, severity: isMild || !isFrequent ? 'info' : severity, title, subject, reason, rows });
    }
  }
  return findings.sort(
    (a, b) =>
      compareSeverity(a.severity, b.severity) || b.rows.length - a.rows.length || (a.subject < b.subject ? -1 : 1),
  );
}

/** Whether a line only follows from something that is no fault of its rule's. */
function isAftermath(theCase: Case, code: string, row: number): boolean {
  const { writer, timeMs } = theCase.index.messages;
  if (code === 'panic' && theCase.detailOf(row) === 'echo') {
    const timeouts = theCase.messagesOf('request-timeout');
    const next = partitionPoint(timeouts.length, (at) => timeMs[timeouts[at]] < timeMs[row] - SAME_REQUEST_MS);
    if (timeMs[timeouts[next]] <= timeMs[row] + SAME_REQUEST_MS) return true;
  }
  if (!theCase.runs.isStopping(writer[row], timeMs[row], code === 'etcd-unreachable' ? SHUTDOWN_LEAD_MS : 0))
    return false;
  return code !== 'fatal' || !theCase.runs.at(writer[row], timeMs[row])?.wasNeverReady;
}
