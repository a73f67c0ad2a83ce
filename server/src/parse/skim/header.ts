// The header `I0102 15:04:05.000000       1 file.go:10] `.
import { type Stamp, yearlessStamp } from '../../model/time';
import { codesOf, isDigit } from '../numbers';
import { areSame, bytes, digitsStart, integerAt, secondsAt, twoDigitsAt } from './text-bytes';

const [TIME, MICROSECONDS, PADDING] = [6, 15, 21];
const [SPACE, COLON, CLOSE] = codesOf(' :]');
const IS_LEVEL = tableOf(/[IWEF]/);
const IS_IN_FILE_NAME = tableOf(/[\w.]/);

function tableOf(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
}

export function stampOfHeader(at: number): Stamp {
  const timeOfDayMs = secondsAt(at + TIME) * 1000 + microsecondsOfHeader(at) / 1000;
  return yearlessStamp(twoDigitsAt(at + 1), twoDigitsAt(at + 3), timeOfDayMs);
}

export function microsecondsOfHeader(header: number): number {
  const at = header + MICROSECONDS;
  return twoDigitsAt(at) * 10_000 + twoDigitsAt(at + 2) * 100 + twoDigitsAt(at + 4);
}

export function pidOfHeader(header: number): number {
  const start = startOfPid(header);
  return integerAt(start, endOfDigits(start));
}

function startOfPid(header: number): number {
  let at = header + PADDING;
  while (bytes[at] === SPACE) at++;
  return at;
}

/**
 * Where the message starts if a header stands at `start` with the second and the pid of the one at `model`, or else -1.
 * Most do, and what is left of them takes a third of the pattern's time to check.
 */
export function endOfHeaderLike(model: number, start: number, length: number): number {
  if (!areSame(model + 1, start + 1, MICROSECONDS - 1)) return -1;
  const caller = endOfDigits(startOfPid(model)) + 1 - model;
  if (!areSame(model + PADDING, start + PADDING, caller - PADDING)) return -1;
  if (IS_LEVEL[bytes[start]] === 0 || endOfDigits(start + MICROSECONDS) !== start + PADDING) return -1;
  let colon = start + caller;
  while (IS_IN_FILE_NAME[bytes[colon]] === 1) colon++;
  const close = endOfDigits(colon + 1);
  const isCaller = colon > start + caller && bytes[colon] === COLON && close > colon + 1 && bytes[close] === CLOSE;
  return isCaller && bytes[close + 1] === SPACE && close + 2 <= length ? close + 2 : -1;
}

/** Where a header would start that ends with this "]". There must be a header before it. */
export function startOfHeaderBefore(bracket: number): number {
  let at = bracket;
  while (bytes[at] !== SPACE) at--;
  at = digitsStart(at);
  while (bytes[at - 1] === SPACE) at--;
  return at - PADDING;
}

function endOfDigits(at: number): number {
  while (isDigit(bytes[at])) at++;
  return at;
}
