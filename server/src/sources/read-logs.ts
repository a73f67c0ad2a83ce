// Reads files into logs. The parts of a rotated log go through one parser, so a block that crosses a cut stays whole.
import { alignClocks, type TimedLog, timesOfLog } from '../case/common-clock';
import { formatsOf } from '../components/recognize';
import { orLast } from '../common/rows';
import type { IndexOptions, LogIndex } from '../index/log-index';
import { RUN_MARKS } from '../components/components';
import { BEFORE_VERSION_MS, type Writer } from '../index/writers';
import { InputError, isReadError } from './bytes';
import { CHUNK_SIZE, LogFeed } from './feed';
import { type LogFile, makeRereadable, type Rereadable } from './input';
import { findOverlap, type Overlap } from './overlap';
import { findRewrapped } from './rewrapped';
import { misfitOf } from './rotation';

/** A file whose first record lies further in than this is placed by nothing but its name. */
const MAX_OPENING_CHARS = 1024 * 1024;

export interface ReadOptions {
  /** For each log's index. */
  index?: IndexOptions;
  signal?: AbortSignal;
  /** Sees each log before its first text, for a front that prints while it reads. */
  onLog?(feed: LogFeed): void;
  /** Sees all text that is read. Reading waits for what it returns. */
  onText?(file: LogFile, chunk: string): Promise<void>;
  onProgress?: (fraction: number) => void;
  /** Reading waits for what it returns after every chunk, also where files are only compared. */
  pause(): Promise<void> | undefined;
  /** All its text is in another file. */
  onCopy(file: LogFile): void;
  /** What came before the error is kept, and the other files are still read. */
  onError(file: LogFile, error: Error): void;
}

/** What the first records of a file say. It is kept for each of thousands of files, so it holds only part of an index. */
type Opening = TimedLog & Pick<LogIndex, 'writers' | 'end'> & { isProcessStart: boolean };

interface Part {
  input: LogFile;
  file: Rereadable;
  /** A file that is read alone needs none. */
  opening?: Opening;
}

interface Log {
  feed: LogFeed;
  parts: Part[];
}

/** The logs that the files hold, oldest first, each with one file for each of its index's. */
export async function readLogs(
  files: readonly LogFile[],
  options: ReadOptions,
): Promise<{ index: LogIndex; files: LogFile[] }[]> {
  const opened: Rereadable[] = [];
  const attempt = (file: LogFile, work: () => Promise<unknown>): Promise<unknown> =>
    work().catch((error: Error) => {
      options.signal?.throwIfAborted();
      if (!isReadError(error) || error instanceof InputError) throw error;
      options.onError(file, error);
    });
  try {
    const isAlone = files.length === 1;
    const parts: Part[] = [];
    for (const input of files)
      await attempt(input, async () => {
        const file = withPauses(await makeRereadable(input, isAlone), options);
        opened.push(file);
        parts.push({ input, file, opening: isAlone ? undefined : await readOpening(file) });
      });
    const logs: Log[] = [];
    for (const [at, part] of oldestFirst(parts).entries()) {
      const onProgress = (fraction: number): void => options.onProgress?.((at + fraction) / parts.length);
      await attempt(part.input, () => addPart(logs, part, { ...options, onProgress }));
    }
    return logs.map(({ feed, parts }) => ({ index: feed.endForNow(), files: parts.map(({ input }) => input) }));
  } finally {
    for (const file of opened) file.close();
  }
}

function withPauses(file: Rereadable, options: ReadOptions): Rereadable {
  async function* read(...listeners: Parameters<Rereadable['read']>): AsyncGenerator<string, void> {
    for await (const chunk of file.read(...listeners)) {
      yield chunk;
      await options.pause();
      options.signal?.throwIfAborted();
    }
  }
  return { ...file, read };
}

async function readOpening(file: Rereadable): Promise<Opening> {
  const feed = new LogFeed({ forEditor: false });
  feed.beginFile(file);
  for await (const chunk of file.read()) {
    feed.push(feed.length === 0 ? chunk.replace(/^\0+/, '') : chunk);
    if (feed.length >= MAX_OPENING_CHARS || (feed.length >= CHUNK_SIZE && feed.index.files[0].records > 0)) break;
  }
  const index = feed.endForNow();
  const isProcessStart = startsProcess(index, firstWriterOf(index)?.beganMs ?? NaN);
  return { ...timesOfLog(index), writers: index.writers, end: index.end, isProcessStart };
}

