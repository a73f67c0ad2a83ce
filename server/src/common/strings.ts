/**
 * In V8 a substring keeps its whole chunk alive, so log text that is kept must be copied. Joining and cutting again
 * does that at a tenth of the cost of structuredClone.
 */
export function copyOf(text: string): string {
  return ` ${text}`.slice(1);
}

/** For a name. It becomes the one copy that V8 shares with the literals in the code, which compares and looks up at once. */
export function sharedCopyOf(name: string): string {
  return Object.keys({ [name]: true })[0];
}

/** Editors end a line at a lone carriage return too. Replacing it moves no offset. */
export function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
}

export function firstLineOf(text: string): string {
  const end = text.indexOf('\n');
  return end < 0 ? text : text.slice(0, end);
}

/** Whether a sticky pattern matches at `at`. */
export function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}
