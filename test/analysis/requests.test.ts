import { describe, expect, test } from 'vitest';
import { Trait } from '../../server/src/model/request';
import { event, httpLine, idOf, jsonLines } from '../support/audit';
import { columnOf, readRequests } from '../support/requests';

const HOUR_MS = 3_600_000;
const slow = event({ id: 1, at: 1000, ms: 2000, verb: 'update', notes: { 'apiserver.latency.k8s.io/etcd': '1.6s' } });
const fast = Array.from({ length: 600 }, (_, at) => event({ id: at + 10, at: at * 10, ms: 4 }));
const inOrder = (events) => events.toSorted((a, b) => (a.stageTimestamp < b.stageTimestamp ? -1 : 1));
const all = inOrder([slow, ...fast]);
const klog = (events, options) => events.map((one) => httpLine(one, options)).join('');
const trace = (fields, hour = 10) =>
  `I0305 ${hour}:00:03.000000       1 trace.go:236] Trace[7]: "Update" ${fields}url:/api/v1/namespaces/shop/pods/web,` +
  `user-agent:kubectl/v1.33.4,verb:PUT (05-Mar-2026 ${hour}:00:01.300) (total time: 1700ms):\n` +
  `Trace[7]: ---"Write to database call succeeded" len:5 1699ms (${hour}:00:02.999)\nTrace[7]: [1.7s] [1.7s] END\n`;
const withId = `audit-id:${idOf(1)},`;
const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

describe('an audit event, an HTTP line and a trace are one request', () => {
  test.each([
    ['in two files', [jsonLines(all), klog(all) + trace(withId)]],
    ['in one file', [all.map((one) => jsonLines([one]) + httpLine(one)).join('') + trace(withId)]],
    ['before 1.22, without IDs', [klog(all, { hasId: false }) + trace(''), jsonLines(all)]],
  ])('%s', (_, logs) => {
    const { rows, counted, requests } = readRequests(...logs);
    expect([rows.length, counted, requests.servers.length]).toEqual([601, 601, 1]);
    expect(sumOf(columnOf(requests.sums, 'totalMs'))).toBe(2000 + 600 * 4);

    const row = rows.find(({ verb }) => verb === 'update');
    expect(row).toMatchObject({ user: 'ann', totalMs: 2000, priorityLevel: 'workload-low' });
    expect(row.evidence.map(({ record }) => record).sort()).toEqual(['audit', 'http', 'trace']);

    const kept = [...requests.listed].filter((at) => requests.totalMs[at] > 1000);
    expect(kept.map((at) => [requests.traceOf(at), requests.phaseMs(at, 'etcdMs')])).toEqual([[0, 1600]]);
    expect(requests.nameOf(kept[0], 'priorityLevel')).toBe('workload-low');
  });

  test('HTTP lines go on where the audit log ends', () => {
    const { rows, counted } = readRequests(jsonLines(fast.slice(0, 300)), klog(fast));
    expect([rows.length, counted, rows.filter(({ user }) => user).length]).toEqual([600, 600, 300]);
  });

  test('a slow request that the audit policy leaves out still counts', () => {
    const { rows, counted } = readRequests(jsonLines(fast), klog(all) + trace(withId));
    expect([rows.length, counted]).toEqual([601, 601]);
  });

  test('a client that reuses one ID still makes several requests', () => {
    const reused = fast.map((one) => ({ ...one, auditID: 'mine' }));
    expect(readRequests(jsonLines(reused), klog(reused)).rows).toHaveLength(600);
  });

  /** Priority and fairness turns a request away before authorization annotates it. */
  const everyOtherRejected = (id) => (id % 2 ? { code: 429, annotations: {} } : {});
  const burst = Array.from({ length: 400 }, (_, id) =>
    event({ id, at: 700 + id * 5, ms: 1, ...everyOtherRejected(id) }),
  );
  const countsOf = ({ rows, counted, report }) => [
    rows.length,
    counted,
    report.incidents.find(({ kind }) => kind === 'throttling').requests,
  ];

  test.each([
    ['two audit logs that overlap', [jsonLines(burst.slice(0, 290)), jsonLines(burst.slice(30))]],
    ['three that do', [burst.slice(0, 290), burst.slice(30, 333), burst.slice(50)].map(jsonLines)],
    ['a copy of a part', [jsonLines(burst), jsonLines(burst.slice(70, 95))]],
  ])('%s count each request once, also in the second where one begins', (_, logs) => {
    expect(countsOf(readRequests(...logs))).toEqual([400, 400, 200]);
  });

  test('no failure is lost in the second where the audit log ends and HTTP lines go on', () => {
    const [rows, , rejected] = countsOf(readRequests(jsonLines(burst.slice(0, 100)), klog(burst)));
    expect([rows, rejected]).toEqual([400, 200]);
  });

  test.each(['mine', idOf(9)])('requests that share the ID %s and their millisecond are still several', (auditID) => {
    const reused = burst.map((one, id) => ({
      ...event({ id, at: 700 + (id >> 2), ms: 1 + (id % 4), ...everyOtherRejected(id) }),
      auditID,
    }));
    for (const logs of [[jsonLines(reused)], [jsonLines(reused), klog(reused)], [jsonLines(reused), jsonLines(reused)]])
      expect(countsOf(readRequests(...logs))).toEqual([400, 400, 200]);
  });

  test('an ID that comes again an hour later is of another request', () => {
    const [early, late] = [0, 0.9 * HOUR_MS].map((at) => ({ ...event({ at }), auditID: 'mine' }));
    expect(readRequests(jsonLines([early]), klog([late])).rows).toHaveLength(2);
  });

  test('a watch counts once, though it opens in one file and ends in another', () => {
    const watch = (stage, ms) => event({ id: 2, at: 100, ms, verb: 'watch', stage });
    const first = [...fast.slice(0, 300), watch('ResponseStarted', 1)];
    const second = [...fast.slice(300), watch('ResponseComplete', 5000)];
    for (const [logs, count] of [
      [[first, second], 601],
      [[first], 301],
      [[second], 301],
    ]) {
      const { rows, counted } = readRequests(...logs.map((events) => jsonLines(inOrder(events))));
      expect([rows.length, counted]).toEqual([count, count]);
    }
  });
});

