import { MAX_MATCHED_CHARS } from '../../../common/rule-match';
import { type LogRecord, messageOf } from '../../../model/record';

const UNHANDLED = /^"Unhandled Error" err=(?:"((?:[^"\\]|\\.)*)|<\s*)/;

/** klog's JSON format has no warnings: they look like information, and can be told only by their text. */
export function isSurelyInformation(record: LogRecord): boolean {
  return record.level === 'I' && record.messageStart > 0 && record.syntax === undefined;
}

/** The message, less the `"Unhandled Error"` that 1.31 and later put around it. */
export function plainMessageOf(record: LogRecord): string {
  const message = messageOf(record).slice(0, 2 * MAX_MATCHED_CHARS);
  const unhandled = message.startsWith('"Unhandled') ? UNHANDLED.exec(message) : null;
  if (!unhandled) return message;
  if (unhandled[1] === undefined) return message.slice(unhandled[0].length);
  return unhandled[1].replace(/\\(.)/g, (_, escaped: string) => ({ n: '\n', t: '\t' })[escaped] ?? escaped);
}

/** `file.go:line`, or the header that ends in it. */
export function callerOf(record: LogRecord): string {
  return record.caller ?? record.text.slice(0, record.messageStart);
}
