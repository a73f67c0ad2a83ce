// From a file or a pipe to text.
import { readSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getEncoding } from 'encoding-sniffer/sniffer';
import iconv from 'iconv-lite';
import { CHUNK_SIZE } from './feed';

export type Bytes = Iterable<Buffer> | AsyncIterable<Buffer>;

/** Enough for gzip's magic number and for any byte-order mark. */
export const HEAD_BYTES = 3;

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

export function encodingOf(head: Buffer): string {
  return getEncoding(head.subarray(0, HEAD_BYTES), { defaultEncoding: 'UTF-8' });
}

/** Each chunk holds until the next is asked for. Reads block, as a thread and a new buffer for each would cost more than they do. */
export function* readChunks(descriptor: number, start: number, end: number): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_SIZE, Math.max(0, end - start)));
  for (let at = start; at < end;) {
    const length = readSync(descriptor, buffer, 0, Math.min(buffer.length, end - at), at);
    if (length === 0) return;
    at += length;
    yield buffer.subarray(0, length);
  }
}

/** The text of a whole input, gzipped or not, in the encoding that its byte-order mark names. */
export async function* decodeText(input: Bytes): AsyncGenerator<string, void> {
  let { head, all } = await peek(input);
  if (isGzip(head))
    ({ head, all } = await peek(pipeline(copies(all), createGunzip({ chunkSize: CHUNK_SIZE }), () => {})));
  const decoder = iconv.getDecoder(encodingOf(head));
  for await (const chunk of all) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

/** A stream reads ahead, so it must not be given a buffer that is used again. */
async function* copies(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

async function peek(input: Bytes): Promise<{ head: Buffer; all: AsyncIterable<Buffer> }> {
  const iterator = Symbol.asyncIterator in input ? input[Symbol.asyncIterator]() : input[Symbol.iterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    try {
      yield head;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return { head, all: all() };
}

/** Why an input could not be read, in words that follow its name. */
export function describeReadError(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return 'no such file';
  if (code === 'EISDIR') return 'is a folder, not a file';
  if (code === 'EACCES' || code === 'EPERM') return 'permission denied';
  return code?.startsWith('Z_') ? `broken gzip data (${message})` : message;
}
