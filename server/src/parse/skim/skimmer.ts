// Most of a log stands exactly as klog wrote it. A pattern checks that of a whole record at once, and its numbers are
// then at known places. The result is the same as that of the long way, which all other text takes.
import type { Level } from '../../model/record';
import type { SkimSink } from '../../model/sink';
import { findAnchor, untouchedHeaderEnd } from '../anchors';
import type { Assembler } from '../assembler';
import type { Entry } from '../segmenter';
import { FILE_MAP } from '../source-map';
import { skimBlock } from './block';
import { bytes, loadBytes, pidOfHeader, stampOfHeader } from './chunk-bytes';

const [RETURN, T] = [13, 84];

/** Where the splitter stands: at the start of a line. */
export interface Cursor {
  offset: number;
  line: number;
}

/** Reads the records that it can from `start` on, moves `cursor` past them and returns where they end. */
export function skim(chunk: string, start: number, cursor: Cursor, assembler: Assembler, sink: SkimSink): number {
  let messageStart = untouchedHeaderEnd(chunk, start);
  if (messageStart < 0 || !assembler.settle()) return start;
  loadBytes(chunk);
  const source = assembler.section;
  for (;;) {
    const block = bytes[messageStart] === T ? skimBlock(chunk, messageStart) : undefined;
    const end = block ? block.end : endOfMessage(chunk, messageStart);
    // Only the start of the next record shows that nothing more belongs to this one.
    const nextMessageStart = end > 0 ? untouchedHeaderEnd(chunk, end) : -1;
    if (nextMessageStart < 0) return start;

    const { offset, line } = cursor;
    const pid = pidOfHeader(start);
    cursor.offset += end - start;
    if (block) {
      const place = { offset, extentStart: offset, extentEnd: cursor.offset - 1, line, column: 0 };
      cursor.line += block.lines;
      sink.bareTrace(block.trace, place, source, pid);
    } else {
      const record: Entry = {
        text: chunk.slice(start, bytes[end - 2] === RETURN ? end - 2 : end - 1),
        map: FILE_MAP,
        index: offset,
        line: cursor.line++,
        lineOffset: offset,
        messageStart: messageStart - start,
        prefixLength: 0,
        level: String.fromCharCode(bytes[start]) as Level,
        stamp: stampOfHeader(start),
        pid,
        caller: undefined,
        source,
        continuation: undefined,
        kind: undefined,
        bodyStart: -1,
      };
      sink.record(record);
    }
    start = end;
    messageStart = nextMessageStart;
  }
}

/** Past the line break, or zero if the line is unfinished or holds a second anchor. */
function endOfMessage(chunk: string, messageStart: number): number {
  const end = chunk.indexOf('\n', messageStart) + 1;
  // Every anchor holds a "]", and few messages do.
  return chunk.indexOf(']', messageStart) >= end || findAnchor(chunk.slice(messageStart, end), 0) < 0 ? end : 0;
}
