import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { markdownReport } from '../../server/src/export/markdown';
import { isControlPlaneLog } from '../../server/src/components/claim';
import { LogFeed } from '../../server/src/sources/feed';
import { analyse, open, recorded } from '../support/analyse';
import { allocation, block, failure, klog, logOf, routine, version, write } from '../support/lines';

const serving = (atMs, options) => klog('I', atMs, 'Serving securely on [::]:6443', options);
const ready = (atMs, options) => klog('I', atMs, 'all system priority classes are created successfully', options);
const boot = (atMs, options) => [
  version(atMs, 'v1.29.4', options),
  serving(atMs + 1000, options),
  ready(atMs + 2000, options),
];
const signal = (atMs) => klog('I', atMs, 'Shutting down kubernetes service endpoint reconciler');
const exit = (atMs, error) => klog('E', atMs, `"command failed" err=${JSON.stringify(error)}`, { caller: 'run.go:74' });
const each = (count, fromMs, stepMs, line) => Array.from({ length: count }, (_, at) => line(fromMs + at * stepMs));
const dial =
  (address, error = `dial tcp ${address}: connect: connection refused`) =>
  (atMs) =>
    klog(
      'W',
      atMs,
      `[core] grpc: addrConn.createTransport failed to connect to {Addr: "${address}", }. Err: connection error: desc = "${error}"`,
    );
const unauthenticated = (error) => (atMs) =>
  klog('E', atMs, `"Unable to authenticate the request" err=${JSON.stringify(error)}`);
const timeout = (atMs) =>
  klog('E', atMs, 'timeout or abort while handling: method=GET URI="/api/v1/pods?timeout=5s" audit-ID="a"');

const read = (...records) => analyse(logOf(...records.flat(2)));
const serious = ({ incidents }) =>
  incidents.filter(({ severity }) => severity !== 'info').map(({ kind, cause, causedBy }) => [kind, cause, causedBy]);
const endings = ({ processes }) => processes.map(({ ended }) => ended);

