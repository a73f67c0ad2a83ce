// Reads files as one case. The parts of a rotated log go through one parser, so a block that crosses a cut stays whole.
import { alignClocks } from '../case/common-clock';
import { formatsOf } from '../case/components';
import { orLast } from '../common/rows';
import type { IndexOptions, LogIndex } from '../index/log-index';
import { ruleIdOf } from '../index/rules';
import { BEFORE_VERSION_MS, type Writer } from '../index/writers';
import type { FileName } from '../model/place';
import { isReadError } from './bytes';
import { LogFeed } from './feed';
import { type LogFile, makeRereadable, type Rereadable } from './input';
import { findOverlap, type Overlap } from './overlap';
import { findRewrapped } from './rewrapped';
import { misfitOf } from './rotation';

/** A file whose first record lies further in than this is placed by nothing but its name. */
const MAX_OPENING_CHARS = 1024 * 1024;

export interface CaseOptions {
  /** For each log's index. */
  index?: IndexOptions;
  signal?: AbortSignal;
  /** Sees all text that is read. Reading waits for what it returns. */
  text?(file: LogFile, chunk: string): Promise<void> | void;
  /** Reading waits for what it returns after every chunk, also where files are only compared. */
  pause?(): Promise<void> | void;
  progress?(file: FileName, fraction: number): void;
  /** All its text is in another file. */
  copy?(file: FileName): void;
  /** The other files are still read. */
  unreadable(file: FileName, error: Error): void;
}

interface Part {
  input: LogFile;
  file: Rereadable;
  opening: LogIndex;
}

interface Log {
  feed: LogFeed;
  parts: Rereadable[];
}

/** One index for each log that the files hold, oldest first. `diagnose` takes them from there. */
export async function readCase(files: readonly LogFile[], options: CaseOptions): Promise<LogIndex[]> {
  const opened: Rereadable[] = [];
  const attempt = (file: FileName, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: Error) => {
      options.signal?.throwIfAborted();
      if (!isReadError(error)) throw error;
      options.unreadable(file, error);
    });
  try {
    const parts: Part[] = [];
    for (const file of files) {
      options.signal?.throwIfAborted();
      const open = async (): Promise<void> => {
        const text = withPauses(await makeRereadable(file), options);
        opened.push(text);
        parts.push({ input: file, file: text, opening: await readOpening(text) });
      };
      await attempt(file, open());
    }
    const logs: Log[] = [];
    for (const part of oldestFirst(parts)) await attempt(part.file, addPart(logs, part, options));
    return logs.map(({ feed }) => feed.endForNow());
  } finally {
    for (const file of opened) file.close();
  }
}

function withPauses(file: Rereadable, options: CaseOptions): Rereadable {
  async function* read(...listeners: Parameters<Rereadable['read']>): AsyncGenerator<string, void> {
    for await (const chunk of file.read(...listeners)) {
      yield chunk;
      await options.pause?.();
    }
  }
  return options.pause ? { ...file, read } : file;
}

async function readOpening(file: Rereadable): Promise<LogIndex> {
  const feed = new LogFeed({ forEditor: false });
  for await (const chunk of file.read()) {
    feed.push(chunk);
    if (feed.length >= MAX_OPENING_CHARS || feed.index.files[0].records > 0) break;
  }
  return feed.endForNow();
}

function oldestFirst(parts: Part[]): Part[] {
  if (parts.length < 2) return parts;
  const { alignments } = alignClocks(parts.map((part) => part.opening));
  const startsMs = new Map(
    parts.map((part, at) => [part, orLast(firstWriterOf(part.opening)?.beganMs ?? NaN) + alignments[at].shiftMs]),
  );
  const startOf = (part: Part): number => startsMs.get(part) ?? Infinity;
  // Of two copies the deeper is read, which is the one in `pods` and not the one in `containers`.
  const depthOf = ({ file }: Part): number => file.path.split('/').length;
  return parts.toSorted(
    (a, b) => startOf(a) - startOf(b) || depthOf(b) - depthOf(a) || (a.file.path < b.file.path ? -1 : 1),
  );
}

async function addPart(logs: Log[], part: Part, options: CaseOptions): Promise<void> {
  const { file } = part;
  const { log: earlier, overlap } = await findEarlierPart(logs, part);
  if (overlap?.isWhole) return options.copy?.(file);
  const log = earlier ?? { feed: new LogFeed(options.index ?? { forEditor: false }), parts: [] };
  if (!earlier) logs.push(log);
  log.parts.push(file);
  log.feed.beginFile(file, overlap);
  let repeatedChars = overlap?.offset ?? 0;
  const onProgress = (fraction: number): void => options.progress?.(file, fraction);
  for await (const chunk of file.read(onProgress, () => log.feed.noteTruncation())) {
    log.feed.push(chunk.slice(repeatedChars));
    repeatedChars = Math.max(0, repeatedChars - chunk.length);
    await options.text?.(part.input, chunk);
    options.signal?.throwIfAborted();
  }
}

async function findEarlierPart(logs: Log[], { file, opening }: Part): Promise<{ log?: Log; overlap?: Overlap }> {
  let best: { log?: Log; misfit: number } = { misfit: Infinity };
  const formats = formatsOf(opening);
  for (const log of logs) {
    const [index, lastPart] = [log.feed.endForNow(), log.parts[log.parts.length - 1]];
    if (formats.length > 0 && !formatsOf(index).some((format) => formats.includes(format))) continue;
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
      isProcessStart: startsProcess(opening, first?.beganMs ?? NaN),
    };
    if (opening.end.offset > 0 && !(start.timeMs > end.timeMs)) {
      for (const earlier of log.parts) {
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

function firstWriterOf({ writers }: LogIndex): Writer | undefined {
  return writers.list.filter(({ beganMs }) => !Number.isNaN(beganMs)).sort((a, b) => a.beganMs - b.beganMs)[0];
}

function lastWriterOf({ writers }: LogIndex): Writer | undefined {
  return writers.list.filter(({ lastMs }) => lastMs > -Infinity).sort((a, b) => b.lastMs - a.lastMs)[0];
}

function startsProcess({ messages }: LogIndex, beganMs: number): boolean {
  const row = messages.rule.subarray(0, messages.length).indexOf(ruleIdOf('process-start'));
  return row >= 0 && messages.timeMs[row] - beganMs <= BEFORE_VERSION_MS;
}
