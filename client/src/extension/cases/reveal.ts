import { commands, Range, type TextDocumentShowOptions, TextEditorRevealType, Uri } from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { CaseLocationRequest } from '../../../../server/src/protocol/cases';
import { type Offset, RangeOfPlaceRequest } from '../../../../server/src/protocol/overview';
import { say } from '../plain-text';
import { type Point, rangeOf, type PointRange } from '../positions';
import type { Server } from '../server';
import { editorOf } from '../uris';
import type { Views } from '../views/views';

interface Revealers {
  server: Server;
  views: Views;
}

type RecordSpan = PointRange & { recordStart?: Point };

/** Shows the record at a place, be the log a document, a streamed file or a case. */
export async function revealPlace(
  revealers: Revealers,
  log: Uri,
  place: Offset,
  options?: TextDocumentShowOptions,
): Promise<void> {
  const span = await revealers.server.ask(RangeOfPlaceRequest, { uri: log.toString(), place });
  if (span) await revealSpan(revealers, log, span, options);
}

export function revealSpan(
  { server, views }: Revealers,
  log: Uri,
  span: RecordSpan,
  options?: TextDocumentShowOptions,
): Promise<void> {
  return isCaseUri(log.toString()) ? revealInCase(server, log, span, options) : views.reveal(log, span, options);
}

/** Opens the file of a case that has `span`, whose lines count through all the files, and selects it there. */
export async function revealInCase(
  server: Server,
  theCase: Uri,
  { start, end, recordStart = start }: RecordSpan,
  options: TextDocumentShowOptions = {},
): Promise<void> {
  const [words, record] = await Promise.all(
    [start, recordStart].map((from) =>
      server.ask(CaseLocationRequest, { uri: theCase.toString(), range: { start: from, end } }),
    ),
  );
  if (!words || !record) return say(server.explainNoAnswer(theCase));
  const uri = Uri.parse(words.uri);
  const viewColumn = editorOf(uri)?.viewColumn ?? options.viewColumn;
  const selection = rangeOf(words.range);
  await commands.executeCommand('vscode.open', uri, { preview: true, ...options, viewColumn, selection });
  // Of a range wider than the screen the start is shown, which is the record's time.
  const shown = record.uri === words.uri ? new Range(rangeOf(record.range).start, selection.end) : selection;
  editorOf(uri)?.revealRange(shown, TextEditorRevealType.InCenterIfOutsideViewport);
}