describe("a process's run", () => {
  it('tells a crash loop in a container as one story, across its back-off', () => {
    const attempt = (atMs) => [
      version(atMs),
      each(5, atMs + 100, 4000, dial('127.0.0.1:2379')),
      exit(atMs + 20_000, 'context deadline exceeded'),
    ];
    const report = read([0, 100_000, 420_000].map(attempt).flat());
    expect([report.health, endings(report)]).toEqual(['down', ['error', 'error', 'error']]);
    expect(report.incidents.filter(({ causedBy }) => !causedBy).map(({ id }) => id)).toEqual(['storage-outage-1']);
    expect(report.headline).toMatch(/127\.0\.0\.1:2379.*refused.*3 times in a row/);
    expect(report.verdict).toHaveLength(2);
  });

  it('is still down when the log ends in the next attempt, and only degraded once one succeeds', () => {
    const failed = [version(0), exit(500, 'open /pki/sa.pub: no such file or directory')];
    expect(read(failed, version(20_000)).health).toBe('down');
    expect(read(failed, boot(20_000)).health).toBe('degraded');
  });

  it('does not blame etcd for a wrong option', () => {
    const report = read(
      version(0),
      each(4, 100, 300, dial('127.0.0.1:2379')),
      exit(2000, 'open /pki/a.key: permission denied'),
    );
    expect(serious(report)).toContainEqual(['startup-failure', 'config', null]);
  });

  it('takes a wrong flag after an orderly stop for a new process', () => {
    const report = read(boot(0), signal(60_000), 'Error: unknown flag: --a-b', 'Error: unknown flag: --a-b');
    expect([report.health, endings(report)]).toEqual(['down', ['shutdown', 'error', 'error']]);
  });

  it.each(['2026-03-05T10:00:01.123456789Z ', 'Mar 05 10:00:01 cp kube-apiserver[812]: '])(
    'reads a wrong flag behind %s',
    (prefix) => {
      expect(read(`${prefix}Error: unknown flag: --a-b`).verdict).toEqual([
        expect.stringMatching(/^The apiserver failed to start(?: at .*10:00:01)?: unknown flag: --a-b\.$/),
      ]);
    },
  );

  it('counts what follows a signal as part of the shutdown, F lines too', () => {
    const report = read(
      boot(0),
      signal(60_000),
      each(5, 60_100, 100, timeout),
      failure(60_200, { policy: 'closed' }),
      klog('F', 61_000, 'gone'),
    );
    expect([report.health, endings(report), serious(report)]).toEqual(['healthy', ['shutdown'], []]);
  });

  it('does not excuse an outage that began before the signal, or goes on long after it', () => {
    expect(read(boot(0), each(30, 30_000, 1000, dial('127.0.0.1:2379')), signal(60_000)).health).toBe('down');
    expect(read(boot(0), signal(60_000), each(30, 900_000, 1000, dial('127.0.0.1:2379'))).health).toBe('down');
  });

  it('does not take a controller that stops by itself for a shutdown', () => {
    expect(endings(read(boot(0), klog('I', 9000, 'Shutting down ipallocator-repair-controller')))).toEqual([null]);
  });

  it('tells a crash of a running process, which is no failed start and no kill', () => {
    const report = read(boot(0), routine(500_000), 'fatal error: concurrent map writes', boot(510_000));
    expect(serious(report)).toEqual([
      ['crash', null, null],
      ['restart', null, 'crash-1'],
    ]);
    expect(report.verdict[0]).toMatch(/exited at or after 10:08:20.*concurrent map writes/);
  });

  it('is not down while another apiserver runs on', () => {
    const on = (name, lines) => lines.map((line) => `[pod/kube-apiserver-${name}/kube-apiserver] ${line}`);
    const report = read(on('a', [version(0), exit(500, 'tls: bad key')]), on('b', [...boot(0), routine(90_000)]));
    expect(report.health).toBe('degraded');
  });

  it('gives the error before the last words of a hook, which say only that it gave up', () => {
    const clue = klog('E', 5000, 'unable to initialize clusterroles: no room at the inn');
    const { verdict } = read(
      version(0),
      serving(1000),
      clue,
      klog('F', 31_000, 'PostStartHook "rbac/bootstrap-roles" failed: timed out'),
    );
    expect(verdict[0]).toMatch(/rbac\/bootstrap-roles.*no room at the inn/);
  });

  it.each([
    [klog('F', 9000, 'leaderelection lost', { caller: 'server.go:252' }), 'scheduler'],
    [klog('E', 9000, '"leaderelection lost"', { caller: 'controllermanager.go:302' }), 'controller-manager'],
    [klog('F', 9000, 'no cgroups', { caller: 'kubelet.go:1380' }), 'kubelet'],
    ['time="2026-03-05T10:00:09Z" level=fatal msg="flannel exited: no route"', 'k3s'],
  ])('names the neighbour that ends a shared process with %s', (line, component) => {
    const report = read([...boot(0), line].map((one) => `Mar 05 10:00:09 edge k3s[1]: ${one}`));
    expect([report.health, report.incidents[0].subject]).toEqual(['down', component]);
  });

  it("takes another program's error in a paste for no exit", () => {
    expect(endings(read(boot(0), 'Error: UPGRADE FAILED: timed out'))).toEqual([null]);
  });
});

describe('storage', () => {
  it('is not down, and explains nothing else, for one member of several', () => {
    const report = read(boot(0), each(60, 30_000, 1000, dial('10.0.0.2:2379')), timeout(70_000));
    expect([report.health, serious(report)]).toEqual([
      'degraded',
      [
        ['storage-outage', 'refused', null],
        ['request-timeout', null, null],
      ],
    ]);
  });

  it('puts timeouts beneath an outage, and is no longer down once the log goes on', () => {
    const report = read(boot(0), each(20, 30_000, 1000, dial('127.0.0.1:2379')), timeout(40_000), routine(200_000));
    expect([report.health, serious(report)[1]]).toEqual(['degraded', ['request-timeout', null, 'storage-outage-1']]);
  });

  it('is healthy after waiting for etcd to come up', () => {
    expect(read(version(0), each(9, 100, 1000, dial('127.0.0.1:2379')), serving(12_000), ready(13_000)).health).toBe(
      'healthy',
    );
  });

  it('knows etcd on an unusual port when the start fails for it', () => {
    const report = read(
      version(0),
      each(5, 100, 4000, dial('db.example.com:443')),
      exit(20_000, 'context deadline exceeded'),
    );
    expect(report.incidents.find(({ id }) => id === report.episodes[0].rootCause)).toMatchObject({
      kind: 'storage-outage',
      subject: 'db.example.com:443',
    });
  });

  it.each([
    'msg="Slow SQL (started: 2026-03-05 10:00:20.5 +0000 UTC m=+20.5) (total time: 6.5s): INSERT INTO kine(name) values(?)"',
    'msg="Slow SQL: INSERT INTO kine(name) values(?)" duration=6.5s started="2026-03-05T10:00:20.5Z"',
  ])("reads the end and the length of kine's %s", async (fields) => {
    const prefix = 'Mar 05 10:00:27 edge k3s[90]: ';
    const { index } = (
      await open(logOf(prefix + routine(0), `${prefix}time="2026-03-05T10:00:27Z" level=info ${fields}`))
    ).log;
    expect([index.clock.format(index.messages.timeMs[0]), index.messages.durationMs[0]]).toEqual([
      expect.stringMatching(/10:00:27\.000$/),
      6500,
    ]);
  });
});

