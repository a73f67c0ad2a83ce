import { describe, expect, it } from 'vitest';
import { analyse, recorded } from '../support/analyse';
import { allocation, block, callFields, failure, klog, logOf, read, routine, version, write } from '../support/lines';

const incidentsOf = (...records) => analyse(logOf(...records)).incidents;
const stallsOf = (...records) => incidentsOf(...records).filter((incident) => incident.kind === 'storage-stall');
const etcdClient = (second, code) =>
  JSON.stringify({
    level: 'warn',
    ts: `2026-03-05T10:00:${second}.000Z`,
    logger: 'etcd-client',
    caller: 'v3/retry.go:62',
    msg: 'retrying of unary invoker failed',
    error: `rpc error: code = ${code} desc = x`,
  });
const slowCall = (id, webhook, ms) =>
  block({
    id,
    name: 'Create',
    totalMs: ms + 2000,
    items: (at) => [
      `["Call mutating webhook" ${callFields(webhook)} ${ms + 2000}ms ${at(0)}`,
      ` ---"Request completed" ${ms}ms ${at(ms)}]`,
    ],
  });

describe('storage stalls', () => {
  it('gathers the requests that waited together', () => {
    const stalls = stallsOf(
      write({ id: 1, txnMs: 1100 }),
      read({ id: 2, startMs: 400, readMs: 700, agent: 'kubelet/1' }),
      block({ id: 3, name: 'Get', verb: 'GET', startMs: 500, totalMs: 601 }),
      write({ id: 4, startMs: 9000, txnMs: 600 }),
    );
    expect(stalls).toMatchObject([
      {
        start: '2026-03-05T10:00:00.001',
        end: '2026-03-05T10:00:01.101',
        title: 'Storage stall, 1.10 s: 3 requests, 1 lease renewal',
        leases: ['kube-system/kube-scheduler'],
        evidence: [{ line: 1 }, { line: 5 }, { line: 8 }],
      },
      { start: '2026-03-05T10:00:09.001', requests: 1 },
    ]);
    expect(stalls[0].clients).toEqual([
      { name: 'kube-scheduler', count: 2 },
      { name: 'kubelet', count: 1 },
    ]);
    expect(stalls[0].summary).toContain('took 1.10 s, within the renew deadline if that is the default 10 s');
  });

  it('joins the stalls that one long write spans, though it is logged after them', () => {
    const [stall, ...others] = stallsOf(
      write({ id: 1, startMs: 1000, txnMs: 600, step: '"Txn call failed" err:etcdserver: request timed out' }),
      write({ id: 2, startMs: 2000, txnMs: 600 }),
      write({ id: 3, startMs: 500, txnMs: 3000 }),
    );
    expect(others).toEqual([]);
    expect(stall).toMatchObject({ start: '2026-03-05T10:00:00.501', end: '2026-03-05T10:00:03.501', requests: 3 });
    expect(stall.summary).toContain('1 write failed');
  });

  it('files a request that retried under each stall that it waited through', () => {
    const items = (at) => [700, 2700, 3400].map((endMs) => `---"Txn call completed" 700ms ${at(endMs)}`);
    expect(stallsOf(block({ totalMs: 3401, items })).map(({ start, requests }) => [start.slice(17), requests])).toEqual(
      [
        ['02.000', 1],
        ['00.000', 1],
      ],
    );
  });

  it('counts a request once in the verdict, however many stalls it is filed under', () => {
    const items = (at) => [700, 2700].map((endMs) => `---"Txn call completed" 700ms ${at(endMs)}`);
    expect(analyse(logOf(block({ totalMs: 2701, items }))).verdict[0]).toMatch(/stalled twice.* holding up 1 request,/);
    const timedOut = [2, 3, 4, 5, 6, 7].map((id) => block({ id, name: 'Get', totalMs: 10_000 }));
    const { verdict } = analyse(logOf(write({ txnMs: 8500 }), etcdClient(10, 'DeadlineExceeded'), timedOut));
    expect(verdict[0]).toMatch(/stalled for 10\.0 s.* holding up 7 requests/);
  });

  it('says what most of the requests were for, however many blocks each printed', () => {
    const oldWrite = (id, startMs) => [
      block({
        id,
        startMs: startMs + 1,
        totalMs: 900,
        name: 'GuaranteedUpdate etcd3',
        fields: 'type:*coordination.Lease',
        items: (at) => [`---"Transaction committed" 899ms ${at(900)}`],
      }),
      block({
        id: id + 1,
        startMs,
        totalMs: 902,
        fields: 'url:/apis/coordination.k8s.io/v1/namespaces/a/leases/b,user-agent:c/1,client:d',
      }),
    ];
    expect(analyse(logOf(oldWrite(1, 0), oldWrite(3, 9000))).verdict[0]).toContain('2 requests, mostly for leases');
  });

  it('needs no Txn where reads are released together', () => {
    expect(stallsOf(read({ id: 1, readMs: 900 }), read({ id: 2, startMs: 300, readMs: 601 }))).toHaveLength(1);
  });

  it.each([
    ['one slow read', [read()]],
    ['long reads that only overlap', [read({ id: 1, readMs: 3000 }), read({ id: 2, startMs: 1000, readMs: 3000 })]],
    ['slow webhooks', [slowCall(1, 'a', 900), slowCall(2, 'a', 900)]],
    [
      'many fast commits',
      [
        block({
          name: 'GuaranteedUpdate etcd3',
          fields: 'type:*core.Pod',
          totalMs: 900,
          items: (at) => [1, 2, 3, 4, 5, 6].map((n) => `---"Transaction committed" 140ms ${at(n * 150)}`),
        }),
      ],
    ],
    ['callers that hung up', [etcdClient('01', 'Canceled'), etcdClient('02', 'Canceled')]],
  ])('is not made of %s', (_, records) => expect(stallsOf(records)).toEqual([]));

  it('is not stretched by a long list that runs through it', () => {
    expect(stallsOf(write({ id: 2, startMs: 5000, txnMs: 800 }), read({ id: 1, readMs: 20_000 }))).toMatchObject([
      { start: expect.stringMatching(/05\.001$/), end: expect.stringMatching(/05\.801$/), requests: 1 },
    ]);
  });

  it('belongs to one apiserver', () => {
    const on = (host, text) => text.replace(/^/gm, `[pod/kube-apiserver-${host}] `);
    expect(
      stallsOf(on('a', write({ id: 1 })), on('b', write({ id: 2 })), on('a', routine(2000)), on('b', routine(2000))),
    ).toHaveLength(2);
  });

  it('is graded by length, failure and start-up', () => {
    const grade = (...records) => stallsOf(...records).map(({ severity, duringStartUp }) => [severity, duringStartUp]);
    expect(grade(write({ txnMs: 5000 }))).toEqual([['error', false]]);
    expect(grade(write({ step: '"Txn call failed" err:x' }))).toEqual([['error', false]]);
    expect(grade(version(0), write({ startMs: 1000 }), write({ id: 2, startMs: 60_000 }))).toEqual([
      ['warning', false],
      ['info', true],
    ]);
  });

  it('is not taken for start-up between two starts', () => {
    const serving = (atMs) => klog('I', atMs, 'Serving securely on [::]:6443');
    expect(stallsOf(version(0), serving(1000), write({ startMs: 60_000 }), serving(120_000))).toMatchObject([
      { duringStartUp: false },
    ]);
  });

  it.each([
    ['context deadline exceeded', ['storage-stall error']],
    ['context canceled', ['storage-stall warning']],
    ['etcdserver: request is too large', ['unexplained-requests warning']],
  ])('takes a write that failed with %s for %j', (error, due) => {
    const { incidents, verdict } = analyse(logOf(write({ txnMs: 600, step: `"Txn call failed" err:${error}` })));
    expect(incidents.map(({ kind, severity }) => `${kind} ${severity}`)).toEqual(due);
    expect(verdict[0]).toMatch(/Storage stalled|1 refused write/);
  });

  it('holds a run of failed renewals against the deadline, and not each attempt', () => {
    const renewal = (id) =>
      write({ id, startMs: id * 5002, txnMs: 5000, step: '"Txn call failed" err:context deadline exceeded' });
    expect(stallsOf([0, 1, 2].map(renewal))[0].summary).toContain(
      '3 renewals of lease kube-system/kube-scheduler failed in a row, over 15.0 s, past the renew deadline',
    );
    expect(stallsOf(renewal(0))[0].summary).not.toContain('within');
  });

  it('takes in the traces that end with its error lines', () => {
    const [stall] = stallsOf(etcdClient('05', 'DeadlineExceeded'), block({ name: 'Get', totalMs: 5001 }));
    expect(stall).toMatchObject({ start: '2026-03-05T10:00:00.000', approximate: false, requests: 1 });
    expect(stall.nextChecks.join()).not.toContain('vmodule');
  });

  it('is counted once when several apiservers see it', () => {
    const on = (host) => write({ id: host }).replace(/^/gm, `[pod/kube-apiserver-${host}] `);
    expect(analyse(logOf([1, 2, 3].map(on))).verdict[0]).toMatch(/^Storage stalled once as seen by 3 apiservers/);
  });

  it('is approximate where only errors show it', () => {
    expect(stallsOf(etcdClient('05', 'DeadlineExceeded'), etcdClient('11', 'DeadlineExceeded'))).toMatchObject([
      {
        approximate: true,
        start: '2026-03-05T10:00:05.000',
        end: '2026-03-05T10:00:11.000',
        summary: expect.stringContaining('approximate'),
      },
    ]);
  });

  it("takes its window from etcd's own log", () => {
    const etcd = JSON.stringify({
      level: 'warn',
      ts: '2026-03-05T10:00:09.000Z',
      caller: 'wal/wal.go:805',
      msg: 'slow fdatasync',
      took: '2.5s',
    });
    expect(stallsOf('==> etcd [1] <==', etcd, '==> kube-apiserver [2] <==', routine(0))).toMatchObject([
      { approximate: true, start: '2026-03-05T10:00:06.500' },
    ]);
  });
});

