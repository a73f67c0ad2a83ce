// Most of a log stands exactly as klog wrote it. A pattern checks that of a whole record at once, and its numbers are
// then at known places. The result is the same as that of the long way, which all other text takes.
import type { Level } from '../../model/record';
import type { SkimSink } from '../../model/sink';
import { findAnchor, untouchedHeaderEnd } from '../anchors';
import type { Assembler } from '../assembler';
import type { Entry } from '../segmenter';
import { FILE_MAP } from '../source-map';
import { skimBlock } from './block';
import { bytes, loadBytes } from './chunk-bytes';
import { endOfHeaderLike, microsecondsOfHeader, pidOfHeader, stampOfHeader } from './header';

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
  const run = new QuietRun(sink);
  let followsRecord = false;
  for (;;) {
    const block = bytes[messageStart] === T ? skimBlock(chunk, messageStart) : undefined;
    const end = block ? block.end : endOfMessage(chunk, messageStart);
    // Only the start of the next record shows that nothing more belongs to this one.
    const alikeEnd = end > 0 ? endOfHeaderLike(start, end, chunk.length) : -1;
    const nextMessageStart = alikeEnd < 0 && end > 0 ? untouchedHeaderEnd(chunk, end) : alikeEnd;
    if (nextMessageStart < 0) break;

    const { offset, line } = cursor;
    const level = String.fromCharCode(bytes[start]) as Level;
    if (followsRecord && !block && sink.isQuiet(level, chunk, messageStart, end - 1)) run.add(start);
    else {
      run.flush();
      const pid = pidOfHeader(start);
      if (block) {
        const place = { offset, extentStart: offset, extentEnd: offset + end - 1 - start, line, column: 0 };
        sink.bareTrace(block.trace, place, source, pid);
      } else {
        const record: Entry = {
          text: chunk.slice(start, bytes[end - 2] === RETURN ? end - 2 : end - 1),
          map: FILE_MAP,
          index: offset,
          line,
          lineOffset: offset,
          messageStart: messageStart - start,
          prefixLength: 0,
          level,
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
    }
    cursor.offset += end - start;
    cursor.line += block ? block.lines : 1;
    followsRecord = !block && alikeEnd > 0;
    start = end;
    messageStart = nextMessageStart;
  }
  run.flush();
  return start;
}

/** Records that need only be counted, within the second and the process of the record before them. */
class QuietRun {
  private count = 0;
  // Where the headers stand.
  private earliest = 0;
  private latest = 0;

  constructor(private readonly sink: SkimSink) {}

  add(header: number): void {
    const microseconds = microsecondsOfHeader(header);
    if (this.count === 0 || microseconds < microsecondsOfHeader(this.earliest)) this.earliest = header;
    if (this.count === 0 || microseconds > microsecondsOfHeader(this.latest)) this.latest = header;
    this.count++;
  }

  flush(): void {
    if (this.count > 0) this.sink.quietRecords(this.count, stampOfHeader(this.earliest), stampOfHeader(this.latest));
    this.count = 0;
  }
}

/** Past the line break, or zero if the line is unfinished or holds a second anchor. */
function endOfMessage(chunk: string, messageStart: number): number {
  const end = chunk.indexOf('\n', messageStart) + 1;
  // Every anchor holds a "]", and few messages do.
  return chunk.indexOf(']', messageStart) >= end || findAnchor(chunk.slice(messageStart, end), 0) < 0 ? end : 0;
}
