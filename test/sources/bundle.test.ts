import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { findLogs } from '../../server/src/sources/bundle/bundle';
import { BUNDLE_LIMITS } from '../../server/src/sources/bundle/limits';
import { openCase } from '../../server/src/sources/open-case';
import { CLI, commandInFolder } from '../support/cli';
import { failure, klog, logOf, routine, version } from '../support/lines';
import { APISERVER, AUDIT, ETCD, LAYOUTS, RECORDING, tarOf, writeFolder, zipOf } from './bundle-layouts';

const { folder, run, file, report } = commandInFolder();
const scratch = join(folder, 'scratch');
mkdirSync(scratch);
vi.stubEnv('TMPDIR', scratch);
afterAll(() => vi.unstubAllEnvs());

const layOut = (name, files) => (writeFolder(join(folder, name), files), name);
const caseOf = (...inputs) => {
  const { files } = report(inputs);
  expect(files).toHaveLength(1);
  return files[0];
};
const noticeOf = ({ notices }, code) => notices.find((notice) => notice.code === code)?.message;
const recordsByLog = ({ sources }) => {
  const sums = {};
  for (const { node, format, records } of sources)
    sums[`${node} ${format}`] = (sums[`${node} ${format}`] ?? 0) + records;
  return sums;
};
const essenceOf = (entry) => ({
  records: recordsByLog(entry),
  webhooks: entry.webhooks,
  incidents: entry.incidents.map(({ kind, severity, start, end, subject, cause }) => [
    kind,
    severity,
    start,
    end,
    subject,
    cause,
  ]),
});
const SMALL = logOf(version(0), routine(1000), failure(60_000));
const pathsOf = ({ logs }, input) => logs.map(({ path }) => path.slice(input.length + 1));

describe('one recording', () => {
  let plain;
  const expected = () => (plain ??= essenceOf(caseOf(RECORDING)));

  it('is read from its folder, with the node that the folder names', () => {
    expect(Object.keys(expected().records).sort()).toEqual(['cp-1 apiserver', 'cp-1 audit', 'cp-1 etcd']);
    expect(expected().records['cp-1 etcd']).toBe(ETCD.trimEnd().split('\n').length);
    expect(expected().incidents.map(([kind]) => kind)).toEqual(
      expect.arrayContaining(['storage-stall', 'webhook-outage']),
    );
  });

  it.each(Object.keys(LAYOUTS))('gives the same records and incidents laid out as %s', (name) => {
    const entry = caseOf(layOut(name, LAYOUTS[name]()));
    expect(essenceOf(entry)).toEqual(expected());
    expect([noticeOf(entry, 'several-runs'), noticeOf(entry, 'logs-missing')]).toEqual([undefined, undefined]);
  });

  it.each([
    ['kind.tar', () => tarOf(LAYOUTS.kind())],
    ['must-gather.tar', async () => gzipSync(await tarOf(LAYOUTS['must-gather']()))],
    ['rancher.zip', () => zipOf(LAYOUTS.rancher())],
    ['ticket.zip', async () => zipOf({ 'cp-1.tar.gz': gzipSync(await tarOf(LAYOUTS.rancher())) })],
  ])('gives them packed as %s, and leaves no file behind', async (name, pack) => {
    expect(essenceOf(caseOf(file(name, await pack())))).toEqual(expected());
    expect(readdirSync(scratch)).toEqual([]);
  });

  it('is one case when its files are named, in any order', () => {
    const [apiserver, audit, etcd] = ['kube-apiserver.log', 'audit.log.gz', 'etcd.log'].map((name) =>
      join(RECORDING, 'cp-1', name),
    );
    const entry = caseOf(etcd, apiserver, audit);
    expect(entry.sources.map(({ format }) => format).sort()).toEqual(['apiserver', 'audit', 'etcd']);
    expect(entry.incidents.map(({ kind, start }) => [kind, start])).toEqual(
      expected().incidents.map(([kind, , start]) => [kind, start]),
    );
    expect(report([apiserver, etcd, apiserver]).files).toHaveLength(3);
  });

  it('answers a query from an archive as from the audit log, and names no second apiserver', async () => {
    const top = (input) => run(['top', input, '--by=user', '--format=json']).stdout;
    expect(JSON.parse(top(file('query.zip', await zipOf(LAYOUTS['must-gather']()))))).toEqual(
      JSON.parse(top(file('audit.log', AUDIT))),
    );
    const { sources } = caseOf(file('kube-apiserver.log', APISERVER), 'audit.log');
    expect(sources.map(({ node }) => node)).toEqual([null, null]);
  });

  it('counts a log once that is there both as kubectl gave it and as the runtime wrote it', () => {
    const onNode = Object.entries(LAYOUTS['var-log']()).filter(([path]) => path.startsWith('pods/'));
    const half = APISERVER.slice(0, APISERVER.indexOf('\nW', APISERVER.length / 2) + 1);
    const files = {
      ...Object.fromEntries(onNode.map(([path, content]) => [`rke2/${path}`, content])),
      'rke2/podlogs/kube-system-kube-apiserver-cp-1': half,
      'rke2/server-logs/audit.log': AUDIT,
    };
    expect(essenceOf(caseOf(layOut('twice', files)))).toEqual(expected());
  });
});

