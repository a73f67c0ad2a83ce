import { createReadStream } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { fromRandomAccessReaderPromise, getFileNameLowLevel, RandomAccessReader } from 'yauzl';
import type { ArchiveMember } from './member';
import type { Allowance } from './limits';

const READ_AHEAD_BYTES = 262_144;
const FILE_TYPE = 0o170000;
const LINK = 0o120000;

/** yauzl reads the index with two calls for each member, which for 20,000 of them takes seconds. */
class ReadAhead extends RandomAccessReader {
  private start = 0;
  private window = Buffer.alloc(0);

  constructor(
    private readonly diskPath: string,
    private readonly file: FileHandle,
  ) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.diskPath, { start, end: end - 1 });
  }

  override read(
    into: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytesRead?: number) => void,
  ): void {
    this.bytesAt(position, length).then((bytes) => done(null, bytes.copy(into, offset)), done);
  }

  private async bytesAt(position: number, length: number): Promise<Buffer> {
    if (position < this.start || position + length > this.start + this.window.length) {
      const buffer = Buffer.allocUnsafe(Math.max(length, READ_AHEAD_BYTES));
      const { bytesRead } = await this.file.read({ buffer, position });
      [this.start, this.window] = [position, buffer.subarray(0, bytesRead)];
    }
    return this.window.subarray(position - this.start, position - this.start + length);
  }
}

/** Only the members that are opened are unpacked, and so only they count against the allowance. */
export async function* membersOfZip(diskPath: string, allowance: Allowance): AsyncGenerator<ArchiveMember, void, void> {
  const file = await open(diskPath);
  try {
    // With `decodeStrings`, one member called `../x` would fail the whole archive.
    const zip = await fromRandomAccessReaderPromise(new ReadAhead(diskPath, file), (await file.stat()).size, {
      decodeStrings: false,
    });
    for await (const entry of zip.eachEntry()) {
      const path = getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
      const open = (): Promise<Readable> => {
        if (entry.isEncrypted()) throw Object.assign(new Error('is encrypted'), { code: 'EPACKED' });
        allowance.addExpanded(entry.uncompressedSize);
        return zip.openReadStreamPromise(entry);
      };
      const isLink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK;
      if (!path.endsWith('/')) yield isLink ? { path } : { path, open };
    }
  } finally {
    await file.close();
  }
}
