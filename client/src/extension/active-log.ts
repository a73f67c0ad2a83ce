import { type Tab, TabInputText, type TextEditor, Uri, window } from 'vscode';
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

/** The log in the active tab, be that a document, a view of one, or a file too large to be a document. */
export function activeLog(server: Server): Uri | undefined {
  const document = window.activeTextEditor?.document;
  const uri = uriOfTab(window.tabGroups.activeTabGroup.activeTab);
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
