import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { commandInFolder } from '../support/cli';
import { essenceOf } from './redact';

const { folder, run, file, report } = commandInFolder();
const read = (...path) => readFileSync(join(folder, ...path));
const filesIn = (name) =>
  readdirSync(join(folder, name), { recursive: true })
    .filter((path) => statSync(join(folder, name, path)).isFile())
    .map((path) => path.replaceAll('\\', '/'))
    .sort();

const APISERVER = [1, 2, 3]
  .map(
    (second) =>
      `W0305 10:00:0${second}.000000       1 dispatcher.go:225] Failed calling webhook, failing closed guard.zqcorp.com: failed calling webhook "guard.zqcorp.com": failed to call webhook: Post "https://zqhook.zqns.svc:443/": dial tcp 10.77.0.4:443: connect: connection refused for zqteam\n`,
  )
  .join('');
const AUDIT = `${JSON.stringify({
  kind: 'Event',
  apiVersion: 'audit.k8s.io/v1',
  auditID: '481550b6-8b26-4589-acc6-7d76be5df562',
  stage: 'ResponseComplete',
  requestURI: '/api/v1/namespaces/zqteam/secrets',
  verb: 'create',
  user: { username: 'zqalice' },
  responseStatus: { code: 500 },
  requestObject: { data: 'zqbody' },
  requestReceivedTimestamp: '2026-03-05T10:00:01.000000Z',
  stageTimestamp: '2026-03-05T10:00:03.000000Z',
})}\n`;
file('zqcase/zqmaster/kube-apiserver.log', APISERVER);
file('zqcase/zqmaster/audit.log.gz', gzipSync(AUDIT));
file('zqcase/zqmaster/admin.conf', 'token: zq');
const PRIVATE = /zq|10\.77\./;

describe('report --redact', () => {
  const formats = /--format[^(]*\(choices: ([^)]*?),\s+default/.exec(run(['report', '--help']).stdout)[1].match(/\w+/g);

  it.each(formats)('names nothing private as %s, not even in paths', (format) => {
    const { stdout, stderr, status } = run(['report', join(folder, 'zqcase'), '--redact', '--format', format]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/-x\d/);
    expect(stdout).not.toMatch(PRIVATE);
    expect(stderr).toContain('one of those words');
  });

  it('gives the same diagnosis of a folder, of files and of a pipe', () => {
    const files = ['zqcase/zqmaster/kube-apiserver.log', 'zqcase/zqmaster/audit.log.gz'];
    for (const inputs of [['zqcase'], files, ['-']]) {
      const [plain, redacted] = [[], ['--redact']].map((flag) => report([...inputs, ...flag], APISERVER).files);
      expect(plain[0].incidents[0]).toMatchObject({ kind: 'webhook-outage', cause: 'refused' });
      expect(redacted.map(essenceOf)).toEqual(plain.map(essenceOf));
    }
  });

  it('takes real names in a baseline and in --ignore, and shows none of them', () => {
    const baseline = file('baseline.json', run(['report', 'zqcase', '--format', 'json']).stdout);
    const gate = (...options) => run(['report', 'zqcase', '--redact', ...options]);
    expect(gate('--fail-on', 'error').status).toBe(1);
    expect(gate('--fail-on', 'new', '--baseline', baseline).status).toBe(0);
    const { stdout } = gate('--ignore', 'webhook-outage:guard.zqcorp.com', '--ignore', 'throttling:zqabsent');
    expect(stdout).toMatch(/ignored/i);
    expect(stdout).not.toMatch(PRIVATE);
  });

  it('is refused as a baseline, and so is a report of redacted copies', () => {
    run(['redact', 'zqcase', '--out', 'copies']);
    for (const input of [['zqcase', '--redact'], ['copies']]) {
      const baseline = file('redacted.json', run(['report', ...input, '--format', 'json']).stdout);
      const { status, stderr } = run(['report', 'zqcase', '--fail-on', 'new', '--baseline', baseline]);
      expect([status, stderr]).toEqual([2, expect.stringContaining('it is redacted, and stand-ins differ')]);
    }
  });

  it('reads the other inputs when one is missing, and cannot follow', () => {
    const { stdout, stderr, status } = run(['report', 'gone.log', 'zqcase', '--redact']);
    expect([status, stdout.includes('webhook')]).toEqual([2, true]);
    expect(stderr).toContain('gone.log: no such file');
    expect(run(['report', '-', '--redact', '--follow'], APISERVER)).toMatchObject({ status: 2, stdout: '' });
  });
});

describe('redact', () => {
  it('copies only the logs, with one stand-in for a name in all of them, and keeps gzip', () => {
    const { stdout, status } = run(['redact', 'zqcase', '--out', 'shared']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/Wrote 2 redacted logs, and no other file[^]*one of those words/);
    expect(filesIn('shared')).toEqual(['node-x1/audit.log.gz', 'node-x1/kube-apiserver.log']);
    const [audit, apiserver] = [
      gunzipSync(read('shared/node-x1/audit.log.gz')),
      read('shared/node-x1/kube-apiserver.log'),
    ];
    expect(audit + apiserver).not.toMatch(PRIVATE);
    expect(String(apiserver)).toContain(`refused for ${JSON.parse(audit).requestURI.split('/')[4]}\n`);
    expect(essenceOf(report(['shared']).files[0])).toEqual(essenceOf(report(['zqcase']).files[0]));
  });

  it('writes the mapping only apart from the copies', () => {
    expect(run(['redact', 'zqcase', '--out', 'mapped', '--mapping', 'mapped/names.json']).stderr).toContain(
      'keep it apart',
    );
    expect(existsSync(join(folder, 'mapped'))).toBe(false);
    run(['redact', 'zqcase', '--out', 'mapped', '--mapping', 'names.json']);
    expect(JSON.parse(read('names.json'))).toMatchObject({
      'node-x1': 'zqmaster',
      'user-x1': 'zqalice',
      '240.0.0.1': '10.77.0.4',
    });
  });

  it('overwrites nothing, and writes nothing into its input', () => {
    const log = file('kube-apiserver.log', APISERVER);
    symlinkSync(join(folder, 'zqcase'), join(folder, 'link'), 'junction');
    for (const call of [
      ['redact', log, '--out', '.'],
      ['redact', log, '--out', 'fresh', '--mapping', log],
      ['report', log, '--mapping', log],
      ['redact', 'zqcase', '--out', 'zqcase'],
      ['redact', 'zqcase', '--out', 'link/copies'],
    ])
      expect(run(call), call.join(' ')).toMatchObject({ status: 2, stdout: '' });
    expect(String(read(log))).toBe(APISERVER);
    expect(filesIn('zqcase')).toHaveLength(3);
  });

  it('refuses a file that is no log', () => {
    const { stderr, status } = run(['redact', 'zqcase/zqmaster/admin.conf', '--out', 'none']);
    expect([status, existsSync(join(folder, 'none'))]).toEqual([2, false]);
    expect(stderr).toContain('only logs can be redacted');
  });

  it('still tells that gzip data breaks off', () => {
    const cut = file('cut.log.gz', gzipSync(APISERVER).subarray(0, -6));
    expect(essenceOf(report([cut, '--redact']).files[0])).toEqual(essenceOf(report([cut]).files[0]));
  });
});
