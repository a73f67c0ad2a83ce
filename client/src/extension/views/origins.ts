// The way between a view's lines and its source's.
import type { ViewContent } from '../../../../server/src/protocol/messages';
import type { Point } from '../positions';

export type Origins = Omit<ViewContent, 'text'>;

/** A point further than this from the start of a view's line is in a record that the view left out. */
const MAX_RECORD_COLUMNS = 10_000;

/** Where a line of the view starts in the source. Undefined for a line that the view added. */
export function originOf({ sourceLines, sourceCharacters }: Origins, line: number): Point | undefined {
  return sourceLines[line] >= 0 ? { line: sourceLines[line], character: sourceCharacters[line] } : undefined;
}

/** Of the lines that one source line became, the last to start at or before the point, and failing that the first. */
export function lineInView({ sourceLines, sourceCharacters }: Origins, point: Point): number | undefined {
  const distance = (line: number): number =>
    sourceCharacters[line] <= point.character ? point.character - sourceCharacters[line] : 1e9 + sourceCharacters[line];
  let best: number | undefined;
  for (let line = sourceLines.indexOf(point.line); line >= 0; line = sourceLines.indexOf(point.line, line + 1)) {
    if (best === undefined || distance(line) < distance(best)) best = line;
  }
  return best !== undefined && point.character - sourceCharacters[best] > MAX_RECORD_COLUMNS ? undefined : best;
}
