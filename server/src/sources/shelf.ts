import { readSync } from 'node:fs';
import { createTable } from '../common/table';
import { Spool } from './temporary';

const BLOCK_CHARS = 256 * 1024;
/** Most queries stay below this, and then touch no disk. */
const MAX_CHARS_IN_MEMORY = 8 * 1024 * 1024;

/** Plain values that are put aside for later, however many. Each comes back as a copy. */
export class Shelf<Value> {
  private spool: Spool | undefined;
  /** Where each value ends that is in the spool. The later ones are in `texts`. */
  private readonly ends = createTable({ byte: Float64Array });
  private texts: string[] = [];
  private chars = 0;

  /** Returns its number. */
  add(value: Value): number {
    const text = JSON.stringify(value);
    this.texts.push(text);
    this.chars += text.length;
    if (this.chars > (this.spool ? BLOCK_CHARS : MAX_CHARS_IN_MEMORY)) this.spill((this.spool ??= new Spool()));
    return this.ends.length + this.texts.length - 1;
  }

  get(number: number): Value {
    const { spool, ends } = this;
    if (!spool || number >= ends.length) return JSON.parse(this.texts[number - ends.length]) as Value;
    const start = number === 0 ? 0 : ends.byte[number - 1];
    const bytes = Buffer.allocUnsafe(ends.byte[number] - start);
    readSync(spool.descriptor, bytes, 0, bytes.length, start);
    return JSON.parse(bytes.toString()) as Value;
  }

  close(): void {
    this.spool?.close();
  }

  private spill(spool: Spool): void {
    let byte = spool.bytes;
    for (const text of this.texts) {
      const row = this.ends.addRow();
      this.ends.byte[row] = byte += Buffer.byteLength(text);
    }
    spool.write(this.texts.join(''));
    [this.texts, this.chars] = [[], 0];
  }
}
