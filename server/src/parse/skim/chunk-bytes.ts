import { isDigit } from '../numbers';

/** A chunk is never longer, and so stays far below the limits on a record. */
export const MAX_CHUNK_CHARS = 65_536;

/** With its start, so much of the chunk before may be held back. */
export const MAX_HELD_CHARS = 4096;

const [ZERO, DOT, M] = [48, 46, 109];

// The low byte of each character of the chunk that is being skimmed. Reading a character of a string costs four times as
// much, and takes V8 far longer to compile. Everything here reads only places that a pattern has already checked.
export const bytes = Buffer.alloc(MAX_CHUNK_CHARS + MAX_HELD_CHARS + 64);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
let loaded = '';

export function loadBytes(chunk: string): void {
  if (chunk !== loaded) bytes.write((loaded = chunk), 'latin1');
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
  // The last four overlap those before them.
  for (let at = 0; at < length - 4; at += 4) if (fourAt(a + at) !== fourAt(b + at)) return false;
  return fourAt(a + length - 4) === fourAt(b + length - 4);
}

export function fourAt(at: number): number {
  return view.getInt32(at, true);
}
