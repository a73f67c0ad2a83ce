// Which kind of archive a file is, by its content: CI's must-gather.tar is gzipped. Each library is loaded when it is needed.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { gunzip, InputError, isGzip, peekBytes } from '../bytes';
import type { Allowance } from './limits';
import type { ArchiveMember } from './member';

export type ArchiveKind = 'tar' | 'tar.gz' | 'xz' | 'zip' | 'zstd' | 'bzip2' | '7z' | 'rar';

const MAGIC: [ArchiveKind, RegExp][] = [
  ['zip', /^504b0(?:304|506)/],
  ['xz', /^fd377a585a00/],
  ['zstd', /^28b52ffd/],
  ['bzip2', /^425a683.314159/],
  ['7z', /^377abcaf271c/],
  ['rar', /^526172211a07/],
];
const TAR_HEADER_BYTES = 512;
/** Enough gzip for a tar header to come out of it. */
const MAGIC_BYTES = 2048;
const CHUNK_BYTES = 262_144;

function isTar(head: Buffer): boolean {
  return /^ustar(?:\0| {2}\0)/.test(head.toString('latin1', 257, 265));
}

export async function archiveKindOf(diskPath: string): Promise<ArchiveKind | undefined> {
  const { head, all } = await peekBytes(createReadStream(diskPath, { end: MAGIC_BYTES }), Infinity);
  if (!isGzip(head))
    return isTar(head) ? 'tar' : MAGIC.find(([, magic]) => magic.test(head.toString('hex', 0, 8)))?.[0];
  const unpacked = await peekBytes(gunzip(all), TAR_HEADER_BYTES).catch(() => undefined);
  await unpacked?.close();
  return unpacked && isTar(unpacked.head) ? 'tar.gz' : undefined;
}

/** The files and links in an archive, up to any damage, at which it throws. A single file in xz has an empty path. */
export async function* membersOfArchive(
  diskPath: string,
  kind: ArchiveKind,
  allowance: Allowance,
  signal: AbortSignal | undefined,
  onRead: (reachedBytes: number) => void,
): AsyncGenerator<ArchiveMember, void, void> {
  if (kind === 'zip') return yield* (await import('./zip')).membersOfZip(diskPath, allowance);
  if (kind !== 'xz' && !kind.startsWith('tar'))
    throw new InputError(`is packed with ${kind}, which is not read; unpack it first`);

  const file = createReadStream(diskPath, { highWaterMark: CHUNK_BYTES, signal });
  const unpacked = kind === 'xz' ? await unxz(file) : kind === 'tar' ? file : gunzip(file, undefined, CHUNK_BYTES);
  try {
    const { head, all } = await peekBytes(unpacked, TAR_HEADER_BYTES);
    if (isTar(head)) yield* membersOfTar(all, allowance, () => onRead(file.bytesRead));
    else yield { path: '', open: () => Promise.resolve(counted(all, allowance)) };
  } finally {
    if (unpacked instanceof Readable) unpacked.destroy();
    file.destroy();
  }
}

/** tar-stream takes a cut between two members for the end, and at a cut inside one drops what it has buffered of it. */
async function* membersOfTar(
  bytes: AsyncIterable<Buffer>,
  allowance: Allowance,
  onRead: () => void,
): AsyncGenerator<ArchiveMember, void, void> {
  // With this mark every write waits until it is parsed, so `last` is the member in which the bytes end.
  const entries = (await import('tar-stream')).extract({ highWaterMark: 1 });
  const input = entries as unknown as NodeJS.WritableStream;
  let last = { endByte: 0, end: (): unknown => undefined };
  entries.on('entry', (header, entry) => {
    const { byteOffset, size } = header as unknown as { byteOffset: number; size: number };
    last = { endByte: byteOffset + size, end: () => entry.push(null) };
  });
  let isCut = false;
  let damage: unknown;
  void (async () => {
    let length = 0;
    try {
      for await (const chunk of bytes) {
        length += chunk.length;
        if (!input.write(chunk)) await once(input, 'drain');
        onRead();
      }
    } catch (error) {
      damage = error;
    }
    // A whole archive ends in blocks of zeros.
    if (length < last.endByte + TAR_HEADER_BYTES) damage ??= new Error('The archive is cut off.');
    isCut = length < last.endByte;
    if (isCut) last.end();
    // tar itself does not mind if the last of those blocks is short.
    else input.end(Buffer.alloc((TAR_HEADER_BYTES - (length % TAR_HEADER_BYTES)) % TAR_HEADER_BYTES));
  })();
  for await (const entry of entries) {
    const { name, size, type } = entry.header;
    allowance.addExpanded(size + TAR_HEADER_BYTES);
    // Leaving a loop over the entry itself would end the whole archive.
    const chunks = entry[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
    const open = (): Promise<AsyncIterable<Buffer>> =>
      Promise.resolve({ [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) });
    if (type === 'directory') allowance.addMember();
    else yield type === 'file' ? { path: name, open } : { path: name };
    while (!(await chunks.next()).done);
    if (isCut) break;
  }
  if (damage) throw damage as Error;
}

async function unxz(file: Readable): Promise<Readable> {
  const { XzReadableStream } = await import('xz-decompress');
  return Readable.fromWeb(new XzReadableStream(Readable.toWeb(file) as ReadableStream<Uint8Array>));
}

/** For bytes whose size nothing declares. */
async function* counted(bytes: AsyncIterable<Buffer>, allowance: Allowance): AsyncGenerator<Buffer> {
  for await (const chunk of bytes) {
    allowance.addExpanded(chunk.length);
    yield chunk;
  }
}
