// From a file or a pipe to text.
import { isAscii } from 'node:buffer';
import { closeSync, fstatSync, openSync, read, readSync, type Stats } from 'node:fs';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { CHUNK_SIZE } from './feed';

export type Bytes = Iterable<Buffer> | AsyncIterable<Buffer>;

/** Enough for gzip's magic number and for any byte-order mark. */
export const HEAD_BYTES = 3;
/** Handing a read to a thread costs about as much as reading a chunk, so a thread reads many. */
const BACKGROUND_READ_BYTES = 16 * CHUNK_SIZE;
/** About the length of a trace block. */
const STRETCH_BYTES = 1024;
const readInBackground = promisify(read);

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** By their first bytes. */
const OTHER_COMPRESSIONS = {
  zstd: '28b52f',
  xz: 'fd377a',
  bzip2: '425a68',
  lz4: '04224d',
  zip: '504b03',
  '7z': '377abc',
};

export function decoderFor(head: Buffer): InstanceType<typeof TextDecoder> {
  const start = head.toString('hex', 0, HEAD_BYTES);
  const [compression] = Object.entries(OTHER_COMPRESSIONS).find(([, magic]) => magic === start) ?? [];
  if (compression)
    throw Object.assign(new Error(`is compressed with ${compression}; unpack it first`), { code: 'EPACKED' });
  return new TextDecoder(getBOMEncoding(head) ?? 'utf-8');
}

/** A file that is open for reading. Node opens a folder too, and fails only at the first read, if there is one. */
export function openFile(path: string): { descriptor: number; stats: Stats } {
  const descriptor = openSync(path, 'r');
  const stats = fstatSync(descriptor);
  if (!stats.isDirectory()) return { descriptor, stats };
  closeSync(descriptor);
  throw Object.assign(new Error(`${path} is a folder`), { code: 'EISDIR' });
}

/** Each chunk holds until the next is asked for. Reads block, as a thread and a new buffer for each would cost more than they do. */
export function* readChunks(
  descriptor: number,
  start: number,
  end: number,
  onRead?: (reached: number) => void,
): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_SIZE, Math.max(0, end - start)));
  for (let at = start; at < end;) {
    const length = readSync(descriptor, buffer, 0, Math.min(buffer.length, end - at), at);
    if (length === 0) return;
    at += length;
    onRead?.(at);
    yield buffer.subarray(0, length);
  }
}

/** The same for the language server, which must go on answering while a cold disk or a network mount takes its time. */
export async function* readChunksInBackground(
  descriptor: number,
  start: number,
  end: number,
  onRead: (reached: number) => void,
): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(BACKGROUND_READ_BYTES, Math.max(0, end - start)));
  for (let at = start; at < end;) {
    const { bytesRead } = await readInBackground(descriptor, buffer, 0, Math.min(buffer.length, end - at), at);
    if (bytesRead === 0) return;
    for (let from = 0; from < bytesRead; from += CHUNK_SIZE) {
      const chunk = buffer.subarray(from, Math.min(from + CHUNK_SIZE, bytesRead));
      onRead((at += chunk.length));
      yield chunk;
    }
  }
}

/** The text of a whole input, gzipped or not, in the encoding that its byte-order mark names. With `onTruncated`, gzip data may end early. */
export async function* decodeText(input: Bytes, onTruncated?: () => void): AsyncGenerator<string, void> {
  let bytes = await peekBytes(input, HEAD_BYTES);
  try {
    if (isGzip(bytes.head)) bytes = await peekBytes(gunzip(copies(bytes.all), onTruncated), HEAD_BYTES);
    const decoder = decoderFor(bytes.head);
    for await (const chunk of bytes.all)
      for (const piece of cutAtAscii(chunk)) yield decoder.decode(piece, { stream: true });
    yield decoder.decode();
  } finally {
    await bytes.close();
  }
}

/**
 * One character beyond Latin-1 makes V8 hold its whole string in two bytes a character, which is far slower to make and to
 * search. So the stretches of a chunk that are all ASCII become strings of their own.
 */
function* cutAtAscii(chunk: Buffer): Generator<Buffer, void, void> {
  if (isAscii(chunk)) return yield chunk;
  const isAsciiAt = (at: number): boolean => isAscii(chunk.subarray(at, at + STRETCH_BYTES));
  for (let start = 0, end = 0; start < chunk.length; start = end) {
    const isPlain = isAsciiAt(start);
    do end += STRETCH_BYTES;
    while (end < chunk.length && isAsciiAt(end) === isPlain);
    // The record that holds such a character must end in its piece, or it would be joined to the next.
    if (!isPlain) end += STRETCH_BYTES;
    yield chunk.subarray(start, end);
  }
}

export async function* gunzip(
  chunks: AsyncIterable<Buffer>,
  onTruncated?: () => void,
  chunkSize = CHUNK_SIZE,
): AsyncGenerator<Buffer> {
  const inflater = pipeline(chunks, createGunzip({ chunkSize }), () => {});
  try {
    yield* inflater as AsyncIterable<Buffer>;
  } catch (error) {
    // The error overtakes what was inflated and not yet taken.
    for (let rest; (rest = inflater.read() as Buffer | null);) yield rest;
    if (!onTruncated || (error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR') throw error;
    onTruncated();
  }
}

interface PeekedBytes {
  /** At least as long as was asked for, unless that is all there is. */
  head: Buffer;
  /** From the first byte on. */
  all: AsyncIterable<Buffer>;
  /** For when `all` is not read to its end. */
  close(): Promise<unknown>;
}

export async function peekBytes(input: Bytes, length: number): Promise<PeekedBytes> {
  const rest = Symbol.asyncIterator in input ? input[Symbol.asyncIterator]() : input[Symbol.iterator]();
  const next = async (): Promise<Buffer | undefined> => (await rest.next()).value as Buffer | undefined;
  let head = Buffer.alloc(0);
  for (let chunk; head.length < length && (chunk = await next());) head = Buffer.concat([head, chunk]);
  const close = async (): Promise<unknown> => rest.return?.();
  async function* all(): AsyncGenerator<Buffer> {
    try {
      for (let chunk: Buffer | undefined = head; chunk; chunk = await next()) yield chunk;
    } finally {
      await close();
    }
  }
  return { head, all: all(), close };
}

/** A stream reads ahead, so it must not be given a buffer that is used again. */
async function* copies(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

/** An input that gives no result at all. The message follows its name. */
export class InputError extends Error {
  readonly code = 'EINPUT';
}

/** Whether the input is at fault, and not this program. */
export function isReadError(error: unknown): error is Error {
  return error instanceof Error && 'code' in error;
}

/** Why an input could not be read, in words that follow its name. */
export function describeReadError(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return 'no such file';
  if (code === 'EEXIST') return 'exists already, and nothing is overwritten';
  if (code === 'EISDIR') return 'is a folder, not a file';
  if (code === 'EACCES' || code === 'EPERM') return 'permission denied';
  return code?.startsWith('Z_') ? `broken gzip data (${message})` : message;
}
