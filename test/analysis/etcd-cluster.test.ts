import { describe, expect, it } from 'vitest';
import { hover } from '../../server/src/features/hover';
import { analyse, open } from '../support/analyse';
import { serious } from '../support/cluster';
import { every, member, MEMBERS, reportOnFiles, zap } from '../support/etcd';
import { klog, logOf, routine, version } from '../support/lines';

const [one, two, three] = Object.keys(MEMBERS).map((name) => member(name));
const alone = member('cp-1', { 'cp-1': MEMBERS['cp-1'] });

const dials = (address, from, to, options = {}) =>
  every(1, from, to, (at) =>
    klog(
      'W',
      at * 1000,
      `[core] grpc: addrConn.createTransport failed to connect to {Addr: "${address}"}. Err: dial tcp ${address}: connect: connection refused`,
      options,
    ),
  );
const apiserver = (until, ...lines) => [
  version(2000),
  klog('I', 3000, 'Serving securely on [::]:6443'),
  lines,
  every(20, 20, until, (at) => routine(at * 1000)),
];
/** Every member has started, and `more` gives what each logged afterwards. */
const cluster = (more, apiservers = {}) =>
  reportOnFiles({
    ...Object.fromEntries([one, two, three].map((lines, at) => [`cp-${at + 1}/etcd.log`, [lines.boot(0), more[at]]])),
    ...Object.fromEntries(Object.entries(apiservers).map(([node, lines]) => [`${node}/kube-apiserver.log`, lines])),
  });
const rootsOf = (report) =>
  serious(report).flatMap(({ kind, cause, subject, causedBy }) => (causedBy ? [] : [[kind, cause, subject]]));
const read = (...lines) => analyse(logOf(lines.flat(9)));

it('does not say that a restart goes on, where the log ends as the member is ready again', () => {
  expect(read(alone.boot(0), alone.boot(100)).episodes).toMatchObject([{ health: 'degraded', state: 'unclear' }]);
});

it('does not call a log healthy that ends before its only member is ready', () => {
  const [start] = [alone.boot(0)].flat(9);
  expect(read(start, zap('info', 20, 'recovered v3 backend from snapshot')).health).toBe('unknown');
});

it("reads a line of the console format that has JSON in a field's quotes", () => {
  const fields = String.raw`{"output": "{\"health\":\"false\",\"reason\":\"RAFT NO LEADER\"}", "status-code": 503}`;
  const { counts } = read(`2026-03-05T10:00:00.000Z\twarn\tetcdhttp/health.go:91\t/health error\t${fields}`);
  expect(counts.records).toBe(1);
});

