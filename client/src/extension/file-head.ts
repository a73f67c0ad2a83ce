import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { isApiserverLog, RECOGNIZE_CHARS } from '../../../server/src/protocol/recognize';

/** Given more, the sniffer would also believe an HTML charset that a log only quotes. */
const BYTE_ORDER_MARK_BYTES = 3;

/** Whether the file on disk is an apiserver log. One that cannot be read is not. */
export async function startsLikeLog(path: string): Promise<boolean> {
  const head = await buffer(createReadStream(path, { end: RECOGNIZE_CHARS - 1 })).catch(() => undefined);
  if (!head) return false;
  const encoding = getEncoding(head.subarray(0, BYTE_ORDER_MARK_BYTES), { defaultEncoding: 'UTF-8' });
  return isApiserverLog(new TextDecoder(encoding).decode(head));
}
