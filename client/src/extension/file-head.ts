import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { constants, createGunzip } from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isControlPlaneLog, RECOGNIZE_CHARS } from '../../../server/src/components/claim';

/** Whether the file on disk is an apiserver log. One that cannot be read is not. */
export function startsLikeLog(path: string): Promise<boolean> {
  return holdsLog(readHead(path));
}

/** The same for a gzipped file, which may be cut off. */
export function unpacksLikeLog(path: string): Promise<boolean> {
  return holdsLog(readHead(path).then(unpackHead));
}

function readHead(path: string): Promise<Buffer> {
  return buffer(createReadStream(path, { end: RECOGNIZE_CHARS - 1 }));
}

async function unpackHead(packed: Buffer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }).end(
    packed,
  ) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) >= RECOGNIZE_CHARS) break;
  }
  return Buffer.concat(chunks);
}

function holdsLog(head: Promise<Buffer>): Promise<boolean> {
  return head.then(
    (bytes) => isControlPlaneLog(legacyHookDecode(bytes, 'utf-8')),
    () => false,
  );
}
