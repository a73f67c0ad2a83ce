import { copyOf } from '../common/strings';

/** What a name becomes once the table is full. */
export const OVERFLOW_NAME = '(other)';
export const OVERFLOW_ID = 1;

/** Gives each distinct string a number. Zero is the empty string. */
export class Names {
  static readonly MAX_CHARS = 320;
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

  /** By number. */
  get all(): readonly string[] {
    return this.names;
  }

  idOf(text: string): number {
    const name = text.length > Names.MAX_CHARS ? text.slice(0, Names.MAX_CHARS) : text;
    const id = this.ids.get(name);
    if (id !== undefined) return id;
    if (this.names.length >= this.capacity) {
      this.hasOverflowed = true;
      return OVERFLOW_ID;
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