describe("a klog file's zone", () => {
  test('comes from the audit IDs that it shares, whatever its period', () => {
    const longBefore = event({ id: 5, at: -0.6 * HOUR_MS });
    const { rows, report } = readRequests(jsonLines([longBefore, ...all]), trace(withId, 13));
    expect(rows).toHaveLength(602);
    expect(report.end).toBe('2026-03-05T10:00:05.994');
    expect(report.notices).toEqual([
      { code: 'clock-inferred', message: expect.stringMatching(/UTC\+03:00.*audit IDs/) },
    ]);
  });

  test('is kept for audit events that stand among its records', () => {
    const text = all.map((one) => httpLine(one, { zoneMs: 5.5 * HOUR_MS }) + jsonLines([one])).join('');
    const start = 'I0305 15:29:58.000000       1 server.go:148] Version: v1.33.4\n';
    const { report, counted } = readRequests(start + text);
    expect([report.start, report.end, counted]).toEqual(['2026-03-05T15:29:58.000', '2026-03-05T15:30:05.994', 601]);
  });
});

describe('what the index keeps', () => {
  test('is sums of all, and rows for the slow, the failed and the first of a kind', () => {
    const failed = [409, 409, 404, 404].map((code, at) => event({ id: 1000 + at, at: 5000 + at, code }));
    const { requests, counted } = readRequests(jsonLines([...all, ...failed]));
    const codes = Array.from(requests.listed, (row) => requests.shapeOf(row).code);
    expect(codes.filter((code) => code !== 200)).toEqual([409, 409, 404]);
    expect(codes.length).toBeLessThan(15);
    expect([counted, sumOf(columnOf(requests.sums, 'slow'))]).toEqual([605, 1]);
    expect(requests.sums.length).toBeLessThan(15);
  });

  test('counts all kubelets as one user, and names the one in a row', () => {
    const { requests } = readRequests(
      jsonLines([1, 2].map((id) => event({ id, ms: 900, user: `system:node:n${id}` }))),
    );
    expect(requests.shapes.map(({ user }) => user)).toEqual(['system:node:*']);
    expect(Array.from(requests.listed, (row) => requests.nameOf(row, 'user'))).toEqual([
      'system:node:n1',
      'system:node:n2',
    ]);
  });

  test('shows a silence, and none before the log for an old watch', () => {
    const oldWatch = event({ id: 3, at: -600_000, ms: 600_500, verb: 'watch' });
    const { activity } = readRequests(
      jsonLines(inOrder([oldWatch, ...fast.slice(0, 150), ...fast.slice(420)])),
    ).requests;
    const gaps = columnOf(activity, 'firstMs').map((firstMs, at) => Math.round(firstMs - activity.lastMs[at - 1]));
    expect(gaps.filter((gapMs) => gapMs > 10)).toEqual([4200 - 1494]);
  });

  test('quotes a record as the log has it, up to its bodies', () => {
    const text = jsonLines([event({ code: 500, requestObject: { data: 'hunter2' } })]);
    expect(readRequests(text).quotes()).toEqual([text.slice(0, text.indexOf('"requestObject"'))]);
  });

  test('has a row for the first request after a silence', () => {
    const { listed, timeMs } = readRequests(jsonLines([...fast.slice(0, 2), fast[421]])).requests;
    expect(timeMs[listed.at(-1)] - timeMs[listed[0]]).toBe(4210);
  });

  test('knows a throttled request from its HTTP line alone', () => {
    const { shapes } = readRequests(klog([event({ code: 429 })])).requests;
    expect(shapes).toMatchObject([{ client: 'kubectl', priorityLevel: 'workload-low', traits: Trait.Throttled }]);
  });
});

