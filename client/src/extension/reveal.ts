import {
  commands,
  Range,
  type TextDocumentShowOptions,
  type TextEditor,
  TextEditorRevealType,
  Uri,
  window,
} from 'vscode';
import { PlaceRequest } from '../../../server/src/protocol/documents';
import type { Offset } from '../../../server/src/protocol/overview';
import { say } from './plain-text';
import { type Point, type PointRange, positionOf, rangeOf } from './positions';
import type { Server } from './server';
import { columnOf, editorOf, isReadableView, urisInTabs } from './uris';

export interface Found {
  uri: string;
  range: PointRange;
  recordStart?: Point;
}

/** In a document on screen if one shows it, or else in a readable view that is open. */
export async function findPlace(server: Server, log: Uri, place: Offset): Promise<Found | undefined> {
  const preferred = [
    ...window.visibleTextEditors.map(({ document }) => document.uri),
    ...urisInTabs().filter(isReadableView),
  ];
  const found = await server.ask(PlaceRequest, { uri: log.toString(), place, preferred: preferred.map(String) });
  if (found) return found;
  const isRead = server.statusOf(log)?.state === 'ready';
  say(
    isRead
      ? 'The logs had changed, and were read again. Follow the link in the new result.'
      : server.explainNoAnswer(log),
  );
  return undefined;
}

export async function revealPlace(
  server: Server,
  log: Uri,
  place: Offset,
  options?: TextDocumentShowOptions,
): Promise<void> {
  const found = await findPlace(server, log, place);
  if (found) await reveal(found, options);
}

/** Selects a range, in the editor that already shows its document if there is one. */
export async function reveal(
  { uri, range, recordStart = range.start }: Found,
  options: TextDocumentShowOptions = {},
): Promise<TextEditor | undefined> {
  const target = Uri.parse(uri);
  const viewColumn = editorOf(target)?.viewColumn ?? options.viewColumn ?? columnOf(target);
  const selection = rangeOf(range);
  await commands.executeCommand('vscode.open', target, { preview: true, ...options, viewColumn, selection });
  // Of a range wider than the screen the start is shown, which is the record's time.
  const editor = editorOf(target);
  editor?.revealRange(
    new Range(positionOf(recordStart), selection.end),
    TextEditorRevealType.InCenterIfOutsideViewport,
  );
  return editor;
}
