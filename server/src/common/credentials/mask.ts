// Takes the credentials out of log text. Names stay.
import { type Edit, PlainView } from '../plain-view';
import { matchesAt } from '../strings';
import { type Extent, PLACES, SECRET_KEY } from './places';
import { findDocument, findInner, findStringsOfDiff, findValue, type Span } from './values';

export const REMOVED = 'REMOVED';

const HINTS = new Map(PLACES.map(({ hint }) => [hint.source, new RegExp(hint, 'i')]));
const ANY_HINT = new RegExp([...HINTS.keys()].join('|'), 'i');

/** The API's own parameters, which say what was asked for. A `continue` token holds an object's key. */
const API_PARAMETER =
  /^(?:limit|watch|timeout(?:Seconds)?|resourceVersion(?:Match)?|allowWatchBookmarks|sendInitialEvents|(?:label|field)Selector|dryRun|force|field(?:Manager|Validation)|propagationPolicy|gracePeriodSeconds|includeObject|pretty|container|follow|previous|tailLines|limitBytes|since(?:Seconds|Time)|timestamps|std(?:in|out|err)|tty|input|output|error|verbose|exclude|ports?)$/;
/** A trace goes on with its next field, and a sentence with its punctuation. */
const QUERY = /[^\s"]*?(?=,(?:user-agent|verb|client):|[:,.;)\]'`]{0,8}(?:[\s"]|$))/y;
const PARAMETER = /(?<=^|&)(?:([^=&]*)=)?([^&]+)/g;
/** An audit ID is the client's choice, and what follows an issuer's `#` is a user. */
const BEFORE_ID = /(?<=#|audit-?id\W{1,3})/iy;
const URL_PATH = /(?:(?!:\/\/)[^\s"?,]){0,2000}/y;
const KEY_IN_PATH =
  /(?<=[/:=])(?=[\w-]{0,99}\d)(?:(?![a-z\d]+(?:-[a-z\d]+)+(?<![\da-f]{12})(?![\w-]))[\w-]{20,}|(?=[\w-]{0,20}[A-Z])[\w-]{8,}|(?=(?:[a-z]{0,20}\d){3})[a-z\d]{12,}(?![\w.-])|(?<=\/(?:token|key|secret|auth)\/)[\w.-]+)/g;
const SMALL_WORD_IN_PATH = /(?<=[/:=])[a-z\d]{12,}(?![\w.-])/g;
const SENTENCE_CHARS_BEFORE = 50;
const REST_OF_SENTENCE = /.{0,80}[^\s"]{0,200}/y;
/** Not part of a path. */
const WORD = /(?<=[\s"'=([]|[A-Za-z\d]:(?<!sha256:))[A-Za-z\d][\w.~!@#$%^&*+-]{7,}={0,2}(?=[\s"',;)\]]|: |$)/g;
/** Each line of a key can have a collector's prefix, and the last is too short to be known by itself. */
const PEM_LINE = /(?<![\w.-])(?:[A-Za-z\d+/]{16,}={0,2}(?![\w.:=-]|":)|[A-Za-z\d+/]+={0,2}(?=["\s]{0,9}$|\n[^\n]*$))/g;

const BODY_COLUMN =
  /(?:(?:request|response)_?Object|protoPayload\.(?:request|response))(?![a-z])|[._]extra(?![a-z])|patch[._]webhook/i;

/** A large report says the same few keys, names and sentences over and over. */
const MAX_KNOWN_STRINGS = 4096;
const MAX_KNOWN_CHARS = 200;
const [knownKeys, knownTexts] = [new Map<string, boolean>(), new Map<string, string>()];

/** Every string in it is masked, so a field that is added later needs no thought. */
export function jsonWithoutCredentials(value: unknown): string {
  return JSON.stringify(masked('', value));
}

/** The value itself if nothing in it changes. A replacer would slow `JSON.stringify` down threefold. */
function masked(key: string, value: unknown): unknown {
  if (typeof value === 'string')
    return value !== '' && recall(knownKeys, key, isSecretKey)
      ? REMOVED
      : recall(knownTexts, value, withoutCredentials);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => masked('', item));
    return items.every((item, at) => Object.is(item, value[at])) ? value : items;
  }
  let copy = value as Record<string, unknown>;
  for (const name in copy) {
    const member = masked(name, copy[name]);
    if (!Object.is(member, copy[name])) copy = { ...copy, [name]: member };
  }
  return copy;
}

function recall<Result>(known: Map<string, Result>, text: string, work: (text: string) => Result): Result {
  if (text.length > MAX_KNOWN_CHARS) return work(text);
  let result = known.get(text);
  if (result === undefined) {
    if (known.size >= MAX_KNOWN_STRINGS) known.clear();
    known.set(text, (result = work(text)));
  }
  return result;
}

/** An annotation's key can end in `authorization`. */
function isSecretKey(key: string): boolean {
  return SECRET_KEY.test(key) && !key.includes('/');
}

/** In a table a value has no key beside it, and only the heading says what it is. */
export function isSecretColumn(heading: string): boolean {
  return BODY_COLUMN.test(heading) || isSecretKey(heading);
}

/** The text may be in any wrapper, which stays whole. No line break is lost, and a second call changes nothing more. */
export function withoutCredentials(text: string): string {
  if (!ANY_HINT.test(text)) return text;
  const found = new Set([...HINTS].flatMap(([source, hint]) => (hint.test(text) ? source : [])));
  const view = new PlainView(text);
  const edits: Edit[] = [];
  for (const { hint, pattern, extent } of PLACES) {
    if (!found.has(hint.source)) continue;
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(view.text));)
      for (const { start, end } of secretsAt(view, match, extent)) {
        if (end <= start) continue;
        // A number in JSON must stay one.
        const isBareInJson = /": ?$/.test(match[0]) && start === match.index + match[0].length;
        edits.push({ start, end, text: isBareInJson ? '0' : REMOVED });
        pattern.lastIndex = Math.max(pattern.lastIndex, end);
      }
  }
  return edits.length === 0 ? text : view.edited(edits);
}

function secretsAt(view: PlainView, match: RegExpExecArray, extent: Extent): Span[] {
  const end = match.index + match[0].length;
  const read = (pattern: RegExp): string => ((pattern.lastIndex = end), pattern.exec(view.text)?.[0] ?? '');
  switch (extent) {
    case 'value':
      return [findValue(view, end)];
    case 'inner':
      return [findInner(view, end - 1)];
    case 'diff':
      return findStringsOfDiff(view, end);
    case 'document':
      return findDocument(view, end);
    case 'group':
      return [{ start: end - match[match.length - 1].length, end }];
    case 'query':
      return spansOf(read(QUERY), end, PARAMETER, ([, name, value]) => !API_PARAMETER.test(name ?? value));
    case 'url-path': {
      const path = read(URL_PATH);
      return [
        ...spansOf(path, end, KEY_IN_PATH, () => true),
        ...spansOf(path, end, SMALL_WORD_IN_PATH, ([word]) => isUnpronounceable(word)),
      ];
    }
    case 'sentence': {
      const from = Math.max(0, match.index - SENTENCE_CHARS_BEFORE);
      const before = view.text.slice(from, match.index).replace(/^[^]*\n/, '');
      const after = read(REST_OF_SENTENCE);
      return spansOf(before + match[0] + after, match.index - before.length, WORD, ([word]) => isLikePassword(word));
    }
    case 'pem':
      return spansOf(match[0], match.index, PEM_LINE, ({ index }) => index > match[0].indexOf('-----', 5));
    case 'random': {
      const [run, start] = [match[1], end - match[1].length];
      if (matchesAt(BEFORE_ID, view.text, start)) return [];
      return isRandom(run) ? [{ start, end }] : spansOf(run, start, /[A-Za-z\d+]{24,}/g, ([piece]) => isRandom(piece));
    }
  }
}

/** Of the pattern's last group in `text`, which stands at `offset`. */
function spansOf(text: string, offset: number, pattern: RegExp, isSecret: (match: RegExpExecArray) => boolean): Span[] {
  return [...text.matchAll(pattern)].filter(isSecret).map((match) => {
    const end = offset + match.index + match[0].length;
    return { start: end - match[match.length - 1].length, end };
  });
}

/** A path has hardly any capitals, a hash has none, and a name in the code goes on in small letters after each. */
function isRandom(run: string): boolean {
  if (run.endsWith('==')) return run.length % 4 === 0 && /[^\da-f=]/.test(run);
  if (!/[A-Z]/.test(run) || !/[a-z]/.test(run) || (run.includes('/') && run.length < 32)) return false;
  const shareOf = (pattern: RegExp): number => (run.match(pattern)?.join('').length ?? 0) / run.length;
  return (
    shareOf(/[A-Z]/g) > 0.2 &&
    shareOf(/[a-z]/g) > 0.15 &&
    shareOf(/[A-Z]?[a-z]{3,}/g) < (/\d/.test(run) ? 0.6 : 0.4) &&
    !/[A-Z]_[A-Z]{2}/.test(run)
  );
}

/** Words that are run together have few of the rarest letters, and hardly six consonants in a row. */
function isUnpronounceable(word: string): boolean {
  return /[b-df-hj-np-tv-xz]{6}|(?:[jqxz].*){3}|q[^ul]/.test(word);
}

/**
 * Kubernetes' names have no capitals, and a name in the code has no digits but a version, a size in bits or a standard's.
 * E-mail addresses, dates and quantities are left too. A long name without capitals has dashes or can be read out.
 */
function isLikePassword(word: string): boolean {
  if (/^[a-z\d]{20,}\.?$/.test(word)) return /(?:\d+[a-z]+){2}/.test(word) || isUnpronounceable(word);
  const rest = word.replace(/[Vv]\d(?:(?:alpha|beta)\d)?|(?<!\d)(?:16|32|64|128|256|384|509|512)(?!\d)/g, '');
  return /[a-z]/.test(word) && /[A-Z]/.test(word) && /\d.*\d/.test(rest) && !/@.*\.|^\d+-|^[\d.]+[A-Za-z]+$/.test(word);
}
