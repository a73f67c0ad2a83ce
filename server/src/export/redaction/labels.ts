// Cuts text into labels, as DNS calls them: runs of letters and digits with single dashes inside.

/** Beyond ASCII, all but spaces, punctuation and the lines of a table counts as a letter, since a name can be in any script. */
const SEPARATOR =
  /[^A-Za-z\d\u00a1-\uffff]|[\u00ab\u00b7\u00bb\u2000-\u206f\u2190-\u21ff\u2500-\u259f\u3000-\u3002\ufeff\ufffd]/;
const [DASH, DOT, ZERO, NINE] = [...'-.09'].map((character) => character.charCodeAt(0));
/** Shorter numbers are all public. */
const ACCOUNT_DIGITS = 12;

let letters: Uint8Array | undefined;

/** Leaves out plain numbers and fractions, which are a third of all labels. */
export function eachLabel(text: string, from: number, to: number, visit: (start: number, end: number) => void): void {
  const isLetter = (letters ??= new Uint8Array(0x10000).map((_, code) =>
    Number(!SEPARATOR.test(String.fromCharCode(code))),
  ));
  for (let at = from; at < to; at++) {
    if (isLetter[text.charCodeAt(at)] === 0) continue;
    const start = at;
    let isNumber = true;
    for (; at < to; at++) {
      const code = text.charCodeAt(at);
      if (code >= ZERO && code <= NINE) continue;
      if (isLetter[code] === 0 && !(code === DASH && at + 1 < to && isLetter[text.charCodeAt(at + 1)] === 1)) break;
      isNumber = false;
    }
    if (!isNumber || (at - start >= ACCOUNT_DIGITS && text.charCodeAt(start - 1) !== DOT)) visit(start, at);
  }
}
