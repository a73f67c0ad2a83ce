import { expect, it } from 'vitest';
import { auditLog, latency, repeated, reportOn, steady } from '../support/cluster';

const calls = steady({ perSecond: 10, seconds: 300 });
const reportWith = (...parts) => reportOn(auditLog(calls, ...parts));
const findings = (...parts) => reportWith(...parts).findings;
const eve = { user: 'eve', agent: 'sync/1', ms: 3 };

it('finds nothing in steady traffic', () =>
  expect(reportWith()).toMatchObject({ health: 'healthy', findings: [], incidents: [] }));

it('says who uses a deprecated API, and which release removes it', () => {
  const notes = { 'k8s.io/deprecated': 'true', 'k8s.io/removed-release': '1.32' };
  const report = reportWith(
    repeated({ ...eve, notes }, 10, 13, 1),
    repeated({ ...eve, user: 'system:apiserver', notes }, 10, 13, 1),
  );
  expect(report.findings).toMatchObject([{ code: 'deprecated-api', subject: 'eve', count: 3 }]);
  expect(report.verdict.join()).toContain('eve still uses the deprecated v1 pods, which is removed in 1.32');
  expect(report.health).toBe('healthy');
});

it.each(['stale-token', 'legacy-token'])('says who uses a %s', (code) =>
  expect(findings(repeated({ ...eve, notes: { [`authentication.k8s.io/${code}`]: 'x' } }, 10, 12, 1))).toMatchObject([
    { code, subject: 'eve', count: 2 },
  ]),
);

it.each([
  [403, 'forbidden-burst', 'healthy'],
  [409, 'conflict-burst', 'healthy'],
  [503, 'server-error-burst', 'degraded'],
])('finds a burst of %i', (status, code, health) =>
  expect(reportWith(repeated({ ...eve, code: status }, 100, 105, 8))).toMatchObject({
    health,
    findings: [{ code, subject: 'eve', count: 40 }],
  }),
);

it('takes 401s for trouble only from a program that had been let in', () => {
  const refused = (agent) => repeated({ user: '', agent, ms: 1, code: 401, stage: 'ResponseStarted' }, 100, 105, 8);
  expect(findings(refused('helm/3'))).toMatchObject([
    { code: 'unauthorized-burst', subject: 'helm', severity: 'warning' },
  ]);
  expect(findings(refused('zgrab/0'))).toMatchObject([{ code: 'unauthorized-burst', severity: 'info' }]);
});

it('makes no burst of the conflicts that a busy client always has', () =>
  expect(findings(repeated(eve, 0, 300, 10).map((call, n) => (n % 20 ? call : { ...call, code: 409 })))).toEqual([]));

it('finds a client that lists again and again, unless it watches, pages or walks through namespaces', () => {
  const lists = repeated({ ...eve, verb: 'list' }, 0, 300, 0.1);
  expect(findings(lists)).toMatchObject([
    { code: 'repeated-lists', title: expect.stringContaining('pods 30 times, about every 10.0 s') },
  ]);
  expect(findings(lists, [{ ...eve, verb: 'watch', at: 5 }])).toEqual([]);
  expect(findings(lists.map((call) => ({ ...call, query: '?limit=5&continue=x' })))).toEqual([]);
  expect(findings(lists.map((call, n) => ({ ...call, namespace: `team-${n}` })))).toEqual([]);
});

it('gives no all-clear for slow requests that no incident explains', () => {
  const report = reportWith(repeated({ ...eve, ms: 8000, notes: latency({ authorization: 7900 }) }, 100, 103, 1));
  expect(report.health).toBe('degraded');
  expect(report.headline).toMatch(/^Degraded, now over: 3 slow requests took up to 8\.00 s.* in authorization/);
});

it('gives no all-clear when more than one request in a hundred takes over a second', () => {
  const queued = { ...eve, ms: 3000, notes: latency({ 'apf-queue-wait': 2990 }) };
  expect(reportWith(repeated(queued, 100, 160, 1)).health).toBe('degraded');
  expect(reportWith(repeated(queued, 100, 105, 1)).health).toBe('healthy');
});

it('gives no all-clear when a kubelet is refused from the start, or nobody is let in', () => {
  const refused = (agent) => repeated({ user: '', agent, ms: 1, code: 401, stage: 'ResponseStarted' }, 0, 300, 2);
  expect(reportWith(refused('kubelet/v1.31.0')).health).toBe('degraded');
  expect(reportWith(refused('zgrab/0')).health).toBe('healthy');
  expect(reportOn(auditLog(refused('helm/3'))).health).toBe('degraded');
  expect(reportOn(auditLog(repeated({ ...eve, code: 403 }, 0, 300, 2))).health).toBe('degraded');
});

it('says what the server errors were, and blames none of the clients that met them', () => {
  const message = 'etcdserver: mvcc: database space exceeded';
  const failing = (user) =>
    repeated({ ...eve, user, verb: 'update', responseStatus: { code: 500, message } }, 100, 110, 2);
  expect(reportWith(failing('eve'), failing('bob')).headline).toContain(
    `requests of 2 clients ended in server errors: ${message}`,
  );
});