describe('webhooks', () => {
  it.each([
    ['service "hook" not found', 'service-missing'],
    ['no endpoints available for service "hook"', 'no-endpoints'],
    ['no service port 443 found for service "hook"', 'service-unusable'],
    ['dial tcp: lookup hook.shop.svc on 10.0.0.2:53: i/o timeout', 'dns'],
    ['dial tcp 10.0.0.9:443: connect: connection refused', 'refused'],
    ['dial tcp 10.0.0.9:443: i/o timeout', 'unreachable'],
    ['tls: failed to verify certificate: x509: certificate signed by unknown authority', 'certificate-trust'],
    ['x509: certificate has expired or is not yet valid: current time', 'certificate-date'],
    ['x509: certificate is valid for a, not b', 'certificate-name'],
    ['net/http: TLS handshake timeout', 'tls'],
    ['context deadline exceeded', 'timeout'],
    ['context canceled', 'caller-left'],
    ['EOF', 'dropped'],
    ['No agent available', 'tunnel'],
    [
      'an error on the server ("upstream: connection refused") has prevented the request from succeeding',
      'http-status',
    ],
    ['received invalid webhook response: expected response.uid="a"', 'bad-reply'],
    ['the moon is in the way', 'other'],
  ])('%s is %s', (error, cause) =>
    expect(analyse(logOf(failure(0, { error }))).webhooks).toMatchObject([{ failures: 1, causes: { [cause]: 1 } }]),
  );

  it('pairs W and E lines one to one, near in time', () => {
    const [warning, twin] = failure(0).split('\n');
    const count = (...lines) => analyse(logOf(...lines)).webhooks[0].failures;
    expect([
      count(warning, warning, routine(0), twin, twin),
      count(warning, twin, twin),
      count(warning, failure(3000).split('\n')[1]),
    ]).toEqual([2, 2, 2]);
  });

  it('ranks failing closed first, and makes no outage of callers who hung up', () => {
    const incidents = incidentsOf(
      failure(0),
      failure(1),
      failure(2, { webhook: 'b', policy: 'closed' }),
      failure(3, { webhook: 'c', policy: 'closed', error: 'context canceled' }),
    );
    expect(incidents.map(({ subject, severity }) => [subject, severity])).toEqual([
      ['b', 'error'],
      ['a.example.com', 'warning'],
    ]);
  });

  it('calls an install race one, and claims no duration', () => {
    const { incidents, verdict } = analyse(
      logOf(failure(0, { error: 'service "hook" not found' }), allocation(13_000), failure(13_040)),
    );
    expect(incidents).toMatchObject([
      {
        installRace: true,
        severity: 'info',
        causes: ['service-missing', 'refused'],
        evidence: [{ line: 1 }, { line: 3 }, { line: 4 }],
      },
    ]);
    expect(verdict.join(' ')).toMatch(/install race.*recovery is unknown/);
    expect(verdict.join(' ')).not.toMatch(/13(\.\d)? s/);
  });

  it.each([
    ["another Service's allocation", [allocation(0, 'shop/other'), failure(50)]],
    ['a Service created long before', [allocation(0), failure(600_000)]],
    ['a bad certificate', [allocation(0), failure(50, { error: 'x509: certificate signed by unknown authority' })]],
  ])('does not call %s a race', (_, records) =>
    expect(incidentsOf(records)).toMatchObject([{ installRace: false, severity: 'warning' }]),
  );

  it('measures a slow webhook by its own time', () => {
    expect(incidentsOf(slowCall(1, 'a', 700))).toMatchObject([{ kind: 'slow-webhook', subject: 'a', slowestMs: 700 }]);
  });
});

