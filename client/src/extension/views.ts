import {
  Disposable,
  languages,
  type Position,
  Range,
  Selection,
  type TextDocumentShowOptions,
  type TextEditor,
  TextEditorRevealType,
  TextEditorSelectionChangeKind,
  EventEmitter,
  Uri,
  window,
  workspace,
  type CancellationToken,
  commands,
  ProgressLocation,
} from 'vscode';
import { LANGUAGE_ID, type LogStatus, type ViewContent, ViewRequest } from '../../../server/src/protocol/messages';
import { VIEW_SCHEME, type ViewFilter, viewSpecOf, viewUriOf } from '../../../server/src/protocol/views';
import { explainNoAnswer, urisInTabs } from './active-log';
import { isInLargeFileMode } from './large-files';
import type { Server } from './server';
import { SourceLineNumbers } from './source-lines';
import type { StreamedFiles } from './streamed-files';
import { VIEW_LINK_POSITION } from './view-link';

/** A place further than this from the start of a view's line is in a record that the view left out. */
const MAX_RECORD_COLUMNS = 10_000;

type Origins = Omit<ViewContent, 'text'>;
type Place = Pick<Position, 'line' | 'character'>;

/** Read-only documents made of a log's records, and the way between their lines and the source's. */
export class Views implements Disposable {
  private readonly origins = new Map<string, Origins>();
  /** Views that were just made around a place, and have yet to show it. */
  private readonly unrevealed = new Set<string>();
  /** Views of a log that has grown since. They stay still while they are read, and catch up when asked for again. */
  private readonly outgrown = new Set<string>();
  private readonly outdated = new EventEmitter<Uri>();
  private readonly lineNumbers = new SourceLineNumbers();
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly server: Server,
    private readonly files: StreamedFiles,
  ) {
    this.subscriptions = [
      this.lineNumbers,
      workspace.registerTextDocumentContentProvider(VIEW_SCHEME, {
        onDidChange: this.outdated.event,
        provideTextDocumentContent: (uri, token) => this.load(uri, token),
      }),
      workspace.onDidOpenTextDocument((document) => {
        if (
          document.uri.scheme === VIEW_SCHEME &&
          this.unrevealed.has(document.uri.toString()) &&
          document.languageId !== LANGUAGE_ID
        ) {
          void languages.setTextDocumentLanguage(document, LANGUAGE_ID);
        }
      }),
      workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        if (isClosed) for (const known of [this.origins, this.unrevealed, this.outgrown]) known.delete(uri.toString());
      }),
      workspace.onDidChangeTextDocument(({ document }) => {
        for (const editor of window.visibleTextEditors) if (editor.document === document) this.drawSourceLines(editor);
      }),
      server.onStatus((status) => this.followSource(status)),
      window.onDidChangeVisibleTextEditors((editors) => editors.forEach((editor) => this.onShown(editor))),
      window.onDidChangeTextEditorSelection(({ textEditor, kind, selections }) => {
        const isByUser =
          kind === TextEditorSelectionChangeKind.Keyboard || kind === TextEditorSelectionChangeKind.Mouse;
        if (!isByUser && selections[0].active.isEqual(VIEW_LINK_POSITION)) this.selectCentre(textEditor);
      }),
      window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.drawSourceLines(textEditor)),
    ];
  }

  async open(source: Uri, filter: ViewFilter, options: TextDocumentShowOptions = {}): Promise<TextEditor> {
    const uri = Uri.parse(viewUriOf({ source: source.toString(), filter }));
    if (this.outgrown.has(uri.toString())) this.outdated.fire(uri);
    // `openTextDocument` would keep the view, and its entries in Problems, for minutes after its tab is closed.
    await commands.executeCommand('vscode.open', uri, { preview: false, ...options });
    const editor = [window.activeTextEditor, ...window.visibleTextEditors].find(
      (candidate) => candidate?.document.uri.toString() === uri.toString(),
    );
    if (!editor) throw new Error(explainNoAnswer(this.server, source));
    return editor;
  }

  /** Shows a place in a log: in its own editor if all features work there, and otherwise in a view around it. */
  async reveal(source: Uri, range: { start: Place; end: Place }, options: TextDocumentShowOptions = {}): Promise<void> {
    const isSource = (uri: Uri): boolean => uri.toString() === source.toString();
    const columnOf = (test: (uri: Uri) => boolean): TextDocumentShowOptions => {
      const viewColumn = window.visibleTextEditors.find((editor) => test(editor.document.uri))?.viewColumn;
      return viewColumn ? { ...options, viewColumn } : options;
    };
    const document = workspace.textDocuments.find((candidate) => isSource(candidate.uri));
    if (document && !isInLargeFileMode(document)) {
      const selection = new Range(range.start.line, range.start.character, range.end.line, range.end.character);
      await window.showTextDocument(document, { ...columnOf(isSource), selection });
      return;
    }
    const isViewOfSource = (uri: Uri): boolean => viewSpecOf(uri.toString())?.source === source.toString();
    const shown = window.visibleTextEditors.find(
      ({ document: { uri } }) => isViewOfSource(uri) && this.lineInView(uri, range.start) !== undefined,
    );
    const editor = shown
      ? await window.showTextDocument(shown.document, { ...options, viewColumn: shown.viewColumn })
      : await this.open(
          source,
          { kind: 'around', line: range.start.line, character: range.start.character },
          { preview: true, ...columnOf(isViewOfSource) },
        );
    this.select(editor, range.start);
  }

  /** Where a line of a view starts in its source. Undefined in any other document, and on a line that the view added. */
  sourcePlaceOf(view: Uri, line: number): Place | undefined {
    const origins = this.origins.get(view.toString());
    const sourceLine = origins?.sourceLines[line] ?? -1;
    return origins && sourceLine >= 0 ? { line: sourceLine, character: origins.sourceCharacters[line] } : undefined;
  }

  /** Puts the cursor of a view on the line that a place in the source became. */
  select(editor: TextEditor, place: Place): void {
    const line = this.lineInView(editor.document.uri, place);
    if (line === undefined) return;
    editor.selection = new Selection(line, 0, line, 0);
    editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
  }

  async revealInSource({ document, selection }: TextEditor): Promise<void> {
    const spec = viewSpecOf(document.uri.toString());
    const place = this.sourcePlaceOf(document.uri, selection.active.line) ??
      this.sourcePlaceOf(document.uri, selection.active.line - 1) ?? { line: 0, character: 0 };
    if (!spec) return;
    const source = Uri.parse(spec.source);
    const range = new Range(place.line, place.character, place.line, place.character);
    if (!source.path.endsWith('.gz')) await commands.executeCommand('vscode.open', source, { selection: range });
    else await this.open(source, { kind: 'around', ...place });
  }

  dispose(): void {
    Disposable.from(...this.subscriptions).dispose();
  }

  private async load(uri: Uri, token: CancellationToken): Promise<string> {
    const spec = viewSpecOf(uri.toString());
    if (!spec) throw new Error(`${uri.toString()} is not a view.`);
    const source = Uri.parse(spec.source);
    const hold = await this.files.hold(source);
    try {
      const client = await this.server.start();
      const content = await window.withProgress(
        { location: ProgressLocation.Window, title: 'Making a view of the log' },
        () => client.sendRequest(ViewRequest, spec, token),
      );
      if (!content) throw new Error(explainNoAnswer(this.server, source));
      const { text, ...origins } = content;
      if (!this.origins.has(uri.toString())) this.unrevealed.add(uri.toString());
      this.origins.set(uri.toString(), origins);
      this.outgrown.delete(uri.toString());
      return text;
    } finally {
      // The view's own tab holds the log from here on.
      hold.dispose();
    }
  }

  /** Once its source is rewritten, a view would lead to the wrong lines. */
  private followSource(status: LogStatus): void {
    if (status.state !== 'ready') return;
    for (const view of this.origins.keys()) {
      if (viewSpecOf(view)?.source !== status.uri) continue;
      if (status.isAppend || !urisInTabs().some((uri) => uri.toString() === view)) this.outgrown.add(view);
      else this.outdated.fire(Uri.parse(view));
    }
  }

  private onShown(editor: TextEditor): void {
    if (this.unrevealed.delete(editor.document.uri.toString())) this.selectCentre(editor);
    this.drawSourceLines(editor);
  }

  private selectCentre(editor: TextEditor): void {
    const filter = viewSpecOf(editor.document.uri.toString())?.filter;
    if (filter?.kind === 'around') this.select(editor, filter);
  }

  private drawSourceLines(editor: TextEditor): void {
    const origins = this.origins.get(editor.document.uri.toString());
    if (origins) this.lineNumbers.draw(editor, origins.sourceLines);
  }

  private lineInView(view: Uri, place: Place): number | undefined {
    const origins = this.origins.get(view.toString());
    if (!origins) return undefined;
    const { sourceLines, sourceCharacters } = origins;
    let best: number | undefined;
    // Of the lines that one source line became, the last to start at or before the place.
    const distance = (line: number): number =>
      sourceCharacters[line] <= place.character
        ? place.character - sourceCharacters[line]
        : 1e9 + sourceCharacters[line];
    for (let line = sourceLines.indexOf(place.line); line >= 0; line = sourceLines.indexOf(place.line, line + 1)) {
      if (best === undefined || distance(line) < distance(best)) best = line;
    }
    return best !== undefined && place.character - sourceCharacters[best] > MAX_RECORD_COLUMNS ? undefined : best;
  }
}
