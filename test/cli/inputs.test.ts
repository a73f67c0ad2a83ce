import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { openCase } from '../../server/src/sources/open-case';
import { ETCD, tarOf, writeFolder, zipOf } from '../sources/bundle-layouts';
import { reportOf } from '../support/analyse';
import { CLI, commandInFolder } from '../support/cli';
import { failure, klog, logOf, routine, version } from '../support/lines';

const { folder, run, file, report } = commandInFolder();
const layOut = (name, files) => (writeFolder(join(folder, name), files), name);
const caseOf = async (...inputs) => {
  const opened = await openCase(inputs.map((input) => join(folder, input)));
  opened.close();
  return reportOf(opened.diagnosis);
};

const QUIET = logOf(version(0), routine(300_000), routine(600_000));
const calls = Array.from({ length: 200 }, (_, at) => failure(100_000 + at * 500, { policy: 'closed' }));
const OUTAGE = logOf(version(0), calls);
const QUIET_ETCD = logOf(
  [0, 9].map(
    (minute) =>
      `{"level":"info","ts":"2026-03-05T10:0${minute}:00.000Z","caller":"mvcc/index.go:214","msg":"compact tree index"}`,
  ),
);
const KUBECTL = 'The connection to the server 10.0.0.1:6443 was refused - did you specify the right host or port?\n';

describe('the same files', () => {
  const files = {
    'cp-1/kube-apiserver.log': QUIET,
    'cp-1/kube-controller-manager.log': logOf(
      klog('I', 610_000, 'Starting', { caller: 'controllermanager.go:180' }),
      klog('F', 620_000, 'leaderelection lost', { caller: 'controllermanager.go:290' }),
    ),
    'cp-1/kubelet.log': logOf(klog('F', 630_000, 'failed to run', { caller: 'kubelet.go:1400' })),
    'cp-2/kube-apiserver.log': logOf(version(5), failure(50_000), routine(600_005)),
  };
  const list = Object.keys(files).map((name) => `same/${name}`);
  layOut('same', files);

  it('give one diagnosis as a folder, an archive and a list', async () => {
    const diagnosisOf = (...args) => {
      const { status, stdout } = run(['report', '--format=json', ...args]);
      const { health, headline, verdict, processes, incidents, sources } = JSON.parse(stdout).files[0];
      const text = JSON.stringify({ status, health, headline, verdict, processes, incidents, sources });
      return JSON.parse(text.replaceAll(/same\.(?:tar|zip)/g, 'same'));
    };
    const expected = diagnosisOf('same');
    expect(expected).toMatchObject({
      status: 0,
      processes: [
        { node: 'cp-1', ended: null },
        { node: 'cp-2', ended: null },
      ],
    });
    expect(expected.incidents).toContainEqual(
      expect.objectContaining({ kind: 'lease-lost', subject: 'controller-manager' }),
    );
    expect(expected.sources.map(({ format }) => format)).toContain('controller-manager');
    expect(diagnosisOf(file('same.tar', await tarOf(files)))).toEqual(expected);
    expect(diagnosisOf(file('same.zip', await zipOf(files)))).toEqual(expected);
    expect(diagnosisOf('--together', ...list)).toEqual(expected);
  });

  it("give that diagnosis as HTML, where no other component's exit is the apiserver's", () => {
    const { status, stdout } = run(['report', '--format=html', '--together', ...list]);
    expect(status).toBe(0);
    expect(stdout.includes(report(['same']).files[0].headline)).toBe(true);
    expect(/apiserver (?:on \S+ )?exited/i.test(stdout)).toBe(false);
  });
});

