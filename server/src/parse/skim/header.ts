// The header `I0102 15:04:05.000000       1 file.go:10] `, where klog's padding puts each number at a known place.
import { type Stamp, yearlessStamp } from '../../model/time';
import { isDigit } from '../numbers';
import { areSame, bytes, secondsAt, twoDigitsAt } from './chunk-bytes';

const [TIME, MICROSECONDS, PID, CALLER] = [6, 15, 21, 30];
const [SPACE, ZERO, COLON, CLOSE] = [32, 48, 58, 93];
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
  let pid = 0;
  for (let at = header + PID; at < header + CALLER; at++) if (bytes[at] !== SPACE) pid = pid * 10 + bytes[at] - ZERO;
  return pid;
}

/**
 * Where the message starts if a header stands at `start` with the second and the pid of the one at `model`, or else -1.
 * Most do, and what is left of them takes a third of the pattern's time to check.
 */
export function endOfHeaderLike(model: number, start: number, length: number): number {
  if (!areSame(model + 1, start + 1, MICROSECONDS - 1) || !areSame(model + PID, start + PID, CALLER - PID)) return -1;
  if (IS_LEVEL[bytes[start]] === 0 || endOfDigits(start + MICROSECONDS) !== start + PID) return -1;
  let colon = start + CALLER;
  while (IS_IN_FILE_NAME[bytes[colon]] === 1) colon++;
  const close = endOfDigits(colon + 1);
  const isCaller = colon > start + CALLER && bytes[colon] === COLON && close > colon + 1 && bytes[close] === CLOSE;
  return isCaller && bytes[close + 1] === SPACE && close + 2 <= length ? close + 2 : -1;
}

function endOfDigits(at: number): number {
  while (isDigit(bytes[at])) at++;
  return at;
}
