import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI, commandInFolder, objectsOf } from '../support/cli';
import { failure, klog, logOf, routine, version, write } from '../support/lines';

const { folder, file, run } = commandInFolder();
const stall = (id, startMs, txnMs = 6000) => write({ id, startMs, txnMs });
const rejected = (fromMs, calls) =>
  Array.from({ length: calls }, (_, at) => failure(fromMs + at * 100, { policy: 'closed' }));

function follow(path, ...flags) {
  const child = spawn(process.execPath, [CLI, 'report', path, '--follow', '--format=json', ...flags]);
  onTestFinished(() => void child.kill());
  let [stdout, stderr] = ['', ''];
  child.stdout.on('data', (data) => (stdout += data));
  child.stderr.on('data', (data) => (stderr += data));
  const lines = () => objectsOf(stdout.slice(0, stdout.lastIndexOf('\n')));
  /** Appends the text, and gives the next line that is printed. */
  const add = async (text) => {
    const before = lines().length;
    if (path === '-') child.stdin.write(text);
    else appendFileSync(path, text);
    await expect.poll(() => lines().length, { timeout: 30_000 }).toBeGreaterThan(before);
    return lines()[before];
  };
  const end = async (text = '') => {
    const before = lines().length;
    if (path === '-') child.stdin.end(text);
    else child.kill('SIGINT');
    const [status] = await once(child, 'close');
    return { status, rest: lines().slice(before), stderr };
  };
  return { add, end };
}

describe('--follow', { timeout: 60_000 }, () => {
  it.each(['a pipe', 'a file'])('prints when an episode in %s begins, worsens and ends', async (source) => {
    const { add, end } = follow(source === 'a file' ? join(folder, file('followed.log', '')) : '-', '--lateness=10m');
    expect(await add(logOf(version(-60_000), stall(1, 0)))).toMatchObject({
      event: 'began',
      update: false,
      kind: 'storage-stall',
      episode: { id: 'episode-1', health: 'degraded', state: 'ongoing', start: '2026-03-05T10:00:00.001' },
    });
    expect(await add(logOf(stall(2, 20_000), stall(3, 40_000, 30_000)))).toMatchObject({
      event: 'worsened',
      update: true,
      episode: { id: 'episode-1', times: 3, harm: { longestWaitMs: expect.closeTo(30_000, -1) } },
    });
    expect(await add(logOf(routine(800_000)))).toMatchObject({
      event: 'ended',
      episode: { id: 'episode-1', state: 'over', end: '2026-03-05T10:01:10.001' },
    });
    // Windows has no signal that a process can catch from another.
    if (source === 'a file' && process.platform === 'win32') return;
    expect(await end()).toMatchObject({ status: 0, rest: [{ health: 'degraded', verdict: expect.any(Array) }] });
  });

  it('keeps the ID of an episode when a worse one comes, and when a long request moves its start', async () => {
    const { add, end } = follow('-', '--lateness=10m');
    expect((await add(logOf(version(-60_000), rejected(0, 5)))).episode.id).toBe('episode-1');
    expect((await add(logOf(stall(1, 10_000)))).episode.id).toBe('episode-2');
    const { rest } = await end(logOf(stall(2, 9000, 40_000)));
    expect(rest.slice(0, -1)).toMatchObject([{ event: 'worsened', episode: { id: 'episode-2' } }]);
  });

  it('says that an episode is back, but not for a blip', async () => {
    const { add, end } = follow('-', '--lateness=1m');
    expect(await add(logOf(version(-60_000), stall(1, 0), routine(700_000)))).toMatchObject({
      event: 'ended',
      update: false,
    });
    expect(await add(logOf(stall(2, 800_000, 600), rejected(801_000, 5)))).toMatchObject({ kind: 'webhook-outage' });
    const { rest } = await end(logOf(stall(3, 802_000)));
    expect(rest.slice(0, -1)).toMatchObject([{ event: 'began', update: true, episode: { id: 'episode-1' } }]);
  });

  it('does not take silence for proof that an episode is over, nor for the end of one that is down', async () => {
    const { add, end } = follow('-', '--lateness=1s');
    const exit = klog(
      'E',
      1000,
      '"command failed" err="failed to listen on 0.0.0.0:6443: listen tcp 0.0.0.0:6443: bind: address already in use"',
    );
    await add(logOf(version(-60_000), rejected(0, 5), version(900), exit));
    expect(await add('')).toMatchObject({ event: 'ended', kind: 'webhook-outage', episode: { state: 'unclear' } });
    const { rest } = await end();
    expect([rest.at(-1).health, rest.filter(({ episode }) => episode?.health === 'down')]).toEqual(['down', []]);
  });

  it('prints many incidents as one episode, and a blip only with --all', () => {
    const stalls = Array.from({ length: 20 }, (_, id) => stall(id, id * 60_000));
    const openings = (log, ...flags) => run(['report', '-f', ...flags], log).stdout.match(/^\[episode.*?\] \w+/gm);
    expect(openings(logOf(version(-60_000), stalls, routine(3_600_000)))).toEqual(['[episode-1 ended] Degraded']);
    const blip = logOf(version(-60_000), stall(1, 0, 1200), routine(3_600_000));
    expect([openings(blip), openings(blip, '--all')]).toEqual([null, ['[episode-1 ended] Minor']]);
  });

  it('waits for the rest of a line before it calls the line not understood', async () => {
    const { add, end } = follow('-', '--lateness=1m');
    const [first, second] = [0, 1].map((id) => logOf(stall(id, id * 700_000), routine(id * 700_000 + 99_000)));
    await add(first + second.slice(0, 9));
    const { stderr } = await end(`${second.slice(9)}what is this\n`);
    expect(stderr).toMatch(/^apiserver-log: -: 1 line was not understood .*on line 11\)\.\n$/);
  });
});
