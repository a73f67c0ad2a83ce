import type { CodeLens } from 'vscode-languageserver-types';
import { keyOf, offsetOfIncident } from '../case/evidence';
import { printable } from '../common/words';
import { incidentTitle } from '../incidents/kinds';
import { isCaseUri } from '../protocol/case-uris';
import { SHOW_EVIDENCE_COMMAND } from '../protocol/messages';
import { viewSpecOf } from '../protocol/views';
import type { AnalysedLog } from '../sources/analysed-log';

const MAX_LENSES = 2000;

/** One at the start of each incident, the most serious if there are too many. */
export function codeLenses({ index, diagnosis, text }: AnalysedLog, uri: string): CodeLens[] {
  // The case has judged these records already, with its audit events and all that the view leaves out.
  if (isCaseUri(viewSpecOf(uri)?.source ?? '')) return [];
  return diagnosis.incidents.slice(0, MAX_LENSES).map((incident) => {
    const start = text.positionAt(offsetOfIncident(index, incident));
    // VS Code would draw `$(name)` from the log as an icon.
    const title = printable(incidentTitle(incident), 200).replaceAll('$(', '$ (');
    return {
      range: { start, end: start },
      command: { title, command: SHOW_EVIDENCE_COMMAND, arguments: [uri, start, keyOf(index, incident)] },
    };
  });
}
