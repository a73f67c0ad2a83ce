import type { CodeLens, Command } from 'vscode-languageserver-types';
import { keyOf } from '../case/evidence';
import { printable } from '../common/words';
import { incidentTitle } from '../incidents/kinds';
import { SHOW_EVIDENCE_COMMAND } from '../protocol/messages';
import { viewSpecOf } from '../protocol/views';
import type { AnalysedCase, CaseDocument } from '../sources/analysed-case';
import type { TextPosition } from '../sources/analysed-log';
import { incidentsIn } from './incidents-at';

const MAX_LENSES = 2000;
const TOP = { line: 0, character: 0 };
const SHOW_OVERVIEW_COMMAND = 'apiserverLog.showOverview';

/** The answer on the first line, and a lens at the start of each incident. */
export function codeLenses(document: CaseDocument, isOutOfDate = false): CodeLens[] {
  return [...answerOf(document, isOutOfDate).map((command) => lensAt(TOP, command)), ...incidentLenses(document)];
}

/** For the most serious, if there are too many. */
export function incidentLenses(document: CaseDocument): CodeLens[] {
  const { uri, log } = document;
  return incidentsIn(document, MAX_LENSES).map(({ incident, position }) =>
    lensAt(position, {
      title: printable(incidentTitle(incident), 200),
      command: SHOW_EVIDENCE_COMMAND,
      arguments: [uri, position, keyOf(log.index, incident)],
    }),
  );
}

/** For a file whose text is not, or is no longer, what its case has read. */
export function lensOfStranger(log: AnalysedCase, uri: string): CodeLens {
  const title = log.documentOf(uri)
    ? 'This text has changed since its case was read.'
    : 'The case no longer has this file.';
  return lensAt(TOP, { title, command: '' });
}

function answerOf({ uri, log }: CaseDocument, isOutOfDate: boolean): Command[] {
  const { refusal, headline, health, episodes } = log.diagnosis;
  const view = viewSpecOf(uri)?.filter.kind;
  const isWhole = view === undefined || view === 'readable' || view === 'around' || view === 'without-routine';
  // Above the lines of one incident or client, the headline could be about another.
  if (refusal || !isWhole) return [];
  const overview = { title: 'Overview', command: SHOW_OVERVIEW_COMMAND, arguments: [uri] };
  const root = health !== 'healthy' && episodes.at(0)?.health === health ? episodes[0].root : undefined;
  const title = `${isOutOfDate ? '(Out of date) ' : ''}${printable(headline, 400)}`;
  const commands: Command[] = [
    root
      ? { title, command: SHOW_EVIDENCE_COMMAND, arguments: [uri, TOP, keyOf(log.index, root)] }
      : { ...overview, title },
    overview,
  ];
  // First, as a long headline pushes what follows it off the screen.
  if (view === 'readable') commands.unshift({ title: 'Back to the original', command: 'apiserverLog.revealInSource' });
  return commands;
}

function lensAt(position: TextPosition, command: Command): CodeLens {
  // VS Code would draw `$(name)` from the log as an icon.
  return {
    range: { start: position, end: position },
    command: { ...command, title: command.title.replaceAll('$(', '$ (') },
  };
}
