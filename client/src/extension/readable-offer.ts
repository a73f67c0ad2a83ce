import { commands, ConfigurationTarget, type Disposable, window, workspace } from 'vscode';
import { isInLargeFileMode } from './large-files';
import type { Server } from './server';

const SETTING = 'apiserverLog.offerReadableView';
const OPEN = 'Open Readable View';
const NEVER = "Don't Ask Again";

/** Tells of the readable view when a log cannot fold. Each reason is given once in a window. */
export function offerReadableView(server: Server): Disposable {
  const given = new Set<string>();
  return server.onStatus(async (status) => {
    const document = window.visibleTextEditors.find(
      (editor) => editor.document.uri.toString() === status.uri,
    )?.document;
    if (status.state !== 'ready' || !document || !workspace.getConfiguration().get(SETTING)) return;
    const reason = status.hasLostLineBreaks
      ? 'This log has lost its line breaks. The readable view restores them, so that traces fold.'
      : isInLargeFileMode(document) &&
        'The editor does not fold a file this large, but it folds a view of the part around the cursor.';
    if (!reason || given.has(reason)) return;
    given.add(reason);
    const choice = await window.showInformationMessage(reason, OPEN, NEVER);
    if (choice === OPEN) await commands.executeCommand('apiserverLog.openReadableView', document.uri);
    if (choice === NEVER) await workspace.getConfiguration().update(SETTING, false, ConfigurationTarget.Global);
  });
}
