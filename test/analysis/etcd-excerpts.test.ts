// What a few lines, or the log of one member, can and cannot tell of etcd.
import { describe, expect, it } from 'vitest';
import { analyse } from '../support/analyse';
import { every, member, MEMBERS, reportOnFiles, zap } from '../support/etcd';
import { klog, logOf } from '../support/lines';

const [one, two] = Object.keys(MEMBERS).map((name) => member(name));
const { id } = MEMBERS['cp-1'];
const timeOf = (line) => /\d\d:\d\d:\d\d(?:\.\d{3})?/.exec(line)?.[0] ?? '';
const read = (...lines) => analyse(logOf(lines.flat(9).sort((a, b) => timeOf(a).localeCompare(timeOf(b)))));
const harmful = ({ episodes }) => episodes.filter(({ health }) => health !== 'healthy');

const election = (at) => [
  zap('info', at, `${id} is starting a new election at term 2`),
  ['cp-2', 'cp-3'].map((peer) =>
    zap('info', at, `${id} [logterm: 2, index: 9] sent MsgPreVote request to ${MEMBERS[peer].id} at term 2`),
  ),
];
const waited = (at, took) =>
  [0, 0.01].map((later) =>
    zap('warn', at + later, 'apply request took too long', { took, prefix: 'read-only range ' }),
  );
const unpublished = (at) =>
  zap('warn', at, 'failed to publish local member to cluster through raft', {
    'local-member-id': id,
    'local-member-attributes': '{Name:cp-1 ClientURLs:[https://10.0.0.1:2379]}',
    error: 'etcdserver: request timed out',
  });

describe('a refused handshake', () => {
  it.each([
    [
      'tls: failed to verify client certificate: x509: certificate has expired or is not yet valid',
      "the client's certificate has expired",
    ],
    ['x509: certificate signed by unknown authority', "the client's certificate is not trusted"],
    ['remote error: tls: bad certificate', "the client rejected this member's certificate"],
    ['remote error: tls: expired certificate', "the client rejected this member's certificate as expired"],
    ["tls: client didn't provide a certificate", "client didn't provide a certificate"],
  ])('with "%s" blames the right side', (error, words) => {
    const rejected = (at) => zap('warn', at, 'rejected connection', { 'remote-addr': '10.0.0.7:5123', error });
    expect(read(every(5, 0, 60, rejected)).headline).toContain(words);
  });

  it('between peers is quoted where no certificate is at fault', () => {
    const { headline } = read(one.misses('cp-2', 0, 10, 'tls: first record does not look like a TLS handshake'));
    expect(headline).toContain('first record does not look like a TLS handshake');
  });
});

describe('a tail with a few seconds of elections', () => {
  const elections = every(2, 60, 64, election);
  const refused = ['cp-2', 'cp-3'].map((peer) => one.misses(peer, 64.5, 64.5));

  it('is down where calls had long waited and most members refuse', () => {
    const report = read(waited(59.9, '12s'), elections, refused);
    expect(report.headline).toMatch(/^Down: etcd has had no quorum .* refuse connections/);
    expect(harmful(report)).toHaveLength(1);
  });

  it('is degraded where nothing shows that it lasted', () => {
    expect(read(elections, refused).headline).toMatch(/^Degraded, still going on: etcd has no leader, because members/);
  });

  it('is not down with one member of three away', () => {
    const report = read(waited(59.9, '12s'), elections, refused[0]);
    expect(report.health).toBe('degraded');
    expect(JSON.stringify(report)).not.toContain('logged no slow sync, election');
  });

  it('is not down where another member keeps its leader', async () => {
    const timedOut = ['cp-2', 'cp-3'].map((peer) => one.misses(peer, 64.5, 64.5, 'dial tcp: i/o timeout'));
    const report = await reportOnFiles({
      'cp-1/etcd.log': [waited(59.9, '12s'), elections, timedOut],
      'cp-2/etcd.log': two.misses('cp-1', 42, 62, 'dial tcp: i/o timeout'),
    });
    expect(report.health).toBe('degraded');
  });

  it('is no outage where the log shows that the member has just started', () => {
    expect(read(one.start(59), elections, refused).health).toBe('unknown');
  });

  it('follows from the certificate for which the member is shut out, and names the member', () => {
    const shutOut = ['cp-2', 'cp-3'].map((peer) => one.misses(peer, 63, 63, 'remote error: tls: expired certificate'));
    const report = read(waited(61, '7s'), elections, unpublished(62), shutOut);
    expect(report.headline).toMatch(/^Down: etcd member cp-1 is shut out: .*expired.*, so cp-1 cannot reach a quorum/);
    expect(harmful(report)).toHaveLength(1);
  });
});

