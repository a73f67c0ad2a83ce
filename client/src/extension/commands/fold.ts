import { commands, type Disposable, type TextDocument, window } from 'vscode';
import { type Layout, LayoutRequest } from '../../../../server/src/protocol/documents';
import { FoldLinesRequest } from '../../../../server/src/protocol/messages';
import { countOf } from '../../shared/counts';
import { isInLargeFileMode } from '../large-files';
import { say } from '../plain-text';
import type { Server } from '../server';

type Kind = 'traces' | 'routine';

export function registerFolding(server: Server): Disposable[] {
  return [
    commands.registerCommand('apiserverLog.foldTraces', () => fold(server, 'traces')),
    commands.registerCommand('apiserverLog.foldRoutineLines', () => fold(server, 'routine')),
  ];
}

async function fold(server: Server, kind: Kind): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document) return;
  const lines = await server.ask(FoldLinesRequest, { uri: document.uri.toString(), kind });
  const obstacle = obstacleTo(
    kind,
    document,
    lines?.length ?? 0,
    await server.ask(LayoutRequest, { uri: document.uri.toString() }),
  );
  if (lines?.length && !isInLargeFileMode(document))
    await commands.executeCommand('editor.fold', { selectionLines: lines, levels: 1, direction: 'down' });
  if (obstacle) void offerView(obstacle, document);
  else if (!lines) say(server.explainNoAnswer(document.uri));
  else if (lines.length === 0)
    say(`This log has no ${kind === 'traces' ? 'trace block' : 'run of routine lines'} to fold.`);
}

/** What would fold only in the readable view. */
function obstacleTo(kind: Kind, document: TextDocument, folds: number, layout: Layout | null): string | undefined {
  if (isInLargeFileMode(document) || (folds === 0 && layout?.hasLostLineBreaks))
    return 'This log cannot fold as it stands, but its readable view can.';
  const count = kind === 'traces' ? (layout?.unfoldable ?? 0) : 0;
  return count > 0
    ? `${countOf(count, 'block')} cannot fold here without hiding a header or other records. In the readable view all can.`
    : undefined;
}

async function offerView(message: string, { uri }: TextDocument): Promise<void> {
  if (await window.showInformationMessage(message, 'Open Readable View'))
    await commands.executeCommand('apiserverLog.openReadableView', uri);
}
