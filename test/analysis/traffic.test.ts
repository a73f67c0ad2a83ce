import { describe, expect, it } from 'vitest';
import { stampAt } from '../support/audit';
import {
  auditLog,
  held,
  httpLog,
  isCached,
  isWrite,
  latency,
  repeated,
  reportOn,
  serious,
  steady,
  within,
} from '../support/cluster';
import { block, logOf, routine, write } from '../support/lines';

const calls = steady();
const found = (...parts) => serious(reportOn(auditLog(...parts)));
const kindsOf = (...parts) => found(...parts).map(({ kind }) => kind);
const secondOf = (time) => 60 * time.slice(-9, -7) + Number(time.slice(-6));
const slowed = (from, to, change, test = () => true) =>
  calls.map((call) => (within(call, from, to) && test(call) ? { ...call, ...change } : call));
const scan = {
  user: 'system:serviceaccount:tools:scan',
  agent: 'scan/2',
  verb: 'list',
  resource: 'configmaps',
  namespace: '',
  ms: 1500,
};
const etcdLine = (second, msg, more = {}) =>
  `${JSON.stringify({ level: 'warn', ts: stampAt(second * 1000), caller: 'etcdserver/server.go:1', msg, ...more })}\n`;
const etcdLog = (...lines) => [etcdLine(0, 'saved snapshot', { level: 'info' }), ...lines].join('');

describe('a stall without traces', () => {
  it.each([
    ['an audit log', auditLog],
    ['HTTP lines', httpLog],
  ])('shows in %s', (_, log) => {
    const [stall, ...others] = serious(reportOn(log(held(calls, 40, 42))));
    expect([stall.kind, stall.cause, others]).toEqual(['storage-stall', null, []]);
    expect(secondOf(stall.start)).toBeCloseTo(40, 0);
    expect(secondOf(stall.end)).toBeCloseTo(42, 1);
    expect(stall.leases).toContain('shop/scheduler');
  });

  it('shows in a log of writes alone, if they are released together', () =>
    expect(kindsOf(held(calls, 40, 42).filter(isWrite))).toEqual(['storage-stall']));

  it.each([
    ['writes that are slow while reads are not', slowed(40, 45, { ms: 900 }, isWrite)],
    ['writes that are released together while reads go on', held(calls, 40, 44, isWrite)],
    ['cached reads that are slow too', slowed(40, 45, { ms: 900 })],
    ['one client', held(calls, 40, 44, ({ user }) => user === 'ann')],
    [
      'waits in a queue',
      slowed(40, 45, { ms: 900, notes: latency({ 'apf-queue-wait': 890 }) }, (call) => !isCached(call)),
    ],
    [
      'a slow tail that is always there',
      steady({ perSecond: 200, seconds: 40 }).map((call, n) => (n % 29 ? call : { ...call, ms: 900 })),
    ],
  ])('is not made of %s', (_, faulty) => expect(kindsOf(faulty)).not.toContain('storage-stall'));

  it.each([
    ['disk', [etcdLine(41.9, 'slow fdatasync', { took: '1.9s' })]],
    ['leader-election', [etcdLine(41.5, 'raft.node: a1 lost leader b2 at term 3', { level: 'info' })]],
    ['defragmentation', [etcdLine(42, 'finished defragmenting directory', { level: 'info', took: '2s' })]],
    [null, [etcdLine(42, 'apply request took too long', { took: '1.9s', prefix: '' })]],
    [null, [etcdLine(20, 'slow fdatasync', { took: '1.1s' })]],
  ])("has the cause %s by etcd's log, and stops asking for it", (cause, lines) => {
    const audit = auditLog(held(calls, 40, 42));
    const stallOf = (report) => report.incidents.find(({ kind, requests }) => kind === 'storage-stall' && requests > 0);
    const stall = stallOf(reportOn(audit, etcdLog(...lines)));
    expect(stall.cause).toBe(cause);
    expect(stall.nextChecks.join()).not.toContain('logs etcd-');
    expect(stallOf(reportOn(audit)).nextChecks.join()).toContain('logs etcd-');
  });
});

