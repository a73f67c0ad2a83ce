// Pieces of patterns. A JSON record reaches the rules as `"Message" key="value"`, and a console one as
// `Message {"key": "value"}`. In both, a quote that a client sent is escaped, so a key cannot pose as a field.

export const MEMBER = '[0-9a-f]{1,16}';

/** Captures a field as `group` if the record has it whole, and takes no text. */
export function field(key: string, group: string): string {
  return String.raw`(?=(?:.*?[ "](?:${key})(?:=|": ?)"(?<${group}>[^"\\]*)")?)`;
}

const VALUE_PATTERNS = new Map<string, RegExp>();

/** The whole value of a field, with its escapes, or the first of a list. Empty if there is none, or it was clipped. */
export function valueOf(message: string, key: string): string {
  let pattern = VALUE_PATTERNS.get(key);
  pattern ??= new RegExp(String.raw`[ "](?:${key})(?:=|": ?)\[?(?:"((?:[^"\\]|\\.)*)"|(\d+))`);
  VALUE_PATTERNS.set(key, pattern);
  return pattern.exec(message)?.slice(1).join('') ?? '';
}

/** `10.0.0.2:2380` of the first URL in a text, or of the address that was dialled. */
export function addressIn(text: string): string {
  return /(?:https?:\/\/|dial tcp )((?:\[[\da-f:]+\]|[\w.-]+):\d+)/.exec(text)?.[1] ?? '';
}

/** A pattern for a message that starts in one of these ways. */
export function startingWith(...starts: string[]): RegExp {
  return new RegExp(`^"?(?:${starts.join('|')})`);
}

/** The message, without zap's fields. */
export const WORDING = /^"(?:[^"\\]|\\.){1,300}|^(?:(?! \{")[^\t]){0,300}/;

export function wordingOf(message: string): string {
  return (WORDING.exec(message)?.[0] ?? '').replace(/^"/, '').trim();
}
