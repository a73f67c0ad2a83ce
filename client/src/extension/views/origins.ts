// The way between a view's lines and its source's.
import type { ViewContent } from '../../../../server/src/protocol/messages';
import type { Point, PointRange } from '../positions';

export type Origins = Omit<ViewContent, 'text'>;

/** A point further than this from the start of a view's line is in a record that the view left out. */
const MAX_RECORD_COLUMNS = 10_000;

/** Where a line of the view starts in the source. Undefined for a line that the view added. */
export function originOf({ sourceLines, sourceCharacters }: Origins, line: number): Point | undefined {
  return sourceLines[line] >= 0 ? { line: sourceLines[line], character: sourceCharacters[line] } : undefined;
}

/** A case's lines count through all its files. The name is undefined where the source is one log. */
export function placeInFile({ files }: Origins, sourceLine: number): { name?: string; line: number } {
  const file = files?.findLast(({ fromLine }) => fromLine <= sourceLine);
  return { name: file?.name, line: sourceLine - (file?.firstLine ?? 0) };
}

/**
 * What a line of the view was made of, or the nearest line above it that the view did not add. It reaches to the next
 * record on its source line, and otherwise past the end of that line.
 */
export function spanInSource(origins: Origins, line: number): PointRange {
  const { sourceLines, sourceCharacters } = origins;
  const own = sourceLines.findLastIndex((sourceLine, at) => at <= line && sourceLine >= 0);
  const start = originOf(origins, own) ?? { line: 0, character: 0 };
  const character = sourceCharacters.reduce(
    (end, other, at) => (sourceLines[at] === start.line && other > start.character ? Math.min(end, other) : end),
    start.character + MAX_RECORD_COLUMNS,
  );
  return { start, end: { line: start.line, character } };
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