describe('an overload', () => {
  const storm = repeated(scan, 40, 46, 12);
  const victims = slowed(41, 46, { ms: 450 }, (call) => !isCached(call));

  it('names the user and what it asked for, and has the stall as its effect', () => {
    const incidents = found(victims, storm);
    const overload = incidents.find(({ kind }) => kind === 'overload');
    expect(overload.subject).toBe(scan.user);
    expect(overload.summary).toMatch(/tools\/scan listed all configmaps 72 times in 7\.\d+ s, without a limit/);
    const [stall] = incidents.filter((incident) => incident !== overload);
    expect(stall).toMatchObject({ kind: 'storage-stall', causedBy: overload.id });
    expect(stall.clients.map(({ name }) => name)).not.toContain('scan');
  });

  it('names its victims, cites them, and does not count the culprit among them', () => {
    const overload = found(victims, storm).find(({ kind }) => kind === 'overload');
    const hit = victims.filter(({ ms }) => ms === 450);
    expect(overload.summary).toMatch(
      new RegExp(`${hit.length} small requests of .*(ann|bob).* suffered, waiting up to 450 ms`),
    );
    expect(overload.clients.map(({ name }) => name).sort()).toEqual(['helm', 'kube-scheduler', 'kubelet', 'operator']);
    expect(overload.evidenceCount).toBe(hit.length + storm.length);
  });

  const watchLists = (lists) =>
    lists.flatMap((call, id) =>
      [{ stage: 'ResponseStarted', ms: 3 }, {}].map((stage) => ({
        ...call,
        id: 100_000 + id,
        verb: 'watch',
        query: '?sendInitialEvents=true&watch=true',
        ...stage,
      })),
    );

  it('can be of WatchLists', () =>
    expect(found(victims, watchLists(storm)).find(({ kind }) => kind === 'overload').summary).toMatch(
      /tools\/scan listed all configmaps 72 times/,
    ));

  it('is not of informers that are soon stopped', () => {
    const informers = watchLists(storm.map((call, at) => ({ ...call, resource: `kind${at}s`, ms: 9000 })));
    expect(kindsOf(victims, informers)).toEqual(['storage-stall']);
    expect(reportOn(auditLog(calls, watchLists(storm))).health).toBe('healthy');
  });

  it('has a webhook as its effect only if that was slow at no other time', () => {
    const call = { verb: 'create', ms: 600, notes: latency({ 'validating-webhook': 590 }) };
    const causeOf = (...seconds) =>
      found(
        victims,
        storm,
        seconds.map((second) => ({ ...call, at: second * 1000 })),
      ).find(({ kind }) => kind === 'slow-webhook').causedBy;
    expect([causeOf(43), causeOf(43, 60)]).toEqual(['overload-1', null]);
  });

  it('names the user agent from HTTP lines, and asks for the audit log', () => {
    const overload = reportOn(httpLog(victims, storm)).incidents.find(({ kind }) => kind === 'overload');
    expect(overload.subject).toBe('scan/2');
    expect(overload.nextChecks.join()).toContain('--audit-log-path');
  });

  it('shows in traces alone', () => {
    const list = ({ at }, id) =>
      block({
        id: id + 1,
        name: 'List',
        verb: 'LIST',
        url: '/api/v1/configmaps',
        agent: 'scan/2',
        startMs: Math.round(at),
        totalMs: 1500,
      });
    const writes = [42, 43, 44].map((second) => write({ id: 1000 + second, startMs: second * 1000, txnMs: 600 }));
    const roots = serious(reportOn(logOf(routine(0), storm.map(list), writes, routine(90_000)))).filter(
      ({ causedBy }) => !causedBy,
    );
    expect(roots).toMatchObject([{ kind: 'overload', subject: 'scan' }]);
  });

  it('can be a flood of writes', () => {
    const flood = repeated({ user: 'eve', agent: 'loop/1', verb: 'create', resource: 'events', ms: 60 }, 40, 46, 300);
    expect(found(victims, flood).find(({ kind }) => kind === 'overload')).toMatchObject({ subject: 'eve' });
  });

  it.each([
    ['many cheap requests', [calls, repeated({ ...scan, verb: 'get', ms: 1 }, 40, 46, 300)]],
    ['lists that run all day', [victims, repeated(scan, 0, 70, 4)]],
    ['a lister that a stall holds up', [held([...calls, ...repeated({ ...scan, ms: 10 }, 0, 70, 30)], 40, 45)]],
    ['lists that arrive during a stall', [held([...calls, ...repeated({ ...scan, ms: 10 }, 40, 42, 30)], 40, 45)]],
    ['writes that wait for a webhook', [calls, repeated({ user: 'eve', verb: 'create', ms: 1500 }, 40, 46, 12)]],
  ])('is not made of %s', (_, parts) => expect(kindsOf(...parts)).not.toContain('overload'));
});

describe('throttling', () => {
  const rejected = { ...scan, ms: 1, code: 429, annotations: undefined };

  it('names the user most rejected, and the priority level where HTTP lines give it', () => {
    const parts = [calls, repeated(rejected, 40, 43, 20), repeated({ ...rejected, user: 'ann' }, 41, 42, 5)];
    const [alone] = found(...parts);
    expect(alone).toMatchObject({
      kind: 'throttling',
      subject: scan.user,
      requests: 65,
      ofSubject: 60,
      priorityLevels: [],
    });
    expect(alone.nextChecks.join()).toContain('httplog');
    const [joined] = serious(reportOn(auditLog(...parts), httpLog(...parts)));
    expect(joined).toMatchObject({ subject: scan.user, requests: 65, priorityLevels: ['workload-low'] });
    expect(joined.nextChecks.join()).not.toContain('httplog');
  });

  it('is not a 429 that came after authorization, nor more than a blip for a few', () => {
    expect(found(calls, repeated({ ...scan, ms: 1, code: 429 }, 40, 43, 20))).toEqual([]);
    expect(found(calls, repeated(rejected, 40, 41, 2))).toEqual([]);
  });
});

