// What terminals, crashes and word processors leave in a log: colour codes, NUL bytes and typographic look-alikes.
import ansiRegex from 'ansi-regex';
import type { Line } from '../model/source';
import { extentOf, Rewriter } from './source-map';

const LOOK_ALIKES: Record<string, string> = { '\u00a0': ' ', '\u201c': '"', '\u201d': '"' };
const MARKS = ['\0', '\u001b', ...Object.keys(LOOK_ALIKES)];
const DEBRIS = new RegExp(`${ansiRegex().source}|\0+|[${Object.keys(LOOK_ALIKES).join('')}]`, 'g');
const ANY_MARK = new RegExp(`[${MARKS.join('')}]`);
/** V8 knows without looking that a string of one byte a character has none. */
export const BEYOND_A_BYTE = /[\u0100-\uffff]/;

/**
 * This runs over the whole log. Searching for each mark in turn is several times faster than one pattern, except in
 * text that V8 holds in two bytes a character, where every other byte looks like a NUL.
 */
export function hasDebris(text: string): boolean {
  return BEYOND_A_BYTE.test(text) ? ANY_MARK.test(text) : MARKS.some((mark) => text.includes(mark));
}

export function withoutDebris(line: Line): Line {
  if (!hasDebris(line.text)) return line;
  const rewriter = new Rewriter(line, 0, extentOf(line));
  // JSON that still has its own quotes has not been through a word processor, and a further one would end a string.
  const keepsQuotes = /": ?[\\"{[]/.test(line.text);
  // `matchAll` would copy the pattern for every line.
  for (let match; (match = DEBRIS.exec(line.text));) {
    const { 0: debris, index } = match;
    const replacement = LOOK_ALIKES[debris] ?? '';
    if (!keepsQuotes || replacement !== '"') rewriter.replace(index, index + debris.length, replacement);
  }
  return rewriter.finish(line.text.length);
}
