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
