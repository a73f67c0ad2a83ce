import {
  commands,
  Disposable,
  Selection,
  type TextDocumentShowOptions,
  type TextEditor,
  TextEditorRevealType,
  TextEditorSelectionChangeKind,
  Uri,
  window,
} from 'vscode';
import type { ViewFilter } from '../../../../server/src/protocol/view-filter';
import { VIEW_SCHEME, viewSpecOf, viewUriOf } from '../../../../server/src/protocol/views';
import { isInLargeFileMode } from '../large-files';
import { type Point, rangeOf, type PointRange } from '../positions';
import type { Server } from '../server';
import { documentOf, editorOf, isSameUri, sourceOf } from '../uris';
import type { ViewDocuments } from './documents';
import { VIEW_LINK_POSITION } from './link';
import { lineInView, originOf } from './origins';

/** Opens views, and takes the cursor between them and their logs. */
export class Views implements Disposable {
  private readonly subscriptions: Disposable;

  constructor(
    private readonly server: Server,
    private readonly documents: ViewDocuments,
  ) {
    this.subscriptions = Disposable.from(
      window.onDidChangeVisibleTextEditors((editors) => {
        for (const editor of editors) if (documents.markSeen(editor.document.uri)) this.selectCentre(editor);
      }),
      window.onDidChangeTextEditorSelection(({ textEditor, kind, selections }) => {
        const isByUser =
          kind === TextEditorSelectionChangeKind.Keyboard || kind === TextEditorSelectionChangeKind.Mouse;
        if (!isByUser && selections[0].active.isEqual(VIEW_LINK_POSITION)) this.selectCentre(textEditor);
      }),
    );
  }

  async open(source: Uri, filter: ViewFilter, options: TextDocumentShowOptions = {}): Promise<TextEditor> {
    const uri = Uri.parse(viewUriOf({ source: source.toString(), filter }));
    this.documents.catchUp(uri);
    // `openTextDocument` would keep the view, and its entries in Problems, for minutes after its tab is closed.
    await commands.executeCommand('vscode.open', uri, { preview: false, ...options });
    const editor = editorOf(uri);
    if (!editor) throw new Error(this.server.explainNoAnswer(source));
    return editor;
  }

  /** Shows a place in a log: in its own editor if all features work there, and otherwise in a view around it. */
  async reveal(
    source: Uri,
    span: PointRange & { recordStart?: Point },
    options: TextDocumentShowOptions = {},
  ): Promise<void> {
    const inColumnOf = (editor: TextEditor | undefined): TextDocumentShowOptions => ({
      ...options,
      viewColumn: editor?.viewColumn ?? options.viewColumn,
    });
    const document = documentOf(source);
    if (document && !isInLargeFileMode(document)) {
      const editor = await window.showTextDocument(document, {
        ...inColumnOf(editorOf(source)),
        selection: rangeOf(span),
      });
      // Of a range wider than the screen the start is shown, which is the record's time.
      return editor.revealRange(rangeOf({ start: span.recordStart ?? span.start, end: span.end }));
    }
    const { line, character } = span.start;
    const onScreen = window.visibleTextEditors.filter(
      ({ document: { uri } }) => uri.scheme === VIEW_SCHEME && isSameUri(source, sourceOf(uri)),
    );
    const shown = onScreen.find((editor) => this.lineOf(editor, span.start) !== undefined);
    const editor = shown
      ? await window.showTextDocument(shown.document, inColumnOf(shown))
      : await this.open(source, { kind: 'around', line, character }, { preview: true, ...inColumnOf(onScreen.at(0)) });
    this.select(editor, span.start);
  }

  /** Where a line of a view starts in its source. Undefined in any other document, and on a line that the view added. */
  sourcePointOf(editor: TextEditor, line = editor.selection.active.line): Point | undefined {
    const origins = this.documents.originsOf(editor.document.uri);
    return origins && originOf(origins, line);
  }

  /** Puts the cursor of a view on the line that a point in the source became. */
  select(editor: TextEditor, point: Point): void {
    const line = this.lineOf(editor, point);
    if (line === undefined) return;
    editor.selection = new Selection(line, 0, line, 0);
    editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private selectCentre(editor: TextEditor): void {
    const filter = viewSpecOf(editor.document.uri.toString())?.filter;
    if (filter?.kind === 'around') this.select(editor, filter);
  }

  private lineOf(editor: TextEditor, point: Point): number | undefined {
    const origins = this.documents.originsOf(editor.document.uri);
    return origins && lineInView(origins, point);
  }
}
