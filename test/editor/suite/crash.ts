import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { hoverAt, openLog, problemLines, runCommand, whenAnalysed } from './editor';
import { LATER_TRACE, linesWith, LOG, placeOf, writeLog } from './logs';
import { eventually, test } from './runner';
import { startedServers } from './servers';

const DYING_MS = 500;

async function expectRecovery(name, afterKill) {
  const { document } = await openLog(`${name}.log`);
  const streamed = writeLog(`streamed-${name}.log`);
  await runCommand('analyzeFile', streamed);
  await whenAnalysed(streamed);

  const server = startedServers().at(-1);
  const exit = once(server, 'exit');
  process.kill(server.pid, 'SIGKILL');
  afterKill?.(server);
  await exit;
  // Only a new server can know of this trace.
  appendFileSync(streamed.fsPath, LATER_TRACE);

  await eventually(() =>
    assert.deepEqual(problemLines(streamed, 'slow-txn'), linesWith('Txn call', LOG + LATER_TRACE)),
  );
  await eventually(async () => assert.match(await hoverAt(document.uri, placeOf('Trace[2]')), /Helm/));
  assert.equal(startedServers().filter((child) => child.exitCode === null && child.signalCode === null).length, 1);
}

test('a killed server comes back with its documents and its streamed files', () => expectRecovery('survivor'));

test('a killed server comes back also if a message was on its way to it', () =>
  expectRecovery('addressee', (server) => {
    // Blocking keeps the extension from learning of the death before the write fails.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, DYING_MS);
    server.stdin.write('Content-Length: ');
  }));
