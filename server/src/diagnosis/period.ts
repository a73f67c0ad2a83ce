// A diagnosis of part of a case. Incidents are found in the whole of it, since only that says what is usual.
import type { Case } from '../case/case';
import { kindOf } from '../incidents/kinds';
import type { Notice } from '../model/finding';
import type { ChosenPeriod, Incident } from '../model/incident';

export const WHOLE_CASE: ChosenPeriod = { includes: () => true, words: '' };

export function noticeOfSpan({ words }: ChosenPeriod): Notice {
  const message = `Only what happened${words} is reported. An incident that reaches beyond that is shown whole.`;
  return { code: 'period-chosen', message };
}

/** Those that touch it, with their causes. */
export function incidentsIn({ index }: Case, incidents: Incident[], span: ChosenPeriod): Incident[] {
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
        (!kindOf(incident).isScattered || hasRecordIn(incident)),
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
