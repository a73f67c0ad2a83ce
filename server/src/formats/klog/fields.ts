// Trace fields are `key:value` joined by commas, with no quoting at all, and several values are the client's own text.
import { matchesAt } from '../../common/strings';
import type { Fields } from '../../model/trace';

const NEXT_KEY = /,(?=[A-Za-z][\w-]{0,40}:)/g;
const AUDIT_ID_AND_CLIENT = /,audit-id:[^,]*,client:/g;
const KEY = /[A-Za-z][\w-]{0,40}:/y;

/**
 * For values that can hold anything: the keys that can follow, in any version. The value runs to the first of them
 * that is there. An empty list means that it runs to the end.
 */
const FREE_TEXT = Object.entries({
  accept: [',audit-id:', ',protocol:'],
  name: [',subresource:', ',event-count:'],
  url: [',user-agent:', ',protocol:'],
  'user-agent': [',verb:', ',audit-id:', ',client:'],
  key: [',type:', ',resourceVersion:', ',resource-version:'],
  err: [],
  error: [],
  encoder: [],
  detail: [],
});
const FREE_KEYS = FREE_TEXT.map(([key]) => key);

const NO_PAIRS: string[] = [];

export const NO_FIELDS: Fields = { text: '', get: () => undefined, all: () => new Map() };

export function fieldsOf(text: string, from: number, to: number): Fields {
  return to > from ? new LazyFields(text.slice(from, to)) : NO_FIELDS;
}

/** Of two equal keys the first counts. */
class LazyFields implements Fields {
  constructor(readonly text: string) {}

  get(key: string): string | undefined {
    const pairs = this.text.includes(key) ? splitFields(this.text, key) : NO_PAIRS;
    return pairs.length > 0 && pairs[pairs.length - 2] === key ? pairs[pairs.length - 1] : undefined;
  }

  all(): ReadonlyMap<string, string> {
    const pairs = splitFields(this.text);
    const values = new Map<string, string>();
    for (let at = 0; at < pairs.length; at += 2) if (!values.has(pairs[at])) values.set(pairs[at], pairs[at + 1]);
    return values;
  }
}

/** Comparing strings is a call, and most keys differ in length. */
function isKey(text: string, key: string): boolean {
  return text.length === key.length && text === key;
}

/** Each key followed by its value, as far as `lastKey`. */
function splitFields(text: string, lastKey?: string): string[] {
  const pairs: string[] = [];
  /** A bit for each of the free keys. */
  let seen = 0;
  for (let at = 0; at < text.length;) {
    const valueStart = matchesAt(KEY, text, at) ? KEY.lastIndex : at;
    const key = text.slice(at, Math.max(at, valueStart - 1));
    let free = FREE_KEYS.length - 1;
    while (free >= 0 && !isKey(key, FREE_KEYS[free])) free--;
    // A key that comes again is only part of some client's text.
    const isFree = free >= 0 && (seen & (1 << free)) === 0;
    if (isFree) seen |= 1 << free;
    const end = isFree ? endOfFreeText(text, FREE_TEXT[free], valueStart, at === 0) : endOfValue(text, valueStart);
    pairs.push(key, text.slice(valueStart, end));
    if (lastKey !== undefined && isKey(key, lastKey)) break;
    at = end + 1;
  }
  return pairs;
}

function endOfValue(text: string, from: number): number {
  NEXT_KEY.lastIndex = from;
  return NEXT_KEY.test(text) ? NEXT_KEY.lastIndex - 1 : text.length;
}

function endOfFreeText(
  text: string,
  [key, followers]: [string, string[]],
  from: number,
  isFirstField: boolean,
): number {
  if (followers.length === 0) return text.length;
  for (const follower of followers) {
    // Only the server's own fields come after these two, so the last match is the real one.
    const isLastWord = key === 'user-agent' || (key === 'accept' && !isFirstField);
    if (key === 'user-agent' && follower === ',verb:' && text.startsWith('url:')) continue;
    if (key === 'accept' && follower === ',audit-id:' && !isFirstField) continue;
    const at = isLastWord ? text.lastIndexOf(follower) : findFollower(text, follower, from);
    if (at >= from) return at;
  }
  return endOfValue(text, from);
}

function findFollower(text: string, follower: string, from: number): number {
  // An Accept header can name the next key, so the key after that must fit too.
  if (follower === ',audit-id:') {
    AUDIT_ID_AND_CLIENT.lastIndex = from;
    const match = AUDIT_ID_AND_CLIENT.exec(text);
    if (match) return match.index;
  }
  return text.indexOf(follower, from);
}
