// A text that is too large for the editor is shown in parts.
import type { Span } from '../model/source';
import type { LogText } from './analysed-log';

/** A part of this size opens in a second or two. */
const PART_CHARS = 5_000_000;
/** A longer line is cut where the part ends. */
const MAX_LINE_CHARS = 1_000_000;

export function spanOfPart(text: LogText, part: number): Span {
  return { start: startOf(text, part * PART_CHARS), end: startOf(text, (part + 1) * PART_CHARS) };
}

export function partAt(text: LogText, offset: number): number {
  const part = Math.floor(offset / PART_CHARS);
  return Math.min(
    offset < spanOfPart(text, part).end ? part : part + 1,
    Math.max(0, Math.ceil(text.length / PART_CHARS) - 1),
  );
}

function startOf(text: LogText, offset: number): number {
  if (offset >= text.length) return text.length;
  const { character } = text.positionAt(offset);
  return character < MAX_LINE_CHARS ? offset - character : offset;
}
