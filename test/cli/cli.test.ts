import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../support/analyse';
import { CLI, commandInFolder, objectsOf } from '../support/cli';
import { auditId, failure, klog, logOf, read, routine, version, write } from '../support/lines';

const { folder, run, file, report: reportOf } = commandInFolder();

const TEXT = logOf(
  version(0),
  write({ id: 1, startMs: 10_000, txnMs: 700 }),
  read({ id: 2, startMs: 70_000, readMs: 3000, agent: 'kubelet/v1', url: '/api/v1/namespaces/shop/pods/web' }),
  write({ id: 3, startMs: 130_000, txnMs: 1500 }),
);

describe('traces', () => {
  it('prints the fixed fields', () => {
    expect(objectsOf(run(['traces', '--format', 'jsonl'], TEXT).stdout)[0]).toMatchObject({
      id: '1',
      name: 'Update',
      kind: 'apiserver',
      totalMs: 702,
      txnMs: [700],
      line: 2,
    });
  });

  it.each([
    ['--min-duration 1.5s', '23'],
    ['--min-duration 3000', '2'],
    ['--verb get', '2'],
    ['--verb update --resource leases,nodes', '13'],
    ['--namespace shop', '2'],
    ['--client KUBELET', '2'],
    [`--audit-id ${auditId(3)}`, '3'],
    ['--since 10:01:11 --until 10:02', '2'],
    ['--since 09:00 --until 2026-03-05T10:01', '1'],
    ['--sort duration --limit 2', '23'],
    ['--limit 1', '1'],
  ])('%s', (flags, ids) => {
    expect(
      objectsOf(run(['traces', '-', '--format', 'jsonl', ...flags.split(' ')], TEXT).stdout)
        .map(({ id }) => id)
        .join(''),
    ).toBe(ids);
  });

  it('keeps log text from acting in a spreadsheet or a terminal', () => {
    const text = logOf(write({ agent: '=cmd|"x",1\u009b2J\u0007\u202e' }), klog('E', 0, 'bad \u009b2J\u0007\u202e'));
    expect(parse(run(['traces', '--format', 'csv'], text).stdout, { columns: true })).toMatchObject([
      { client: expect.stringMatching(/^'=cmd\|"x",1/), totalMs: '1002' },
    ]);
    for (const args of [
      ['traces'],
      ['traces', '--format=jsonl'],
      ['report'],
      ['report', '--format=json'],
      ['report', '--format=markdown'],
    ]) {
      // eslint-disable-next-line no-control-regex
      expect(run(args, text).stdout, args.join(' ')).toMatch(/^[^\x07\x1b\x9b\u202e]*=cmd[^\x07\x1b\x9b\u202e]*$/);
    }
  });

  it('ends quietly when its reader leaves', async () => {
    const long = file('long.log', logOf(Array.from({ length: 5000 }, (_, id) => write({ id }))));
    const child = spawn(process.execPath, [CLI, 'traces', long, '--format=jsonl'], { cwd: folder });
    let stderr = '';
    child.stderr.on('data', (data) => (stderr += data));
    child.stdout.once('data', () => child.stdout.destroy());
    expect([(await once(child, 'close'))[0], stderr]).toEqual([0, '']);
  });
});

describe('report', () => {
  it.each([
    ['gzip', gzipSync(TEXT)],
    ['UTF-16 with CRLF', Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
    ['gzipped UTF-16', gzipSync(Buffer.from(`\ufeff${TEXT}`, 'utf16le'))],
    ['a byte-order mark', `\ufeff${TEXT}`],
  ])('reads %s, from a file and from a pipe', (_, content) => {
    const [plain] = reportOf([], TEXT).files;
    expect(plain.counts).toMatchObject({ records: 4, traces: 3 });
    const named = (path) => JSON.parse(JSON.stringify(plain).replaceAll('"-"', `"${path}"`));
    expect(reportOf([file('input', content), '-'], content)).toMatchObject({
      schemaVersion: 1,
      files: [named('input'), plain],
    });
  });

  it.each([
    [[], TEXT, 0],
    [['--fail-on', 'warning'], TEXT, 1],
    [['--fail-on', 'error'], TEXT, 0],
    [['--fail-on', 'error'], logOf(failure(0, { policy: 'closed' })), 1],
    [['--fail-on', 'warning'], logOf(version(0), routine(90_000)), 0],
    [['--fail-on', 'warning', '-', 'missing.log'], TEXT, 2],
    [['--fail-on', 'always'], TEXT, 2],
    [['--nonsense'], TEXT, 2],
  ])('with %j exits as it should', (args, input, status) =>
    expect(run(['report', ...args], input).status).toBe(status),
  );

  it('compares runs by rate, not by count', () => {
    const runOf = (traces, everyMs) =>
      logOf(Array.from({ length: traces }, (_, id) => write({ id, startMs: id * everyMs })));
    const files = [
      file('long.log', runOf(60, 120_000)),
      file('dense.log', runOf(30, 4000)),
      file('calm.log', runOf(2, 90_000)),
    ];
    expect(run(['report', ...files]).stdout).toMatch(/^Log +Length[^]*\ndense\.log .* outlier\n/);
  });
});

it('reads gzip data as far as it goes, and says that it breaks off', () => {
  const whole = gzipSync(TEXT);
  const cut = file('cut.gz', whole.subarray(0, whole.length - 4));
  for (const args of [[cut], ['--together', cut, file('later.log', logOf(routine(900_000), failure(900_001)))]]) {
    const [{ counts, notices }] = reportOf(args).files;
    expect([counts.traces, notices.at(-1).code]).toEqual([3, 'input-truncated']);
  }
});

describe('input that gives no result', () => {
  it.each([
    ['missing.log', undefined, /no such file/],
    ['broken.gz', Buffer.concat([gzipSync(TEXT).subarray(0, 10), Buffer.alloc(99, 255)]), /broken gzip/],
    ['empty.log', '', /no apiserver record.*empty/],
    ['nginx.log', '10.0.0.1 - - "GET / HTTP/1.1" 200\n', /no apiserver record/],
    ['kubelet.log', klog('E', 0, 'Observed a panic: x', { caller: 'kubelet.go:1' }), /another component/],
  ])('%s gets one line, and the other file its report', (name, content, cause) => {
    if (content !== undefined) file(name, content);
    for (const command of ['report', 'traces']) {
      const { status, stdout, stderr } = run([command, name, file('good.log', TEXT)]);
      expect([status, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringMatching(cause)]]);
      expect(stdout).toContain('kube-scheduler');
    }
  });

  it('takes 200 MB without a line break in a small heap', () => {
    const { status, stdout } = run(
      ['report', '--format=json'],
      Buffer.concat([Buffer.alloc(200e6, 'a'), Buffer.from(` ${TEXT}`)]),
      ['--max-old-space-size=64'],
    );
    expect([status, JSON.parse(stdout).files[0]]).toMatchObject([
      0,
      { counts: { traces: 3 }, notices: [{ code: 'record-too-long' }] },
    ]);
  });
});

it('has --help and --version', () => {
  expect(run(['--version']).stdout.trim()).toBe(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version);
  expect(run(['--help'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/report[^]*traces[^]*lsp/) });
  expect(run([]).status).toBe(2);
});
