import { partitionPoint } from '../common/rows';
import { fileIdAt, type IndexedFile } from '../index/files';
import type { FileId } from '../model/place';
import type { Span } from '../model/source';
import type { LogText, TextPosition } from './analysed-log';

/** The files of a case end to end, as its index counts offsets and lines. A line break stands between two logs. */
export class CaseText implements LogText {
  readonly length: number;

  /** `texts` has the whole text of each file. */
  constructor(
    private readonly files: readonly IndexedFile[],
    private readonly texts: readonly LogText[],
  ) {
    this.length = this.spanOf(files.length - 1).end;
  }

  /** What the file adds to the case, without what it repeats of the file before. */
  private spanOf(file: FileId): Span {
    const { fromOffset, offset } = this.files[file];
    return { start: fromOffset, end: offset + this.texts[file].length };
  }

  slice(start: number, end: number): string {
    const { files, texts } = this;
    let text = '';
    for (let file = fileIdAt(files, start); file < files.length && files[file].fromOffset < end; file++) {
      const [{ offset, log }, span] = [files[file], this.spanOf(file)];
      text += texts[file].slice(Math.max(start, span.start) - offset, Math.min(end, span.end) - offset);
      if (end > span.end && file + 1 < files.length && files[file + 1].log !== log) text += '\n';
    }
    return text;
  }

  positionAt(offset: number): TextPosition {
    return this.positionIn(fileIdAt(this.files, offset), Math.min(offset, this.length));
  }

  offsetAt({ line, character }: TextPosition): number {
    const { files, texts } = this;
    const endsBefore = (file: FileId): boolean => this.positionIn(file, this.spanOf(file).end).line < line;
    const file = partitionPoint(files.length, endsBefore);
    if (file === files.length) return this.length;
    const lineStart = texts[file].offsetAt({ line: line - files[file].line, character: 0 });
    return Math.min(files[file].offset + lineStart + character, this.length);
  }

  private positionIn(file: FileId, offset: number): TextPosition {
    const { files, texts } = this;
    const { line, character } = texts[file].positionAt(offset - files[file].offset);
    // A file can be cut from the one before in the middle of a line.
    const goesOn = line === 0 && file > 0 && files[file - 1].log === files[file].log;
    const before = goesOn ? this.positionIn(file - 1, Math.max(files[file].offset, files[file - 1].offset)) : undefined;
    return { line: files[file].line + line, character: character + (before?.character ?? 0) };
  }
}
