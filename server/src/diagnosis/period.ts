// A diagnosis of part of a case. Incidents are found in the whole of it, since only that says what is usual.
import type { Case } from '../case/case';
import { filterRows } from '../common/rows';
import type { Work } from '../common/work';
import type { Finding, Notice } from '../model/finding';
import type { Incident } from '../model/incident';

export interface ReportedPeriod {
  /** Whether something that began then ran at some time in it. */
  includes(startMs: number, durationMs: number): boolean;
  /** " from T until U", or empty for the whole case. */
  words: string;
}

export const WHOLE_CASE: ReportedPeriod = { includes: () => true, words: '' };

/** One of these holds all that its subject did, however far apart. */
const SCATTERED = /webhook|^slow-response$|^apiservice|^authentication|^kubelet/;

export function noticeOfSpan({ words }: ReportedPeriod): Notice {
  const message = `Only what happened${words} is reported. An incident that reaches beyond that is shown whole.`;
  return { code: 'period-chosen', message };
}

/** Those that touch it, with their causes. */
export function incidentsIn({ index }: Case, incidents: Incident[], span: ReportedPeriod): Incident[] {
  const hasRecordIn = ({ evidence }: Incident): boolean =>
    (['traces', 'requests', 'webhookLines', 'messages'] as const).some((name) => {
      const table = index[name];
      return evidence[name]?.some((row) =>
        span.includes(table.timeMs[row], 'totalMs' in table ? table.totalMs[row] : 0),
      );
    });
  const kept = new Set(
    incidents.filter(
      (incident) =>
        span.includes(incident.startMs, incident.endMs - incident.startMs) &&
        (!SCATTERED.test(incident.kind) || hasRecordIn(incident)),
    ),
  );
  const byId = new Map(incidents.map((incident) => [incident.id, incident]));
  // A set's loop also visits what is added to it meanwhile.
  for (const { causedBy } of kept) {
    const cause = byId.get(causedBy ?? '');
    if (cause) kept.add(cause);
  }
  return incidents.filter((incident) => kept.has(incident));
}

export function* findingsIn({ index }: Case, findings: Finding[], span: ReportedPeriod): Work<Finding[]> {
  const kept: Finding[] = [];
  for (const finding of findings) {
    const rows = yield* filterRows(finding.rows, (row) => span.includes(index.messages.timeMs[row], 0));
    if (rows.length > 0) kept.push({ ...finding, rows: Array.from(rows) });
  }
  return kept;
}
