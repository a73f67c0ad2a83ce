// Two nodes with known traffic: cp-1 answers two requests a second, and cp-2 one, with ten failures at second 30.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { finish } from '../../server/src/common/work';
import { caseUriOf } from '../../server/src/protocol/case-uris';
import { answerQuery } from '../../server/src/query/overview/answer';
import { CaseLog } from '../../server/src/sources/case-log';
import { event, httpLine, jsonLines, stampAt } from '../support/audit';
import { commandInFolder } from '../support/cli';
import { auditLog, httpLog, isCached, repeated, steady, within } from '../support/cluster';
import { open } from './open';
import { startLine, update } from './write-log.mjs';

const { folder, file } = commandInFolder();
const many = (length, make) => Array.from({ length }, (_, at) => event(make(at)));
const inOrder = (events) => events.sort((a, b) => a.stageTimestamp.localeCompare(b.stageTimestamp));
const SLOW = event({
  id: 999,
  at: 40_100,
  ms: 2000,
  user: 'eve',
  verb: 'list',
  notes: { 'apiserver.latency.k8s.io/etcd': '1.5s' },
});
const FIRST = inOrder([...many(120, (at) => ({ id: at + 1, at: at * 500 + 100 })), SLOW]);
const SECOND = inOrder([
  ...many(60, (at) => ({ id: at + 200, at: at * 1000 + 100, user: 'bob' })),
  ...many(10, (at) => ({ id: at + 300, at: 30_200 + at, user: 'bob', code: 500 })),
]);
const SYNC = {
  level: 'warn',
  ts: stampAt(42_000),
  caller: 'wal/wal.go:805',
  msg: 'slow fdatasync',
  took: '1.5s',
  'expected-duration': '1s',
};

let source, log;
const ask = (query) => JSON.parse(JSON.stringify(finish(answerQuery(log, query))));
const top = (keys, order, period?) => ask({ topic: 'top', keys, order, start: 0, period }).items;

beforeAll(async () => {
  file('cp-1/audit.log', jsonLines(FIRST));
  file('cp-1/kube-apiserver.log', FIRST.map((each) => httpLine(each)).join(''));
  file('cp-1/etcd.log', jsonLines([SYNC]));
  file('cp-2/audit.log', jsonLines(SECOND));
  source = new CaseLog(caseUriOf([join(folder)]));
  log = await source.analysis();
});
afterAll(() => source.close());

test('each node has its own lanes, and a request that two logs tell of counts once', () => {
  const { lanes } = ask({ topic: 'timeline', filter: {}, showsAllWebhooks: false });
  const ofNodes = lanes.slice(lanes.findIndex(({ kind }) => kind === 'node'));
  expect(ofNodes.map(({ label, figure, count }) => `${label} ${figure ?? count}`.trim())).toEqual([
    ...['cp-1', 'Requests peak 3/s', 'Slowest 2.00 s', '5xx and 429 0', 'etcd 1'],
    ...['cp-2', 'Requests peak 11/s', 'Slowest 5 ms', '5xx and 429 10'],
  ]);
  expect(ask({ topic: 'trace', place: ofNodes.at(-1).marks[0].place }).facts).toContainEqual({
    name: 'Code',
    value: '500',
  });
});

test('the top table follows the zoom', () => {
  expect(
    top(['user', 'code'], 'requests').map(({ values, requests, errors }) => [...values, requests, errors]),
  ).toEqual([
    ['ann', '200', 120, 0],
    ['bob', '200', 60, 0],
    ['bob', '500', 10, 10],
    ['eve', '200', 1, 0],
  ]);
  const fromMs = ask({ topic: 'headline' }).period.fromMs + 10_000;
  expect(top(['user'], 'requests', { fromMs, toMs: fromMs + 9500 }).map(({ requests }) => requests)).toEqual([20, 10]);
});

test('a request shows where its time went, and each of its records by file and line', () => {
  const detail = ask({ topic: 'trace', place: top(['user'], 'maxMs')[0].place });
  const line = FIRST.indexOf(SLOW) + 1;
  expect(detail.shares[0]).toMatchObject({ label: 'etcd', percent: '75%' });
  expect(detail.evidence.map(({ label }) => label)).toEqual([`cp-1/audit.log:${line}`, `kube-apiserver.log:${line}`]);
  for (const { text } of detail.evidence) expect(text).toContain(SLOW.auditID);
});

