// What the tests do in the editor, and what they read from it.
import assert from 'node:assert/strict';
import { commands, ConfigurationTarget, languages, Selection, window, workspace } from 'vscode';
import { LOG, ONE_LINE_LOG, writeLog } from './logs';
import { eventually } from './runner';

export const LANGUAGE = 'apiserver-log';

export const runCommand = (name, ...args) => commands.executeCommand(`apiserverLog.${name}`, ...args);

/** As a click does. `openTextDocument` would keep the document open after its tab is closed. */
export async function openFile(uri) {
  await commands.executeCommand('vscode.open', uri, { preview: false });
  return eventually(() => {
    assert.equal(window.activeTextEditor.document.uri.toString(), uri.toString());
    return window.activeTextEditor;
  });
}

export const problemsOf = (uri, code) =>
  languages
    .getDiagnostics(uri)
    .filter((problem) => problem.source === 'apiserver-log' && (code === undefined || problem.code.value === code))
    .sort((a, b) => a.range.start.compareTo(b.range.start));

export const problemLines = (uri, code) => problemsOf(uri, code).map(({ range }) => range.start.line);

export const whenAnalysed = (uri) =>
  eventually(() => assert.notEqual(problemsOf(uri).length, 0, `${uri} has no problem`));

export async function openLog(name, text = LOG) {
  const editor = await openFile(writeLog(name, text));
  await whenAnalysed(editor.document.uri);
  return editor;
}

/** As it stands, which takes the setting. */
export async function openOneLineLog(name, text = ONE_LINE_LOG) {
  await workspace.getConfiguration('apiserverLog').update('openReadableViewAtOnce', false, ConfigurationTarget.Global);
  return openLog(name, text);
}

/** The active editor, once it shows an analysed view. */
export function activeView() {
  return eventually(() => {
    const editor = window.activeTextEditor;
    assert.match(editor.document.uri.scheme, /^apiserver-log-(?:view|member)$/);
    assert.equal(editor.document.languageId, LANGUAGE);
    return editor;
  });
}

export function moveTo(editor, position) {
  editor.selection = new Selection(position, position);
}

export const lineAtCursor = ({ document, selection }) => document.lineAt(selection.active.line).text;

/** Without Markdown's escapes. */
export async function hoverAt(uri, position) {
  const hovers = await commands.executeCommand('vscode.executeHoverProvider', uri, position);
  return hovers.flatMap(({ contents }) => contents.map(({ value }) => value.replace(/\\(.)/g, '$1'))).join('\n');
}

/** The lines that are folded away. The whole log must fit on the screen. */
export const hiddenLines = ({ document, visibleRanges }) =>
  Array.from({ length: document.lineCount - 1 }, (_, line) => line).filter(
    (line) => !visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line),
  );
