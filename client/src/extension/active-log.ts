import { type Tab, TabInputText, TabInputWebview, type TextEditor, Uri, type WebviewPanel, window } from 'vscode';
import { type CursorParams, LANGUAGE_ID } from '../../../server/src/protocol/messages';
import { viewSpecOf } from '../../../server/src/protocol/views';
import type { Server } from './server';

export function uriOfTab(tab: Tab | undefined): Uri | undefined {
  return tab?.input instanceof TabInputText ? tab.input.uri : undefined;
}

export function urisInTabs(): Uri[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).flatMap((tab) => uriOfTab(tab) ?? []);
}

/** The log that a view was made of; any other URI as it is. */
export function sourceOf(uri: Uri): Uri {
  const spec = viewSpecOf(uri.toString());
  return spec ? Uri.parse(spec.source) : uri;
}

/** A webview's tab does not say what it shows, so each open overview enters itself here. */
export const overviewLogs = new Map<WebviewPanel, Uri>();

/** The log in the active tab: a document, a view of one, an overview, or a file too large to be a document. */
export function activeLog(server: Server): Uri | undefined {
  const tab = window.tabGroups.activeTabGroup.activeTab;
  if (tab?.input instanceof TabInputWebview) {
    // A new panel learns that it is active only after its tab has appeared.
    const named = [...overviewLogs].filter(([panel]) => panel.title === tab.label);
    return (named.find(([panel]) => panel.active) ?? named.at(-1))?.[1];
  }
  const document = window.activeTextEditor?.document;
  const uri = uriOfTab(tab);
  if (uri && server.statusOf(uri)) return sourceOf(uri);
  return document?.languageId === LANGUAGE_ID ? sourceOf(document.uri) : undefined;
}

export function cursorOf({ document, selection }: TextEditor): CursorParams {
  return {
    uri: document.uri.toString(),
    position: { line: selection.active.line, character: selection.active.character },
  };
}

/** Says why the server gave no answer about a log. */
export function explainNoAnswer(server: Server, uri: Uri): string {
  const status = server.statusOf(uri);
  if (status?.state === 'failed') return `This log could not be analysed: ${status.message}.`;
  return status?.state === 'cancelled'
    ? 'The analysis of this log was cancelled. "Analyze Log File…" goes on with it.'
    : 'This log is no longer open.';
}
