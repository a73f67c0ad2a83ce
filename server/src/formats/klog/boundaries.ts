// Where one record ends and the next starts on the same line. A log that lost its line breaks must be split there, but
// a user agent or an error that only quotes an anchor must not be.
import { matchesAt } from '../../common/strings';
import type { TraceLine } from '../../model/trace';
import { readInteger } from '../../text/numbers';
import { findClosingQuote } from '../../text/wrappers/escapes';
import { findAnchor, findKlogHeader, klogHeaderEnd, traceAnchorEnd } from './anchors';
import { hasFixedTail, readHeaderTail, tailEnd } from './trace-line';

/** Longer than any real trace line: a user agent is cut at 1,024 bytes. */
const LOOKAHEAD_CHARS = 16_384;
const END_BODY = / +\[\d/y;
const FIELDLESS_STEP = /^---"[^"]*" -?\d+ms \([\d:.]{12}\)\]*\s/;

/** After an ordinary message: the next klog header or line of an unfinished block, outside any quoted value. */
export function findEndOfMessage(text: string, from: number, isBlockOpen: (id: number) => boolean): number {
  let isQuoted = false;
  let scanned = from;
  for (let anchor = findAnchor(text, from); anchor >= 0; anchor = findAnchor(text, anchor + 1)) {
    if (text[anchor] === 'T' && !isBlockOpen(readInteger(text, anchor + 6))) continue;
    const before = text.slice(0, anchor);
    for (let at = findClosingQuote(before, scanned); at >= 0; at = findClosingQuote(before, at + 1))
      isQuoted = !isQuoted;
    scanned = anchor;
    if (!isQuoted || !quoteCloses(text, anchor)) return anchor;
  }
  return text.length;
}

/**
 * Where a flattened log can be cut at or after `from`, or -1. The first header that is found may be text in a trace line,
 * but going from each record to the next leads out of that. A quoted value can be of any length, so no cut is made where
 * one may be open.
 */
export function findCut(text: string, from: number): number {
  let header = findKlogHeader(text, from - LOOKAHEAD_CHARS);
  while (header >= 0 && (header < from || quoteCloses(text, header)))
    header = findNextRecord(text, klogHeaderEnd(text, header));
  return header < text.length - LOOKAHEAD_CHARS ? header : -1;
}

function findNextRecord(text: string, messageStart: number): number {
  const anchorEnd = traceAnchorEnd(text, messageStart);
  if (anchorEnd < 0) return findEndOfMessage(text, messageStart, () => false);
  const ownAnchor = text.slice(messageStart, anchorEnd);
  let line = text.indexOf(ownAnchor, anchorEnd);
  while (line >= 0 && !matchesAt(END_BODY, text, line + ownAnchor.length)) {
    const startsNewBlock = text.startsWith(' "', line + ownAnchor.length);
    line = startsNewBlock ? -1 : text.indexOf(ownAnchor, line + 1);
  }
  return findKlogHeader(text, Math.max(line, anchorEnd));
}

/** Tells a real quoted value from a stray quote, after which the next quote opens something. */
function quoteCloses(text: string, from: number): boolean {
  const quote = findClosingQuote(text.slice(0, from + LOOKAHEAD_CHARS), from);
  return quote >= 0 && /^(?:[\s,:;)}\]]|$)/.test(text.slice(quote + 1, quote + 2)) && text[quote - 1] !== '=';
}

/** After a trace line with its anchor at `anchorStart` and its body at `bodyStart`. */
export function findEndOfTraceLine(
  text: string,
  kind: TraceLine['kind'],
  anchorStart: number,
  bodyStart: number,
): number {
  const next = findAnchor(text, bodyStart);
  if (next < 0) return text.length;
  if (!hasFixedTail(kind)) return next;

  // No client can know the block's random ID, so the next line with that ID is a certain boundary.
  const ownAnchor = text.slice(anchorStart, text.indexOf(':', anchorStart) + 1);
  if (text.slice(next, next + ownAnchor.length) === ownAnchor) return next;
  if (FIELDLESS_STEP.test(text.slice(bodyStart, next))) return next;
  const ahead = text.slice(0, bodyStart + LOOKAHEAD_CHARS);
  const header = findKlogHeader(ahead, next);
  if (header >= 0 && kind === 'header' && isWholeHeader(text, header)) return header;
  const ownNext = ahead.indexOf(ownAnchor, next);
  const startsNewBlock = ownNext >= 0 && text[ownNext + ownAnchor.length + 1] === '"';
  if (ownNext >= 0 && !startsNewBlock) return ownNext;

  // The block does not go on here. If the line ends as this kind of line must, all before that is its fields.
  const endsInTail = ahead.length === text.length && tailEnd(kind, text) >= text.trimEnd().length;
  if (endsInTail && !startsNewBlock) return text.length;
  return header >= 0 ? header : ahead.length === text.length && !startsNewBlock ? text.length : next;
}

/** A header with no END after it, as old versions and `grep` leave it, followed by a record of the same day. */
function isWholeHeader(text: string, nextHeader: number): boolean {
  const line = text.slice(0, nextHeader).trimEnd();
  const isSameDay = klogHeaderEnd(text, 0) >= 0 && text.startsWith(text.slice(1, 5), nextHeader + 1);
  return isSameDay && readHeaderTail(line)?.end === line.length;
}
