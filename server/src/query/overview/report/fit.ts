// Ways to keep a part of the report within its share of the size.
import { toJson } from '../../../export/json';

/** Fit to stand in a script element, which only a `<` could end. */
export function embeddedJson(value: unknown): string {
  return toJson(value).replaceAll('<', '\\u003c');
}

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(embeddedJson(value));
}

/** Lowers `most` until what `make` gives is small enough, which it must be at zero. */
export function shrinkToFit<Part>(bytes: number, most: number, make: (most: number) => Part): Part {
  for (;;) {
    const part = make(most);
    const size = bytesOf(part);
    if (size <= bytes || most === 0) return part;
    most = Math.floor(most * Math.min(0.9, bytes / size));
  }
}

/** What `make` gives for the first keys, as far as there is room. */
export function takeWhileFits<Key, Item>(bytes: number, keys: Iterable<Key>, make: (key: Key) => Item | null): Item[] {
  const items: Item[] = [];
  for (const key of keys) {
    const item = make(key);
    if (item === null) continue;
    if ((bytes -= bytesOf(item) + 1) < 0) break;
    items.push(item);
  }
  return items;
}

/** The first of each list, then the second of each, and so on, each item once. */
export function inTurns<Item>(lists: Item[][]): Item[] {
  const longest = lists.reduce((most, { length }) => Math.max(most, length), 0);
  const turns = Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1)));
  return [...new Set(turns.flat())];
}
