// An answer must fit in a chat, whatever the log holds.
import { withoutCredentials } from '../common/credentials/mask';
import { toJson } from '../export/json';

/** Of the list in an answer: about 3,000 tokens. */
const MAX_PAGE_CHARS = 10_000;
const MAX_TEXT_CHARS = 600;
const MAX_NESTED_ITEMS = 20;

export interface Paging {
  offset: number;
  limit: number;
}

export interface Page<Item> {
  total: number;
  /** Null on the last page. */
  nextOffset: number | null;
  items: Item[];
}

/** Fewer than `limit` items if they are large, but always one. */
export function pageOf<Item>(total: number, { offset, limit }: Paging, itemAt: (position: number) => Item): Page<Item> {
  const items: Item[] = [];
  let chars = 0;
  for (let position = offset; position < Math.min(total, offset + limit); position++) {
    const item = itemAt(position);
    chars += toJson(item).length;
    if (chars > MAX_PAGE_CHARS && items.length > 0) break;
    items.push(item);
  }
  return { total, nextOffset: offset + items.length < total ? offset + items.length : null, items };
}

export function clip(logText: string, mostChars = MAX_TEXT_CHARS): string {
  // Half a credential can no longer be told.
  const text = withoutCredentials(logText);
  return text.length > mostChars ? `${text.slice(0, mostChars)}… [${text.length - mostChars} more characters]` : text;
}

/** A copy in which no text or list is long, and no field is null. */
export function small(value: object): Record<string, unknown> {
  const shorten = (_: string, part: unknown): unknown => {
    if (Array.isArray(part) && part.length > MAX_NESTED_ITEMS)
      return [...(part as unknown[]).slice(0, MAX_NESTED_ITEMS), `and ${part.length - MAX_NESTED_ITEMS} more`];
    return typeof part === 'string' ? clip(part) : (part ?? undefined);
  };
  return JSON.parse(JSON.stringify(value, shorten)) as Record<string, unknown>;
}
