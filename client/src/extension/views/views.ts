import {
  type CancellationToken,
  commands,
  Disposable,
  EventEmitter,
  ProgressLocation,
  type TextDocument,
  type TextDocumentShowOptions,
  type TextEditor,
  Uri,
  window,
  workspace,
} from 'vscode';
import { MEMBER_SCHEME } from '../../../../server/src/protocol/case-uris';
import { ContentRequest } from '../../../../server/src/protocol/documents';
import type { LogStatus } from '../../../../server/src/protocol/messages';
import type { ViewFilter } from '../../../../server/src/protocol/view-filter';
import { viewUriOf } from '../../../../server/src/protocol/views';
import { claim } from '../language';
import type { Server } from '../server';
import type { StreamedFiles } from '../streamed-files';
import { editorOf, isSameUri, OWN_SCHEMES, ownerOf, urisInTabs } from '../uris';

const GONE = '-- The case was read again, and no longer has this file. --\n';

interface Loaded {
  sourceLines?: number[];
  /** Its log has grown since. A view stays still while it is read, and catches up when it is asked for again. */
  isOutgrown?: boolean;
}

/** The read-only documents: views, and the files that the editor cannot open, being packed or too large. */
export class Views implements Disposable {
  private readonly loaded = new Map<string, Loaded>();
  /** A change of language opens a document again, and the user's own choice must hold. */
  private readonly claimed = new WeakSet<TextDocument>();
  private readonly outdated = new EventEmitter<Uri>();
  private readonly subscriptions: Disposable;

  constructor(
    private readonly server: Server,
    private readonly files: StreamedFiles,
  ) {
    this.subscriptions = Disposable.from(
      ...OWN_SCHEMES.map((scheme) =>
        workspace.registerTextDocumentContentProvider(scheme, {
          onDidChange: this.outdated.event,
          provideTextDocumentContent: (uri, token) => this.load(uri, token),
        }),
      ),
      workspace.onDidOpenTextDocument((document) => {
        if (!OWN_SCHEMES.includes(document.uri.scheme) || this.claimed.has(document)) return;
        this.claimed.add(document);
        claim(document);
      }),
      workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.loaded.delete(uri.toString())),
      window.onDidChangeVisibleTextEditors(() => this.catchUpMembers()),
      server.onStatus((status) => this.follow(status)),
    );
  }

  async open(source: Uri, filter: ViewFilter, options: TextDocumentShowOptions = {}): Promise<TextEditor> {
    const uri = Uri.parse(viewUriOf({ source: source.toString(), filter }));
    this.catchUp(uri);
    // `openTextDocument` would keep the view, and so its log, for minutes after its tab is closed.
    await commands.executeCommand('vscode.open', uri, { preview: false, ...options });
    const editor = editorOf(uri);
    if (!editor) throw new Error(this.server.explainNoAnswer(source));
    return editor;
  }

  /** Undefined for a document that is not a view. */
  sourceLinesOf(view: Uri): number[] | undefined {
    return this.loaded.get(view.toString())?.sourceLines;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async load(uri: Uri, token: CancellationToken): Promise<string> {
    const key = uri.toString();
    const hold = await this.files.hold(ownerOf(uri));
    try {
      const content = await window.withProgress({ location: ProgressLocation.Window, title: 'Reading the log' }, () =>
        this.server.ask(ContentRequest, { uri: key }, token),
      );
      if (!content && this.server.statusOf(this.server.caseOf(uri))?.state !== 'ready')
        throw new Error(this.server.explainNoAnswer(uri));
      this.loaded.set(key, { sourceLines: content?.sourceLines });
      return content?.text ?? GONE;
    } finally {
      // The document's own tab holds the log from here on.
      hold.dispose();
    }
  }

  /** Once its log is rewritten, a document would lead to the wrong lines. */
  private follow(status: LogStatus): void {
    if (status.state !== 'ready') return;
    for (const [key, loaded] of this.loaded) {
      const uri = Uri.parse(key);
      if (!isSameUri(status.uri, this.server.caseOf(uri))) continue;
      loaded.isOutgrown = true;
      if (!status.isAppend && urisInTabs().some((other) => isSameUri(uri, other))) this.catchUp(uri);
    }
    this.catchUpMembers();
  }

  /** A member stands for its file, and so grows with it. */
  private catchUpMembers(): void {
    for (const { document } of window.visibleTextEditors)
      if (document.uri.scheme === MEMBER_SCHEME) this.catchUp(document.uri);
  }

  private catchUp(uri: Uri): void {
    const loaded = this.loaded.get(uri.toString());
    if (!loaded?.isOutgrown) return;
    loaded.isOutgrown = false;
    this.outdated.fire(uri);
  }
}
