// Most of a log stands exactly as klog wrote it, and one pattern checks that for several lines at once, far faster than
// the stages can line by line. What a shortcut reads gives the same result as the long way, which a small chunk takes.
import type { LogSink, QuietMessages } from '../model/sink';
import type { TraceLine } from '../model/trace';
import type { Assembler } from './assembler';
import { readKlogPid, readKlogStamp } from './klog-header';
import { FILE_MAP } from './source-map';

/** The next line starts a record, so nothing more can belong to this one. */
const BEFORE_RECORD = String.raw`(?=[IWEF][01]\d[0-3]\d \d\d:\d\d:\d\d\.\d\d\d\d\d\d +\d+ [\w.]+:\d+\] )`;
/** A "]" could belong to a second anchor. */
const TEXT = String.raw`[^\]\n]*`;
const WHOLE_BLOCK = new RegExp(
  String.raw`I[01]\d[0-3]\d \d\d:\d\d:\d\d\.\d\d\d\d\d\d +\d+ trace\.go:\d+\] (Trace\[\d{1,19}\]: )"${TEXT}\n` +
    String.raw`(?:\1 *(?:---|\[)"${TEXT}\]*\n)*\1\[\d[^ \]]+\] \[\d[^ \]]+\] END\n${BEFORE_RECORD}`,
  'y',
);

/** Where the splitter stands: at the start of a line. */
export interface Cursor {
  offset: number;
  line: number;
}

export class Shortcuts {
  private readonly quietRuns: { pattern: RegExp; kind: number }[];

  constructor(
    private readonly assembler: Assembler,
    private readonly quiet: LogSink['quiet'],
  ) {
    this.quietRuns = (quiet?.kinds ?? []).map((messages, kind) => ({ pattern: patternOfRun(messages), kind }));
  }

  /** Reads what it can from `start`, moves `cursor` past it and returns where it stopped. */
  read(chunk: string, start: number, cursor: Cursor): number {
    WHOLE_BLOCK.lastIndex = start;
    if (WHOLE_BLOCK.test(chunk)) {
      const end = WHOLE_BLOCK.lastIndex;
      return this.assembler.settle() ? this.readBlock(chunk, start, end, cursor) : start;
    }
    for (const { pattern, kind } of this.quietRuns) {
      pattern.lastIndex = start;
      if (pattern.test(chunk)) return this.readQuietRun(chunk, start, pattern.lastIndex, kind, cursor);
    }
    return start;
  }

  private readBlock(chunk: string, start: number, end: number, cursor: Cursor): number {
    const headerStart = chunk.indexOf('Trace[', start);
    const anchorLength = chunk.indexOf(']', headerStart) + ']: '.length - headerStart;
    const lines: TraceLine[] = [];
    for (let at = start; at < end;) {
      const next = chunk.indexOf('\n', at) + 1;
      const isHeader = at === start;
      const messageStart = isHeader ? headerStart - start : 0;
      let bodyStart = messageStart + anchorLength;
      const isItem = !isHeader && next < end;
      while (isItem && chunk[at + bodyStart] === ' ') bodyStart++;
      lines.push({
        text: chunk.slice(at, next - 1),
        map: FILE_MAP,
        index: cursor.offset,
        line: cursor.line++,
        lineOffset: cursor.offset,
        messageStart,
        prefixLength: 0,
        level: isHeader ? 'I' : undefined,
        stamp: NaN,
        pid: isHeader ? readKlogPid(chunk, start) : 0,
        caller: undefined,
        source: this.assembler.section,
        continuation: undefined,
        kind: isHeader ? 'header' : !isItem ? 'end' : chunk[at + bodyStart] === '[' ? 'nested' : 'step',
        bodyStart,
      });
      cursor.offset += next - at;
      at = next;
    }
    this.assembler.wholeBlock(lines);
    return end;
  }

  private readQuietRun(chunk: string, start: number, end: number, kind: number, cursor: Cursor): number {
    let count = 1;
    let last = start;
    for (let next = chunk.indexOf('\n', start) + 1; next < end; next = chunk.indexOf('\n', last) + 1) {
      last = next;
      count++;
    }
    this.assembler.settle(count);
    const first = readKlogStamp(chunk, start);
    const { section: source } = this.assembler;
    this.quiet?.add({
      kind,
      count,
      offset: cursor.offset,
      source,
      pid: readKlogPid(chunk, start),
      first,
      last: count > 1 ? readKlogStamp(chunk, last) : first,
    });
    cursor.offset += end - start;
    cursor.line += count;
    return end;
  }
}

/** One or more records of these kinds, within one second and one process. */
function patternOfRun(messages: readonly QuietMessages[]): RegExp {
  const line = messages
    .map(({ level, start, end = '' }) => String.raw`${level}\1\.\d\d\d\d\d\d\2[\w.]+:\d+\] ${start}${TEXT}${end}\n`)
    .join('|');
  return new RegExp(String.raw`(?=.([01]\d[0-3]\d \d\d:\d\d:\d\d)\.\d+( +\d+ ))(?:${line})+${BEFORE_RECORD}`, 'y');
}
