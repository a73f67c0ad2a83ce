import { closeSync, createReadStream } from 'node:fs';
import { decodeText, openFile, readChunks, type TakeText } from './bytes';

export const STANDARD_INPUT = '-';

/** Reads a file or standard input, once through. `onProgress` is called for a file whose size is known. */
export async function readInput(path: string, take: TakeText, onProgress?: (fraction: number) => void): Promise<void> {
  if (path === STANDARD_INPUT) return decodeText(process.stdin, take);
  const { descriptor, stats } = openFile(path);
  // A pipe, as `<(kubectl logs …)` gives one, has no size and cannot seek.
  if (!stats.isFile()) return decodeText(createReadStream(path, { fd: descriptor }), take);
  try {
    await decodeText(
      readChunks(descriptor, 0, stats.size, (reached) => onProgress?.(reached / stats.size)),
      take,
    );
  } finally {
    closeSync(descriptor);
  }
}