it.each([
  ['[invalid bearer token, Token has expired.]', 'token-expired'],
  ['[invalid bearer token, oidc: verify token: oidc: token is expired (Token Expiry: 2026-03-05)]', 'token-expired'],
  [
    '[invalid bearer token, oidc: verify token: failed to verify signature: failed to verify id token signature]',
    'token-signature',
  ],
  [
    '[invalid bearer token, oidc: verify token: failed to verify signature: fetching keys oidc: get keys failed Get "https://a/keys": EOF]',
    'issuer-unreachable',
  ],
  [
    '[x509: certificate signed by unknown authority, verifying certificate SN=1 failed: x509: certificate has expired or is not yet valid]',
    'certificate-date',
  ],
  ['verifying certificate SN=1 failed: x509: certificate signed by unknown authority', 'certificate-trust'],
  ['[invalid bearer token, token audiences ["a"] is invalid for the target audiences ["b"]]', 'token-audience'],
  [
    '[invalid bearer token, Post "https://auth.example.com/review": dial tcp 10.0.0.1:443: i/o timeout]',
    'lookup-failed',
  ],
])('gives the cause of %s', (error, cause) => {
  expect(serious(read(boot(0), each(4, 60_000, 1000, unauthenticated(error))))).toEqual([
    ['authentication-failure', cause, null],
  ]);
});

it.each([
  ['proxy error from 127.0.0.1:6443 while dialing 10.42.0.9:8443, code 502: 502 Bad Gateway', 'tunnel'],
  ['No agent available', 'tunnel'],
  ['Address is not allowed', 'unreachable'],
  ['dial tcp 10.0.0.9:443: connect: connection timed out', 'unreachable'],
  ['Forbidden', 'http-status'],
  ['the server has received too many requests and has asked us to try again later', 'http-status'],
  [
    'the server was unable to return a response in the time allotted, but may still be processing the request',
    'http-status',
  ],
])('knows %s as the cause of a failed call', (error, cause) => {
  expect(read(failure(0, { error })).webhooks[0].causes).toEqual({ [cause]: 1 });
});

it.each([
  ['rpc error: code = DeadlineExceeded desc = context deadline exceeded', 'kms-unreachable'],
  ['failed to decrypt DEK, error: rpc error: code = Unavailable desc = connection refused', 'kms-unreachable'],
  ['failed to decrypt DEK, error: rpc error: code = PermissionDenied desc = key disabled', 'cannot-decrypt'],
  ['cipher: message authentication failed', 'cannot-decrypt'],
])('tells why a Secret could not be read after %s', (error, cause) => {
  const line = klog(
    'E',
    60_000,
    `cacher (secrets): unexpected ListAndWatch error: unable to transform key "/registry/secrets/a/b": ${error}`,
  );
  expect(serious(read(boot(0), line))).toEqual([['encryption-failure', cause, null]]);
});

