// VS Code makes many Uri objects for one resource, so they are compared as text.
import { type Tab, TabInputText, type TextDocument, type TextEditor, Uri, window, workspace } from 'vscode';
import { viewSpecOf } from '../../../server/src/protocol/views';

export function isSameUri(a: Uri, b: Uri | undefined): boolean {
  return a.toString() === b?.toString();
}

/** The log that a view was made of; any other URI as it is. */
export function sourceOf(uri: Uri): Uri {
  const spec = viewSpecOf(uri.toString());
  return spec ? Uri.parse(spec.source) : uri;
}

export function documentOf(uri: Uri): TextDocument | undefined {
  return workspace.textDocuments.find((document) => isSameUri(uri, document.uri));
}

/** The active one, if several on screen show it. */
export function editorOf(uri: Uri): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find((editor) => isSameUri(uri, editor?.document.uri));
}

export function uriOfTab(tab: Tab | undefined): Uri | undefined {
  return tab?.input instanceof TabInputText ? tab.input.uri : undefined;
}

export function urisInTabs(): Uri[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).flatMap((tab) => uriOfTab(tab) ?? []);
}
