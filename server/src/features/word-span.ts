import type { LogRecord } from '../model/record';
import { type Span, spanOf } from '../model/source';

/** Room for the longest name that a webhook can have. */
const MAX_UNDERLINED_CHARS = 320;
/** Where `words` of the plain message stand in the file, though quotes may be escaped there. */
export function spanOfWords(record: LogRecord, words: string): Span {
  const pieces = words
    .split('\n', 1)[0]
    .slice(0, MAX_UNDERLINED_CHARS)
    .split(/["\\]+/)
    .filter((piece) => piece.trim() !== '');
  for (const line of [record, ...(record.continuation ?? [])]) {
    let start = pieces.length === 0 ? -1 : line.text.indexOf(pieces[0], line === record ? record.messageStart : 0);
    if (start < 0) continue;
    let end = start;
    for (const piece of pieces) end = Math.max(end, line.text.indexOf(piece, end) + piece.length);
    if (words.endsWith('"')) end += /^\\*"/.exec(line.text.slice(end, end + 4))?.[0].length ?? 0;
    if (words.startsWith('"') && line.text[start - 1] === '"') start--;
    return spanOf(line, start + (line.text[start] === ' ' ? 1 : 0), line.text.slice(0, end).trimEnd().length);
  }
  return spanOf(record, record.messageStart, Math.min(record.text.length, record.messageStart + 80));
}
