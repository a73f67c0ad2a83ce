import { groupBy } from '../common/rows';
import { countOf, formatCount } from '../common/words';
import { eachRow, type Work } from '../common/work';
import { placeAt } from '../index/files';
import type { LoggedRequest } from '../model/request';
import { spanOf } from '../model/source';
import type { AnalysedLog } from '../sources/analysed-log';
import { type Entry, logNumberAt, recordOfEntry } from './entries';
import { type ReadableLine, readableLines } from './readable';
import { requestLine } from './request-words';
import type { ViewLine } from './view-document';

/** Below the sizes at which VS Code turns off colour and folding. */
const MAX_CHARS = 16_000_000;
const MAX_LINES = 250_000;
/** Neighbouring records can be a little out of order. That is how they were written, so it is left alone. */
const DISORDER_MS = 1000;
/** Finding a position in a streamed file searches its block. */
const ENTRIES_A_STEP = 64;
const HOUR_MS = 3_600_000;
const STAGES = ['arrived', 'opened', 'ended'];

export interface View {
  text: string;
  lines: ViewLine[];
  /** For each line, the line of its file that it came from. -1 for a note. */
  sourceLines: number[];
}

interface Item {
  lines: ReadableLine[];
  offset: number;
  /** When it was logged. */
  timeMs: number;
  label: string;
  /** Of an audit event: how far its request had got. */
  stage: number;
}

/** Collects records and blocks in any order, and makes the text of a view of them. */
export class ViewBuilder {
  isFull = false;
  /** They stand above the records. */
  readonly notes: string[] = [];
  private entries: Item[] = [];
  /** By audit ID and arrival. */
  private readonly requests = new Map<string, Item>();
  private chars = 0;
  private lineCount = 0;
  /** The part of the limits that may be used so far. */
  private allowance = 1;
  private skippedLines = 0;

  /** A merged view is of several logs. */
  constructor(
    private readonly log: AnalysedLog,
    private readonly isMerged: boolean,
  ) {}

  /** Gives the next log an even share of the room, so that a busy one cannot crowd out the `logsLeft` from here on. */
  share(logsLeft: number): void {
    this.allowance = this.used + (1 - this.used) / logsLeft;
    this.isFull = false;
  }

  add(entry: Entry): void {
    const { content, event, offset, loggedMs, writer } = entry;
    if (this.isFull) return;
    const { components, calendar } = this.log.theCase;
    const lines = event
      ? [{ text: requestLine(event, calendar.timeOf(loggedMs)), source: recordOfEntry(entry) }]
      : readableLines(content);
    // The writer's name keeps several apiservers apart, once their prefixes are gone.
    const program = event ? 'audit' : (components.componentOf[writer] ?? 'apiserver');
    const label = `${this.isMerged ? program : ''} ${components.labelOf[writer] ?? ''}`
      .replace(/[^\w .:/-]/g, '')
      .trim();
    const item = { lines, offset, timeMs: loggedMs, label, stage: STAGES.indexOf(event?.stage ?? '') };
    if (event && this.joinsEarlierEvent(event, item)) return;
    this.entries.push(item);
    for (const line of lines) this.chars += label.length + line.text.length + 4;
    this.lineCount += lines.length;
    this.isFull = this.used > this.allowance;
    if (!this.isFull) return;
    const where = this.isMerged ? ` in the ${label} log` : '';
    const when = calendar.during(loggedMs, loggedMs);
    this.notes.push(
      `This view stops${when}${where} after ${formatCount(this.entries.length)} records, to stay small enough to fold.`,
    );
  }

  private get used(): number {
    return Math.max(this.chars / MAX_CHARS, this.lineCount / MAX_LINES);
  }

  /** A request has one line, that of the furthest of its events. */
  private joinsEarlierEvent({ auditId, stamp, elapsedMs }: LoggedRequest, item: Item): boolean {
    if (auditId === '') return false;
    const key = `${auditId} ${Math.round(stamp - elapsedMs + 1e-4)}`;
    const known = this.requests.get(key);
    if (!known || (known.stage === item.stage && known.timeMs !== item.timeMs)) {
      this.requests.set(key, item);
      return false;
    }
    if (item.stage > known.stage) Object.assign(known, item);
    return true;
  }

