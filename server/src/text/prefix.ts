// What can be said of a collector's prefix without knowing the collector.

import { type Stamp, yearlessStamp } from '../model/time';
import { isDigit, readIsoStamp, readTimeOfDayMs } from './numbers';

/** A shorter match with the end of some other text could be chance. */
const MIN_TRAILING_PREFIX_CHARS = 12;
const TOKEN = /[\w.@/+-]+/g;
const IP_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}$/;
/** Tokens that change from line to line: times, counters, request IDs and levels. */
const VARYING =
  /^(?:[\d+.-].*|[\da-f-]{8,}|.|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|AM|PM|UTC|std(?:out|err)|time|level|msg|stream|component|debug|info|warn(?:ing)?|error|fatal)$/i;
const MAX_PREFIX_CHARS = 400;
/** As journalctl prints it, by default or with `-o short-iso`: time, host, tag and pid. */
const JOURNAL_PREFIX =
  /^(?:(Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) ([ \d]\d) \S+|\d{4}-\S+) \S+ \S+\[(\d+)\]: $/;
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';

let lastPrefix = '';
let lastSource = '';

/** The part of a prefix that names the writer, such as a pod or a host. */
export function sourceOfPrefix(prefix: string): string {
  if (prefix === lastPrefix) return lastSource;
  // `grep -C` joins a file name to its line number with dashes, where a match has colons.
  const tokens =
    prefix
      .slice(0, MAX_PREFIX_CHARS)
      .replace(/(?<=\.(?:log|txt))-(?:\d+-)?/, ' ')
      .match(TOKEN) ?? [];
  lastPrefix = prefix;
  lastSource = tokens.filter((token) => !VARYING.test(token) || IP_ADDRESS.test(token)).join(' ');
  return lastSource;
}

export function readJournalPrefix(prefix: string): { stamp: Stamp; pid: number } | undefined {
  const [, month, day, pid] = JOURNAL_PREFIX.exec(prefix) ?? [];
  if (pid === undefined) return undefined;
  const stamp = month
    ? yearlessStamp(MONTHS.indexOf(month) / 3 + 1, Number(day), readTimeOfDayMs(prefix, 'Jan 02 '.length))
    : readIsoStamp(prefix, 0);
  return { stamp, pid: Number(pid) };
}

/** How long the prefix at the start of `text` is, if it is `model` but for its numbers. Otherwise -1. */
export function matchPrefix(model: string, text: string): number {
  let at = 0;
  for (let index = 0; index < model.length;) {
    if (isDigitAt(model, index)) {
      if (!isDigitAt(text, at)) return -1;
      while (isDigitAt(model, index)) index++;
      while (isDigitAt(text, at)) at++;
    } else if (at >= text.length) {
      // Editors and collectors trim the space after the prefix of an empty line.
      return model.slice(index).trim() === '' ? at : -1;
    } else if (model[index++] !== text[at++]) return -1;
  }
  return at;
}

/**
 * When a prefixed log is flattened, each record is followed by the next one's prefix. Returns where that starts, given
 * where it ends and the text before the line's first record, which ends in such a prefix too.
 */
export function trailingPrefixStart(model: string, text: string, end: number): number {
  let index = model.length;
  let at = end;
  while (index > 0 && at > 0) {
    if (isDigitAt(model, index - 1) && isDigitAt(text, at - 1)) {
      while (isDigitAt(model, index - 1)) index--;
      while (isDigitAt(text, at - 1)) at--;
    } else if (model[index - 1] === text[at - 1]) {
      index--;
      at--;
    } else break;
  }
  return index === 0 || end - at >= MIN_TRAILING_PREFIX_CHARS ? at : end;
}

function isDigitAt(text: string, at: number): boolean {
  return at >= 0 && at < text.length && isDigit(text.charCodeAt(at));
}
