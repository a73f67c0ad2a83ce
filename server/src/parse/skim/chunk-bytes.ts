import { type Stamp, yearlessStamp } from '../../model/time';
import { isDigit } from '../numbers';

/** A chunk is never longer, and so stays far below the limits on a record. */
export const MAX_CHUNK_CHARS = 65_536;

/** With its start, so much of the chunk before may be held back. */
export const MAX_HELD_CHARS = 4096;

const [ZERO, DOT, SPACE, M] = [48, 46, 32, 109];
const NAME_SLOTS = 256;
const NAMES_A_SLOT = 4;
const MAX_NAME_CHARS = 80;

// The low byte of each character of the chunk that is being skimmed. Reading a character of a string costs four times as
// much, and takes V8 far longer to compile. Everything here reads only places that a pattern has already checked.
export const bytes = Buffer.alloc(MAX_CHUNK_CHARS + MAX_HELD_CHARS + 1);
let loaded = '';

export function loadBytes(chunk: string): void {
  if (chunk !== loaded) bytes.write((loaded = chunk), 'latin1');
}

function twoDigitsAt(at: number): number {
  return bytes[at] * 10 + bytes[at + 1] - 11 * ZERO;
}

export function integerAt(start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + bytes[at] - ZERO;
  return value;
}

/** Where the number starts that ends at `end`. */
export function digitsStart(end: number): number {
  while (isDigit(bytes[end - 1])) end--;
  return end;
}

/** `15:04:05.000`, as milliseconds since midnight. */
export function timeOfDayAt(at: number): number {
  return secondsAt(at) * 1000 + twoDigitsAt(at + 9) * 10 + bytes[at + 11] - ZERO;
}

function secondsAt(at: number): number {
  return twoDigitsAt(at) * 3600 + twoDigitsAt(at + 3) * 60 + twoDigitsAt(at + 6);
}

/** `532.99ms` or `1.25s`, in milliseconds. */
export function durationAt(at: number): number {
  let digits = 0;
  let scale = 0;
  for (; bytes[at] < M; at++) {
    if (bytes[at] === DOT) scale = 1;
    else {
      digits = digits * 10 + bytes[at] - ZERO;
      scale *= 10;
    }
  }
  return Math.round((digits * (bytes[at] === M ? 1e6 : 1e9)) / (scale || 1)) / 1e6;
}

/** Of the header `I0102 15:04:05.000000       1 `. */
export function stampOfHeader(at: number): Stamp {
  const microseconds = twoDigitsAt(at + 15) * 10_000 + twoDigitsAt(at + 17) * 100 + twoDigitsAt(at + 19);
  return yearlessStamp(twoDigitsAt(at + 1), twoDigitsAt(at + 3), secondsAt(at + 6) * 1000 + microseconds / 1000);
}

export function pidOfHeader(at: number): number {
  let pid = 0;
  for (let digit = at + 22; digit < at + 29; digit++) if (bytes[digit] !== SPACE) pid = pid * 10 + bytes[digit] - ZERO;
  return pid;
}

export function areSame(a: number, b: number, length: number): boolean {
  for (let at = 0; at < length; at++) if (bytes[a + at] !== bytes[b + at]) return false;
  return true;
}

const names = Array.from({ length: NAME_SLOTS }, (): { text: string; codes: Uint8Array }[] => []);

/** The ASCII text between two places. A log has few names, and the very same string is compared and looked up at once. */
export function nameAt(start: number, end: number): string {
  const length = end - start;
  const slot = names[(length * 31 + bytes[start]) & (NAME_SLOTS - 1)];
  for (let entry = 0; entry < slot.length; entry++) {
    const { text, codes } = slot[entry];
    if (codes.length !== length) continue;
    let same = 0;
    while (same < length && codes[same] === bytes[start + same]) same++;
    if (same === length) return text;
  }
  const text = bytes.toString('latin1', start, end);
  if (slot.length >= NAMES_A_SLOT || length > MAX_NAME_CHARS) return text;
  // As a key it becomes the one copy that V8 shares with the literals in the code.
  const [shared] = Object.keys({ [text]: true });
  slot.push({ text: shared, codes: Uint8Array.from(bytes.subarray(start, end)) });
  return shared;
}
