import { commands, ConfigurationTarget, type Disposable, window, workspace } from 'vscode';
import { LayoutRequest } from '../../../../server/src/protocol/documents';
import type { Server } from '../server';

const SETTING = 'apiserverLog.offerReadableView';
const DISORDERED = 'The traces of this log run backwards or through each other. In the readable view they fold.';
const FLATTENED = 'This log has lost its line breaks. The readable view restores them, so that traces fold.';
const OPEN = 'Open Readable View';
const NEVER = "Don't Ask Again";

/** Once in a window. For a large file, the editor's own notification is enough. */
export function offerReadableView(server: Server): Disposable {
  let isOffered = false;
  return server.onStatus(async (status) => {
    if (isOffered || status.state !== 'ready' || status.isAppend) return;
    const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === status.uri);
    const layout =
      editor && workspace.getConfiguration().get(SETTING) ? await server.ask(LayoutRequest, { uri: status.uri }) : null;
    if (!editor || !layout || (!layout.hasLostLineBreaks && layout.unfoldable <= layout.foldable)) return;
    isOffered = true;
    const choice = await window.showInformationMessage(layout.hasLostLineBreaks ? FLATTENED : DISORDERED, OPEN, NEVER);
    if (choice === OPEN) await commands.executeCommand('apiserverLog.openReadableView', editor.document.uri);
    if (choice === NEVER) await workspace.getConfiguration().update(SETTING, false, ConfigurationTarget.Global);
  });
}
