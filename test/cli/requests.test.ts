import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { recorded, ROOT } from '../support/analyse';
import { event, gkeEntry, httpLine, idOf, jsonLines } from '../support/audit';
import { commandInFolder, objectsOf } from '../support/cli';

const { run, file, report } = commandInFolder();
const FORMULA = '=cmd|\u001b[31m';
/** Ann's take 1 to 100 ms. */
const EVENTS = [
  ...Array.from({ length: 100 }, (_, id) => event({ id, at: id * 1000, ms: id + 1, code: id < 3 ? 404 : 200 })),
  event({ id: 200, at: 100_000, ms: 9000, user: 'system:node:n1', agent: 'kubelet/v1', verb: 'list', namespace: '' }),
  event({ id: 201, at: 101_000, ms: 60_000, user: 'system:node:n2', agent: 'kubelet/v1', verb: 'watch' }),
  event({ id: 202, at: 170_000, ms: 7, user: FORMULA, verb: 'update', resource: 'secrets', code: 503 }),
];
const audit = file('audit.log.gz', gzipSync(jsonLines(EVENTS)));
const klog = file('kube-apiserver.log', EVENTS.map((one) => httpLine(one)).join(''));
const top = (...args) => JSON.parse(run(['top', '--format=json', ...args]).stdout);
const requests = (...args) => objectsOf(run(['requests', '--format=jsonl', ...args]).stdout);

