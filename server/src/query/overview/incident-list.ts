// Incidents in words.
import type { Case } from '../../case/case';
import { keyOf, offsetOfIncident } from '../../case/evidence';
import { selectRows } from '../../common/rows';
import { printable } from '../../common/words';
import type { Work } from '../../common/work';
import type { Diagnosis } from '../../diagnosis/diagnose';
import { incidentChecks, incidentTitle, withNames } from '../../incidents/kinds';
import type { Incident } from '../../model/incident';
import type { Choice, IncidentLink } from '../../protocol/overview';
import { TITLE_CHARS } from './trace-table';

export const SENTENCE_CHARS = 2000;
const MAX_CHOICES = 500;

/** Those that the traces can be filtered by. */
export function* incidentChoices({ incidents, theCase }: Diagnosis): Work<Choice[]> {
  const rows = yield* selectRows(incidents.length, (at) => incidents[at].evidence.traces.length > 0);
  return Array.from(rows.subarray(0, MAX_CHOICES), (at) => {
    const { key, title, when } = incidentLink(theCase, incidents[at]);
    return { value: key, label: when === '' ? title : `${title} (${when})` };
  });
}

export function checksOf(theCase: Case, incident: Incident): string[] {
  return incidentChecks(withNames(incident, theCase), theCase.calendar).map((check) =>
    printable(check, SENTENCE_CHARS),
  );
}

export function incidentLink(theCase: Case, incident: Incident): IncidentLink {
  return {
    key: keyOf(theCase.index, incident),
    severity: incident.severity,
    title: printable(incidentTitle(incident), TITLE_CHARS),
    when: describeTime(theCase, incident),
    place: offsetOfIncident(theCase.index, incident),
  };
}

/** A date is not repeated. */
function describeTime(theCase: Case, { startMs, endMs }: Incident): string {
  if (Number.isNaN(startMs + endMs)) return '';
  const [start, end] = [theCase.calendar.timeOf(startMs, 's'), theCase.calendar.timeOf(endMs, 's')];
  const date = start.slice(0, -'HH:MM:SS'.length);
  return start === end ? start : `${start} to ${end.startsWith(date) ? end.slice(date.length) : end}`;
}