describe('restarts', () => {
  const restartsOf = (...records) =>
    incidentsOf(...records)
      .filter((incident) => incident.kind === 'restart')
      .map((incident) => incident.clean);
  const run = (fromMs, options = {}) => [
    version(fromMs, 'v1.29.4', options),
    ...[1, 2, 3, 4].map((n) => klog('I', fromMs + n * 5000, 'Starting x', options)),
  ];

  it.each([
    ['one start', [run(0)], []],
    ['a kill', [run(0), run(30_000)], [false]],
    ['a kill, with a new pid', [run(0, { pid: 7 }), run(30_000, { pid: 8 })], [false]],
    [
      'a clean stop',
      [run(0), klog('I', 25_000, 'Shutting down kubernetes service endpoint reconciler'), run(30_000)],
      [true],
    ],
    [
      'a clean stop, long before',
      [run(0), klog('I', 25_000, 'Stopped listening on [::]:6443'), run(3_000_000)],
      [true],
    ],
    [
      'other components in the same process',
      [run(0, { pid: 8120 }), version(21_000, 'v1.19.5+k3s2', { pid: 8120, caller: 'controllermanager.go:175' })],
      [],
    ],
    ['a log that begins before a start', [routine(0), run(30_000)], [false]],
    [
      'a controller that stops right after start-up',
      [run(0), klog('I', 21_000, 'Shutting down kubernetes-service-cidr-controller'), run(30_000)],
      [false],
    ],
    [
      'a second apiserver in a bundle',
      ['==> kube-apiserver [a] <==', run(0), '==> kube-apiserver [b] <==', run(30_000)],
      [],
    ],
    ["a second apiserver's log put after the first", [run(0), run(7000)], []],
    [
      "an old kubelet's version in a bundle",
      ['==> kube-apiserver [a] <==', run(0), '==> kubelet <==', run(0), run(30_000)],
      [],
    ],
  ])('%s', (_, records, clean) => expect(restartsOf(...records)).toEqual(clean));
});

