// The language server as an editor sees it, over standard input and output. These are wall times.
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  createReadStream,
} from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { startServer } from '../support/lsp-client.mjs';

const URI = 'file:///bench.log';
const ROUNDS = 9;
const APPEND_BYTES = 2000;
/** Linux counts CPU time in hundredths of a second. */
const TICK_MS = 10;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(action) {
  const startMs = performance.now();
  await action();
  return performance.now() - startMs;
}

/** Asks about a log that is not open, over and over, until `count` sets of diagnostics have come. */
async function longestWaitMs(server, count) {
  let longestMs = 0;
  while (server.published.length < count) {
    longestMs = Math.max(
      longestMs,
      await timed(() => server.ask('hover', 'file:///none', { position: { line: 0, character: 0 } })),
    );
    await setTimeout(1);
  }
  return longestMs;
}

export async function measureDocument(path) {
  const text = readFileSync(path, 'utf8');
  const lines = text.split('\n');
  const end = lines.findLastIndex((line) => line.endsWith('END'));
  const header = lines.findLastIndex((line, at) => at < end && line.includes('(total time: '));
  const block = `${lines.slice(header, end + 1).join('\n')}\n`;
  const server = await startServer();
  const hoverOn = async (line) => {
    if (!(await server.ask('hover', URI, { position: { line, character: 2 } })))
      throw new Error(`Line ${line} gave no hover.`);
  };

  const firstMs = await timed(() => server.open(URI, text).then(() => hoverOn(end)));
  await longestWaitMs(server, 1);
  const hoversMs = [];
  const appendsMs = [];
  for (let round = 0; round < ROUNDS; round++) hoversMs.push(await timed(() => hoverOn(end)));
  for (let round = 0; round < ROUNDS; round++) {
    const line = lines.length - 1 + round * (end - header + 1);
    appendsMs.push(
      await timed(() => server.insert(URI, round + 2, { line, character: 0 }, block).then(() => hoverOn(line + 1))),
    );
    await longestWaitMs(server, round + 2);
  }
  await server.stop();
  return { firstMs, hoverMs: median(hoversMs), appendMs: median(appendsMs) };
}

/** For a file that the server streams, so that no message has to be decoded and no document updated. */
export async function measureLongestPauseMs(path) {
  const server = await startServer();
  await server.connection.sendNotification('apiserverLog/openFile', { uri: pathToFileURL(path).href });
  const longestMs = await longestWaitMs(server, 1);
  await server.stop();
  return longestMs;
}

/** The server's CPU time for one append to a streamed file, up to its diagnostics. Undefined without Linux's /proc. */
export async function measureStreamedAppendMs(path) {
  if (!existsSync('/proc/self/stat')) return undefined;
  const copy = `${path}.growing`;
  const start = statSync(path).size - 2 * ROUNDS * APPEND_BYTES;
  const rest = await buffer(createReadStream(path, { start }));
  copyFileSync(path, copy);
  truncateSync(copy, start);
  const server = await startServer();
  const cpuMs = () => {
    const [user, system] = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
    return (Number(user) + Number(system)) * TICK_MS;
  };
  await server.connection.sendNotification('apiserverLog/openFile', { uri: pathToFileURL(copy).href });
  const marksMs = [];
  for (let round = 0; round < 2 * ROUNDS; round++) {
    while (server.published.length <= round) await setTimeout(20);
    marksMs.push(cpuMs());
    appendFileSync(copy, rest.subarray(round * APPEND_BYTES, (round + 1) * APPEND_BYTES));
  }
  await server.stop();
  rmSync(copy);
  // The first rounds also pay for compiling.
  return (marksMs.at(-1) - marksMs.at(-1 - ROUNDS)) / ROUNDS;
}