  skip(): void {
    this.skippedLines++;
  }

  /** Drops what a window into the log has cut in half. */
  trimEdges(isStartCut: boolean, isEndCut: boolean): void {
    this.entries = this.entries
      .sort((a, b) => a.offset - b.offset)
      .slice(Number(isStartCut), isEndCut ? -1 : undefined);
    this.skippedLines = 0;
    if (isStartCut || isEndCut) this.notes.push('This is part of a larger log.');
  }

  *finish(): Work<View> {
    const inFileOrder = this.entries.sort((a, b) => a.offset - b.offset);
    const byLog = yield* groupBy(inFileOrder, ({ offset }) => logNumberAt(this.log, offset));
    const entries = [...byLog.values()].flatMap(oldestFirst);
    // Audit events are written as their handlers finish, and have no order of their own to keep.
    if (byLog.size > 1 || entries.some(({ stage }) => stage >= 0)) entries.sort((a, b) => a.timeMs - b.timeMs);
    if (byLog.size > 1) {
      this.notes.push(...[...byLog].flatMap(([number, [{ label }]]) => remarkOnClock(this.log, number, label) ?? []));
    }
    const width = this.isMerged ? entries.reduce((width, { label }) => Math.max(width, label.length + 2), 0) : 0;
    if (entries.length === 0 && this.notes.length === 0) this.notes.push('No record matches.');
    else if (this.skippedLines > 0)
      this.notes.push(`${countOf(this.skippedLines, 'line')} of the source held no apiserver record.`);

    const texts = this.notes.map((note) => `-- ${note} --`);
    const view: View = { text: '', lines: [], sourceLines: texts.map(() => -1) };
    const addEntry = ({ lines, label, stage }: Item): void => {
      const prefix = label && `${`[${label}]`.padEnd(width)} `;
      for (const { text, source } of lines) {
        const { start, end } = spanOf(source);
        const { map, index } = source;
        const textEnd = prefix.length + text.length;
        view.sourceLines.push(placeAt(this.log.index.files, start, this.log.text.positionAt(start).line).line);
        view.lines.push({
          start,
          end,
          line: texts.push(prefix + text) - 1,
          extent: { start: map.extentStart(index), end: map.extentEnd(index + source.text.length) },
          labelEnd: prefix.length,
          textStart: textEnd - source.text.length,
          textEnd,
          isReworded: stage >= 0,
        });
      }
    };
    yield* eachRow(entries.length, (at) => addEntry(entries[at]), ENTRIES_A_STEP);
    view.text = `${texts.join('\n')}\n`;
    return view;
  }
}

/** Lines keep the times that they were written with. */
function remarkOnClock({ diagnosis }: AnalysedLog, logNumber: number, label: string): string | undefined {
  const { alignments } = diagnosis.theCase;
  const { basis, zoneMs } = alignments[logNumber];
  if (zoneMs !== 0)
    return `The ${label} log's times are ${Math.abs(zoneMs) / HOUR_MS} h ${zoneMs > 0 ? 'ahead of' : 'behind'} UTC. The order allows for that.`;
  const isUnsure = basis === 'as-written' && alignments.some((other) => other.basis !== 'as-written');
  return isUnsure ? `Nothing tells the ${label} log's time zone. It is taken to be UTC.` : undefined;
}

function oldestFirst(entries: Item[]): Item[] {
  let falls = 0;
  let rises = 0;
  let isDisordered = false;
  let previousMs = entries.find((entry) => !Number.isNaN(entry.timeMs))?.timeMs ?? 0;
  for (const entry of entries) {
    if (Number.isNaN(entry.timeMs)) entry.timeMs = previousMs;
    falls += Number(entry.timeMs < previousMs);
    rises += Number(entry.timeMs > previousMs);
    isDisordered ||= entry.timeMs < previousMs - DISORDER_MS;
    previousMs = entry.timeMs;
  }
  if (falls > rises) return oldestFirst(entries.reverse());
  return isDisordered ? entries.sort((a, b) => a.timeMs - b.timeMs) : entries;
}