it('counts the several lines of one timeout once', () => {
  const text = recorded('1.29.4-default');
  const timeouts = analyse(text).incidents.filter((incident) => incident.kind === 'request-timeout');
  expect(timeouts.reduce((sum, incident) => sum + incident.requests, 0)).toBe(
    text.match(/timeout\.go:\d+\] post-timeout/g).length,
  );
});

it.each([
  ['/api/v1/pods', '698.2ms', 'info'],
  ['/api/v1/pods?timeout=1s', '1.001s', 'warning'],
  ['/api/v1/pods', '1m0.001s', 'warning'],
])('takes a 504 for %s after %s for %s', (uri, latency, severity) => {
  const line = klog(
    'I',
    70_000,
    `"HTTP" verb="POST" URI="${uri}" latency="${latency}" userAgent="a" audit-ID="b" resp=504`,
  );
  expect(incidentsOf(version(0), line).filter(({ kind }) => kind === 'request-timeout')).toMatchObject([{ severity }]);
});

it('does not take a stream for a slow response', () => {
  const items = (at) => [`---"Writing http response done" 599999ms ${at(600_000)}`];
  const logs = (url) =>
    incidentsOf(block({ name: 'Get', verb: 'GET', totalMs: 600_000, url, items })).map(({ kind }) => kind);
  expect([logs('/api/v1/namespaces/a/pods/b/log'), logs('/api/v1/namespaces/a/pods/b')]).toEqual([
    [],
    ['slow-response'],
  ]);
});

