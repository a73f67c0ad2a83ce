// Invented logs of a three-member etcd, in the words of 3.5. Times are seconds after 10:00:00 on the day of `lines.ts`.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openCase } from '../../server/src/sources/open-case';
import { reportOf } from './analyse';

export const MEMBERS = {
  'cp-1': { id: 'a1a1a1a1a1a1a1a1', host: '10.0.0.1' },
  'cp-2': { id: 'b2b2b2b2b2b2b2b2', host: '10.0.0.2' },
  'cp-3': { id: 'c3c3c3c3c3c3c3c3', host: '10.0.0.3' },
};

export function zap(level, seconds, msg, fields = {}) {
  const ts = new Date(Date.UTC(2026, 2, 5, 10) + seconds * 1000).toISOString();
  return JSON.stringify({ level, ts, caller: 'etcdserver/server.go:1', msg, ...fields });
}

export const every = (step, from, to, line) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => line(from + at * step));

/** What one member of `members` can log. */
export function member(name, members = MEMBERS, cluster = 'c1c1c1c1c1c1c1c1') {
  const { id, host } = members[name];
  const peers = Object.keys(members).filter((other) => other !== name);
  const lines = {
    start: (at, fields = {}) => [
      zap('info', at, 'starting an etcd server', {
        'etcd-version': '3.5.16',
        name,
        'data-dir': '/var/lib/etcd',
        'initial-advertise-peer-urls': [`https://${host}:2380`],
        'advertise-client-urls': [`https://${host}:2379`],
        ...fields,
      }),
      zap('info', at + 0.1, 'restarting local member', { 'cluster-id': cluster, 'local-member-id': id }),
      ...peers.map((peer) =>
        zap('info', at + 0.1, 'added remote peer', {
          'local-member-id': id,
          'remote-peer-id': members[peer].id,
          'remote-peer-urls': [`https://${members[peer].host}:2380`],
        }),
      ),
    ],
    boot: (at) => [
      lines.start(at),
      peers.map((peer) => lines.meets(peer, at + 0.2)),
      lines.elected(at + 1),
      lines.ready(at + 1.1),
    ],
    ready: (at) => zap('info', at, 'ready to serve client requests'),
    stop: (at) => zap('info', at, 'received signal; shutting down', { signal: 'terminated' }),
    compacts: (at) => zap('info', at, 'finished scheduled compaction'),
    slowSync: (at, took) => zap('warn', at, 'slow fdatasync', { took }),
    elected: (at) => zap('info', at, `raft.node: ${id} elected leader ${id} at term 3`),
    leaderless: (from, to) => [
      zap('info', from, `raft.node: ${id} lost leader ${id} at term 2`),
      every(2, from, to, (at) => zap('info', at, `${id} is starting a new election at term 2`)),
    ],
    meets: (peer, at) => zap('info', at, 'peer became active', { 'peer-id': members[peer].id }),
    misses: (peer, from, to, error = `dial tcp ${members[peer].host}:2380: connect: connection refused`) =>
      every(5, from, to, (at) =>
        zap('warn', at, 'prober detected unhealthy status', { 'remote-peer-id': members[peer].id, error }),
      ),
  };
  return lines;
}

const timeOf = (line) => /\d\d:\d\d:\d\d\.\d{3}/.exec(line)?.[0] ?? '';

/** The report on a folder with these files, each in the order of its times. */
export async function reportOnFiles(files) {
  const folder = mkdtempSync(join(tmpdir(), 'etcd-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, lines] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const sorted = [lines].flat(9).sort((a, b) => timeOf(a).localeCompare(timeOf(b)));
    writeFileSync(join(folder, path), `${sorted.join('\n')}\n`);
  }
  const opened = await openCase([folder]);
  onTestFinished(() => opened.close());
  return reportOf(opened.diagnosis);
}
