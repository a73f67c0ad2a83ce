import { closeSync, createReadStream, fstatSync, openSync } from 'node:fs';
import { decodeText, readChunks } from './bytes';

export const STANDARD_INPUT = '-';

/** The text of a file or of standard input, once through. `onProgress` is called for a file whose size is known. */
export async function* readInput(path: string, onProgress?: (fraction: number) => void): AsyncGenerator<string, void> {
  if (path === STANDARD_INPUT) return yield* decodeText(process.stdin);
  const descriptor = openSync(path, 'r');
  const stats = fstatSync(descriptor);
  // A pipe, as `<(kubectl logs …)` gives one, has no size and cannot seek.
  if (!stats.isFile() && !stats.isDirectory()) return yield* decodeText(createReadStream(path, { fd: descriptor }));
  try {
    if (stats.isDirectory()) throw Object.assign(new Error(`${path} is a folder`), { code: 'EISDIR' });
    yield* decodeText(withProgress(readChunks(descriptor, 0, stats.size), (bytes) => onProgress?.(bytes / stats.size)));
  } finally {
    closeSync(descriptor);
  }
}

function* withProgress(chunks: Iterable<Buffer>, onBytes: (bytes: number) => void): Generator<Buffer> {
  let bytes = 0;
  for (const chunk of chunks) {
    onBytes((bytes += chunk.length));
    yield chunk;
  }
}
