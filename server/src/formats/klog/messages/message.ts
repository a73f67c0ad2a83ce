import { MAX_MATCHED_CHARS } from '../../../common/rule-match';
import { type LogRecord, messageOf } from '../../../model/record';

const UNHANDLED = /^"Unhandled Error" err=(?:"((?:[^"\\]|\\.)*)|<\s*)/;

/** klog's JSON format has no warnings: they look like information, and can be told only by their text. */
export function isSurelyInformation(record: LogRecord): boolean {
  return record.level === 'I' && record.messageStart > 0 && record.syntax === undefined;
}

/** The message, less the `"Unhandled Error"` that 1.31 and later put around it. */
export function plainMessageOf(record: LogRecord): string {
  const written = messageOf(record).slice(0, 2 * MAX_MATCHED_CHARS);
  const message = record.caller !== undefined && record.messageStart > 0 ? fromZapConsole(written) : written;
  const unhandled = message.startsWith('"Unhandled') ? UNHANDLED.exec(message) : null;
  if (!unhandled) return message;
  if (unhandled[1] === undefined) return message.slice(unhandled[0].length);
  return unhandled[1].replace(/\\(.)/g, (_, escaped: string) => ({ n: '\n', t: '\t' })[escaped] ?? escaped);
}

/** `file.go:line`, or the header that ends in it. */
export function callerOf(record: LogRecord): string {
  return record.caller ?? record.text.slice(0, record.messageStart);
}

/** `Message {"error": "…"}` as klog prints it, `"Message" err="…"`, so that one set of rules reads both. */
function fromZapConsole(message: string): string {
  const start = message.search(/\s\{"/);
  if (start < 0) return message;
  const fields = message.slice(start);
  const pairs = Array.from(fields.matchAll(/"([\w-]+)": ?("(?:[^"\\]|\\.)*"|[\w.-]+)/g), ([, key, value]) =>
    key === 'error' ? ` err=${value}` : ` ${key}=${value}`,
  );
  const isError = (pair: string): number => Number(pair.startsWith(' err='));
  const words = message.slice(0, start).trimEnd();
  // Fields that the program adds to every record do not make a message a structured one.
  return pairs.some(isError)
    ? `"${words}"${pairs.sort((a, b) => isError(b) - isError(a)).join('')}`
    : words + pairs.join('');
}
