import { closeSync, fstatSync, type Stats } from 'node:fs';
import { decoderFor, decodeText, HEAD_BYTES, isGzip, openFile, readChunks, readChunksInBackground } from './bytes';
import { LogFeed } from './feed';
import { FileText } from './file-text';
import type { Pace } from './pace';
import { Spool } from './temporary';

/** This much of the start and of the end of what was read must still be there, or the file was rewritten. */
export const FINGERPRINT_BYTES = 1024;
const UTF8_BOM = Buffer.from('\ufeff');

/** One file on disk, from its first byte to wherever reading has got. A rotated or truncated file needs a new one. */
export class FileReading {
  readonly feed = new LogFeed({ forEditor: false });
  readonly text: FileText;
  private descriptor: number;
  private stats: Stats;
  private readonly head: Buffer;
  private readonly decoder: ReturnType<typeof decoderFor>;
  /** Text that cannot be read back from the file as UTF-8 is copied here. */
  private readonly spool: Spool | undefined;
  private bytesRead = 0;
  /** As they were read. The file may have been rewritten by the time that a pass ends. */
  private firstBytes: Buffer = Buffer.alloc(0);
  private lastBytes: Buffer = Buffer.alloc(0);

  constructor(private readonly path: string) {
    this.feed.beginFile({ path });
    ({ descriptor: this.descriptor, stats: this.stats } = openFile(path));
    try {
      this.head = bytesAt(this.descriptor, 0, HEAD_BYTES);
      this.decoder = decoderFor(this.head);
      if (isGzip(this.head) || this.decoder.encoding !== 'utf-8') this.spool = new Spool();
    } catch (error) {
      closeSync(this.descriptor);
      throw error;
    }
    this.text = this.spool
      ? new FileText(this.spool.descriptor, 0)
      : new FileText(this.descriptor, this.head.equals(UTF8_BOM) ? UTF8_BOM.length : 0);
  }

  get isCompressed(): boolean {
    return isGzip(this.head);
  }

  /**
   * What became of the file. It is the `same` if the path holds what was read, with at most something added at its end.
   * That may be a copy, as rsync leaves one, and reading then goes on in the copy.
   */
  fate(): 'same' | 'rewritten' | 'renamed' {
    const { descriptor, stats } = openFile(this.path);
    let spare = descriptor;
    try {
      if (!this.isContinuedIn(descriptor, stats)) return stats.ino === this.stats.ino ? 'rewritten' : 'renamed';
      [spare, this.descriptor, this.stats] = [this.descriptor, descriptor, stats];
      if (!this.spool) this.text.descriptor = descriptor;
      return 'same';
    } finally {
      closeSync(spare);
    }
  }

  async readToEnd(pace: Pace, onProgress: (fraction: number) => void): Promise<void> {
    const { size } = fstatSync(this.descriptor);
    let position = this.bytesRead;
    const pause = (): Promise<void> => {
      onProgress(position / size);
      return pace.pause();
    };
    const chunks = readChunksInBackground(this.descriptor, position, size, (reached) => (position = reached));

    if (isGzip(this.head)) {
      if (position === size) return;
      for await (const text of decodeText(chunks, () => this.feed.noteTruncation())) {
        this.push(text, false);
        if (pace.isDue) await pause();
      }
      this.bytesRead = position;
      return;
    }
    for await (const chunk of chunks) {
      this.bytesRead = position;
      this.keepFingerprint(chunk);
      this.push(this.decoder.decode(chunk, { stream: true }), chunk[chunk.length - 1] < 0x80);
      if (pace.isDue) await pause();
    }
  }

  close(): void {
    closeSync(this.descriptor);
    this.spool?.close();
  }

  private push(text: string, endsBetweenCharacters: boolean): void {
    const { feed, spool } = this;
    feed.push(text);
    spool?.write(text);
    const bytes = spool ? spool.bytes : this.bytesRead;
    this.text.extend(bytes, feed.length);
    if ((spool || endsBetweenCharacters) && text !== '' && !text.endsWith('\r'))
      this.text.addCheckpoint(bytes, feed.position);
  }

  private keepFingerprint(chunk: Buffer): void {
    this.firstBytes = Buffer.concat([this.firstBytes, chunk], Math.min(FINGERPRINT_BYTES, this.bytesRead));
    this.lastBytes = Buffer.concat([this.lastBytes, chunk.subarray(-FINGERPRINT_BYTES)]).subarray(-FINGERPRINT_BYTES);
  }

  private isContinuedIn(descriptor: number, { size, mtimeMs }: Stats): boolean {
    // Its first bytes decide how it is read, and it had too few.
    if (this.head.length < HEAD_BYTES) return bytesAt(descriptor, 0, HEAD_BYTES).equals(this.head);
    if (size < this.bytesRead) return false;
    if (isGzip(this.head)) return size === this.bytesRead && mtimeMs === this.stats.mtimeMs;
    const has = (start: number, bytes: Buffer): boolean => bytesAt(descriptor, start, bytes.length).equals(bytes);
    return has(0, this.firstBytes) && has(this.bytesRead - this.lastBytes.length, this.lastBytes);
  }
}

export function bytesAt(descriptor: number, start: number, length: number): Buffer {
  return Buffer.concat([...readChunks(descriptor, start, start + length)]);
}
