import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { analyse } from '../support/analyse';
import { CLI, commandInFolder, objectsOf } from '../support/cli';
import { failure, logOf, routine, version, write } from '../support/lines';

const { folder, run, file } = commandInFolder();
/** An episode of its own, in that minute. */
const outage = (minute) =>
  logOf(
    [0, 1, 2].map((at) =>
      failure(minute * 60_000 + at, {
        webhook: `h${minute}.example.com`,
        service: `s${minute}.shop`,
        policy: 'closed',
      }),
    ),
    routine(minute * 60_000 + 30_000),
  );

function startFollowing(name) {
  const path = join(folder, file(name, logOf(version(0)) + outage(1)));
  const child = spawn(process.execPath, [CLI, 'report', path, '--follow', '--format=json']);
  onTestFinished(() => void child.kill());
  let stdout = '';
  child.stdout.on('data', (data) => (stdout += data));
  const minutes = () =>
    objectsOf(stdout.slice(0, stdout.lastIndexOf('\n') + 1)).map(({ start }) => Number(start.slice(-9, -7)));
  return { path, printed: (...due) => expect.poll(() => minutes().sort(), { timeout: 30_000 }).toEqual(due) };
}

// Windows renames no file that is open.
const onPosix = it.skipIf(process.platform === 'win32');

onPosix('follows a renamed file to its end, and the new one from its start', async () => {
  const { path, printed } = startFollowing('rotated.log');
  await printed(1);
  appendFileSync(path, outage(2));
  renameSync(path, `${path}.1`);
  appendFileSync(path, outage(4));
  await printed(1, 2, 4);
  appendFileSync(`${path}.1`, outage(3));
  await printed(1, 2, 3, 4);
});

onPosix('reports nothing twice when a longer copy replaces the file', async () => {
  const { path, printed } = startFollowing('synced.log');
  await printed(1);
  renameSync(join(folder, file('copy.tmp', logOf(version(0)) + outage(1) + outage(2))), path);
  await printed(1, 2);
});

it.each([[[]], [['--follow']]])("gives the gate's answer to a reader that has left, with %j", async (flags) => {
  const child = spawn(process.execPath, [CLI, 'report', '--fail-on', 'warning', ...flags]);
  child.stdout.destroy();
  child.stderr.destroy();
  child.stdin.end(logOf(version(0), 'not understood') + outage(1));
  expect((await once(child, 'close'))[0]).toBe(1);
});

it.each([
  ['zstd', '28b52ffd0058'],
  ['bzip2', '425a68393141'],
  ['lz4', '04224d186440'],
])('names %s, which it does not read', (name, start) => {
  const { status, stderr } = run(['report', file('packed', Buffer.from(start.repeat(20), 'hex'))]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`with ${name}`)]);
});

it('counts an overlong block once', () => {
  const [header, step] = write({ id: 9 }).split('\n');
  const { notices, counts } = analyse(
    logOf(version(0), header, Array(70_000).fill(step), 'Trace[9]: [1s] [1s] END', write()),
  );
  expect([counts.traces, notices]).toEqual([
    1,
    [{ code: 'record-too-long', message: expect.stringMatching(/^1 record was/) }],
  ]);
});
