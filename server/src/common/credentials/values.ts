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
const NEXT_HEADER = /\b[IWEF]\d{4} \d\d:\d\d:|Trace\[\d+\]|"auditID"/;
const DOCUMENT_END = /(?<=\n|\}|std(?:out|err) F |\]: )'|'(?= \([\da-f]+ |"| \d+ms |\s*$)/;
const LINE_WRAPPER = /^(?:\d[^"]{0,99} std(?:out|err) [PF] |\w{3} [ \d]\d [\d:]{8} \S+ \S+\]: )/;
const MAX_OBJECT_CHARS = 30_000;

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

/** The strings of a difference, but for its keys. A quote that opens none belongs to a wrapper, and ends it. */
export function findStringsOfDiff(view: PlainView, start: number): Span[] {
  const { text } = view;
  const end = start + ownTextOf(view, start).length;
  const spans: Span[] = [];
  for (let open = text.indexOf('"', start); open >= 0 && open < end;) {
    if (!/[\s{[(]/.test(text[open - 1])) break;
    const isBlock = text.startsWith('"""', open);
    const close = isBlock
      ? Math.min(text.indexOf('"""', open + 3) >>> 0, end, findEndOfWrapper(view, start))
      : findClosingQuote(view, open);
    if (isBlock) spans.push(...linesOf(view, open + 3, close));
    else if (text[close] === '"' && /^,"\w$/.test(text.slice(open + 1, close + 2))) break;
    else if (text[close + 1] !== ':') spans.push({ start: open + 1, end: close });
    open = text.indexOf('"', close + (isBlock ? 3 : 1));
  }
  return spans;
}

/** The lines of a document in single quotes, which Go leaves as they are inside it. */
export function findDocument(view: PlainView, start: number): Span[] {
  const own = ownTextOf(view, start);
  const length = Math.min(own.search(DOCUMENT_END) >>> 0, own.length);
  return linesOf(view, start, Math.min(start + length, findEndOfWrapper(view, start)));
}

/** Where the outermost string around `start` ends, if there is one. */
function findEndOfWrapper(view: PlainView, start: number): number {
  const { text } = view;
  let isInString = false;
  for (let at = start - 1; at >= Math.max(0, start - MAX_OBJECT_CHARS); at--) {
    if ((text[at] !== '"' && text[at] !== '\n') || view.depthAt(at) > 0) continue;
    if (text[at] === '\n') break;
    isInString = !isInString;
  }
  if (!isInString) return Infinity;
  let end = text.indexOf('"', start);
  while (end >= 0 && view.depthAt(end) > 0) end = text.indexOf('"', end + 1);
  return end < 0 ? Infinity : end;
}

/** From `start` up to the next record or the next line of a trace. */
function ownTextOf({ text }: PlainView, start: number): string {
  const rest = text.slice(start, start + MAX_OBJECT_CHARS);
  return rest.slice(0, rest.search(NEXT_HEADER) >>> 0);
}

/** Less what a collector has put around each. */
function linesOf({ text }: PlainView, start: number, end: number): Span[] {
  return [...text.slice(start, end).matchAll(/[^\n]+/g)].map(({ 0: line, index }) => ({
    start: start + index + (LINE_WRAPPER.exec(line)?.[0].length ?? 0),
    end: start + index + line.length,
  }));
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
