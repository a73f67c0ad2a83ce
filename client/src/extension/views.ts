import {
  Disposable,
  languages,
  type Position,
  Range,
  Selection,
  type TextDocumentShowOptions,
  type TextEditor,
  TextEditorRevealType,
  ThemeColor,
  Uri,
  window,
  workspace,
  type CancellationToken,
  commands,
  ProgressLocation,
} from 'vscode';
import { LANGUAGE_ID, type ViewContent, ViewRequest } from '../../../server/src/protocol/messages';
import { VIEW_SCHEME, type ViewFilter, viewSpecOf, viewUriOf } from '../../../server/src/protocol/views';
import { explainNoAnswer } from './active-log';
import { isInLargeFileMode } from './middleware';
import type { Server } from './server';
import type { StreamedFiles } from './streamed-files';

/** Drawn beyond the screen too, so that scrolling does not make the text jump. */
const MARGIN_LINES = 100;
/** A place further than this from the start of a view's line is in a record that the view left out. */
const MAX_RECORD_COLUMNS = 10_000;

type Origins = Omit<ViewContent, 'text'>;
type Place = Pick<Position, 'line' | 'character'>;

/** Read-only documents made of a log's records, and the way between their lines and the source's. */
export class Views implements Disposable {
  private readonly origins = new Map<string, Origins>();
  /** Views that were just made around a place, and have yet to show it. */
  private readonly unrevealed = new Set<string>();
  private readonly lineNumbers = window.createTextEditorDecorationType({
    before: { color: new ThemeColor('editorLineNumber.foreground'), margin: '0 1.5em 0 0' },
  });
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly server: Server,
    private readonly files: StreamedFiles,
  ) {
    this.subscriptions = [
      this.lineNumbers,
      workspace.registerTextDocumentContentProvider(VIEW_SCHEME, {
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
      workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.origins.delete(uri.toString())),
      window.onDidChangeVisibleTextEditors((editors) => editors.forEach((editor) => this.onShown(editor))),
      window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.drawSourceLines(textEditor)),
    ];
  }

  async open(source: Uri, filter: ViewFilter, options: TextDocumentShowOptions = {}): Promise<TextEditor> {
    const document = await workspace.openTextDocument(Uri.parse(viewUriOf({ source: source.toString(), filter })));
    return window.showTextDocument(document, { preview: false, ...options });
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
      this.origins.set(uri.toString(), origins);
      this.unrevealed.add(uri.toString());
      return text;
    } finally {
      // By then the view's own tab holds the log.
      setTimeout(() => void hold.dispose(), 5000);
    }
  }

  private onShown(editor: TextEditor): void {
    const uri = editor.document.uri.toString();
    const filter = viewSpecOf(uri)?.filter;
    if (this.unrevealed.delete(uri) && filter?.kind === 'around') this.select(editor, filter);
    this.drawSourceLines(editor);
  }

  /** A view's own line numbers mean nothing outside it, so the source's are drawn beside them. */
  private drawSourceLines(editor: TextEditor): void {
    const sourceLines = this.origins.get(editor.document.uri.toString())?.sourceLines;
    const lastSourceLine = sourceLines?.reduce((a, b) => Math.max(a, b), 0);
    if (!sourceLines || !lastSourceLine) return;
    const width = String(lastSourceLine + 1).length;
    const decorations = editor.visibleRanges.flatMap(({ start, end }) =>
      sourceLines.slice(Math.max(0, start.line - MARGIN_LINES), end.line + MARGIN_LINES).map((sourceLine, at) => {
        const line = Math.max(0, start.line - MARGIN_LINES) + at;
        const contentText = (sourceLine < 0 ? '' : String(sourceLine + 1)).padStart(width, '\u00a0');
        return { range: new Range(line, 0, line, 0), renderOptions: { before: { contentText } } };
      }),
    );
    editor.setDecorations(this.lineNumbers, [
      ...new Map(decorations.map((decoration) => [decoration.range.start.line, decoration])).values(),
    ]);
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
