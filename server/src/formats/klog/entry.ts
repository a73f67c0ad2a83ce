import type { LogRecord } from '../../model/record';
import type { Cursor, Line } from '../../model/source';
import type { TraceLine } from '../../model/trace';
import { FILE_MAP } from '../../text/source-map';
import { traceAnchorEnd } from './anchors';
import { kindOfBody } from './trace-line';

const SPACE = 32;

/** Records and trace lines have one shape, which keeps the code that takes both fast. */
export type KlogEntry = LogRecord & { kind: TraceLine['kind'] | undefined; bodyStart: number };

/** All the rest of the line from `start` on, with nothing read from its header yet. */
export function createEntry(line: Line, start: number, messageStart: number, source: string): KlogEntry {
  const { text } = line;
  let bodyStart = traceAnchorEnd(text, messageStart);
  while (bodyStart >= 0 && bodyStart < text.length && text.charCodeAt(bodyStart) <= SPACE) bodyStart++;
  return {
    text: start === 0 ? text : text.slice(start),
    map: line.map,
    index: line.index + start,
    line: line.line,
    lineOffset: line.lineOffset,
    messageStart: messageStart - start,
    prefixLength: 0,
    level: undefined,
    stamp: NaN,
    pid: 0,
    caller: undefined,
    source,
    continuation: undefined,
    kind: bodyStart < 0 ? undefined : kindOfBody(text, bodyStart),
    bodyStart: bodyStart - start,
  };
}

/** The same for text that stands in the file as it is, at `cursor`. */
export function entryAt(
  text: string,
  cursor: Cursor,
  source: string,
  kind: KlogEntry['kind'],
  bodyStart: number,
): KlogEntry {
  return {
    text,
    map: FILE_MAP,
    index: cursor.offset,
    line: cursor.line,
    lineOffset: cursor.lineOffset,
    messageStart: 0,
    prefixLength: 0,
    level: undefined,
    stamp: NaN,
    pid: 0,
    caller: undefined,
    source,
    continuation: undefined,
    kind,
    bodyStart,
  };
}
