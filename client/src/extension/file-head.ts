import { open } from 'node:fs/promises';
import { isApiserverLog, RECOGNIZE_CHARS } from '../../../server/src/protocol/recognize';

/** Whether the file on disk is an apiserver log. One that cannot be read is not. */
export async function startsLikeLog(path: string): Promise<boolean> {
  const file = await open(path).catch(() => undefined);
  try {
    const head = await file?.read(Buffer.allocUnsafe(RECOGNIZE_CHARS)).catch(() => undefined);
    // What is looked for is ASCII, which UTF-16 only pads with NULs.
    return head !== undefined && isApiserverLog(head.buffer.toString('latin1', 0, head.bytesRead).replaceAll('\0', ''));
  } finally {
    await file?.close();
  }
}
