// VS Code makes many Uri objects for one resource, so they are compared as text.
import {
  type Tab,
  TabInputText,
  type TextDocument,
  type TextEditor,
  Uri,
  type ViewColumn,
  window,
  workspace,
} from 'vscode';
import { MEMBER_SCHEME, memberSpecOf } from '../../../server/src/protocol/case-uris';
import { keyOfUri } from '../../../server/src/protocol/uris';
import { VIEW_SCHEME, viewSpecOf } from '../../../server/src/protocol/views';

/** These documents are always logs, and have their tab before they have a text or a language. */
export const OWN_SCHEMES = [VIEW_SCHEME, MEMBER_SCHEME];

export function keyOf(uri: Uri | string): string {
  return keyOfUri(uri.toString());
}

export function isSameUri(a: Uri | string, b: Uri | string | undefined): boolean {
  return b !== undefined && keyOf(a) === keyOf(b);
}

/** The log that a view was made of; any other URI as it is. */
export function sourceOf(uri: Uri): Uri {
  const spec = viewSpecOf(uri.toString());
  return spec ? Uri.parse(spec.source) : uri;
}

/** What must be analysed for a document to be made: a view's log, a member's case, or else the document itself. */
export function ownerOf(uri: Uri): Uri {
  const source = sourceOf(uri);
  const member = memberSpecOf(source.toString());
  return member ? Uri.parse(member.source) : source;
}

export function isReadableView(uri: Uri): boolean {
  return viewSpecOf(uri.toString())?.filter.kind === 'readable';
}

export function documentOf(uri: Uri): TextDocument | undefined {
  return workspace.textDocuments.find((document) => isSameUri(uri, document.uri));
}

/** The active one, if several on screen show it. */
export function editorOf(uri: Uri): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find((editor) => isSameUri(uri, editor?.document.uri));
}

/** Where it is on screen, or else where it has a tab. */
export function columnOf(uri: Uri): ViewColumn | undefined {
  const group = window.tabGroups.all.find(({ tabs }) => tabs.some((tab) => isSameUri(uri, uriOfTab(tab))));
  return editorOf(uri)?.viewColumn ?? group?.viewColumn;
}

export function uriOfTab(tab: Tab | undefined): Uri | undefined {
  return tab?.input instanceof TabInputText ? tab.input.uri : undefined;
}

export function urisInTabs(): Uri[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).flatMap((tab) => uriOfTab(tab) ?? []);
}