it.skipIf(spawnSync('xz', ['--version']).error)('reads tar.xz, and a log in xz', async () => {
  const xz = (input) => spawnSync('xz', ['-0'], { input }).stdout;
  const archive = file(
    'sos.tar.xz',
    xz(await tarOf({ 'cp-1/kube-apiserver.log.1.xz': xz(SMALL), 'cp-1/etcd.log': ETCD })),
  );
  expect(Object.keys(recordsByLog(caseOf(archive))).sort()).toEqual(['cp-1 apiserver', 'cp-1 etcd']);
});

describe('a folder', () => {
  it('takes an archive of one file for no node', async () => {
    const files = {
      'cp-1/kube-apiserver.log.zip': await zipOf({ 'kube-apiserver.log': SMALL }),
      'cp-1/etcd.log': ETCD,
    };
    expect(Object.keys(recordsByLog(caseOf(layOut('packed-one', files)))).sort()).toEqual([
      'cp-1 apiserver',
      'cp-1 etcd',
    ]);
  });

  it('says what was read, passed over and is missing', () => {
    const entry = caseOf(
      layOut('gaps', {
        'cp-1/kube-apiserver.log': SMALL,
        'cp-1/kube-apiserver-copy.log': SMALL,
        'cp-1/etcd.log': ETCD,
        'cp-1/audit.log': 'type=SYSCALL msg=audit(1.0:1): success=yes\n',
        'cp-2/kube-apiserver.log': logOf(version(5), routine(1005)),
        'cp-2/openshift-apiserver.log': SMALL,
      }),
    );
    expect(noticeOf(entry, 'files-read')).toBe(
      'Read: the apiserver logs of cp-1 and cp-2 (2 files); the etcd log of cp-1 (1 file).',
    );
    expect(noticeOf(entry, 'files-passed-over')).toMatch(/1 copy.*openshift-apiserver\.log.*cp-1\/audit\.log/);
    expect(noticeOf(entry, 'logs-missing')).toBe('Missing: the audit log; the etcd log of cp-2.');
  });

  it('is searched by content where names say nothing', async () => {
    const saved = run(['report', '--format=json', file('small.log', SMALL)]).stdout;
    const kubelet = logOf(klog('E', 0, '"Error syncing pod"').replace(/\w+\.go/, 'pod_workers.go'));
    const input = join(
      folder,
      layOut('unnamed', { 'a.txt': SMALL, 'b.json': ETCD, 'c.log': kubelet, 'd.json': saved }),
    );
    expect(pathsOf(await findLogs([input]), input)).toEqual(['a.txt', 'b.json']);
  });

  it('tells nodes by the names of files that lie side by side', async () => {
    const names = ['etcd-a.log', 'etcd-events.log', 'kube-apiserver-a.log', 'kube-apiserver-b.log'];
    const files = Object.fromEntries(names.map((name) => [name, name.startsWith('etcd') ? ETCD : SMALL]));
    const { logs } = await findLogs([join(folder, layOut('flat', files))]);
    expect(logs.map(({ node }) => node)).toEqual(['a', 'flat-events', 'a', 'b']);
  });

  it('is said to hold several runs, and invents no restart between them', () => {
    const later = logOf(version(3_600_000), routine(3_601_000));
    const entry = caseOf(
      layOut('runs', { 'monday/cp-1/kube-apiserver.log': SMALL, 'friday/cp-1/kube-apiserver.log': later }),
    );
    expect(noticeOf(entry, 'several-runs')).toContain('2 clusters or runs, not one: friday and monday');
    expect(entry.incidents.map(({ kind }) => kind)).not.toContain('restart');
    const flat = caseOf(
      layOut('flat-runs', { 'monday/kube-apiserver.log': SMALL, 'friday/kube-apiserver.log': later }),
    );
    expect(noticeOf(flat, 'several-runs')).toContain('periods that do not overlap');
  });

  it('takes numbered logs of different days for runs, and not for restarts', () => {
    const day = (days) => SMALL.replaceAll('0305 ', `030${5 + days} `);
    const entry = caseOf(layOut('numbered', { '1.log': day(0), '2.log': day(2) }));
    expect(entry.incidents.map(({ kind }) => kind)).not.toContain('restart');
    expect(noticeOf(entry, 'several-runs')).toContain('periods that do not overlap');
  });

  it.skipIf(process.platform === 'win32')('follows a link only within itself, and counts its target once', async () => {
    const input = join(folder, layOut('links', { 'cp-1/kube-apiserver.log': SMALL }));
    symlinkSync('cp-1/kube-apiserver.log', join(input, 'kube-apiserver.log'));
    symlinkSync(join(folder, file('links-outside/etcd.log', ETCD)), join(input, 'etcd.log'));
    symlinkSync(join(folder, 'links-outside'), join(input, 'more'));
    symlinkSync('.', join(input, 'loop'));
    const bundle = await findLogs([input]);
    expect(pathsOf(bundle, input)).toEqual(['cp-1/kube-apiserver.log']);
    expect(bundle.passedOver).toMatchObject([{ path: `${input}/etcd.log`, reason: 'link', isLost: false }]);
  });

  it('is not called healthy if a part of it cannot be read', () => {
    const quiet = { 'kube-apiserver.log': logOf(version(0), routine(600_000)) };
    expect(caseOf(layOut('whole', quiet)).health).toBe('healthy');
    expect(caseOf(layOut('damaged', { ...quiet, 'cp-2.tar.gz': 'half a download' })).health).toBe('unknown');
  });

  it('is refused, with the cause, if it holds no log', () => {
    const { status, stderr } = run(['report', layOut('none', { 'notes.txt': 'hello\n', 'etcd.log': '' })]);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/no apiserver, audit or etcd log found among its 2 files.*etcd\.log/),
    ]);
  });
});

