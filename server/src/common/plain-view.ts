// Text as it reads once the escapes of all its wrappers are undone. Patterns look at this, and edits go to the original,
// so one pattern serves every wrapper and the wrapper stays whole.
import { partitionPoint } from './rows';

export interface Edit {
  start: number;
  end: number;
  text: string;
}

const COLOUR = String.raw`(?:\x1b|\\{1,16}(?:u001[bB]|x1b|033)|#033)\[[\d;]{0,40}[A-Za-z]`;
const BACKSLASHED = String.raw`\\{1,64}(?:["/nrt]|u[\da-fA-F]{4}|x[\da-f]{2}|[23][0-7]{2})`;
const ESCAPE = new RegExp(`${COLOUR}|${BACKSLASHED}|%(?:25)?[\\dA-Fa-f]{2}|#01[125]|""|[\u00a0\u201c\u201d\r]`, 'g');
const SIMPLE: Record<string, string> = {
  n: '\n',
  r: '',
  t: '\t',
  '\r': '\n',
  '\u00a0': ' ',
  '\u201c': '"',
  '\u201d': '"',
  '#011': '\t',
  '#012': '\n',
  '#015': '',
};
/** Only CSV puts two quotes before a word. Elsewhere they are an empty string. */
const DOUBLED_QUOTE = /(?<![\\"])""[\w/]|\\""[\w/]/;

export class PlainView {
  readonly text: string;
  /** By escape: where what follows it stands in the view, and in the original. */
  private readonly viewEnds: number[] = [0];
  private readonly originalEnds: number[] = [0];
  private readonly originalStarts: number[] = [0];

  constructor(private readonly original: string) {
    let [text, done, lineEnd, isCsv] = ['', 0, -1, false];
    const isInCsv = (at: number): boolean => {
      if (at < lineEnd) return isCsv;
      lineEnd = original.indexOf('\n', at) >>> 0;
      return (isCsv = DOUBLED_QUOTE.test(original.slice(original.lastIndexOf('\n', at) + 1, lineEnd)));
    };
    ESCAPE.lastIndex = 0;
    for (let match; (match = ESCAPE.exec(original));) {
      const { 0: escape, index } = match;
      if (escape === '""' && !isInCsv(index)) continue;
      if (escape.endsWith('\\"') && original[ESCAPE.lastIndex] === '"' && isInCsv(index)) ESCAPE.lastIndex++;
      text += original.slice(done, index) + meaningOf(escape);
      done = ESCAPE.lastIndex;
      this.viewEnds.push(text.length);
      this.originalStarts.push(index);
      this.originalEnds.push(done);
    }
    this.text = text + original.slice(done);
  }

  /** Zero for a character that stands as it is. Of two quotes, the one that lies inside more strings has more. */
  depthAt(at: number): number {
    const escape = partitionPoint(this.viewEnds.length, (each) => this.viewEnds[each] <= at);
    if (this.viewEnds[escape] !== at + 1) return 0;
    const written = this.original.slice(this.originalStarts[escape], this.originalEnds[escape]);
    const mark = written.replace(/^\\+/, '');
    // Each string around a quote doubles its backslashes and adds one. Any others are the text's own.
    let depth = Number(mark === '""' || mark[0] === '#');
    for (let backslashes = written.length - mark.length; backslashes % 2 === 1; backslashes >>= 1) depth += 2;
    return this.text[at] === '\n' && mark !== written ? 2 : depth;
  }

  /** The original with these edits of the view. Of two that overlap the first counts. No line break is lost. */
  edited(edits: Edit[]): string {
    const { original, viewEnds, originalEnds } = this;
    let [result, done, escape] = ['', 0, 0];
    const startOf = (at: number): number => {
      while (viewEnds[escape + 1] <= at) escape++;
      return originalEnds[escape] + at - viewEnds[escape];
    };
    let viewDone = 0;
    for (const { start, end, text } of edits.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= viewDone) continue;
      const from = startOf(Math.max(start, viewDone));
      const last = startOf(end - 1);
      const to = this.originalStarts[escape + 1] === last ? originalEnds[escape + 1] : last + 1;
      result += original.slice(done, from) + (start < viewDone ? '' : text) + lineBreaksOf(original.slice(from, to));
      [done, viewDone] = [to, end];
    }
    return result + original.slice(done);
  }
}

export function lineBreaksOf(text: string): string {
  return text.replace(/[^\r\n]+/g, '');
}

function meaningOf(escape: string): string {
  if (escape.includes('[')) return '';
  if (escape[0] === '%') return meaningInUrl(parseInt(escape.slice(-2), 16));
  const bare = escape.replace(/^\\+/, '');
  const code = parseInt(bare.slice(1), 16);
  if (bare[0] === 'x' && code >= 0x80) return letterOfByte(code);
  if (bare[0] === 'u' || bare[0] === 'x') return String.fromCharCode(code);
  if (bare.length === 3) return letterOfByte(parseInt(bare, 8));
  return SIMPLE[bare] ?? bare[0];
}

/** The bytes of a letter in UTF-8 belong to its word. */
function letterOfByte(byte: number): string {
  return String.fromCharCode(0x100 + byte);
}

/** An encoded quote, space or `&` ends nothing. */
function meaningInUrl(byte: number): string {
  if (byte >= 0x80) return letterOfByte(byte);
  return String.fromCharCode(byte).replace(/[^\w/:=@.!-]/, '~');
}
