// Trace fields are `key:value` joined by commas, with no quoting at all, and several values are the client's own text.
import type { Fields } from '../model/trace';

const NEXT_KEY = /,(?=[A-Za-z][\w-]{0,40}:)/g;
const KEY = /[A-Za-z][\w-]{0,40}:/y;

/**
 * For values that can hold anything: the keys that can follow, in any version. The value runs to the first of them
 * that is there. An empty list means that it runs to the end.
 */
const FOLLOWERS = new Map<string, string[]>([
  ['accept', ['audit-id', 'protocol']],
  ['name', ['subresource', 'event-count']],
  ['url', ['user-agent', 'protocol']],
  ['user-agent', ['verb', 'audit-id', 'client']],
  ['key', ['type', 'resourceVersion', 'resource-version']],
  ['err', []],
  ['error', []],
  ['encoder', []],
  ['detail', []],
]);

export const NO_FIELDS: Fields = { text: '', get: () => undefined, all: () => new Map() };

export function fieldsOf(text: string, from: number, to: number): Fields {
  return to > from ? new LazyFields(text.slice(from, to)) : NO_FIELDS;
}

class LazyFields implements Fields {
  private values: Map<string, string> | undefined;

  constructor(readonly text: string) {}

  get(key: string): string | undefined {
    return this.all().get(key);
  }

  all(): ReadonlyMap<string, string> {
    return (this.values ??= splitFields(this.text));
  }
}

function splitFields(text: string): Map<string, string> {
  const values = new Map<string, string>();
  for (let at = 0; at < text.length;) {
    KEY.lastIndex = at;
    const valueStart = KEY.test(text) ? KEY.lastIndex : at;
    const key = text.slice(at, Math.max(at, valueStart - 1));
    const isRepeat = values.has(key);
    const end = endOfValue(text, isRepeat ? '' : key, valueStart, at === 0);
    if (!isRepeat) values.set(key, text.slice(valueStart, end));
    at = end + 1;
  }
  return values;
}

function endOfValue(text: string, key: string, from: number, isFirstField: boolean): number {
  const followers = FOLLOWERS.get(key);
  if (followers?.length === 0) return text.length;
  for (const follower of followers ?? []) {
    // Only the server's own fields come after these two, so the last match is the real one.
    const isLastWord = key === 'user-agent' || (key === 'accept' && !isFirstField);
    if (key === 'user-agent' && follower === 'verb' && text.startsWith('url:')) continue;
    if (key === 'accept' && follower === 'audit-id' && !isFirstField) continue;
    const at = isLastWord ? text.lastIndexOf(`,${follower}:`) : findFollower(text, follower, from);
    if (at >= from) return at;
  }
  NEXT_KEY.lastIndex = from;
  return NEXT_KEY.exec(text)?.index ?? text.length;
}

function findFollower(text: string, follower: string, from: number): number {
  // An Accept header can name the next key, so the key after that must fit too.
  if (follower === 'audit-id') {
    const pattern = /,audit-id:[^,]*,client:/g;
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    if (match) return match.index;
  }
  return text.indexOf(`,${follower}:`, from);
}
