import { type Diagnostic, Disposable, type Uri, window, workspace } from 'vscode';
import { editorOf } from '../uris';

type Publish = (uri: Uri, diagnostics: Diagnostic[]) => void;

/**
 * A view's problems repeat its log's. VS Code lists whatever it underlines, so they cannot be kept out of Problems
 * while the view is read, but they can while it is off screen.
 */
export class ViewProblems implements Disposable {
  private readonly updates = new Map<string, () => void>();
  private readonly subscriptions = Disposable.from(
    window.onDidChangeVisibleTextEditors(() => this.updates.forEach((update) => update())),
    workspace.onDidCloseTextDocument(({ uri }) => this.updates.delete(uri.toString())),
  );

  publishWhileOnScreen(view: Uri, diagnostics: Diagnostic[], publish: Publish): void {
    const update = (): void => publish(view, editorOf(view) ? diagnostics : []);
    if (diagnostics.length > 0) this.updates.set(view.toString(), update);
    else this.updates.delete(view.toString());
    update();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
