import { copyOf } from '../../model/text';

/** What a name becomes once the table is full. */
export const OVERFLOW_NAME = '(other)';
const MAX_NAME_CHARS = 320;

/** Gives each distinct string a number. Zero is the empty string. */
export class Names {
  private readonly ids = new Map<string, number>();
  private readonly names: string[] = [];
  hasOverflowed = false;

  constructor(readonly capacity: number) {
    this.idOf('');
    this.idOf(OVERFLOW_NAME);
  }

  get size(): number {
    return this.names.length;
  }

  idOf(text: string): number {
    const name = text.length > MAX_NAME_CHARS ? text.slice(0, MAX_NAME_CHARS) : text;
    const id = this.ids.get(name);
    if (id !== undefined) return id;
    if (this.names.length >= this.capacity) {
      this.hasOverflowed = true;
      return 1;
    }
    const copy = copyOf(name);
    this.ids.set(copy, this.names.length);
    return this.names.push(copy) - 1;
  }

  /** Undefined for a name that the log never gave. */
  find(name: string): number | undefined {
    return this.ids.get(name);
  }

  nameOf(id: number): string {
    return this.names[id];
  }
}

/** FNV-1a, never zero. Different audit IDs can collide, so a match is confirmed by time or by reading the text. */
export function hashOf(auditId: string, start = 0, end = auditId.length): number {
  if (start === end) return 0;
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ auditId.charCodeAt(at), 0x01000193);
  return (hash >>> 1) + 1;
}