describe('a WatchList', () => {
  const stage = (name, ms) =>
    event({ verb: 'watch', query: '?sendInitialEvents=true&watch=true', stage: `Response${name}`, ms });
  const line = (extra) => httpLine(stage('Complete', 400_000), { extra });

  test.each([
    ['that its client leaves', [jsonLines([stage('Started', 20), stage('Complete', 4000)])], 4000],
    ['of an informer', [jsonLines([stage('Started', 900), stage('Complete', 400_000)])], 900],
    ['with the time of its last object', [line(' watchlist_init_latency="2.5s"')], 2500],
    ['without it', [line('')], null],
  ])('%s is one list, with what is known of its time', (_, logs, totalMs) => {
    const { rows, counted } = readRequests(...logs);
    expect([rows, counted]).toMatchObject([[{ verb: 'list', totalMs }], 1]);
  });
});

describe('a cluster without traces or an audit log', () => {
  const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/scheduler';
  const error = (time, message) => `E0305 10:00:${time}000       1 timeout.go:140] ${message}\n`;
  const timeouts =
    error(
      '05.000',
      `"Timeout or abort while handling" logger="UnhandledError" method="GET" URI="${LEASE}?timeout=5s" auditID="a1"`,
    ) +
    error(
      '05.300',
      `"Post-timeout activity" logger="UnhandledError" timeElapsed="299ms" method="GET" path="${LEASE}" result=null`,
    ) +
    error('06.000', `post-timeout activity - time-elapsed: 3.6µs, PUT "/api/v1/nodes/a/status" result: <nil>`) +
    error('07.000', `timeout or abort while handling: method=GET URI="/api/v1/pods?watch=true" audit-ID="a2"`);
  const zap = (second, fields) =>
    `${JSON.stringify({ level: 'warn', ts: `2026-03-05T10:00:${second}Z`, caller: 'txn/util.go:93', ...fields })}\n`;
  const apply = (second, took, prefix, request) =>
    zap(second, { msg: 'apply request took too long', took, 'expected-duration': '100ms', prefix, request });
  const stats = (second, type, content) =>
    zap(second, {
      msg: 'request stats',
      'time spent': '2s',
      'response type': `/etcdserverpb.KV/${type}`,
      'request content': content,
    });
  const PUT =
    'compare:<target:MOD key:"/registry/minions/b" mod_revision:7 > success:<request_put:<key:"/registry/minions/b" >>';
  const LIST = 'key:"/registry/example.com/widgets/shop/" range_end:"/registry/example.com/widgets/shop0" ';
  const etcd =
    apply('05.010', '5s', 'read-only range ', 'key:"/registry/leases/kube-system/scheduler" limit:1 ') +
    apply('08.000', '2s', 'read-only range ', LIST) +
    stats('08.001', 'Range', LIST) +
    apply('09.000', '200ms', '', `header:<ID:1 > txn:<${PUT}>`) +
    stats('09.001', 'Txn', PUT);

  test('has its timeouts and the slow calls of etcd as requests, each once', () => {
    const { rows, counted } = readRequests(timeouts, etcd);
    expect(rows.map((row) => [row.verb, row.resource, row.namespace, row.code, row.totalMs])).toEqual([
      ['get', 'leases', 'kube-system', 504, 5000],
      ['update', 'nodes', null, 504, null],
      ['list', 'widgets', 'shop', null, 2000],
      ['update', 'nodes', null, null, 2000],
    ]);
    expect(counted).toBe(4);
    expect(rows[0]).toMatchObject({ auditId: 'a1', start: '2026-03-05T10:00:00.010' });
    expect(rows[0].evidence.map(({ record, line }) => `${record} ${line}`)).toEqual(['timeout 1', 'etcd 1']);
  });

  test('says what suffered', () => {
    const summaryOf = (kind) => readRequests(timeouts, etcd).report.incidents.find((one) => one.kind === kind).summary;
    expect(summaryOf('request-timeout')).toContain('for leases and nodes');
    expect(summaryOf('storage-stall')).toContain('for nodes and widgets');
  });

  test('counts neither beside an audit log, which has those requests already', () =>
    expect(readRequests(timeouts, etcd, jsonLines(fast))).toMatchObject({ rows: { length: 600 }, counted: 600 }));
});
