import { type DecorationOptions, type Disposable, Range, type TextEditor, ThemeColor, window, workspace } from 'vscode';
import type { Views } from './views';

/** Drawn beyond the screen too, so that scrolling does not make the text jump. */
const MARGIN_LINES = 100;

/** A view's own line numbers mean nothing outside it, so the source's are drawn beside them. */
export function showSourceLines(views: Views): Disposable[] {
  const type = window.createTextEditorDecorationType({
    before: { color: new ThemeColor('editorLineNumber.foreground'), fontStyle: 'italic', margin: '0 1.5em 0 0' },
  });

  function draw(editor: TextEditor): void {
    const sourceLines = views.sourceLinesOf(editor.document.uri);
    if (sourceLines) editor.setDecorations(type, labelsOf(sourceLines, editor.visibleRanges));
  }

  return [
    type,
    window.onDidChangeVisibleTextEditors((editors) => editors.forEach(draw)),
    window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => draw(textEditor)),
    workspace.onDidChangeTextDocument(({ document }) =>
      window.visibleTextEditors.filter((editor) => editor.document === document).forEach(draw),
    ),
  ];
}

function labelsOf(sourceLines: number[], visibleRanges: readonly Range[]): DecorationOptions[] {
  const label = (sourceLine: number): string => (sourceLine < 0 ? '' : `L${sourceLine + 1}`);
  const lastSourceLine = sourceLines.reduce((a, b) => Math.max(a, b), 0);
  // The readable view of a one-line log would show a column of ones.
  if (lastSourceLine === 0) return [];
  const width = label(lastSourceLine).length;
  const labels: DecorationOptions[] = [];
  let line = 0;
  for (const { start, end } of visibleRanges) {
    const endLine = Math.min(end.line + MARGIN_LINES, sourceLines.length);
    for (line = Math.max(line, start.line - MARGIN_LINES); line < endLine; line++) {
      const contentText = label(sourceLines[line]).padStart(width, '\u00a0');
      labels.push({ range: new Range(line, 0, line, 0), renderOptions: { before: { contentText } } });
    }
  }
  return labels;
}
