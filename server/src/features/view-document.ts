import { partitionPoint } from '../common/rows';
import { finish } from '../common/work';
import type { LogRecord } from '../model/record';
import { type Line, type Span, spanOf } from '../model/source';
import type { AnalysedCase, CaseDocument, TextRange } from '../sources/analysed-case';
import type { TextPosition } from '../sources/analysed-log';

/** A line of a view, as the span of the case's text that it was made of. */
export interface ViewLine extends Span {
  line: number;
  /** The text to parse to get it back. */
  extent: Span;
  /** Columns: where its label ends, where the record's own characters begin, and where they end. */
  labelEnd: number;
  textStart: number;
  textEnd: number;
  /** It says in words of its own what an audit event holds, so no column has a counterpart. */
  isReworded: boolean;
}

/** The way between a view's text and its case's. */
export class ViewDocument implements CaseDocument {
  /** `lines` are in the view's order, and `inTextOrder` the same in the case's. */
  constructor(
    readonly uri: string,
    readonly log: AnalysedCase,
    private readonly lines: readonly ViewLine[],
    private readonly inTextOrder = lines.toSorted((a, b) => a.start - b.start),
  ) {}

  get span(): Span {
    return { start: 0, end: this.log.text.length };
  }

  /** The same view of a log that has grown. */
  of(log: AnalysedCase): ViewDocument {
    return new ViewDocument(this.uri, log, this.lines, this.inTextOrder);
  }

  /** Undefined for the notes at the top. */
  lineAt(line: number): ViewLine | undefined {
    return this.lines[line - this.lines[0]?.line];
  }

  /** On the notes at the top, or on the empty last line, the nearest line that has a record. */
  lineNear(line: number): ViewLine | undefined {
    return this.lineAt(line) ?? (line < this.lines[0]?.line ? this.lines[0] : this.lines.at(-1));
  }

  /** The line that shows `offset`, or else the next in the case's text: a cursor can stand in a prefix. */
  lineFrom(offset: number): ViewLine | undefined {
    const { inTextOrder } = this;
    return inTextOrder[partitionPoint(inTextOrder.length, (at) => inTextOrder[at].end < offset)];
  }

  shows(offset: number): boolean {
    return offset >= (this.lineFrom(offset)?.start ?? Infinity);
  }

  offsetAt({ line, character }: TextPosition): number | undefined {
    const shown = this.lineAt(line);
    if (!shown || shown.isReworded) return shown?.start;
    return this.offsetsOf(shown)(Math.max(0, Math.min(character, shown.textEnd) - shown.textStart));
  }

  rangeOf({ start, end }: Span): TextRange {
    const shown = this.lineFrom(start) ?? this.lines[0];
    const { line, labelEnd, textStart, textEnd } = shown;
    if (shown.isReworded) return { start: { line, character: labelEnd }, end: { line, character: textEnd } };
    const offsetOf = this.offsetsOf(shown);
    const positionOf = (offset: number): TextPosition => {
      const before = partitionPoint(textEnd - textStart, (at) => offsetOf(at) < offset);
      return { line, character: before === 0 ? labelEnd : textStart + before };
    };
    return { start: positionOf(start), end: positionOf(end) };
  }

  /** A line whose wrapper escaped some of it is parsed again, since its source map would keep much text alive. */
  private offsetsOf({ start, end, extent, textStart, textEnd }: ViewLine): (character: number) => number {
    let source: Line | undefined;
    const offer = (records: readonly LogRecord[]): void => {
      source ??= records.find((record) => spanOf(record).start === start);
    };
    if (end - start !== textEnd - textStart)
      finish(
        this.log.scan(extent, { record: (one) => offer([one]), trace: ({ lines }) => offer(lines), skipped() {} }),
      );
    return (at) =>
      Math.min(end, source && at < source.text.length ? spanOf(source, at).start : source ? end : start + at);
  }
}
