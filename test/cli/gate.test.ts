import { describe, expect, it } from 'vitest';
import { event, jsonLines } from '../support/audit';
import { commandInFolder } from '../support/cli';
import { allocation, failure, klog, logOf, read, routine, version, write } from '../support/lines';

const { run, file, report } = commandInFolder();
const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const outage = (webhook, calls = 4, more = {}) =>
  repeat(calls, (at) => failure(100_000 + at * 100, { webhook, policy: 'closed', ...more }));
const stall = (txnMs, startMs = 150_000) =>
  ['a', 'b', 'c'].map((name, at) =>
    write({ id: startMs + at, txnMs, startMs, agent: `${name}/v1`, url: `/api/v1/namespaces/${name}/pods/${name}` }),
  );
const runWith = (...records) => logOf(version(0), routine(70_000), ...records, routine(300_000));
const RACE = [
  allocation(99_000),
  ...outage('a.example.com', 2, { error: 'no endpoints available for service "hook"' }),
];
const DOWN = logOf(
  version(0),
  klog(
    'E',
    50,
    '"command failed" err="failed to create listener: failed to listen on 0.0.0.0:6443: listen tcp 0.0.0.0:6443: bind: address already in use"',
    { caller: 'run.go:74' },
  ),
);

const gate = (log, ...flags) => {
  const { status, stdout } = run(['report', '--format=json', ...flags], log);
  return { status, ...JSON.parse(stdout).files[0] };
};
const baselineOf = (...logs) =>
  file('good.json', JSON.stringify({ schemaVersion: 1, files: logs.flatMap((log) => report([], log).files) }));

describe('--fail-on judges health', () => {
  it.each([
    ['an install race', runWith(RACE), [0, 0]],
    ['an outage', runWith(outage('a.example.com')), [1, 0]],
    ['a failed start', DOWN, [1, 1]],
  ])('%s', (_, log, statuses) => {
    expect(['degraded', 'down'].map((health) => run(['report', '--fail-on', health], log).status)).toEqual(statuses);
  });

  it('with --follow too', () => {
    const { status, stdout } = run(['report', '--follow', '--fail-on=degraded'], runWith(outage('a.example.com')));
    expect([status, stdout]).toEqual([1, expect.stringContaining('Gate failed (--fail-on degraded)')]);
  });
});

describe('--ignore', () => {
  const log = runWith(outage('a.example.com'), stall(8000));

  it('sets one subject aside and judges the rest', () => {
    const result = gate(log, '--fail-on=degraded', '--ignore=webhook-outage:a.*');
    expect(result.status).toBe(1);
    expect(Object.fromEntries(result.incidents.map(({ kind, ignored }) => [kind, ignored]))).toEqual({
      'webhook-outage': true,
      'storage-stall': false,
    });
  });

  it("does not bring a stall's requests back as unexplained, and leaves the log's own health", () => {
    const result = gate(log, '--fail-on=degraded,warning', '--ignore=webhook-outage', '--ignore=storage-stall');
    expect([result.status, result.health, result.gate.health]).toEqual([0, 'degraded', 'healthy']);
  });

  it("takes an incident's lines with it", () => {
    expect(gate(DOWN, '--fail-on=error,down', '--ignore=startup-failure').status).toBe(0);
  });

  it.each(['text', 'markdown'])('shows in %s, as does a rule that matches nothing', (format) => {
    const { stdout } = run(['report', '--format', format, '--ignore=storage-stall', '--ignore=webhook-outage:b'], log);
    expect(stdout).toContain('Ignored storage-stall: 1 incident.');
    expect(stdout).toContain('Ignored webhook-outage:b: nothing in this run matches.');
  });

  it('refuses a kind that does not exist', () => {
    const { status, stderr } = run(['report', '--ignore=webhook-outages'], log);
    expect([status, stderr]).toEqual([2, expect.stringContaining('storage-stall')]);
  });
});

