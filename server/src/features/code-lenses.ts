import type { CodeLens } from 'vscode-languageserver-types';
import { keyOf, offsetOfIncident } from '../analysis/evidence';
import { printable } from '../analysis/words';
import { SHOW_EVIDENCE_COMMAND } from '../protocol/messages';
import type { AnalysedLog } from '../sources/analysed-log';

const MAX_LENSES = 2000;

/** One at the start of each incident, the most serious if there are too many. */
export function codeLenses({ index, summary, text }: AnalysedLog, uri: string): CodeLens[] {
  return summary.incidents.slice(0, MAX_LENSES).map((incident) => {
    const start = text.positionAt(offsetOfIncident(index, incident));
    // VS Code would draw `$(name)` from the log as an icon.
    const title = printable(incident.title(), 200).replaceAll('$(', '$ (');
    return {
      range: { start, end: start },
      command: { title, command: SHOW_EVIDENCE_COMMAND, arguments: [uri, start, keyOf(index, incident)] },
    };
  });
}