describe('the verdict', () => {
  it.each([
    ['fatal error: concurrent map writes', 'at or after 10:00:00'],
    ['Error: failed to create listener: address already in use', 'at or after 10:00:00'],
    [klog('F', 9000, 'cannot open the key file'), 'at 10:00:09'],
  ])('quotes the last words %s', (line, when) => {
    const { verdict } = analyse(logOf(version(0), line, version(3_000_000), routine(3_100_000)));
    expect(verdict).toEqual([
      expect.stringContaining(`${when}: ${line.replace(/.*\] |^Error: /, '')}`),
      expect.stringMatching(/^It is over/),
    ]);
  });

  it('gives dates where the day changes, and counts only the rejected calls as rejected', () => {
    const { verdict, incidents } = analyse(
      logOf(failure(0), failure(1), failure(22 * 3_600_000, { policy: 'closed' })),
    );
    expect(verdict[0]).toContain('closed once and open twice between 03-05 10:00:00 and 03-06 08:00:00');
    expect(incidents[0].title).toContain('failed closed: 1 call');
  });

  it('does not rule out a restart where it cannot tell one from a second apiserver', () => {
    const { verdict } = analyse(
      logOf('==> kube-apiserver [a] <==', version(0), '==> kube-apiserver [b] <==', version(60_000), routine(150_000)),
    );
    expect(verdict).toEqual([expect.stringMatching(/^(?!.*restart).*from 2 apiserver processes/)]);
  });

  it('says of a healthy log what was looked for, and over what period', () => {
    expect(analyse(logOf(version(0), routine(90_000))).verdict).toEqual([
      expect.stringMatching(/^No storage stall, .*webhook.* 2 records read between 10:00:00 and 10:01:30/),
    ]);
  });

  it('does not pass over slow requests and errors that it cannot explain', () => {
    const verdict = analyse(
      logOf(version(0), block({ startMs: 9000, totalMs: 4000 }), klog('E', 20_000, 'something new')),
    ).verdict.join(' ');
    expect(verdict).toMatch(/1 slow request took 4.00 s.*1 warning or error that no rule knows/);
  });

  it.each(['1.29.4-default', '1.34.3-default', '1.25.3-default'])('has seven sentences at most for %s', (name) => {
    const { verdict } = analyse(recorded(name));
    expect(verdict.join(' ').split(/(?<=\.) (?=[A-Z\d])/).length).toBeLessThanOrEqual(7);
    expect(verdict.join(' ')).toMatch(/fail(ed|ing) closed/);
  });
});
