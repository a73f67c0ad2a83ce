import type { Span } from '../model/source';
import type { AnalysedCase } from './analysed-case';
import type { TextPosition } from './analysed-log';

export interface TextRange {
  start: TextPosition;
  end: TextPosition;
}

/** A document of the editor as a window onto its case: one of the case's files, a part of one, or a view. */
export interface CaseDocument {
  readonly uri: string;
  readonly log: AnalysedCase;
  /** The stretch of the case's text that it was taken from. */
  readonly span: Span;
  shows(offset: number): boolean;
  /** Where a position of the document is in the case's text. Undefined on a line that the case does not have. */
  offsetAt(position: TextPosition): number | undefined;
  /** For a span whose start it shows. One that runs on beyond the document is cut. */
  rangeOf(span: Span): TextRange;
}
