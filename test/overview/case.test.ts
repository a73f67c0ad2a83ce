// Two nodes with known traffic: cp-1 answers two requests a second, and cp-2 one, with ten failures at second 30.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { finish } from '../../server/src/common/work';
import { caseUriOf } from '../../server/src/protocol/case-uris';
import { answerQuery } from '../../server/src/query/overview/answer';
import { CaseLog } from '../../server/src/sources/case-log';
import { event, httpLine, jsonLines, stampAt } from '../support/audit';
import { commandInFolder } from '../support/cli';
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
