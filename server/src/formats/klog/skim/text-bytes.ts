// The text that is being skimmed, as bytes. Reading a character of a string costs four times as much, and takes V8 far
// longer to compile. Past the end of that text stands whatever was skimmed before.
import { LIMITS } from '../../../model/sink';
import { codesOf, isDigit } from '../../../text/numbers';

const [ZERO, DOT, M] = codesOf('0.m');
const BEYOND_A_BYTE = /[\u0100-\uffff]/g;
/** Stands for any such character. Only ASCII has a meaning in a record's layout. */
const WIDE = 0xff;

export const bytes = Buffer.alloc(LIMITS.recordChars + 256);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
let loaded = '';

/** False if the text is too long. */
export function loadBytes(text: string): boolean {
  if (text.length > LIMITS.recordChars) return false;
  if (text !== loaded) {
    bytes.write(text, 'latin1');
    // V8 knows of most strings without looking that they have none.
    while (BEYOND_A_BYTE.test(text)) bytes[BEYOND_A_BYTE.lastIndex - 1] = WIDE;
  }
  // Also if it is only equal: the same string is told at once, but an equal one by reading all of it.
  loaded = text;
  return true;
}

export function twoDigitsAt(at: number): number {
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

export function secondsAt(at: number): number {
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

export function areSame(a: number, b: number, length: number): boolean {
  let at = 0;
  while (at + 4 <= length && fourAt(a + at) === fourAt(b + at)) at += 4;
  while (at < length && bytes[a + at] === bytes[b + at]) at++;
  return at === length;
}

export function fourAt(at: number): number {
  return view.getInt32(at, true);
}