function oldestFirst(parts: Part[]): Part[] {
  const openings = parts.flatMap(({ opening }) => opening ?? []);
  if (openings.length < 2) return parts;
  const { alignments } = alignClocks(openings);
  const startsMs = new Map(
    parts.map((part, at) => [part, orLast(firstWriterOf(openings[at])?.beganMs ?? NaN) + alignments[at].shiftMs]),
  );
  const startOf = (part: Part): number => startsMs.get(part) ?? Infinity;
  // Of two copies the deeper is read, which is the one in `pods` and not the one in `containers`.
  const depthOf = ({ file }: Part): number => file.path.split('/').length;
  return parts.toSorted(
    (a, b) => startOf(a) - startOf(b) || depthOf(b) - depthOf(a) || (a.file.path < b.file.path ? -1 : 1),
  );
}

async function addPart(logs: Log[], { input, file, opening }: Part, options: ReadOptions): Promise<void> {
  const { log: earlier, overlap } = opening ? await findEarlierPart(logs, file, opening) : {};
  if (overlap?.isWhole) return options.onCopy(input);
  const log = earlier ?? { feed: new LogFeed(options.index ?? { forEditor: false }), parts: [] };
  // An index keeps no file that gave it no text.
  log.parts = [...(log.feed.length > 0 ? log.parts : []), { input, file }];
  log.feed.beginFile(file, overlap);
  if (!earlier) {
    logs.push(log);
    options.onLog?.(log.feed);
  }
  let repeatedChars = overlap?.offset ?? 0;
  for await (const chunk of file.read(options.onProgress, () => log.feed.noteTruncation())) {
    log.feed.push(chunk.slice(repeatedChars));
    repeatedChars = Math.max(0, repeatedChars - chunk.length);
    await options.onText?.(input, chunk);
  }
}

async function findEarlierPart(
  logs: Log[],
  file: Rereadable,
  opening: Opening,
): Promise<{ log?: Log; overlap?: Overlap }> {
  let best: { log?: Log; misfit: number } = { misfit: Infinity };
  const formats = formatsOf(opening.writers.list);
  for (const log of logs) {
    const [index, lastPart] = [log.feed.endForNow(), log.parts[log.parts.length - 1].file];
    if (formats.length > 0 && !formatsOf(index.writers.list).some((format) => formats.includes(format))) continue;
    const [ours, theirs] = alignClocks([index, opening]).alignments;
    const [last, first] = [lastWriterOf(index), firstWriterOf(opening)];
    const end = {
      ...lastPart,
      source: last?.source ?? '',
      pid: last?.pid ?? 0,
      timeMs: (last?.lastMs ?? NaN) + ours.shiftMs,
    };
    const start = {
      ...file,
      source: first?.source ?? '',
      pid: first?.pid ?? 0,
      timeMs: (first?.beganMs ?? NaN) + theirs.shiftMs,
      isProcessStart: opening.isProcessStart,
    };
    if (opening.end.offset > 0 && !(start.timeMs > end.timeMs)) {
      for (const { file: earlier } of log.parts) {
        const isOnePod = earlier.isNodeSure && file.isNodeSure && earlier.node === file.node;
        const overlap =
          (await findOverlap(earlier, file)) ?? (isOnePod ? await findRewrapped(earlier, file) : undefined);
        if (overlap && (overlap.isWhole || earlier === lastPart)) return { log, overlap };
      }
    }
    const misfit = misfitOf(end, start);
    if (misfit < best.misfit) best = { log, misfit };
  }
  return best;
}

function firstWriterOf({ writers }: Pick<LogIndex, 'writers'>): Writer | undefined {
  return writers.list.filter(({ beganMs }) => !Number.isNaN(beganMs)).sort((a, b) => a.beganMs - b.beganMs)[0];
}

function lastWriterOf({ writers }: LogIndex): Writer | undefined {
  return writers.list.filter(({ lastMs }) => lastMs > -Infinity).sort((a, b) => b.lastMs - a.lastMs)[0];
}

function startsProcess({ messages }: LogIndex, beganMs: number): boolean {
  const row = messages.rule.subarray(0, messages.length).findIndex((rule) => RUN_MARKS[rule] === 'start');
  return row >= 0 && messages.timeMs[row] - beganMs <= BEFORE_VERSION_MS;
}
