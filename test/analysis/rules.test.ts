import { describe, expect, it } from 'vitest';
import { hover } from '../../server/src/features/hover';
import { APISERVER } from '../../server/src/components/apiserver';
import { analyse, open } from '../support/analyse';
import { klog, logOf, routine, version } from '../support/lines';

const lineOf = (sample, atMs) => klog(sample[0], atMs, sample.slice(2));
const codesOf = (...records) => analyse(logOf(...records)).findings.map(({ code, count }) => [code, count]);

describe.each(APISERVER.rules)('$code', (rule) => {
  it.each(rule.samples)('takes %s', async (sample) => {
    const repeats = Array.from({ length: 7 }, (_, at) => lineOf(sample, 100_000 + at));
    const raises = rule.severity !== 'harmless' && rule.severity !== 'marker';
    expect(codesOf(routine(0), repeats)).toEqual(raises ? [[rule.code, 7]] : []);

    const { log, diagnostics, textOf } = await open(logOf(routine(0), repeats));
    expect(hover(log, { line: 1, character: repeats[0].length - 1 }).contents.value).toContain(rule.explanation);
    const ranges = diagnostics()
      .filter((diagnostic) => diagnostic.code === rule.code)
      .map((diagnostic) => diagnostic.range);
    expect(ranges.map((range) => textOf(range).length > 5 && sample.includes(textOf(range)))).toEqual(
      raises ? [true] : [],
    );
  });
});

it('takes a message inside "Unhandled Error", quoted or as a block', () => {
  const quoted = klog('E', 0, '"Unhandled Error" err="etcdserver: no leader" logger="UnhandledError"');
  const block = [klog('E', 1, '"Unhandled Error" err=<'), '\tetcdserver: no leader', ' > logger="UnhandledError"'];
  expect(codesOf(quoted, block)).toEqual([['etcd-error', 2]]);
});

it('excuses a start-up race only at start-up', () => {
  const race = (atMs) => klog('E', atMs, 'while syncing ConfigMap "a", err: namespaces "kube-system" not found');
  expect(codesOf(version(0), race(2000), race(300_000))).toEqual([['bootstrap-race', 1]]);
});

it('is not misled by an error that a client put in its request', () => {
  expect(codesOf(klog('W', 0, 'rejected by webhook "a": Message:"etcdserver: no leader"'))).toEqual([
    ['webhook-denial', 1],
  ]);
});

it('groups unknown messages by their wording', () => {
  const lines = ['cannot frob "a/b" after 3 tries', 'cannot frob "c d" after 41 tries', 'another thing'].map(
    (message) => klog('E', 0, message),
  );
  expect(codesOf(lines)).toEqual([
    ['unknown-message', 2],
    ['unknown-message', 1],
  ]);
});

it("takes a crash of the Go runtime, and leaves another component's errors alone", () => {
  const crash = [
    'panic: runtime error: index out of range',
    '',
    'goroutine 1 [running]:',
    'main.main()',
    '\t/src/main.go:1 +0x1',
  ];
  const { findings, notices } = analyse(
    logOf('==> kube-apiserver [a] <==', version(0), crash, '==> kubelet <==', klog('E', 0, 'Observed a panic: x')),
  );
  expect([findings.map(({ code }) => code), notices]).toEqual([['fatal'], []]);
});

it.each([
  [
    'a refused dial while etcd comes up',
    [500],
    'addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}: refused',
    'etcd-unreachable',
    'info',
  ],
  [
    'a refused dial later',
    [500_000],
    'addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}: refused',
    'etcd-unreachable',
    'warning',
  ],
  [
    'a dial to something else',
    [500_000],
    'addrConn.createTransport failed to connect to {Addr: "localhost:4317"}: refused',
    'grpc-unreachable',
    'warning',
  ],
  [
    'cache resets hours apart',
    [1e7, 2e7, 3e7],
    'Terminating all watchers from cacher widgets',
    'watch-cache-reset',
    'info',
  ],
  [
    'cache resets in a loop',
    [1e7, 1e7 + 1000, 1e7 + 2000],
    'Terminating all watchers from cacher widgets',
    'watch-cache-reset',
    'warning',
  ],
  [
    'the old way of aborting a request',
    [1e5],
    'Observed a panic: killing connection/stream because serving request timed out',
    'request-timeout',
    'info',
  ],
])('grades %s', (_, timesMs, message, code, severity) => {
  expect(
    analyse(
      logOf(
        version(0),
        timesMs.map((atMs) => klog('W', atMs, message)),
      ),
    ).findings,
  ).toMatchObject([{ code, severity }]);
});

it.each([
  'E failed to register adds metric admission_quota_controller: duplicate metrics collector registration attempted',
  'W Failed to dial 127.0.0.1:2379: context canceled; please retry.',
  'E watch chan error: rpc error: code = Canceled desc = context canceled',
  'W x509: subject with cn=system:kube-proxy is not in the allowed list: [front-proxy-client]',
  'W Auditing failed of  request: encoding failed: v1.Scale is not suitable for converting to "apps/v1"',
  'E "Overflow" err="queueset::currentR overflow" QS="workload-high"',
  'E "Unhandled Error" err="context canceled" logger="UnhandledError"',
  'E "Failed to encode watch event" err="http2: stream closed" logger="UnhandledError"',
  'E "Failed to watch" err="context canceled" logger="UnhandledError" type="*v1.Pod"',
])('stays healthy through a quarter of an hour of %s', (sample) => {
  const lines = Array.from({ length: 90 }, (_, at) => lineOf(sample, 300_000 + at * 10_000));
  const { health, verdict } = analyse(logOf(version(0), routine(2000), lines));
  expect([health, verdict.join(' ').includes('no rule knows')]).toEqual(['healthy', false]);
});

it('tells of audit events that lack their body, though that does no harm', () => {
  const line = klog('W', 60_000, 'Auditing failed of  request: encoding failed: v1.Scale is not suitable');
  expect(analyse(logOf(routine(0), line, routine(120_000))).verdict[0]).toMatch(/^Audit events lack a body/);
});

it.each([
  [
    '"Unable to authenticate the request" err="[invalid bearer token, oidc: email not verified]"',
    'oidc: email not verified',
  ],
  [
    '"Unable to authenticate the request" err="[claim \\"team\\" is missing, invalid bearer token]" a="b"',
    'claim "team" is missing',
  ],
  [
    'Unable to authenticate the request due to an error: [invalid bearer token, [user "a" is locked]]',
    'user "a" is locked',
  ],
])("gives an authenticator's own reason for %s", (message, reason) => {
  const lines = [1, 2, 3, 4].map((at) => klog('E', at * 30_000, message));
  expect(analyse(logOf(routine(0), lines)).headline).toContain(`authenticated: ${reason} (`);
});
