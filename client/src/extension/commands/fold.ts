import { commands, type Disposable, window } from 'vscode';
import { FoldLinesRequest } from '../../../../server/src/protocol/messages';
import { isInLargeFileMode } from '../large-files';
import { say } from '../plain-text';
import type { Server } from '../server';

export function registerFolding(server: Server): Disposable[] {
  return [
    commands.registerCommand('apiserverLog.foldTraces', () => fold(server, 'traces')),
    commands.registerCommand('apiserverLog.foldRoutineLines', () => fold(server, 'routine')),
  ];
}

async function fold(server: Server, kind: 'traces' | 'routine'): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document) return;
  const lines = await server.ask(FoldLinesRequest, { uri: document.uri.toString(), kind });
  const status = server.statusOf(document.uri);
  const needsView =
    isInLargeFileMode(document) || (lines?.length === 0 && status?.state === 'ready' && status.hasLostLineBreaks);
  if (needsView) {
    const choice = await window.showInformationMessage(
      'This log cannot fold as it stands, but its readable view can.',
      'Open Readable View',
    );
    if (choice) await commands.executeCommand('apiserverLog.openReadableView', document.uri);
  } else if (!lines) say(server.explainNoAnswer(document.uri));
  else if (lines.length === 0)
    say(`This log has no ${kind === 'traces' ? 'trace block' : 'run of routine lines'} to fold.`);
  else await commands.executeCommand('editor.fold', { selectionLines: lines, levels: 1, direction: 'down' });
}
