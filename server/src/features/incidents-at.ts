import type { Case } from '../case/case';
import { offsetOfIncident, requestsIn } from '../case/evidence';
import type { Diagnosis } from '../diagnosis/diagnose';
import { rowAt } from '../index/tables';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import type { AnalysedLog, TextPosition } from '../sources/analysed-log';
import type { CaseDocument } from '../sources/analysed-case';
import { EVIDENCE_TABLES } from './entries';

export interface PlacedIncident {
  incident: Incident;
  position: TextPosition;
}

/** Those `among` the incidents that rest on the record that starts at `offset`, most serious first. */
export function incidentsAt(
  { index, diagnosis }: AnalysedLog,
  offset: number,
  among = diagnosis.incidents,
): Incident[] {
  const { requests } = diagnosis.theCase;
  const rows = EVIDENCE_TABLES.flatMap((table): Evidence[] => {
    const row = rowAt(index[table], offset);
    // An incident cites a request by only one of its records.
    return row === undefined
      ? []
      : table === 'requests'
        ? requests.recordsOf(requests.rowOf({ table, row }))
        : [{ table, row }];
  });
  return among.filter(({ evidence }) => rows.some(({ table, row }) => evidence[table]?.includes(row)));
}

/** With the audit event or the HTTP line of each request that it cites by its trace. */
export function rowsOf(theCase: Case, { evidence }: Incident, table: Evidence['table']): readonly number[] {
  const { length } = theCase.index.requests;
  return table === 'requests' && length > 0
    ? requestsIn(theCase, evidence).filter((row) => row < length)
    : (evidence[table] ?? []);
}

/** The incident itself, if nothing caused it. */
export function rootOf(diagnosis: Diagnosis, incident: Incident): Incident {
  const cause = incident.causedBy !== null && diagnosis.found.find(({ id }) => id === incident.causedBy);
  return cause ? rootOf(diagnosis, cause) : incident;
}

/** The `most` serious of the case's incidents that have evidence in a document, each where it first shows there. */
export function incidentsIn(document: CaseDocument, most: number): PlacedIncident[] {
  const { index, diagnosis } = document.log;
  const placed: PlacedIncident[] = [];
  for (const incident of diagnosis.incidents) {
    let start = offsetOfIncident(index, incident);
    if (!document.shows(start))
      start = Math.min(
        ...EVIDENCE_TABLES.map((table) => {
          const row = rowsOf(diagnosis.theCase, incident, table).find((other) =>
            document.shows(index[table].offset[other]),
          );
          return row === undefined ? Infinity : index[table].offset[row];
        }),
      );
    if (start < Infinity) placed.push({ incident, position: document.rangeOf({ start, end: start }).start });
    if (placed.length === most) break;
  }
  return placed;
}
