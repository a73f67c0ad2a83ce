import { Disposable, TabInputWebview, type TextEditor, type Uri, window, workspace } from 'vscode';
import { MEMBER_SCHEME } from '../../../server/src/protocol/case-uris';
import { type CursorParams, LANGUAGE_ID } from '../../../server/src/protocol/messages';
import { VIEW_SCHEME } from '../../../server/src/protocol/views';
import { logOfActiveOverview, onOverviewsChanged } from './overview/open-panels';
import type { Server } from './server';
import { sourceOf, uriOfTab } from './uris';

export const NO_LOG_MESSAGE = 'Open a kube-apiserver log first, or use "Analyze Log File…".';
/** These documents are always logs, and have their tab before they have a text, a language or a status. */
const OWN_SCHEMES = [VIEW_SCHEME, MEMBER_SCHEME];

/** The log in the active tab: a document, a view of one, an overview, or a file too large to be a document. */
export function activeLog(server: Server): Uri | undefined {
  const tab = window.tabGroups.activeTabGroup.activeTab;
  if (tab?.input instanceof TabInputWebview) return logOfActiveOverview();
  const document = window.activeTextEditor?.document;
  const uri = uriOfTab(tab);
  if (uri && (OWN_SCHEMES.includes(uri.scheme) || server.statusOf(uri))) return sourceOf(uri);
  return document?.languageId === LANGUAGE_ID ? sourceOf(document.uri) : undefined;
}

/** The log that a command is for: the one that its menu gave it, or else the active one. */
export function logOfCommand(server: Server, given: Uri | undefined): Uri | undefined {
  return given ? sourceOf(given) : activeLog(server);
}

/** The active log, or else one beside the active tab: the walkthrough has the focus when its buttons are clicked. */
export function logOnScreen(server: Server): Uri | undefined {
  const beside = window.visibleTextEditors.find(({ document }) => document.languageId === LANGUAGE_ID);
  return activeLog(server) ?? (beside && sourceOf(beside.document.uri));
}

/** Calls `update` now, and whenever the active log or its status may have changed. */
export function followActiveLog(server: Server, update: (log: Uri | undefined) => void): Disposable {
  const onChange = (): void => update(activeLog(server));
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