test('a log of traces alone has neither lanes for nodes nor a top table', async () => {
  const small = await open(startLine(0) + update({ id: 1, startMs: 30_000, durationMs: 3000 }));
  expect(small.timeline().lanes.map(({ kind }) => kind)).toEqual(['stalls', 'errors', 'restarts']);
  expect(small.ask({ topic: 'top', keys: ['user'], order: 'requests', start: 0 })).toBeNull();
});

const topOf = (small, period?) => small.ask({ topic: 'top', keys: ['verb'], order: 'maxMs', start: 0, period }).items;

test('a row of the top table opens its slowest request, or says that it opens another', async () => {
  const small = await open(auditLog([3, 32, 95, 4, 60, 5].map((ms, at) => ({ at: at * 900, ms }))));
  const [whole] = topOf(small);
  expect([whole.maxMs, whole.caveat]).toEqual(['95 ms', undefined]);
  expect(small.ask({ topic: 'trace', place: whole.place }).duration).toBe('95 ms');
  const fromMs = small.ask({ topic: 'headline' }).period.fromMs + 3500;
  const [part] = topOf(small, { fromMs, toMs: fromMs + 200 });
  expect(part).toMatchObject({
    maxMs: '60 ms',
    place: expect.any(Number),
    caveat: expect.stringContaining('(60 ms) was not kept'),
  });
});

test.each([
  ['no annotations', auditLog([{ at: 0, ms: 900 }]), /no latency annotations.*--vmodule=trace=2/],
  [
    'annotations that miss it',
    auditLog([{ at: 0, ms: 900, notes: { 'apiserver.latency.k8s.io/authorization': '1ms' } }]),
    /do not cover/,
  ],
  ['less than 500 ms', auditLog([{ at: 0, ms: 400 }]), /only for a request that took over 500 ms/],
  ['only an HTTP line', httpLog([{ at: 0, ms: 900 }]), /only the total. The audit log/],
])('a slow request with %s says why its time is unknown', async (_, text, why) => {
  const small = await open(text);
  const { shares, remarks } = small.ask({ topic: 'trace', place: topOf(small)[0].place });
  expect([shares, remarks]).toEqual([[], [expect.stringMatching(why)]]);
});

test('an overload leads to its victims, and each of those back to it', async () => {
  const calls = steady().map((call) => (within(call, 41, 46) && !isCached(call) ? { ...call, ms: 450 } : call));
  const scan = { user: 'scan', agent: 'scan/2', verb: 'list', resource: 'configmaps', ms: 1500 };
  const small = await open(auditLog(calls, repeated(scan, 40, 46, 12)));
  const { key } = small.ask({ topic: 'headline' }).episodes[0].root;
  const { title, victims, evidence } = small.ask({ topic: 'incident', key });
  expect(title).toContain('Overload by scan');
  expect(new Set(evidence.map(({ request }) => request))).toEqual(new Set(['List configmaps shop by scan, 1.50 s']));
  expect(victims.length).toBeGreaterThan(0);
  for (const { request, place } of victims) {
    expect(request).toMatch(/, 450 ms$/);
    expect(small.ask({ topic: 'trace', place }).incidents.map((incident) => incident.key)).toContain(key);
  }
});

test('timeout lines alone fill the top table, which says so', async () => {
  const line =
    'E0529 10:00:09.000000       1 timeout.go:140] "Post-timeout activity" timeElapsed="2ms" method="PUT" path="/api/v1/nodes/a"\n';
  const small = await open(startLine(0) + line);
  const { items, caption } = small.ask({
    topic: 'top',
    keys: small.ask({ topic: 'headline' }).topKeys,
    order: 'errors',
    start: 0,
  });
  expect([items[0].values, caption]).toEqual([
    ['update', 'nodes', '504'],
    expect.stringContaining('only the slow and the failed'),
  ]);
  expect(small.ask({ topic: 'trace', place: items[0].place }).title).toBe('Update nodes a');
});