describe('the log of one member', () => {
  it('speaks for the cluster only where the others are known not to run', () => {
    const reportWith = (error) =>
      read(
        one.boot(0),
        one.leaderless(61, 120),
        ['cp-2', 'cp-3'].map((peer) => one.misses(peer, 60, 120, error)),
      );
    expect(reportWith(undefined).headline).toContain('etcd has had no quorum');
    const cutOff = reportWith('dial tcp: i/o timeout');
    expect(cutOff.headline).toMatch(/etcd member cp-1 has had no leader .* cannot reach a quorum/);
    expect(cutOff.episodes[0].nextChecks.join()).not.toContain('snapshot restore');
  });

  it.each([
    [12, 'degraded'],
    [40, 'down'],
  ])('that ends in %d s of elections, with no member missing, is %s', (seconds, health) => {
    expect(read(one.boot(0), one.leaderless(60, 60 + seconds)).health).toBe(health);
  });

  it('is down where its health check keeps finding no leader', () => {
    const output = '{"health":"false","reason":"RAFT NO LEADER"}';
    const checks = every(5, 60, 300, (at) => zap('warn', at, '/health error', { output }));
    expect(read(one.boot(0), checks).headline).toMatch(/^Down: .*no leader/);
  });

  it('does not take a cluster of its own for its return', () => {
    const mismatch = (peer) => (at) =>
      zap('warn', at, 'request cluster ID mismatch', {
        'local-member-id': id,
        'local-member-cluster-id': 'c1c1c1c1c1c1c1c1',
        'remote-peer-server-name': MEMBERS[peer].id,
        'remote-peer-cluster-id': 'd4',
      });
    const refusals = ['cp-2', 'cp-3'].map((peer) => every(0.5, 0.5, 4, mismatch(peer)));
    expect(harmful(read(one.start(0), one.elected(1), one.ready(1.1), refusals))).toMatchObject([{ state: 'ongoing' }]);
  });
});

describe("the apiserver's log", () => {
  const failing = (until, error) =>
    read(every(2, 0, until, (at) => klog('E', at * 1000, `apiserver received an error: ${error}`)));

  it.each([
    [14, 'degraded'],
    [26, 'down'],
  ])('that ends in %d s of timeouts, of which the first had waited too, is %s', (until, health) => {
    expect(failing(until, 'etcdserver: request timed out').health).toBe(health);
  });

  it("quotes a database's error that fits no cause", () => {
    const { headline } = failing(400, 'rpc error: code = Unknown desc = Error 1045: Access denied for user');
    expect(headline).toContain('failed requests: Error 1045: Access denied for user');
  });
});

describe('k3s', () => {
  const prefix = (at) => `Mar 05 ${timeOf(zap('info', at, '')).slice(0, 8)} cp-1`;
  const ofK3s = (...lines) => lines.flat(9).map((line) => `Mar 05 ${timeOf(line).slice(0, 8)} cp-1 k3s[700]: ${line}`);
  const systemd = (at, words) => `${prefix(at)} systemd[1]: ${words}`;
  const data = (folder) => ({ 'data-dir': `/var/lib/rancher/k3s/server/db/${folder}` });

  it('does not restart etcd by closing the temporary one, whose start is cut off', () => {
    const closed = zap('info', 2, 'closing etcd server', data('etcd-tmp'));
    const { incidents } = read(ofK3s(one.elected(1), one.ready(1), closed, one.start(4, data('etcd'))));
    expect(incidents.filter(({ kind }) => kind === 'etcd-restart')).toEqual([]);
  });

  it('and its etcd end as one process', () => {
    const attempt = (at) => [
      systemd(at, 'Starting k3s service...'),
      ofK3s(
        `time="${JSON.parse(zap('info', at + 1, '')).ts}" level=info msg="Starting k3s v1.32.5+k3s1 (8e8f)"`,
        one.start(at + 2, data('etcd')),
        every(10, at + 10, at + 80, (time) => [
          election(time),
          one.misses('cp-2', time, time),
          one.misses('cp-3', time, time),
        ]),
      ),
      systemd(at + 90, 'k3s.service: start operation timed out. Terminating.'),
    ];
    const report = read(every(95, 0, 190, attempt));
    expect(report.headline).toMatch(/no quorum.*k3s failed to start 3 times/);
    expect(report.episodes).toMatchObject([{ harm: { endedProcesses: 3 } }]);
  });
});

describe('a journal in which etcd has no header of its own', () => {
  const journal = (...lines) =>
    analyse(logOf(lines.map(([tag, words]) => `Mar 05 10:00:00 cp-1 ${tag}[700]: ${words}`)));

  it.each(['etcd', 'run-etcd'])('shows a panic under the tag %s', (tag) => {
    const report = journal(
      ['etcd', `${id} became follower at term 7`],
      [tag, 'panic: tocommit(90) is out of range [lastIndex(3)]'],
      [tag, 'goroutine 9 [running]:'],
      [tag, 'github.com/coreos/etcd/raft.(*raftLog).commitTo(0xc0, 0x5a)'],
    );
    expect(report.headline).toMatch(/^Down: etcd.* crashed: tocommit\(90\) is out of range/);
    expect(report.counts.records).toBe(2);
  });

  it('does not take an error that no rule knows for routine', () => {
    expect(journal(['etcd', 'cannot open the frobnicator']).health).toBe('unknown');
  });

  it("leaves a wrapper's own words alone", () => {
    expect(journal(['run-etcd', 'pulling the image']).counts.records).toBe(0);
  });
});