describe("a case whose apiserver's log is lost", () => {
  const corrupt = gzipSync(OUTAGE).fill(255, 12, 40);

  it.each([
    ['kube-apiserver.log', '', 'is empty'],
    ['kube-apiserver.log', Buffer.alloc(400_000), 'is empty'],
    ['kube-apiserver.log', KUBECTL, 'holds only an error from kubectl'],
    ['kube-apiserver.txt', '<!DOCTYPE html><title>404</title>', 'is an HTML page'],
    ['kube-apiserver.log', 'something else\n', 'holds no record of the control plane'],
    ['kube-apiserver.log.gz', corrupt, 'is damaged or cut off'],
    ['logs.tar.gz', '', 'is empty'],
  ])('is not healthy, in any form, when %s %#', async (name, content, why) => {
    const files = { 'cp-1/kube-apiserver.log': QUIET, 'cp-2/etcd.log': QUIET_ETCD, [`cp-2/${name}`]: content };
    const root = layOut(`lost-${name}-${content.length}`, files);
    const list = Object.keys(files).map((path) => `${root}/${path}`);
    for (const inputs of [[root], [file('lost.tar', await tarOf(files))], list])
      expect(await caseOf(...inputs)).toMatchObject({
        health: 'unknown',
        headline: expect.stringContaining(`cp-2/${name} ${why}`),
      });
  });

  it.skipIf(process.platform === 'win32')('is not healthy when it is a link that cannot be followed', async () => {
    const files = { 'cp-1/etcd.log': QUIET_ETCD };
    symlinkSync(
      join(folder, file('outside.log', QUIET)),
      join(folder, layOut('link', files), 'cp-1/kube-apiserver.log'),
    );
    file('link.tar', await tarOf({ ...files, 'cp-1/kube-apiserver.log': { type: 'symlink', linkname: '/x' } }));
    for (const input of ['link', 'link.tar'])
      expect((await caseOf(input)).headline).toContain('cp-1/kube-apiserver.log is a link');
  });

  it("is not healthy when only the previous container's log is there", async () => {
    const files = { 'kube-apiserver-previous.log': QUIET, 'kube-apiserver.log': KUBECTL };
    expect((await caseOf(layOut('previous', files))).health).toBe('unknown');
  });

  it.each([
    ['cp-1/kube-apiserver.log.1', ''],
    ['cp-1/kube-apiserver-previous.log', 'Error from server (BadRequest): previous terminated container not found\n'],
    ['cp-1/kube-apiserver-audit.log', ''],
    ['metrics/apiserver-metrics.txt', 'apiserver_request_total 5\n'],
  ])('is not one where only %s holds nothing', async (name, content) => {
    const root = layOut(`whole-${name.length}`, { 'cp-1/kube-apiserver.log': QUIET, [name]: content });
    expect((await caseOf(root)).health).toBe('healthy');
  });

  it('makes a gate exit with 2, unless a condition is met', () => {
    const gate = (log) => {
      const root = layOut(`gate-${log.length}`, { 'cp-1/kube-apiserver.log': log, 'cp-2/kube-apiserver.log': '' });
      return run(['report', root, '--fail-on=degraded']);
    };
    expect(gate(QUIET)).toMatchObject({ status: 2, stderr: expect.stringContaining('kube-apiserver.log is empty') });
    expect(gate(OUTAGE).status).toBe(1);
  });
});

describe('what can be read is read', () => {
  const failuresOf = ({ webhooks }) => webhooks[0]?.failures;

  it('behind megabytes of NULs', async () => {
    const files = { 'kube-apiserver.log': Buffer.concat([Buffer.alloc(5e6), Buffer.from(OUTAGE)]), 'etcd.log': ETCD };
    for (const input of [layOut('nul', files), file('nul.tar', await tarOf(files))]) {
      const entry = await caseOf(input);
      expect([failuresOf(entry), entry.notices.filter(({ code }) => /unreadable|too-long/.test(code))]).toEqual([
        200,
        [],
      ]);
    }
  });

  it("of a tar's member that is cut", async () => {
    const kept = logOf(version(0), calls.slice(0, 190));
    const tar = (await tarOf({ 'kube-apiserver.log': OUTAGE })).subarray(0, 512 + kept.length);
    for (const packed of [tar, gzipSync(tar)]) {
      const entry = await caseOf(file('member-cut.tar', packed));
      expect([failuresOf(entry), entry.notices[0].code]).toEqual([190, 'files-unreadable']);
    }
  });

  it('of a tar whose last block of zeros is short, which is no damage', async () => {
    const tar = Buffer.concat([await tarOf({ 'kube-apiserver.log': QUIET }), Buffer.alloc(494)]);
    expect((await caseOf(file('short.tar', tar))).health).toBe('healthy');
  });

  it('of a folder whose one file has any name', async () => {
    const root = layOut('one-file', { 'issue.md': `${'prose\n'.repeat(60_000)}${OUTAGE}` });
    expect(failuresOf(await caseOf(root))).toBe(200);
  });

  it.each([0, 1, 100, 600])('of a tar that is cut %i bytes into its second member', async (bytes) => {
    const tar = await tarOf({ 'cp-1/kube-apiserver.log': QUIET, 'cp-2/kube-apiserver.log': OUTAGE });
    const entry = await caseOf(file('cut.tar', tar.subarray(0, 1024 + bytes)));
    expect([entry.health, entry.headline]).toEqual(['unknown', expect.stringContaining('cut off')]);
  });
});

it.each([
  ['empty.tar.gz', '', 'is empty'],
  ['nothing.tar.gz', gzipSync(Buffer.alloc(10_240)), 'is empty'],
  ['page.tar.gz', '<html><body>502 Bad Gateway</body></html>', 'is an HTML page'],
  [
    'denied.zip',
    '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>',
    "is a storage service's error page",
  ],
])('calls %s what it is', (name, content, cause) => {
  expect(run(['report', file(name, content)])).toMatchObject({
    status: 2,
    stderr: `apiserver-log: ${name}: ${cause}\n`,
  });
});

it.each([
  ['an archive', async () => ['report', file('copied.tar', await tarOf({ 'kube-apiserver.log': QUIET }))]],
  ['redaction', () => ['report', '--redact', file('copied.log', QUIET)]],
  ['HTML of a pipe', () => ['report', '--format=html']],
  ['a pipe among files', () => ['top', '-', file('copied.log', QUIET)]],
])('names a missing temporary folder, in one line, for %s', async (_, argsOf) => {
  const missing = join(folder, 'missing');
  const env = { ...process.env, TMPDIR: missing, TEMP: missing };
  const options = { cwd: folder, env, input: QUIET, encoding: 'utf8' };
  expect(spawnSync(process.execPath, [CLI, ...(await argsOf())], options)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^apiserver-log: .*the temporary folder .*missing cannot take a copy.*\n$/),
  });
});
