// Where a value ends, be it in JSON, in a flag or as Go prints it.
import type { PlainView } from '../plain-view';
import { matchesAt } from '../strings';

export interface Span {
  start: number;
  end: number;
}

/** What Go prints before the braces of a struct, a map or a slice. */
const GO_TYPE = /&?(?:map\[string\](?:interface \{\}|[\w[\].*]+)|(?:\[\])?\*?[\w.]+)(?=\{)|map(?=\[)|[\w.]+(?=\(")/y;
const BARE = /[^\s"]*?(?=[,;)}\]'`]{0,8}(?:[\s"]|$)|[,;&][\w-]{1,40}[:=])/y;
/** A value that was cut off ends there, in a log that has lost its line breaks. */
const NEXT_RECORD = / [IWEF]\d{4} \d\d:\d\d:/y;

/** Of the value that starts at `start`, less its quotes or brackets. */
export function findValue(view: PlainView, start: number): Span {
  const { text } = view;
  if (matchesAt(GO_TYPE, text, start)) start = GO_TYPE.lastIndex + Number(text[GO_TYPE.lastIndex] === '(');
  if (text[start] === '{' || text[start] === '[') return findInner(view, start);
  if (!/["'`]/.test(text[start] ?? '')) return { start, end: matchesAt(BARE, text, start) ? BARE.lastIndex : start };
  const quoted = { start: start + 1, end: findClosingQuote(view, start) };
  // `%s` in quotes leaves an object's own quotes as they are.
  if (text.startsWith('{"', start + 1) || text.startsWith('[{"', start + 1))
    quoted.end = Math.max(quoted.end, Math.min(findInner(view, start + 1).end + 1, findLineEnd(view, quoted.end)));
  return quoted;
}

/** What lies between the bracket at `open` and the one that closes it. */
export function findInner(view: PlainView, open: number): Span {
  const { text } = view;
  let [at, nesting, quoteDepth] = [open + 1, 1, -1];
  for (; at < text.length && !endsRecord(view, at); at++) {
    if (text[at] === '"') {
      if (view.depthAt(at) < quoteDepth) break;
      quoteDepth = view.depthAt(at);
      at = findClosingQuote(view, at);
      if (text[at] !== '"' || view.depthAt(at) < quoteDepth) break;
    } else if (text[at] === '{' || text[at] === '[') nesting++;
    else if ((text[at] === '}' || text[at] === ']') && --nesting === 0) break;
  }
  return { start: open + 1, end: at };
}

/** A quote of a string around this one ends it too. */
function findClosingQuote(view: PlainView, open: number): number {
  const { text } = view;
  const depth = view.depthAt(open);
  let at = open + 1;
  while (at < text.length && !(text[at] === text[open] && view.depthAt(at) <= depth) && !endsRecord(view, at)) at++;
  return at;
}

function findLineEnd(view: PlainView, at: number): number {
  while (at < view.text.length && !endsRecord(view, at)) at++;
  return at;
}

function endsRecord(view: PlainView, at: number): boolean {
  const character = view.text[at];
  return character === '\n' ? view.depthAt(at) === 0 : character === ' ' && matchesAt(NEXT_RECORD, view.text, at);
}
