import { commands, ConfigurationTarget, Disposable, type TextEditor, window, workspace } from 'vscode';
import { LayoutRequest } from '../../../../server/src/protocol/documents';
import { LANGUAGE_ID } from '../../../../server/src/protocol/messages';
import { VIEW_SCHEME } from '../../../../server/src/protocol/views';
import { openReadableView } from '../commands/open-view';
import type { Server } from '../server';
import { isReadableView, isSameUri, keyOf, sourceOf, urisInTabs } from '../uris';
import type { Views } from './views';

const OPEN_SETTING = 'apiserverLog.openReadableViewAtOnce';
const OFFER_SETTING = 'apiserverLog.offerReadableView';
const DISORDERED = 'The traces of this log run backwards or through each other. In the readable view they fold.';
const FLATTENED = 'This log has lost its line breaks. The readable view restores them, so that traces fold.';
const OPEN = 'Open Readable View';
const NEVER = "Don't Ask Again";

/** Opens the readable view of a log that is one long line. For one that only folds badly, offers it once in a window. */
export function leadToReadableViews(server: Server, views: Views): Disposable {
  /** While their tabs are open, so that the way back to the original stays open too. */
  const seen = new Set<string>();
  let isOffered = false;

  async function consider(editor: TextEditor): Promise<void> {
    const { uri, languageId } = editor.document;
    // An editor without a column is one side of a diff, or a peek.
    if (languageId !== LANGUAGE_ID || uri.scheme === VIEW_SCHEME || !editor.viewColumn || seen.has(keyOf(uri))) return;
    const status = server.statusOf(server.caseOf(uri));
    const settings = workspace.getConfiguration();
    if (status?.state !== 'ready' || status.refusal || !settings.get(OFFER_SETTING)) return;
    seen.add(keyOf(uri));
    const layout = await server.ask(LayoutRequest, { uri: uri.toString() });
    if (!layout || !window.visibleTextEditors.includes(editor)) return void seen.delete(keyOf(uri));
    if (urisInTabs().some((other) => isReadableView(other) && isSameUri(uri, sourceOf(other)))) return;
    if (layout.isRunTogether && settings.get(OPEN_SETTING))
      return openReadableView(server, views, uri, {
        viewColumn: editor.viewColumn,
        preserveFocus: editor !== window.activeTextEditor,
      });
    if (isOffered || (!layout.hasLostLineBreaks && layout.unfoldable <= layout.foldable)) return;
    isOffered = true;
    const choice = await window.showInformationMessage(layout.hasLostLineBreaks ? FLATTENED : DISORDERED, OPEN, NEVER);
    if (choice === OPEN) await commands.executeCommand('apiserverLog.openReadableView', uri);
    if (choice === NEVER) await settings.update(OFFER_SETTING, false, ConfigurationTarget.Global);
  }

  // Nobody asked for it, so its failure is nothing to report.
  const considerAll = (): void => window.visibleTextEditors.forEach((editor) => void consider(editor).catch(() => {}));
  return Disposable.from(
    server.onStatus(considerAll),
    window.onDidChangeVisibleTextEditors(considerAll),
    workspace.onDidOpenTextDocument(considerAll),
    window.tabGroups.onDidChangeTabs(() => {
      const open = new Set(urisInTabs().map(keyOf));
      for (const key of seen) if (!open.has(key)) seen.delete(key);
    }),
  );
}