describe('a lost log', () => {
  const QUIET = logOf(version(0), routine(600_000));
  const REFUSED = 'The connection to the server 10.0.0.5:6443 was refused\n';
  const POD = 'cp-1/pods/kube-system_kube-apiserver-cp-1_0a1b/kube-apiserver';
  const LOG = 'cp-1/kube-apiserver.log';
  const gate = (...inputs) => {
    const { status, stdout } = run(['report', '--format=json', '--fail-on=degraded,down', '--together', ...inputs]);
    return [status, JSON.parse(stdout).files[0].health];
  };

  it.each([
    [
      'a newer container that printed no record',
      { [`${POD}/0.log`]: QUIET, [`${POD}/1.log`]: 'exec format error\n' },
      2,
    ],
    ['a newer container that printed nothing', { [`${POD}/9.log`]: QUIET, [`${POD}/10.log`]: '' }, 2],
    ['an error beside a rotated part', { [`${LOG}.1`]: QUIET, [LOG]: REFUSED }, 2],
    ['an error saved as text', { 'cp-1/kube-apiserver.txt': QUIET, 'cp-2/kube-apiserver.txt': REFUSED }, 2],
    ['a file that has just been rotated', { [`${POD}/0.log.20260305-101000`]: QUIET, [`${POD}/0.log`]: '' }, 0],
    ['an older container', { [`${POD}/0.log`]: '', [`${POD}/1.log`]: QUIET }, 0],
    ['a previous container', { [LOG]: QUIET, 'cp-1/kube-apiserver-previous.log': REFUSED }, 0],
    ["etcd's", { [LOG]: QUIET, 'cp-1/etcd.log': REFUSED }, 0],
  ])('is judged alike in a folder, an archive and a list: %s', async (name, files, status) => {
    const input = layOut(name.replace(/\W/g, '-'), files);
    const list = Object.keys(files).map((path) => `${input}/${path}`);
    for (const inputs of [[input], [file(`${input}.tar`, await tarOf(files))], list])
      expect(gate(...inputs)).toEqual([status, status === 0 ? 'healthy' : 'unknown']);
  });

  it("can be a node's whole folder or archive", async () => {
    const link = { type: 'symlink', linkname: '/elsewhere/cp-2' };
    expect(gate(file('linked.tar', await tarOf({ [LOG]: QUIET, 'cp-2': link })))).toEqual([2, 'unknown']);
    expect(gate(file('latest.tar', await tarOf({ [LOG]: QUIET, latest: link })))).toEqual([0, 'healthy']);
    expect(gate(layOut('zstd', { [LOG]: QUIET, 'cp-2.tar.zst': 'packed' }))).toEqual([2, 'unknown']);
  });

  it("is not made of a log that was put beside a tool's layout", async () => {
    const input = join(folder, layOut('added', { [`${POD}/0.log`]: QUIET, 'crash.txt': SMALL, 'cp-1/a/b.txt': SMALL }));
    expect(pathsOf(await findLogs([input]), input)).toEqual([`${POD}/0.log`, 'crash.txt']);
  });

  it('is still lost in redacted copies', () => {
    const input = layOut('to-redact', { [LOG]: QUIET, 'zqnode/kube-apiserver.log': REFUSED });
    expect(run(['redact', input, '--out', 'redacted']).stderr).toContain('holds only an error from kubectl');
    expect(gate('redacted')).toEqual([2, 'unknown']);
    expect(readFileSync(join(folder, 'redacted', 'lost-before-redaction.txt'), 'utf8')).not.toContain('zq');
  });
});

