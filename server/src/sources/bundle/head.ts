// The start of a file or of an archive's member, by which it is judged.
import { type Bytes, decodeText } from '../bytes';
import { readInput } from '../input';

export const HEAD_LENGTH = 262_144;
export const EMPTY = 'is empty';
export const NO_LOG = 'holds no record of the control plane';

/** What stands in a file when fetching it has failed. */
const FAILED_FETCHES: [RegExp, string][] = [
  [/^\s*$/, EMPTY],
  [/^\s*<(?:!doctype html|html)/i, 'is an HTML page'],
  [/^\s*<(?:\?xml[^>]*>\s*<)?Error>/, "is a storage service's error page"],
  [
    /^(?:The connection to the server|Unable to connect to the server|Error from server|error: )/m,
    'holds only an error from kubectl',
  ],
];

export function headOfFile(diskPath: string): Promise<string> {
  return firstText(readInput(diskPath, undefined, () => {}));
}

export function headOf(bytes: Bytes): Promise<string> {
  return firstText(decodeText(bytes, () => {}));
}

/** `copytruncate` leaves NULs in place of all that was rotated away, so they do not count. */
async function firstText(chunks: AsyncIterable<string>): Promise<string> {
  let head = '';
  try {
    for await (const chunk of chunks)
      if ((head += head === '' ? chunk.replace(/^\0+/, '') : chunk).length >= HEAD_LENGTH) break;
  } catch (error) {
    // Whoever reads on meets the damage again, and reports it.
    if (head === '') throw error;
  }
  return head;
}

/** What a file that holds no log is instead, in words that follow its name. */
export function describeHead(head: string): string | undefined {
  return FAILED_FETCHES.find(([pattern]) => pattern.test(head))?.[1];
}
