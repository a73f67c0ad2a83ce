// The sizes at which VS Code treats a file differently.
import { Position, type TextDocument, workspace } from 'vscode';

/** A larger file is shown, but no extension gets its text or its cursor. */
export const MAX_DOCUMENT_BYTES = 50 * 1024 * 1024;

const LARGE_FILE_CHARS = 20 * 1024 * 1024;
const LARGE_FILE_LINES = 300_000;

/** The editor decides when it loads a document, and keeps to that however the text grows. */
const modes = new WeakMap<TextDocument, boolean>();

/** Whether VS Code has turned off the grammar, folding, CodeLens and inlay hints. */
export function isInLargeFileMode(document: TextDocument): boolean {
  const isLarge =
    modes.get(document) ??
    (workspace.getConfiguration('editor', document).get('largeFileOptimizations') !== false &&
      (document.lineCount > LARGE_FILE_LINES ||
        document.offsetAt(new Position(document.lineCount, 0)) > LARGE_FILE_CHARS));
  modes.set(document, isLarge);
  return isLarge;
}
