import {
  commands,
  type Disposable,
  Location,
  Range,
  Selection,
  type TextEditor,
  type Uri,
  window,
  workspace,
} from 'vscode';
import { isCaseUri, MEMBER_SCHEME } from '../../../../server/src/protocol/case-uris';
import { LANGUAGE_ID } from '../../../../server/src/protocol/messages';
import { revealInCase } from '../cases/reveal';
import { nameOfLog } from '../log-names';
import { say } from '../plain-text';
import type { Server } from '../server';
import { columnOf, documentOf, editorOf, sourceOf } from '../uris';
import type { ViewDocuments } from '../views/documents';
import { spanInSource } from '../views/origins';
import { unpackedLocation } from '../views/unpacked';
import { rangeOf } from '../positions';

export function registerRevealInSource(server: Server, documents: ViewDocuments): Disposable {
  async function reveal(view: TextEditor): Promise<void> {
    const origins = documents.originsOf(view.document.uri);
    if (!origins) return;
    const source = sourceOf(view.document.uri);
    const span = spanInSource(origins, view.selection.active.line);
    if (isCaseUri(source.toString())) return revealInCase(server, source, { start: span.start, end: span.start });
    if (!(await exists(source))) {
      const fate = source.scheme === 'untitled' ? 'was closed without being saved' : 'is no longer there';
      return say(`${nameOfLog(source)} ${fate}, so this view is all that is left of it.`);
    }
    const range = rangeOf(span);
    const status = server.statusOf(source);
    const partStarts = status?.state === 'ready' && status.unpackedParts;
    await select(partStarts ? unpackedLocation(source, partStarts, range) : new Location(source, range));
  }

  return commands.registerCommand(
    'apiserverLog.revealInSource',
    () => window.activeTextEditor && reveal(window.activeTextEditor),
  );
}

/** A new editor takes over the name of a closed paste. */
async function exists(source: Uri): Promise<boolean> {
  if (source.scheme === MEMBER_SCHEME || documentOf(source)?.languageId === LANGUAGE_ID) return true;
  return source.scheme !== 'untitled' && workspace.fs.stat(source).then(Boolean, () => false);
}

async function select({ uri, range }: Location): Promise<void> {
  const selection = new Range(range.start, range.start);
  await commands.executeCommand('vscode.open', uri, { viewColumn: columnOf(uri), selection });
  const editor = editorOf(uri);
  if (!editor) return;
  const record = editor.document.validateRange(range);
  editor.selection = new Selection(record.end, record.start);
  // A bare cursor is scrolled only as far as the edge of the screen, with all of its record beyond.
  editor.revealRange(record);
}
