import { Disposable, RelativePattern, type TextDocument, Uri, workspace } from 'vscode';
import { LANGUAGE_ID } from '../../../server/src/protocol/messages';
import { OWN_SCHEMES } from './uris';

/**
 * VS Code watches a file outside the workspace only while it is on screen, but reloads a document on any watcher's
 * word. The folder is watched, since a rotation replaces the file.
 */
export function watchOpenLogs(): Disposable {
  const watchers = new Map<string, Disposable>();

  function watch({ uri, languageId, isUntitled }: TextDocument): void {
    if (languageId !== LANGUAGE_ID || isUntitled || OWN_SCHEMES.includes(uri.scheme)) return;
    watchers.set(uri.toString(), workspace.createFileSystemWatcher(new RelativePattern(Uri.joinPath(uri, '..'), '*')));
  }

  workspace.textDocuments.forEach(watch);
  return Disposable.from(
    workspace.onDidOpenTextDocument(watch),
    workspace.onDidCloseTextDocument(({ uri }) => {
      watchers.get(uri.toString())?.dispose();
      watchers.delete(uri.toString());
    }),
    new Disposable(() => {
      for (const watcher of watchers.values()) watcher.dispose();
    }),
  );
}
