import { commands, Disposable, type Memento, Range, Uri, type ViewColumn, window } from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { VIEW_SCHEME } from '../../../../server/src/protocol/views';
import { editorOf, keyOf, ownerOf, uriOfTab, urisInTabs } from '../uris';
import type { Cases } from './cases';

const TABS_KEY = 'caseTabs';

interface SavedTab {
  uri: string;
  viewColumn: ViewColumn;
  isShown: boolean;
  isPreview: boolean;
  line: number;
}

/** The editor forgets a virtual document when its window reloads, so a case's members and views are opened again. */
export function restoreCaseTabs(state: Memento, cases: Cases): Disposable {
  let saved = state.get<SavedTab[]>(TABS_KEY, []);
  let isRestoring = true;

  function isOfCase(uri: Uri): boolean {
    const owner = ownerOf(uri);
    return isCaseUri(owner.toString()) || (uri.scheme === VIEW_SCHEME && cases.covers(owner));
  }

  function save(): void {
    if (isRestoring || (!cases.current && saved.length === 0)) return;
    const lineOf = (uri: Uri): number | undefined =>
      editorOf(uri)?.selection.start.line ?? saved.find((tab) => tab.uri === uri.toString())?.line;
    const tabs = window.tabGroups.all.flatMap(({ tabs, viewColumn }) =>
      tabs.flatMap((tab): SavedTab[] => {
        const uri = uriOfTab(tab);
        if (!uri || !isOfCase(uri)) return [];
        const line = lineOf(uri) ?? 0;
        return [{ uri: uri.toString(), viewColumn, isShown: tab.isActive, isPreview: tab.isPreview, line }];
      }),
    );
    if (JSON.stringify(tabs) !== JSON.stringify(saved)) void state.update(TABS_KEY, (saved = tabs));
  }

  // When only the extension starts again, the tabs are still there.
  const open = new Set(urisInTabs().map(keyOf));
  void Promise.allSettled(saved.filter(({ uri }) => !open.has(uri)).map(reopen)).then(() => (isRestoring = false));
  return Disposable.from(window.tabGroups.onDidChangeTabs(save), window.onDidChangeTextEditorSelection(save));
}

async function reopen({ uri, viewColumn, isShown, isPreview, line }: SavedTab): Promise<void> {
  await commands.executeCommand('vscode.open', Uri.parse(uri), {
    viewColumn,
    background: !isShown,
    preview: isPreview,
    preserveFocus: true,
    selection: new Range(line, 0, line, 0),
  });
}
