import { closeSync, createReadStream, statSync } from 'node:fs';
import type { FileName } from '../model/place';
import { decodeText, openFile, readChunks } from './bytes';
import { Spool } from './temporary';

export const STANDARD_INPUT = '-';

export interface LogFile extends FileName {
  /** Where its bytes are, gzipped or not. */
  diskPath: string;
  /** `node` is that of its pod, and not merely its folder: the node's other logs of its format are parts of the same log. */
  isNodeSure?: boolean;
  /** The user named this file, and not a folder or an archive that holds it. */
  isNamed?: boolean;
}

export type OnProgress = (fraction: number) => void;

/**
 * The text of a file or of standard input, once through. `onProgress` is called for a file whose size is known, and
 * `onTruncated` if its gzip data breaks off.
 */
export async function* readInput(
  path: string,
  onProgress?: OnProgress,
  onTruncated?: () => void,
): AsyncGenerator<string, void> {
  if (path === STANDARD_INPUT) return yield* decodeText(process.stdin, onTruncated);
  const { descriptor, stats } = openFile(path);
  // A pipe, as `<(kubectl logs …)` gives one, has no size and cannot seek.
  if (!stats.isFile()) return yield* decodeText(createReadStream(path, { fd: descriptor }), onTruncated);
  try {
    yield* decodeText(
      readChunks(descriptor, 0, stats.size, (reached) => onProgress?.(reached / stats.size)),
      onTruncated,
    );
  } finally {
    closeSync(descriptor);
  }
}

/** A file whose text can be read any number of times. */
export interface Rereadable extends Omit<LogFile, 'diskPath'> {
  read(onProgress?: OnProgress, onTruncated?: () => void): AsyncGenerator<string, void>;
  close(): void;
}

export function isPipe(path: string): boolean {
  return path === STANDARD_INPUT || !statSync(path).isFile();
}

/** A pipe is copied first, unless it is to be read only once. */
export async function makeRereadable({ diskPath, ...name }: LogFile, isReadOnce = false): Promise<Rereadable> {
  if (isReadOnce || !isPipe(diskPath))
    return {
      ...name,
      read: (onProgress, onTruncated = () => {}) => readInput(diskPath, onProgress, onTruncated),
      close: () => {},
    };
  const spool = new Spool();
  let isTruncated = false;
  try {
    for await (const text of readInput(diskPath, undefined, () => (isTruncated = true))) spool.write(text);
  } catch (error) {
    spool.close();
    throw error;
  }
  async function* read(_?: OnProgress, onTruncated?: () => void): AsyncGenerator<string, void> {
    yield* decodeText(readChunks(spool.descriptor, 0, spool.bytes));
    if (isTruncated) onTruncated?.();
  }
  return { ...name, read, close: () => spool.close() };
}
