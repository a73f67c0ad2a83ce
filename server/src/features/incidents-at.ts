import { offsetOfIncident } from '../case/evidence';
import type { Incident } from '../model/incident';
import type { AnalysedLog, TextPosition } from '../sources/analysed-log';
import type { CaseDocument } from '../sources/case-document';
import { EVIDENCE_TABLES } from './entries';

export interface PlacedIncident {
  incident: Incident;
  position: TextPosition;
}

/** The incidents that rest on the record that starts at `offset`, most serious first. */
export function incidentsAt({ index, diagnosis }: AnalysedLog, offset: number): Incident[] {
  return diagnosis.incidents.filter(({ evidence }) =>
    EVIDENCE_TABLES.some((table) => evidence[table]?.some((row) => index[table].offset[row] === offset)),
  );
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
          const row = incident.evidence[table]?.find((other) => document.shows(index[table].offset[other]));
          return row === undefined ? Infinity : index[table].offset[row];
        }),
      );
    if (start < Infinity) placed.push({ incident, position: document.rangeOf({ start, end: start }).start });
    if (placed.length === most) break;
  }
  return placed;
}