describe('--baseline', () => {
  const known = [outage('a.example.com'), stall(1200)];
  const untrusted = { error: 'x509: certificate signed by unknown authority' };

  it.each([
    ['the same trouble, a little more and later', known, [outage('a.example.com', 7), stall(2000, 200_000)], 0, []],
    ['less', known, [], 0, []],
    ['another webhook', known, [outage('b.example.com')], 1, ['new webhook-outage']],
    ['many more failures', known, [outage('a.example.com', 12)], 1, ['worse webhook-outage']],
    ['another cause', known, [outage('a.example.com', 4, untrusted)], 1, ['worse webhook-outage']],
    ['failing closed', [outage('a', 4, { policy: 'open' })], [outage('a')], 1, ['worse webhook-outage']],
    ['a much longer stall', known, [stall(4000)], 1, ['worse storage-stall']],
    ['a new install race', [], [RACE], 0, ['new webhook-outage']],
    [
      'a slow request of no incident',
      known,
      [read({ startMs: 200_000, readMs: 20_000 })],
      1,
      ['new unexplained-requests'],
    ],
  ])('%s', (_, before, now, status, changes) => {
    const result = gate(runWith(...now), '--fail-on=new', '--baseline', baselineOf(runWith(...before)));
    expect([result.status, result.gate.changes.map(({ change, kind }) => `${change} ${kind}`)]).toEqual([
      status,
      changes,
    ]);
  });

  it('needs only twice as much for what degrades a healthy run', () => {
    const {
      status,
      gate: { changes },
    } = gate(runWith(stall(5500)), '--fail-on=new', '--baseline', baselineOf(runWith(stall(2500))));
    expect([status, changes[0].reason]).toEqual([1, 'up to 5.50 s, against 2.50 s']);
  });

  it('allows a longer run more in proportion', () => {
    const longer = logOf(version(0), outage('a.example.com', 12), routine(1_200_000));
    expect(gate(longer, '--fail-on=new', '--baseline', baselineOf(runWith(...known))).status).toBe(0);
  });

  it('knows what any of its runs had, and marks the incidents', () => {
    const baseline = baselineOf(runWith(outage('a')), runWith(outage('b')));
    const { incidents } = gate(runWith(outage('a'), outage('b'), outage('c')), '--baseline', baseline);
    expect(Object.fromEntries(incidents.map(({ subject, change }) => [subject, change]))).toEqual({
      a: null,
      b: null,
      c: 'new',
    });
  });

  it('reads a report that PowerShell saved as UTF-16', () => {
    const log = runWith(...known);
    const saved = file('wide.json', Buffer.from(`\ufeff${run(['report', '--format=json'], log).stdout}`, 'utf16le'));
    expect(gate(log, '--fail-on=new', '--baseline', saved).status).toBe(0);
  });

  it.each([
    [['--fail-on=new'], 'needs --baseline'],
    [['--baseline=missing.json'], 'missing.json: cannot be the baseline'],
    [['--baseline', file('log.json', DOWN)], 'no whole JSON report'],
    [['--baseline', file('empty.json', '{"schemaVersion":1,"files":[]}')], 'no whole JSON report'],
    [['--baseline', file('later.json', '{"schemaVersion":2}')], 'schemaVersion is 2'],
  ])('refuses %j', (flags, message) => {
    expect(run(['report', ...flags], DOWN)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

describe("a client's burst of errors", () => {
  const auditOf = (user) =>
    jsonLines(
      repeat(600, (id) =>
        event({ id, at: id * 200, user: id % 2 ? user : 'ann', code: id % 2 && id > 300 && id < 400 ? 500 : 200 }),
      ),
    );

  it('is new for another client, and can be set aside', () => {
    const flags = ['--fail-on=new', '--baseline', baselineOf(auditOf('bob'))];
    expect([auditOf('bob'), auditOf('eve')].map((log) => gate(log, ...flags).status)).toEqual([0, 1]);
    expect(gate(auditOf('eve'), '--fail-on=degraded', '--ignore=server-error-burst:eve').status).toBe(0);
  });
});

describe('comparing runs', () => {
  it('says what the outlier has that the others lack', () => {
    const usual = outage('usual.example.com', 3);
    const logs = [runWith(usual), runWith(usual, outage('odd.example.com', 30)), runWith(usual)];
    const files = logs.map((log, at) => file(`run-${at}.log`, log));
    const { outlier, outlierChanges } = report(files);
    expect([outlier, outlierChanges.map(({ subject }) => subject)]).toEqual(['run-1.log', ['odd.example.com']]);
    expect(run(['report', ...files]).stdout).toMatch(
      /is the outlier: .* Only it has "Webhook odd\.example\.com[^"]*"\.\n/,
    );
  });

  it('names the clients that were slow only in the outlier', () => {
    const slow = (agent, count) =>
      repeat(count, (id) => read({ id, agent, startMs: 100_000 + id * 10_000, audit: `${agent}-${id}` }));
    const files = [
      file('few.log', runWith(slow('usual', 1))),
      file('many.log', runWith(slow('usual', 2), slow('odd', 9))),
    ];
    expect(report(files).onlySlowInOutlier).toEqual({ clients: [{ name: 'odd', count: 9 }], resources: [] });
    expect(run(['report', ...files]).stdout).toContain('Only it has slow requests from odd (9).');
  });

  it('takes the only run that is down for the outlier', () => {
    expect(report([file('busy.log', runWith(outage('a', 30))), file('down.log', DOWN)]).outlier).toBe('down.log');
  });
});