describe('a pause', () => {
  const letIn = calls.map((call) => (within(call, 40, 43) ? { ...call, at: 43_000 + (call.at % 20) } : call));

  it('is a silence in steady traffic, after which a backlog is let in', () => {
    const [pause, ...others] = found(letIn);
    expect([pause.kind, others]).toEqual(['server-pause', []]);
    expect(secondOf(pause.start)).toBeCloseTo(40, 0);
    expect(secondOf(pause.end)).toBeCloseTo(43, 1);
  });

  it('cites the last record before the gap and the first after it', () => {
    const lastBefore = letIn.filter(({ at }) => at < 40_000).length;
    expect(found(letIn)[0].evidence.map(({ line }) => line)).toEqual([lastBefore, lastBefore + 1]);
  });

  it('is not the restart of an apiserver that fills its informers by WatchList', () => {
    const query = '?resourceVersionMatch=NotOlderThan&sendInitialEvents=true&watch=true';
    const own = ownLists.map((call) => ({ ...call, verb: 'watch', stage: 'ResponseStarted', query }));
    expect(kindsOf(letIn, own)).toEqual([]);
  });

  it('does not make a stall of the writes that it caught', () => {
    const caught = calls
      .filter(isWrite)
      .slice(0, 4)
      .map((call) => ({ ...call, at: 39_999, ms: 3010, notes: latency({ etcd: 3005 }) }));
    expect(kindsOf(letIn, caught)).toEqual(['server-pause']);
  });

  const ownLists = 'abcdefghijkl'
    .split('')
    .map((resource) => ({ ...scan, user: 'system:apiserver', resource, at: 43_500, ms: 3 }));
  const waiting = held(
    calls.filter((call) => !isCached(call) && !within(call, 40.3, 43)),
    40,
    43,
  );
  it.each([
    ['a gap in an export', calls.filter((call) => !within(call, 40, 55))],
    ['a quiet cluster', steady({ perSecond: 1.5, seconds: 1500 })],
    ['a restart', [...letIn, ...ownLists]],
    ['clients that all wait for storage', waiting],
  ])('is not %s', (_, faulty) => expect(kindsOf(faulty)).not.toContain('server-pause'));
});

describe('webhooks in the audit log', () => {
  const mutator = (webhook, index = 0) => ({
    [`mutation.webhook.admission.k8s.io/round_0_index_${index}`]: JSON.stringify({
      configuration: 'c',
      webhook,
      mutated: false,
    }),
  });
  const slow = (notes) => found(slowed(40, 45, { ms: 900, notes }, isWrite));

  it('are slow by their annotations, and named only where the log names one', () => {
    const mutating = latency({ 'mutating-webhook': 890 });
    expect(slow({ ...mutating, ...mutator('a.example.com') })).toMatchObject([
      { kind: 'slow-webhook', subject: 'a.example.com', slowestMs: 890 },
    ]);
    expect(slow({ ...mutating, ...mutator('a'), ...mutator('b', 1) })).toMatchObject([
      { subject: null, candidates: ['a', 'b'] },
    ]);
    expect(slow({ ...latency({ 'validating-webhook': 890 }), ...mutator('a') })).toMatchObject([
      { subject: null, type: 'validating' },
    ]);
  });

  it('fail open without a cause, and closed with one', () => {
    const open = {
      verb: 'create',
      ms: 3,
      notes: { 'failed-open.validating.webhook.admission.k8s.io/round_0_index_0': 'a.example.com' },
    };
    const message =
      'Internal error occurred: failed calling webhook "b.example.com": failed to call webhook: Post "https://b.ns.svc:443/": dial tcp 10.0.0.9:443: connect: connection refused';
    const closed = { verb: 'create', ms: 3, responseStatus: { code: 500, message } };
    const report = reportOn(auditLog(calls, repeated(open, 40, 43, 1), repeated(closed, 50, 58, 1)));
    expect(serious(report)).toMatchObject([
      { kind: 'webhook-outage', subject: 'b.example.com', cause: 'refused', failedClosed: 8, service: 'ns/b' },
      { kind: 'webhook-outage', subject: 'a.example.com', cause: null, failures: 3 },
    ]);
    expect(report.webhooks).toMatchObject([{ name: 'b.example.com', causes: { refused: 8 } }, { failedOpen: 3 }]);
  });
});

describe('a few pasted requests', () => {
  it('say who was denied what', () => {
    const denied = [0, 40, 80, 120].map((second) => ({ ...scan, at: second * 1000, ms: 1, code: 403 }));
    expect(reportOn(auditLog(denied)).headline).toMatch(/4 requests of tools\/scan were forbidden.*list configmaps/);
    expect(reportOn(auditLog(calls, denied)).health).toBe('healthy');
  });

  it('say whose request was slow, and do not call it over as the log ends', () => {
    const { headline, episodes } = reportOn(httpLog(calls.slice(0, 2), [{ ...scan, at: 0, ms: 60_000 }]));
    expect(headline).toContain('60.0 s (list configmaps by scan)');
    expect(episodes[0].state).not.toBe('over');
  });
});
