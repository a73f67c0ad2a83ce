import { type DecorationOptions, type Disposable, Range, type TextEditor, ThemeColor, window } from 'vscode';

/** Drawn beyond the screen too, so that scrolling does not make the text jump. */
const MARGIN_LINES = 100;

const label = (sourceLine: number): string => `L${sourceLine + 1}`;

/** A view's own line numbers mean nothing outside it, so the source's are drawn beside them. */
export class SourceLineNumbers implements Disposable {
  private readonly type = window.createTextEditorDecorationType({
    before: { color: new ThemeColor('editorLineNumber.foreground'), fontStyle: 'italic', margin: '0 1.5em 0 0' },
  });

  /** `sourceLines` counts from 0, with -1 for a line that the view added. */
  draw(editor: TextEditor, sourceLines: number[]): void {
    const lastSourceLine = sourceLines.reduce((a, b) => Math.max(a, b), 0);
    // The readable view of a one-line log would show a column of ones.
    if (lastSourceLine === 0) return editor.setDecorations(this.type, []);
    const width = label(lastSourceLine).length;
    const decorations: DecorationOptions[] = [];
    let line = 0;
    for (const { start, end } of editor.visibleRanges) {
      const endLine = Math.min(end.line + MARGIN_LINES, sourceLines.length);
      for (line = Math.max(line, start.line - MARGIN_LINES); line < endLine; line++) {
        const contentText = (sourceLines[line] < 0 ? '' : label(sourceLines[line])).padStart(width, '\u00a0');
        decorations.push({ range: new Range(line, 0, line, 0), renderOptions: { before: { contentText } } });
      }
    }
    editor.setDecorations(this.type, decorations);
  }

  dispose(): void {
    this.type.dispose();
  }
}
