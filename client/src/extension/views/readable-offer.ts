import { commands, ConfigurationTarget, type Disposable, window, workspace } from 'vscode';
import type { Server } from '../server';

const SETTING = 'apiserverLog.offerReadableView';
const MESSAGE = 'This log has lost its line breaks. The readable view restores them, so that traces fold.';
const OPEN = 'Open Readable View';
const NEVER = "Don't Ask Again";

/** Once in a window. For a large file, the editor's own notification is enough. */
export function offerReadableView(server: Server): Disposable {
  let isOffered = false;
  return server.onStatus(async (status) => {
    if (isOffered || status.state !== 'ready' || !status.hasLostLineBreaks) return;
    const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === status.uri);
    if (!editor || !workspace.getConfiguration().get(SETTING)) return;
    isOffered = true;
    const choice = await window.showInformationMessage(MESSAGE, OPEN, NEVER);
    if (choice === OPEN) await commands.executeCommand('apiserverLog.openReadableView', editor.document.uri);
    if (choice === NEVER) await workspace.getConfiguration().update(SETTING, false, ConfigurationTarget.Global);
  });
}
