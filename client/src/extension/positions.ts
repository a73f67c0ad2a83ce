// The server sends plain objects, and the editor takes only its own classes.
import { Position, Range } from 'vscode';

export type Point = Pick<Position, 'line' | 'character'>;

export interface PointRange {
  start: Point;
  end: Point;
}

export function positionOf({ line, character }: Point): Position {
  return new Position(line, character);
}

export function rangeOf({ start, end }: PointRange): Range {
  return new Range(positionOf(start), positionOf(end));
}
