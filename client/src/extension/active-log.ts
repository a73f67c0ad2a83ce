import { Disposable, TabInputWebview, type TextEditor, Uri, window, workspace } from 'vscode';
import { type CursorParams, LANGUAGE_ID } from '../../../server/src/protocol/messages';
import { logOfActiveOverview, onOverviewsChanged } from './overview/open-panels';
import type { Server } from './server';
import { OWN_SCHEMES, uriOfTab } from './uris';

export const NO_LOG_MESSAGE = 'Open a kube-apiserver log first, or use "Analyze Log File…".';

/** What the active tab shows: a document, the log of an overview, or a file too large to be a document. */
export function activeUri(server: Server): Uri | undefined {
  const tab = window.tabGroups.activeTabGroup.activeTab;
  if (tab?.input instanceof TabInputWebview) return logOfActiveOverview();
  const document = window.activeTextEditor?.document;
  const uri = uriOfTab(tab);
  if (uri && (OWN_SCHEMES.includes(uri.scheme) || server.statusOf(server.caseOf(uri)))) return uri;
  return document?.languageId === LANGUAGE_ID ? document.uri : undefined;
}

/** The case that a command is for: that of the document which its menu gave it, or else that of the active tab. */
export function caseOfCommand(server: Server, given?: unknown): Uri | undefined {
  const uri = given instanceof Uri ? given : activeUri(server);
  return uri && server.caseOf(uri);
}

/** The same, or else that of a log beside the active tab: the walkthrough has the focus when its buttons are clicked. */
export function caseOnScreen(server: Server, given?: unknown): Uri | undefined {
  const beside = window.visibleTextEditors.find(({ document }) => document.languageId === LANGUAGE_ID);
  return caseOfCommand(server, given) ?? (beside && server.caseOf(beside.document.uri));
}

/** Calls `update` now, and whenever the active case or its status may have changed. */
export function followActiveCase(server: Server, update: (log: Uri | undefined) => void): Disposable {
  const onChange = (): void => update(caseOfCommand(server));
  onChange();
  return Disposable.from(
    server.onStatus(onChange),
    onOverviewsChanged(onChange),
    window.onDidChangeActiveTextEditor(onChange),
    workspace.onDidOpenTextDocument(onChange),
    window.tabGroups.onDidChangeTabs(onChange),
    window.tabGroups.onDidChangeTabGroups(onChange),
  );
}

export function cursorOf({ document, selection }: TextEditor): CursorParams {
  return {
    uri: document.uri.toString(),
    position: { line: selection.active.line, character: selection.active.character },
  };
}