describe('an archive', () => {
  it('has its logs copied under names of ours, privately, and nothing else', async () => {
    const others = Object.fromEntries(Array.from({ length: 20_000 }, (_, at) => [`other/${at}.log`, 'text\n']));
    const members = { ...others, 'etcd.log': { type: 'symlink', linkname: '../x' }, '../up/kube-apiserver.log': SMALL };
    const input = join(folder, file('odd/many.tar', await tarOf(members)));
    const bundle = await findLogs([input]);
    expect(pathsOf(bundle, input)).toEqual(['up/kube-apiserver.log']);
    expect(bundle.notLookedInto).toBe(19_800);
    const copies = dirname(bundle.logs[0].diskPath);
    expect([dirname(copies), readdirSync(copies), readFileSync(bundle.logs[0].diskPath, 'utf8')]).toEqual([
      scratch,
      ['0'],
      SMALL,
    ]);
    if (process.platform !== 'win32') expect(statSync(copies).mode & 0o077).toBe(0);
    bundle.close();
    expect([readdirSync(scratch), readdirSync(folder).includes('up')]).toEqual([[], false]);
  });

  it('keeps what came before a cut, and says so', async () => {
    const whole = gzipSync(await tarOf({ 'kube-apiserver.log': SMALL, 'audit.log': AUDIT }));
    const entry = caseOf(file('cut.tgz', whole.subarray(0, whole.length / 2)));
    expect([entry.webhooks.length, noticeOf(entry, 'files-unreadable')]).toEqual([
      1,
      expect.stringContaining('cut off'),
    ]);
    expect(entry.sources.find(({ format }) => format === 'audit').records).toBeGreaterThan(100);
  });

  it.each([
    ['cut.zip', async () => (await zipOf({ 'etcd.log': ETCD })).subarray(0, 500), 'damaged or cut off'],
    ['logs.tar.zst', () => Buffer.from('28b52ffd0000', 'hex'), 'packed with zstd'],
    [
      'deep.zip',
      async () =>
        zipOf({ 'b.zip': await zipOf({ 'c.zip': await zipOf({ 'd.zip': await zipOf({ 'etcd.log': ETCD }) }) }) }),
      'nested deeper than the limit of 3',
    ],
  ])('such as %s is refused with the cause', async (name, pack, cause) => {
    const { status, stderr } = run(['report', file(name, await pack())]);
    expect([status, stderr, readdirSync(scratch)]).toEqual([2, expect.stringContaining(cause), []]);
  });

  it.each([
    [{ members: 2 }, 'limit of 2 files'],
    [{ expandedBytes: 100_000 }, 'expands to more than the limit'],
    [{ smallBytes: 0, expansion: 2 }, '2 times its size'],
  ])('is refused past %o', async (limits, cause) => {
    const members = { 'etcd.log': ETCD, 'kube-apiserver.log': APISERVER, 'c.txt': 'c' };
    for (const packed of [gzipSync(await tarOf(members)), await zipOf(members)]) {
      const opening = findLogs([join(folder, file('limited', packed))], { limits: { ...BUNDLE_LIMITS, ...limits } });
      await expect(opening).rejects.toThrow(cause);
      expect(readdirSync(scratch)).toEqual([]);
    }
  });

  it('can be cancelled while it is unpacked, and while it is read', async () => {
    const input = join(folder, file('cancelled.tar', await tarOf(LAYOUTS.kind())));
    for (const share of [0, 0.5]) {
      const abort = new AbortController();
      const onProgress = (fraction) => fraction > share && abort.abort();
      await expect(openCase([input], { signal: abort.signal, onProgress })).rejects.toThrow('aborted');
      expect(readdirSync(scratch)).toEqual([]);
    }
  });

  it.skipIf(process.platform === 'win32')('leaves nothing behind after Ctrl+C', async () => {
    // Standard input stays open, so the command is still at work when the signal comes.
    const child = spawn(
      process.execPath,
      [CLI, 'report', file('stopped.zip', await zipOf({ 'etcd.log': ETCD })), '-'],
      { cwd: folder },
    );
    await vi.waitFor(() => expect(readdirSync(scratch)).toHaveLength(1), 20_000);
    child.kill('SIGINT');
    expect([(await once(child, 'exit'))[0], readdirSync(scratch)]).toEqual([130, []]);
  });
});
