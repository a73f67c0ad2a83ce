import { closeSync, realpathSync } from 'node:fs';
import { withLineFeeds } from '../common/strings';
import type { Work } from '../common/work';
import { HEAD_BYTES, isGzip, openFile, readChunks } from './bytes';
import { CHUNK_SIZE } from './feed';
import { FileText } from './file-text';
import { isPipe, type LogFile } from './input';
import { Spool } from './temporary';

/**
 * The text of one file of a case, kept readable as it passes by. It is read back from the file itself while that is
 * plain UTF-8, and otherwise from a copy.
 */
export class KeptText {
  readonly path: string;
  readonly text: FileText;
  /** An editor can open `path`: it is neither inside an archive nor gzipped. */
  readonly isOnDisk: boolean;
  private readonly descriptor: number | undefined;
  private spool: Spool | undefined;
  private bytes = 0;
  private line = 0;
  private lineOffset = 0;
  /** It may be the first half of a CRLF. */
  private endsInReturn = false;

  constructor({ path, diskPath }: LogFile) {
    this.path = path;
    this.descriptor = isPipe(diskPath) ? undefined : openFile(diskPath).descriptor;
    const [head] = this.descriptor === undefined ? [] : readChunks(this.descriptor, 0, HEAD_BYTES);
    const isPlain = head !== undefined && !isGzip(head);
    this.isOnDisk = isPlain && isSameFile(path, diskPath);
    // Every byte-order mark starts above ASCII.
    if (!isPlain || head[0] >= 0x80) this.spool = new Spool();
    this.text = new FileText(this.spool?.descriptor ?? this.descriptor!, 0);
  }

  *add(chunk: string): Work<void> {
    if (chunk === '') return;
    // A byte that is no UTF-8 has become a character of three, so the file's bytes can no longer be counted.
    if (!this.spool && chunk.includes('\ufffd')) yield* this.moveToSpool();
    this.spool?.write(chunk);
    this.countLines(chunk);
    this.text.extend((this.bytes += Buffer.byteLength(chunk)), this.text.length + chunk.length);
    if (!this.endsInReturn) this.text.addCheckpoint(this.bytes, { line: this.line, lineOffset: this.lineOffset });
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.spool?.close();
  }

  private countLines(chunk: string): void {
    const start = this.text.length - Number(this.endsInReturn);
    const whole = this.endsInReturn ? `\r${chunk}` : chunk;
    this.endsInReturn = whole.endsWith('\r');
    const text = withLineFeeds(this.endsInReturn ? whole.slice(0, -1) : whole);
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
      this.line++;
      this.lineOffset = start + at + 1;
    }
  }

  private *moveToSpool(): Work<void> {
    const spool = (this.spool = new Spool());
    const decoder = new TextDecoder();
    for (let at = 0; at < this.bytes; at += CHUNK_SIZE) {
      for (const bytes of readChunks(this.text.descriptor, at, Math.min(this.bytes, at + CHUNK_SIZE)))
        spool.write(decoder.decode(bytes, { stream: true }));
      yield;
    }
    this.text.descriptor = spool.descriptor;
  }
}

function isSameFile(path: string, diskPath: string): boolean {
  try {
    return realpathSync(path) === realpathSync(diskPath);
  } catch {
    return false;
  }
}