describe('health', () => {
  it.each([
    ['a stall within the objective', [write({ startMs: 60_000, txnMs: 600 })], 'healthy'],
    ['one stall past it in five minutes', [write({ startMs: 60_000, txnMs: 1200 })], 'healthy'],
    ['four of them', each(4, 60_000, 30_000, (startMs) => write({ id: startMs, startMs, txnMs: 1200 })), 'degraded'],
    ['one that outlasts a lease renewal', [write({ startMs: 60_000, txnMs: 5200 })], 'degraded'],
    ['an install race that rejects a call', [allocation(60_000), failure(65_000, { policy: 'closed' })], 'healthy'],
    ['a webhook that rejects a call', [failure(65_000, { policy: 'closed' })], 'degraded'],
    [
      "a deleted pod's token",
      each(4, 60_000, 50, unauthenticated('[invalid bearer token, pods "a" not found]')),
      'healthy',
    ],
    [
      'CRDs that change',
      each(5, 60_000, 1000, (atMs) => klog('W', atMs, 'Terminating all watchers from cacher a.b.c')),
      'healthy',
    ],
    ['a request that waits 20 s for no known reason', [block({ startMs: 60_000, totalMs: 20_000 })], 'degraded'],
    [
      'a watch that streams its first objects',
      [
        block({
          name: 'WatchList',
          verb: 'WATCH',
          startMs: 60_000,
          totalMs: 40_000,
          items: (at) => [`---"Writing initial events done" 40000ms ${at(40_000)}`],
        }),
      ],
      'healthy',
    ],
    [
      'watches that their clients leave',
      each(5, 60_000, 1000, (atMs) => timeout(atMs).replace('5s', '9m&watch=true')),
      'healthy',
    ],
    [
      'a crowd of requests that are given up',
      each(30, 60_000, 100, (atMs) => klog('E', atMs, 'post-timeout activity - time-elapsed: 2ms')),
      'unknown',
    ],
    ['text that is mostly not understood', each(9, 0, 1, () => '2026-03-05 something else'), 'unknown'],
  ])('of %s', (_, records, health) => expect(read(boot(0), records, routine(300_000)).health).toBe(health));

  it('is unknown where an unknown error repeats, and shows it', () => {
    const report = read(
      boot(0),
      each(4, 60_000, 1000, (atMs) => klog('E', atMs, 'cannot frob "shop/web": disk 7 is on fire')),
    );
    expect([report.health, report.verdict[0]]).toEqual([
      'unknown',
      expect.stringContaining('cannot frob "shop/web": disk 7 is on fire'),
    ]);
  });

  it('keeps the headline to 30 words, however long the error', () => {
    expect(read(version(0), exit(1, 'so bad '.repeat(60))).headline.split(' ')).toHaveLength(30);
  });
});

describe('whose log it is', () => {
  const refusalOf = async (text) => (await open(text)).log.diagnosis.refusal?.kind;
  const etcdctl = logOf(
    '{"level":"warn","ts":"2026-03-05T10:00:05.1Z","logger":"etcd-client","caller":"v3/retry_interceptor.go:62","msg":"retrying of unary invoker failed","target":"etcd-endpoints://0xc0/127.0.0.1:2379","attempt":0,"error":"rpc error: code = DeadlineExceeded desc = context deadline exceeded"}',
    'Error: context deadline exceeded',
  );
  const proxy = logOf(klog('I', 0, '"Using iptables Proxier"', { caller: 'server_linux.go:169' }));

  it.each([
    ['', 'empty'],
    ['\x7fELF\0\0\0\x01', 'binary'],
    ['hello\n', 'unknown'],
    [etcdctl, 'other-component'],
    ['Mar 05 10:00:01 cp kubelet[812]: Error: unknown flag: --a-b\n', 'other-component'],
    [proxy, 'other-component'],
  ])('objects to %j, and does not claim it', async (text, kind) => {
    expect([await refusalOf(text), isControlPlaneLog(text)]).toEqual([kind, false]);
  });

  it('reads klog that could be anyone, says so, and judges no health', async () => {
    const text = logOf(
      klog('I', 0, 'hello', { caller: 'main.go:1' }),
      klog('F', 1, 'goodbye', { caller: 'main.go:2' }),
    );
    const { health, notices, headline } = analyse(text);
    expect([await refusalOf(text), health, notices[0].code]).toEqual([undefined, 'unknown', 'origin-uncertain']);
    expect(headline).toContain("may not be an apiserver's log");
  });
});

describe('a report of many episodes', () => {
  const text = recorded('1.25.3-default');
  const report = analyse(text);
  const pageOf = (length) => {
    const feed = new LogFeed({ forEditor: false });
    feed.push(text);
    return markdownReport([{ path: 'a.log', diagnosis: finish(feed.diagnose()) }], length);
  };

  it('fits a chat message, and names what it leaves out', () => {
    const page = pageOf('usual');
    expect(page.length).toBeLessThan(4000);
    expect(page.replaceAll(/[\\*]/g, '')).toContain(report.headline);
    expect(page).toMatch(/`--all` also lists \d+ more episodes.*webhooks failing closed/);
  });

  it('has every incident with --all', () => {
    const page = pageOf('all').replaceAll('\\', '');
    expect(report.incidents.filter(({ title }) => !page.includes(title))).toEqual([]);
  });

  it('has every incident in one episode', () => {
    expect(report.episodes.flatMap(({ incidents }) => incidents).sort()).toEqual(
      report.incidents.map(({ id }) => id).sort(),
    );
  });
});
