import type { CodeLens } from 'vscode-languageserver-types';
import { keyOf } from '../case/evidence';
import { printable } from '../common/words';
import { incidentTitle } from '../incidents/kinds';
import { SHOW_EVIDENCE_COMMAND } from '../protocol/messages';
import type { CaseDocument } from '../sources/case-document';
import { incidentsIn } from './incidents-at';

const MAX_LENSES = 2000;

/** One at the start of each incident, the most serious if there are too many. */
export function codeLenses(document: CaseDocument): CodeLens[] {
  const { uri, log } = document;
  return incidentsIn(document, MAX_LENSES).map(({ incident, position }) => {
    // VS Code would draw `$(name)` from the log as an icon.
    const title = printable(incidentTitle(incident), 200).replaceAll('$(', '$ (');
    return {
      range: { start: position, end: position },
      command: { title, command: SHOW_EVIDENCE_COMMAND, arguments: [uri, position, keyOf(log.index, incident)] },
    };
  });
}