it("quotes a line of the apiserver's etcd client without its stack trace", () => {
  const failed = zap('warn', 5, 'retrying of unary invoker failed', {
    logger: 'etcd-client',
    caller: 'v3@v3.5.10/retry_interceptor.go:62',
    error: 'rpc error: code = Unavailable desc = etcdserver: no leader',
    stacktrace: 'go.etcd.io/etcd/client/v3.x',
  });
  expect(read(version(0), failed).incidents[0].example).toMatch(/no leader"$/);
});

describe('members', () => {
  it('are joined across files, and named in place of their IDs', async () => {
    const drift = zap('warn', 50, 'prober found high clock drift', { 'remote-peer-id': MEMBERS['cp-3'].id });
    const report = await cluster([[drift], [two.slowSync(60, '1.5s'), two.slowSync(70, '2.25s')], []]);
    expect(report.etcdMembers).toMatchObject([
      { id: MEMBERS['cp-1'].id, name: 'cp-1', address: '10.0.0.1:2380', slowestSyncMs: null },
      { id: MEMBERS['cp-2'].id, name: 'cp-2', slowestSyncMs: 2250, lastSeen: '2026-03-05T10:01:10.000' },
      { id: MEMBERS['cp-3'].id, name: 'cp-3', address: '10.0.0.3:2380' },
    ]);
    expect(report.findings.find(({ code }) => code === 'etcd-clock-drift').subject).toBe('cp-3');
  });

  it('are named by --initial-cluster where their own logs are missing', () => {
    const start = one.start(0, { 'initial-cluster': 'cp-1=https://10.0.0.1:2380,east=https://10.0.0.2:2380' });
    expect(read(start).etcdMembers.map(({ name, lastSeen }) => [name, lastSeen !== null])).toEqual([
      [null, false],
      ['cp-1', true],
      ['east', false],
    ]);
  });

  it('are named in the hover of a line that has only an ID', async () => {
    const line = one.misses('cp-2', 60, 60, 'EOF')[0].replace('detected', '‸detected');
    const { log, cursor } = await open(logOf(one.start(0, { 'initial-cluster': 'east=https://10.0.0.2:2380' }), line));
    expect(hover(log, cursor).contents.value).toMatch(/b2b2b2b2b2b2b2b2\W* is \W*east/);
  });

  it('get no twin from an ID that was cut short', () => {
    const clipped = one.start(20)[1].slice(0, -8);
    expect(read(one.boot(0), clipped, one.compacts(30)).etcdMembers).toHaveLength(3);
  });

  it('of two clusters get a notice, which a second etcd on the same host does not', async () => {
    const other = (host) => member('east', { east: { id: 'e5', host } }, 'f6').boot(0);
    const noticesOf = async (host) =>
      (await reportOnFiles({ 'a/etcd.log': alone.boot(0), 'b/etcd.log': other(host) })).notices.map(({ code }) => code);
    expect(await noticesOf('10.9.9.9')).toContain('several-clusters');
    expect(await noticesOf('10.0.0.1')).not.toContain('several-clusters');
  });
});

describe('one member', () => {
  const missed = (to) => [one.misses('cp-3', 60, to), two.misses('cp-3', 60, to)];

  it('that stays away while the rest serve is no outage', async () => {
    const report = await cluster([...missed(200), []], { 'cp-1': apiserver(200, dials('10.0.0.3:2379', 60, 200)) });
    expect([report.health, report.episodes.length, rootsOf(report)]).toEqual([
      'degraded',
      1,
      [['etcd-member-failure', 'unreachable', 'cp-3']],
    ]);
    expect(report.episodes[0].nextChecks[0]).toContain('on cp-3');
  });

  it("takes its own node's apiserver with it, and not the cluster", async () => {
    const own = apiserver(200, dials('127.0.0.1:2379', 60, 200));
    const report = await cluster([...missed(200), []], { 'cp-1': [version(2500), routine(41_000)], 'cp-3': own });
    expect([report.health, rootsOf(report)]).toEqual(['degraded', [['etcd-member-failure', 'unreachable', 'cp-3']]]);
    expect((await cluster([...missed(200), []], { 'cp-3': own })).health).toBe('down');
  });

  it('was the only endpoint if requests keep timing out', async () => {
    const timedOut = every(5, 65, 200, (at) =>
      klog('E', at * 1000, 'apiserver was unable to write a JSON response: http: Handler timeout'),
    );
    const report = await cluster([...missed(200), []], {
      'cp-3': apiserver(200, dials('10.0.0.3:2379', 60, 200), timedOut),
    });
    expect([report.health, report.episodes.length]).toEqual(['down', 1]);
  });

  it('that is stopped and started again is no fault, and one that was killed is one episode', async () => {
    const back = missed(70).map((lines, at) => [lines, [one, two][at].meets('cp-3', 72)]);
    const apiservers = { 'cp-1': apiserver(200, dials('10.0.0.3:2379', 60, 71)) };
    const planned = await cluster([...back, [three.stop(59.5), three.boot(71.5)]], apiservers);
    expect([planned.health, serious(planned)]).toEqual(['healthy', []]);
    const killed = await cluster([...back, three.boot(71.5)], apiservers);
    expect([killed.episodes.length, rootsOf(killed)]).toEqual([1, [['etcd-restart', null, 'cp-3']]]);
    expect(killed.headline).toContain('was down for 12.6 s');
  });

  it('excuses the requests that time out during its planned restart, and no later ones', async () => {
    const healthOf = async (until) => {
      const timedOut = every(1, 61, until, (at) =>
        klog('E', at * 1000, 'apiserver was unable to write a JSON response: http: Handler timeout'),
      );
      const own = apiserver(200, dials('127.0.0.1:2379', 60, 64), timedOut);
      return (await cluster([[], [], [three.stop(59.5), three.boot(64)]], { 'cp-3': own })).health;
    };
    expect(await healthOf(65)).toBe('healthy');
    expect(await healthOf(120)).not.toBe('healthy');
  });

  it('that is cut off is the one at fault, though it blames the others', async () => {
    const timeout = 'dial tcp: i/o timeout';
    const report = await cluster([
      one.misses('cp-3', 62, 120, timeout),
      two.misses('cp-3', 62, 120, timeout),
      [three.leaderless(60, 120), three.misses('cp-1', 62, 120, timeout), three.misses('cp-2', 62, 120, timeout)],
    ]);
    expect([report.health, rootsOf(report)]).toEqual(['degraded', [['etcd-member-failure', 'unreachable', 'cp-3']]]);
  });

  it.each([
    ['certificate-date', 'x509: certificate has expired or is not yet valid', 'expired certificate'],
    ['certificate-trust', 'x509: certificate signed by unknown authority', 'bad certificate'],
  ])('is blamed from both ends for its %s', async (cause, error, alert) => {
    const refused = (peer) => three.misses(peer, 62, 120, `remote error: tls: ${alert}`);
    const report = await cluster([
      one.misses('cp-3', 62, 120, error),
      two.misses('cp-3', 62, 120, error),
      [refused('cp-1'), refused('cp-2')],
    ]);
    expect(rootsOf(report)).toEqual([['etcd-member-failure', cause, 'cp-3']]);
    expect(report.episodes[0].nextChecks[0]).toContain('-connect 10.0.0.3:2380');
  });

  it('is blamed for a cluster ID that the others do not share', () => {
    const mismatch = (peer) => (at) =>
      zap('warn', at, 'request cluster ID mismatch', {
        'local-member-cluster-id': 'c1c1c1c1c1c1c1c1',
        'remote-peer-server-name': MEMBERS[peer].id,
        'remote-peer-cluster-id': 'd4',
      });
    const blamed = (...peers) =>
      rootsOf(
        read(
          one.boot(0),
          peers.map((peer) => every(1, 60, 90, mismatch(peer))),
        ),
      );
    expect(blamed('cp-2', 'cp-3')).toEqual([['etcd-member-failure', 'cluster-mismatch', 'cp-1']]);
    expect(blamed('cp-3')).toEqual([['etcd-member-failure', 'cluster-mismatch', '10.0.0.3:2380']]);
  });

  it('in a crash loop is down only if no other serves', async () => {
    const lost = 'tocommit(458) is out of range [lastIndex(0)]. Was the raft log corrupted, truncated, or lost?';
    const loop = [60, 70, 90, 130].map((at) => [
      three.start(at),
      three.elected(at + 0.3),
      zap('panic', at + 0.4, lost),
    ]);
    const report = await cluster([...missed(150), loop]);
    expect([report.health, report.episodes.length]).toEqual(['degraded', 1]);
    expect(report.headline).toContain('cp-3 crashed 4 times: tocommit(458) is out of range');
    expect(report.episodes[0].nextChecks[0]).toContain(`etcdctl member remove ${MEMBERS['cp-3'].id}`);
    expect(read(loop).health).toBe('down');
    expect(read(loop, three.boot(200), three.compacts(900)).episodes[0]).toMatchObject({
      health: 'degraded',
      state: 'over',
    });
  });

  it('that is taken out of a cluster which serves on is no fault', async () => {
    const error = 'the member has been permanently removed from the cluster';
    const left = zap('info', 60, 'removed member', { 'removed-remote-peer-id': MEMBERS['cp-3'].id });
    const report = await cluster([[left, one.compacts(300)], [left], [zap('warn', 60, 'server error', { error })]]);
    expect(report.health).toBe('healthy');
  });
});

describe('last words', () => {
  it.each([
    [
      'crash',
      'wal: max entry size limit exceeded',
      'fatal',
      'discovery failed',
      'wal: max entry size limit exceeded, recBytes: 9',
    ],
    [
      'config',
      'bind: address already in use',
      'fatal',
      'discovery failed',
      'listen tcp 10.0.0.1:2380: bind: address already in use',
    ],
    [
      'config',
      'expected IP in URL',
      'warn',
      'failed to verify flags',
      'expected IP in URL for binding (https://cp-1:2379)',
    ],
    ['no-space', 'its disk is full', 'fatal', 'failed to save Raft hard state and entries', 'no space left on device'],
    [
      'removed',
      'removed from the cluster',
      'warn',
      'server error',
      'the member has been permanently removed from the cluster',
    ],
  ])('give the cause %s: %s', (cause, words, level, message, error) => {
    const report = read(alone.start(0), zap(level, 1, message, { error, stacktrace: 'main.main' }));
    expect([report.health, rootsOf(report)]).toEqual(['down', [['etcd-member-failure', cause, 'cp-1']]]);
    expect(report.headline).toContain(words);
    expect(JSON.stringify(report)).not.toMatch(/main\.main|discovery failed[^\\]/);
  });

  it("are etcd's if only the flag says so", () => {
    const usage = ['Usage:', '', '  etcd [flags]', '    Start an etcd server.'];
    const report = read('flag provided but not defined: -enable-v2', usage);
    expect([report.health, rootsOf(report)]).toEqual(['down', [['etcd-member-failure', 'config', null]]]);
    expect(report.episodes[0].nextChecks[0]).toContain('grep -n -e enable-v2');
    expect(read('flag provided but not defined: -kubeconfig').counts.records).toBe(0);
  });

  it("are etcd's if only the stack says so", () => {
    const report = read(
      'panic: freepages: failed to get all reachable pages',
      '',
      'goroutine 9 [running]:',
      'go.etcd.io/bbolt.(*DB).freepages.func2()',
    );
    expect(report.headline).toBe('Down: etcd crashed: freepages: failed to get all reachable pages.');
  });
});

describe('the quorum', () => {
  const lost = (to) => [one.leaderless(61, to), one.misses('cp-2', 60, to), one.misses('cp-3', 60, to)];
  const refused = (to) => [dials('10.0.0.2:2379', 60, to), dials('10.0.0.3:2379', 60, to)];

  it('is lost, with the members that it lacks', async () => {
    const report = await cluster([lost(140), [], []], { 'cp-1': apiserver(140, refused(140)) });
    expect([report.episodes.length, rootsOf(report)]).toEqual([1, [['storage-outage', 'no-quorum', null]]]);
    expect(report.headline).toMatch(/^Down: .*no quorum.*members cp-2 and cp-3 refuse connections/);
  });

  it('is regained, and the restarts are part of that story', async () => {
    const back = [one.meets('cp-2', 100), one.meets('cp-3', 100), one.elected(101)];
    const report = await cluster([[lost(100), back], two.boot(100), three.boot(100)], {
      'cp-1': apiserver(300, refused(100)),
    });
    expect(report.episodes).toMatchObject([{ health: 'degraded', state: 'over', rootCause: 'storage-outage-1' }]);
  });

  it("shows in the apiserver's log alone", () => {
    const timedOut = every(7, 67, 140, (at) =>
      klog('E', at * 1000, 'apiserver received an error: etcdserver: request timed out'),
    );
    const lines = apiserver(140, refused(140), timedOut).flat(9);
    expect(rootsOf(read(lines.sort((a, b) => a.slice(1).localeCompare(b.slice(1)))))).toEqual([
      ['storage-outage', 'no-quorum', null],
    ]);
  });

  it('is not lost by members that start apart, or that are shut down in turn', async () => {
    const waits = [
      one.start(0),
      one.leaderless(2, 30).flat().slice(1),
      one.misses('cp-2', 5, 30),
      one.meets('cp-2', 31),
      one.elected(32),
      one.ready(32),
    ];
    expect(serious(read(waits.flat(9).sort((a, b) => JSON.parse(a).ts.localeCompare(JSON.parse(b).ts))))).toEqual([]);
    const stopped = await cluster([
      [one.leaderless(62, 75), one.misses('cp-2', 61, 75), one.stop(76)],
      [two.stop(60)],
      [three.stop(61)],
    ]);
    expect(stopped.health).toBe('healthy');
  });

  it('is not blamed where slow disks cost etcd its leader', async () => {
    const syncs = (lines, took) => every(9, 69, 100, (at) => lines.slowSync(at, took));
    const report = await cluster([[one.leaderless(62, 98), one.elected(99)], syncs(two, '9s'), syncs(three, '9.5s')]);
    expect(new Set(rootsOf(report).map(String))).toEqual(new Set(['storage-stall,disk,']));
    expect(report.headline).toContain('slow disks on 2 etcd members (worst 9.50 s, on cp-3)');
    expect(report.episodes[0].nextChecks[0]).toMatch(/^On cp-3, .*\/var\/lib\/etcd/);
  });

  it("is not restored by k3s's temporary etcd", () => {
    const attempt = (at) => [
      one.start(at, { 'data-dir': '/var/lib/rancher/k3s/server/db/etcd-tmp' }),
      [one.elected(at + 7), one.ready(at + 7)],
      one.start(at + 10, { 'data-dir': '/var/lib/rancher/k3s/server/db/etcd' }),
      every(10, at + 20, at + 80, (time) => [
        one.leaderless(time, time)[1],
        one.misses('cp-2', time, time),
        one.misses('cp-3', time, time),
      ]),
    ];
    const report = read(every(90, 0, 180, attempt));
    expect([report.health, rootsOf(report)]).toEqual(['down', [['storage-outage', 'no-quorum', null]]]);
    expect(report.incidents.filter(({ kind }) => kind === 'etcd-restart')).toHaveLength(2);
    expect(report.episodes[0].nextChecks[0]).toContain('journalctl -u k3s');
  });
});

describe('after etcd was told to stop', () => {
  const sections = (refusedUntil) =>
    read(
      ['==> etcd [old] <==', alone.boot(0), alone.stop(60)],
      ['==> etcd [new] <==', alone.boot(400)],
      ['==> kube-apiserver [old] <==', dials('127.0.0.1:2379', 65, refusedUntil)],
      [
        '==> kube-apiserver [new] <==',
        version(401_000),
        klog('I', 403_000, 'Serving securely on [::]:8443'),
        routine(500_000),
      ],
    );

  it("refused connections are part of the shutdown if the apiserver's log ends soon", () => {
    expect([sections(70).health, serious(sections(70))]).toEqual(['healthy', []]);
  });

  it('they are an outage if the apiserver runs on', () => {
    expect(rootsOf(sections(300))).toContainEqual(['storage-outage', 'refused', '127.0.0.1:2379']);
  });

  it('its log alone says so', () => {
    expect(read(alone.boot(0), alone.stop(60)).headline).toMatch(/^Healthy: etcd was told to stop at 10:01:00/);
  });
});

it('takes a restart after a long silence of the whole node for a boot, and one beside a running apiserver for a kill', () => {
  const night = 3000;
  const booted = read(
    alone.boot(0),
    apiserver(100),
    alone.boot(night),
    version(night * 1000 + 2000),
    klog('I', night * 1000 + 3000, 'Serving securely on [::]:6443'),
    routine(night * 1000 + 90_000),
  );
  expect([booted.health, serious(booted)]).toEqual(['healthy', []]);
  expect(booted.verdict.join()).toContain('suggests that it was off');
  expect(rootsOf(read(alone.boot(0), apiserver(100), alone.boot(night), routine(night * 1000 + 90_000)))).toEqual([
    ['etcd-restart', null, null],
  ]);
});

it.each([
  ['a handover', 60.1, []],
  ['a death', 58.5, ['etcd-leader-lost']],
])('tells %s of the leader from the log of a follower', (_, closedAt, codes) => {
  const closed = zap('warn', closedAt, 'peer became inactive', { 'peer-id': MEMBERS['cp-2'].id, error: 'EOF' });
  const lines = [one.leaderless(60, 59), one.elected(60.01)];
  const { findings } = read(
    one.boot(0),
    closedAt < 60 ? [closed, lines] : [lines, closed],
    one.meets('cp-2', 70),
    one.compacts(300),
  );
  expect(findings.map(({ code }) => code).filter((code) => code.includes('leader'))).toEqual(codes);
});

it("takes the failed calls of RKE2's own client for a wait if its start then succeeds", () => {
  const said = (at, words) => `time="2026-03-05T10:0${at}:00Z" level=info msg="${words}"`;
  const error =
    'rpc error: code = DeadlineExceeded desc = latest balancer error: dial tcp 127.0.0.1:2379: connect: connection refused';
  const calls = every(15, 15, 75, (at) =>
    zap('warn', at, 'retrying of unary invoker failed', { caller: 'v3@v3.5.9/retry_interceptor.go:62', error }),
  );
  const seriousOf = (last) =>
    serious(
      read(
        [said(0, 'Starting rke2 v1.26.10+rke2r2 (21e3)'), ...calls, said(4, last)].map(
          (line) => `Mar 05 10:00:00 cp-1 rke2[8599]: ${line}`,
        ),
      ),
    );
  expect(seriousOf('rke2 is up and running')).toEqual([]);
  expect(seriousOf('Waiting for etcd server to become available')).toMatchObject([{ kind: 'storage-outage' }]);
});

describe('an alarm of 3.6', () => {
  const refusals = every(1, 60, 80, (at) =>
    zap('warn', at, 'failed to apply request', { error: 'etcdserver: no space' }),
  );
  const defragmented = (freedBytes) =>
    zap('info', 83, 'finished defragmenting directory', {
      'current-db-size-bytes-diff': -freedBytes,
      'current-db-size-bytes': 2e9 - freedBytes,
    });

  it.each([
    ['down', []],
    ['down', defragmented(4096)],
    ['degraded', defragmented(1.5e9)],
  ])('leaves etcd %s after %j', (health, after) => {
    expect(read(alone.boot(0), refusals, after).health).toBe(health);
  });
});

it('does not take the silence of a log that begins later for a sound disk', async () => {
  const deadline = (at) =>
    klog(
      'W',
      at * 1000,
      '"retrying of unary invoker failed" error="rpc error: code = DeadlineExceeded desc = context deadline exceeded"',
    );
  const checkOf = async (lateFrom) => {
    const report = await reportOnFiles({
      'cp-1/kube-apiserver.log': apiserver(300, every(2, 60, 80, deadline)),
      'cp-1/etcd.log': [one.boot(0), one.compacts(300)],
      'cp-2/etcd.log': [two.elected(lateFrom), two.compacts(300)],
    });
    return report.episodes[0].nextChecks[0];
  };
  expect(await checkOf(1)).toContain('etcd logged no slow sync');
  expect(await checkOf(200)).toContain("Read etcd's log around 10:01:00");
});

it('quotes a warning that no rule knows, without its stack trace', () => {
  const { verdict } = read(
    alone.boot(0),
    zap('warn', 60, 'the frobnicator is late', { stacktrace: 'main.main' }),
    alone.compacts(300),
  );
  expect(verdict[0]).toMatch(/no rule knows: "the frobnicator is late"$/);
});

it('reads a call whose line a pager cut off', () => {
  const clipped = (at) =>
    `${zap('warn', at, 'request stats', { 'time spent': '4.3s', 'response type': '' }).slice(0, -14)}>`;
  expect(read(clipped(60), clipped(60.1), clipped(60.2)).headline).toContain('storage took up to 4.30 s');
});

it("reads the apiserver's records in zap's console format, and no other program's", () => {
  const line = (caller) => (minute) =>
    `2026-03-05 10:0${minute}:00\tERROR\t${caller}\tUnable to authenticate the request\t{"component": "a", "error": "[invalid bearer token, service account token has expired]"}`;
  expect(rootsOf(read(every(1, 0, 5, line('filters/authentication.go:75'))))).toEqual([
    ['authentication-failure', 'token-expired', null],
  ]);
  expect(read(every(1, 0, 5, line('controller/controller.go:75'))).counts.records).toBe(0);
});