describe('top', () => {
  test('counts each request once, and a watch without its time', () => {
    expect(top(audit, klog, '--by', 'user')).toMatchObject([
      { key: 'system:node:n1', requests: 1, totalMs: 9000 },
      { key: 'ann', requests: 100, totalMs: 5050, p50Ms: 50, p99Ms: 99, maxMs: 100, errors: 3, timesOf: 'all' },
      { key: FORMULA, requests: 1, errors: 1 },
      { key: 'system:node:n2', requests: 1, totalMs: 0, p50Ms: null },
    ]);
  });

  test('takes several keys, an order and a limit, also from HTTP lines alone', () => {
    const keys = top(klog, '--by', 'client,verb,code', '--sort', 'requests', '--limit', '2').map(({ key }) => key);
    expect(keys).toEqual(['kubectl get 200', 'kubectl get 404']);
  });

  test('tells nodes apart', () => {
    const input = EVENTS.map((one, at) => `master-${at < 30 ? 0 : 1} ${jsonLines([one])}`).join('');
    const rows = JSON.parse(run(['top', '--by=node', '--format=json'], input).stdout);
    expect(rows.map(({ key, requests }) => `${key} ${requests}`)).toEqual(['master-1 73', 'master-0 30']);
  });

  test('says what its times are of', () => {
    expect(run(['top', audit]).stdout).toContain('Times are of all requests.');
    expect(run(['top', '--by=verb'], recorded('1.29.4-default')).stdout).toContain('Times are of slow requests only');
    expect(run(['top'], jsonLines(EVENTS.map(gkeEntry))).stdout).toContain('These requests have no latency.');
  });

  test('refuses a key that it does not know', () => {
    expect(run(['top', audit, '--by', 'pod'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('namespace'),
    });
  });
});

describe('requests', () => {
  test('gives a request with all that its records say', () => {
    expect(requests(klog, audit, '--user', 'system:node:*', '--verb', 'LIST')).toMatchObject([
      {
        auditId: idOf(200),
        start: '2026-03-05T10:01:40.000',
        totalMs: 9000,
        client: 'kubelet',
        resource: 'pods',
        namespace: null,
        code: 200,
        priorityLevel: 'workload-low',
        evidence: [
          { file: audit, line: 101, record: 'audit' },
          { file: klog, line: 101, record: 'http' },
        ],
      },
    ]);
  });

  test.each([
    [['--code', '404,5xx'], 4],
    [['--verb', 'PUT,watch'], 2],
    [['--resource', 'secrets'], 1],
    [['-n', 'shop', '--client', 'KUBELET'], 1],
    [['--min-duration', '99ms'], 3],
    [['--audit-id', idOf(7).slice(0, 8)], 1],
    [['--since', '10:00:10', '--until', '10:00:19.5'], 10],
  ])('shares the filter %j with top', (filter, count) => {
    expect(requests(audit, klog, ...filter)).toHaveLength(count);
    expect(top(audit, klog, '--by=node', ...filter).map((row) => row.requests)).toEqual([count]);
  });

  test('sorts many requests, each with its own user', () => {
    const many = Array.from({ length: 25_000 }, (_, id) =>
      event({ id, at: id, ms: (id * 7) % 25_000, user: `é${id}` }),
    );
    const rows = requests(file('many.log', jsonLines(many)), '--sort=duration');
    expect(rows.map(({ totalMs }) => totalMs)).toEqual(many.map((_, at) => 24_999 - at));
    expect(rows.every(({ user, totalMs }) => (user.slice(1) * 7) % 25_000 === totalMs)).toBe(true);
  });
});

test.each(['top', 'requests'])("%s keeps a user's name as text in a table and in CSV", (command) => {
  expect(run([command, audit, '--code=503']).stdout).toContain('=cmd|\ufffd[31m');
  const [row] = parse(run([command, audit, '--code=503', '--format=csv']).stdout, { columns: true });
  expect(row).toMatchObject({ user: "'=cmd|\ufffd[31m", totalMs: '7' });
});

test("top agrees with a plain count of a real apiserver's audit log", () => {
  const folder = join(ROOT, 'test', 'logs', 'cases', '1.34.3-default', 'cp-1');
  const events = objectsOf(gunzipSync(readFileSync(join(folder, 'audit.log.gz'))).toString());
  const microseconds = (stamp) => Date.parse(stamp) * 1000 + Number(stamp.slice(-4, -1));
  const expected = {};
  for (const one of new Map(events.map((stage) => [stage.auditID, stage])).values()) {
    const row = (expected[`${one.user.username} ${one.verb}`] ??= [0, 0, 0]);
    row[0]++;
    row[1] += Number(one.responseStatus.code >= 400);
    if (one.verb !== 'watch') row[2] += microseconds(one.stageTimestamp) - microseconds(one.requestReceivedTimestamp);
  }
  const rows = top(join(folder, 'kube-apiserver.log'), join(folder, 'audit.log.gz'), '--by=user,verb');
  const found = rows.map(({ key, requests, errors, totalMs }) => [key, [requests, errors, Math.round(totalMs * 1000)]]);
  expect(Object.fromEntries(found)).toEqual(expected);
});

test('top and traces take a folder, in which a copy counts once', () => {
  const log = recorded('1.29.4-default');
  for (const name of ['kube-apiserver.log', 'kube-apiserver.log.1']) file(`case/cp-1/${name}`, log);
  for (const node of ['cp-1', 'cp-2'])
    file(`nodes/${node}/audit.log`, jsonLines(EVENTS.filter((_, at) => at < 10 === (node === 'cp-1'))));
  const traces = (path) =>
    objectsOf(run(['traces', '--format=jsonl', '--verb=PUT', path]).stdout).map(({ id, line, start }) => [
      id,
      line,
      start,
    ]);
  expect(traces('case')).toEqual(traces('case/cp-1/kube-apiserver.log'));
  expect(traces('case').length).toBe(log.match(/Trace\[\d+\]: "Update"/g).length);
  expect(top('nodes', '--by=node').map(({ key, requests }) => `${key} ${requests}`)).toEqual(['cp-2 93', 'cp-1 10']);
});

test.each([
  ['--resource', 'lease*'],
  ['--resource', 'CONFIG*,leases'],
  ['--namespace', 'kube-*'],
  ['--verb', 'PUT'],
  ['--verb', 'create,GET'],
  ['--min-duration', '1s'],
])('%s %s picks the same requests in traces, requests and top', (...filter) => {
  const log = file('recorded.log', recorded('1.29.4-default'));
  const lines = requests(log, '--sort=line', ...filter).map(({ evidence }) => evidence[0].line);
  const handlers = objectsOf(run(['traces', '--format=jsonl', log, ...filter]).stdout).filter(({ client }) => client);
  expect(lines.length).toBeGreaterThan(0);
  expect(handlers.map(({ line }) => line)).toEqual(lines);
  expect(top(log, '--by=node', ...filter)[0].requests).toBe(lines.length);
});

test('an audit log alone gives a report', () => {
  expect(report([audit]).files[0]).toMatchObject({ notices: [], sources: [{ format: 'audit', records: 103 }] });
});

test('the same events take no more than three times the memory as 2,000 rotated files', () => {
  const events = Array.from({ length: 8000 }, (_, id) => event({ id, at: id * 1000 }));
  for (let at = 0; at < events.length; at += 4)
    file(
      `rotated/audit-${events[at].stageTimestamp.slice(0, 23).replaceAll(':', '-')}.log`,
      jsonLines(events.slice(at, at + 4)),
    );
  const printPeak =
    '--import=data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  const [one, many] = [file('whole.log', jsonLines(events)), 'rotated'].map((path) => {
    const { stdout, stderr } = run(['report', '--format=json', path], '', [printPeak]);
    expect(JSON.parse(stdout).files[0].counts.records).toBe(events.length);
    return Number(stderr);
  });
  expect(many).toBeLessThan(3 * one);
}, 120_000);
