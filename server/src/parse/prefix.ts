// What can be said of a collector's prefix without knowing the collector.

const TOKEN = /[\w.@/+-]+/g;
const IP_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}$/;
/** Tokens that change from line to line: times, counters, request IDs and levels. */
const VARYING =
  /^(?:[\d+.-].*|[\da-f-]{8,}|.|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|AM|PM|UTC|std(?:out|err)|time|level|msg|stream|component|debug|info|warn(?:ing)?|error|fatal)$/i;
const MAX_PREFIX_CHARS = 400;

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

/** How long the prefix at the start of `text` is, if it is `model` but for its numbers. Otherwise -1. */
export function matchPrefix(model: string, text: string): number {
  let at = 0;
  for (let index = 0; index < model.length;) {
    if (/\d/.test(model[index])) {
      const start = at;
      while (/\d/.test(model[index] ?? '')) index++;
      while (/\d/.test(text[at] ?? '')) at++;
      if (at === start) return -1;
    } else if (at >= text.length) {
      // Editors and collectors trim the space after the prefix of an empty line.
      return model.slice(index).trim() === '' ? at : -1;
    } else if (model[index++] !== text[at++]) return -1;
  }
  return at;
}
