import { type Diagnostic, Disposable, MarkdownString, type Uri, window } from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { VIEW_SCHEME } from '../../../../server/src/protocol/views';
import { editorOf, isReadableView, isSameUri, keyOf, sourceOf, urisInTabs } from '../uris';

/** By `DiagnosticSeverity`. */
const COLOURS = ['editorError', 'editorWarning', 'editorInfo'];

interface Received {
  uri: Uri;
  diagnostics: Diagnostic[];
  publish(uri: Uri, diagnostics: Diagnostic[]): void;
  isListed?: boolean;
}

/**
 * Keeps each problem in Problems once. VS Code lists whatever it underlines, so a view's are drawn here instead. Only a
 * readable view is listed, in the place of its log, while that is off screen.
 */
export class Problems implements Disposable {
  private readonly received = new Map<string, Received>();
  private readonly underlines = COLOURS.map((colour) =>
    window.createTextEditorDecorationType({ textDecoration: `underline wavy var(--vscode-${colour}-foreground) 1px` }),
  );
  private readonly subscriptions = Disposable.from(
    ...this.underlines,
    window.onDidChangeVisibleTextEditors(() => this.update()),
    window.tabGroups.onDidChangeTabs(() => this.update()),
  );

  receive(uri: Uri, diagnostics: Diagnostic[], publish: Received['publish']): void {
    this.received.set(keyOf(uri), { uri, diagnostics, publish });
    this.update();
    if (diagnostics.length === 0) this.received.delete(keyOf(uri));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private update(): void {
    const standIns = urisInTabs().filter(
      (uri) =>
        isReadableView(uri) &&
        !isCaseUri(sourceOf(uri).toString()) &&
        !editorOf(sourceOf(uri)) &&
        this.received.has(keyOf(uri)),
    );
    for (const entry of this.received.values()) {
      const { uri, diagnostics } = entry;
      const isListed =
        uri.scheme === VIEW_SCHEME
          ? standIns.some((view) => isSameUri(uri, view))
          : !standIns.some((view) => isSameUri(uri, sourceOf(view)));
      if (isListed !== entry.isListed) entry.publish(uri, isListed ? diagnostics : []);
      entry.isListed = isListed;
    }
    for (const editor of window.visibleTextEditors) {
      const entry = this.received.get(keyOf(editor.document.uri));
      if (!entry) continue;
      for (const [at, underline] of this.underlines.entries()) {
        const drawn = entry.isListed ? [] : entry.diagnostics.filter(({ severity }) => Number(severity) === at);
        editor.setDecorations(
          underline,
          drawn.map(({ range, message }) => ({ range, hoverMessage: new MarkdownString().appendText(message) })),
        );
      }
    }
  }
}
