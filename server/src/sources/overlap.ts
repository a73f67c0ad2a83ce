// Bundles hold copies: the same file twice, a copy that was taken earlier, or the last lines of a file once more.
import type { Rereadable } from './input';

/** Every record has its microsecond, so this much text stands in no other process's log. */
const MARK_CHARS = 1024;

export interface Overlap {
  /** How much of the start of the later file is in the earlier one. */
  offset: number;
  line: number;
  /** The later file has nothing else. */
  isWhole: boolean;
}

/**
 * Undefined unless `later` starts inside `earlier`, and both are the same from there until one of them ends. The search costs a pass over
 * `earlier`, so a bundle's file of another node is only tested for being a whole copy.
 */
export async function findOverlap(earlier: Rereadable, later: Rereadable): Promise<Overlap | undefined> {
  const [ours, theirs] = [new TextQueue(earlier.read()), new TextQueue(later.read())];
  try {
    await theirs.fill(MARK_CHARS);
    const mark = theirs.text.slice(0, MARK_CHARS);
    await ours.fill(MARK_CHARS);
    // The earlier file can be shorter than the mark.
    while (!mark.startsWith(ours.text) && !ours.text.includes(mark)) {
      if (earlier.node !== later.node && !later.isNamed) return undefined;
      ours.text = ours.text.slice(-MARK_CHARS);
      if (!(await ours.fill(ours.text.length + 1))) return undefined;
    }
    ours.text = ours.text.slice(Math.max(0, ours.text.indexOf(mark)));

    const overlap = { offset: 0, line: 0 };
    while ((await ours.fill(1)) && (await theirs.fill(1))) {
      const shared = ours.text.slice(0, theirs.text.length);
      if (!theirs.text.startsWith(shared)) return undefined;
      overlap.offset += shared.length;
      overlap.line += shared.split('\n').length - 1;
      for (const queue of [ours, theirs]) queue.text = queue.text.slice(shared.length);
    }
    return { ...overlap, isWhole: !(await theirs.fill(1)) };
  } finally {
    await Promise.all([ours.close(), theirs.close()]);
  }
}

class TextQueue {
  text = '';

  constructor(private readonly chunks: AsyncGenerator<string, void>) {}

  /** False if the text ends before it is this long. */
  async fill(chars: number): Promise<boolean> {
    while (this.text.length < chars) {
      const next = await this.chunks.next();
      if (next.done) return false;
      this.text += next.value;
    }
    return true;
  }

  async close(): Promise<void> {
    await this.chunks.return();
  }
}
