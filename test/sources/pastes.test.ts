import { describe, expect, it } from 'vitest';
import { analyse } from '../support/analyse';
import { failure, klog, logOf, routine, version, write } from '../support/lines';

const QUIET = [0, 1, 2, 3, 4, 5].map((minute) => routine(minute * 60_000));
const told = ({ headline, verdict }) => [headline, ...verdict].join(' ');
const serving = klog('I', 1000, 'Serving securely on [::]:6443');

describe('text around the records is no loss', () => {
  const event = { metadata: { resourceVersion: '7' }, reason: 'FailedCreate', message: 'Failed to create endpoint' };
  it.each([
    ['a prompt', ['ops@jump:~$ kubectl logs kube-apiserver-cp-1 | grep -v error', QUIET, '[root@cp-1 ~]# ']],
    [
      'a table',
      ['$ kubectl get pods', 'NAME READY', 'etcd-cp-1 1/1', 'kube-apiserver-cp-1 1/1', 'kube-proxy-x 1/1', QUIET],
    ],
    [
      "a wrapper's lines",
      [
        '2026-03-05T09:59:58.000000001Z Acquiring exclusive lock',
        '2026-03-05T09:59:59.000000001Z Copying trust bundle',
        QUIET.map((line) => `2026-03-05T10:00:00.000000001Z ${line}`),
      ],
    ],
    ["a dump's JSON", [JSON.stringify({ items: [event, event, event] }, null, 4), QUIET]],
    ['a torn first line', [klog('E', 0, 'an error').slice(3), QUIET]],
    ['the end of a block', [write().split('\n').slice(2), QUIET]],
  ])('%s', (_, lines) => {
    const result = analyse(logOf(...lines));
    expect(result.health).toBe('healthy');
    expect(told(result)).not.toMatch(/cut off|could not be read|not understood/);
  });
});

describe('records that were lost are named', () => {
  const torn = klog('E', 100_000, 'x').slice(0, 19);
  it('one that is torn in the middle of the log', () => {
    const result = analyse(logOf(QUIET.slice(0, 2), torn, QUIET.slice(2)));
    expect([result.health, result.verdict.at(-1)]).toEqual([
      'healthy',
      expect.stringContaining('1 record is damaged and could not be read (on line 3)'),
    ]);
  });

  it.each([
    ['in another format', Array(3).fill('10:03:00 [apiserver] storage is slow'), '3 lines were not understood'],
    ['that speak of trouble', Array(3).fill('request failed'), '3 lines were not understood'],
    ['without a header', Array(60).fill('quota admission is slow'), '60 lines were not understood'],
    ['torn', Array(3).fill(torn), '3 records are damaged'],
  ])('many %s, and the log is then not called healthy', (_, lines, words) => {
    const { health, headline } = analyse(logOf(QUIET, lines));
    expect([health, headline]).toEqual(['unknown', expect.stringMatching(`${words}.*first on line 7`)]);
  });
});

describe('last words', () => {
  it("are read under a journal's tag, once for each process", () => {
    const starts = [11, 16, 22].map(
      (second, at) => `Apr  9 14:52:${second} cp-1 kube-apiserver[3041${at}]: Error: no such key in /etc/k8s/enc.yaml`,
    );
    const { health, headline, processes } = analyse(logOf(starts));
    expect([health, headline]).toEqual(['down', expect.stringContaining('no such key in /etc/k8s/enc.yaml')]);
    expect(processes.map(({ end }) => end)).toEqual([11, 16, 22].map((second) => `04-09 14:52:${second}.000`));
  });

  it("are not the apiserver's under another tag", () => {
    expect(
      analyse(logOf(version(0), serving, QUIET, 'Mar 05 10:06:00 cp-1 backup[4001]: Error: disk full')).health,
    ).toBe('healthy');
  });

  it('go on after a colon, but not into the stack', () => {
    const { headline } = analyse(
      logOf(
        version(0),
        serving,
        klog('F', 30_000, 'PostStartHook "a" failed:'),
        'unable to initialize roles',
        'goroutine 1 [running]:',
      ),
    );
    expect(headline).toMatch(/failed: unable to initialize roles \(/);
  });
});

it.each([
  ['k8s.io/kubernetes/pkg/registry/core/pod/storage.(*REST).Get(0xc0)', 'degraded'],
  ['example.com/shop/cart.(*Handler).Get(0xc0)', 'unknown'],
])('reads a panic without a header, and tells whose it is by %s', (frame, health) => {
  const result = analyse(
    logOf('http2: panic serving 10.0.0.7:4821: runtime error: nil map', 'goroutine 8 [running]:', frame),
  );
  expect([result.health, result.findings[0].code]).toEqual([health, 'panic']);
});

it.each([',', ';', '\t'])('reads a CSV with %j between its cells as the plain log', (delimiter) => {
  const lines = logOf(version(0), serving, failure(2000), write({ startMs: 3000 }))
    .trimEnd()
    .split('\n');
  const cell = (text) => (text.includes('"') || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = [['row', 'message', 'node'], ...lines.map((line, at) => [at, cell(line), 'cp-1'])];
  const essence = ({ versions, counts, webhooks, findings }) => [
    versions,
    counts,
    webhooks,
    findings.map(({ code }) => code),
  ];
  expect(essence(analyse(logOf(rows.map((row) => row.join(delimiter)))))).toEqual(essence(analyse(logOf(lines))));
});

it('counts an APIService and its Service as one', () => {
  const resolving = (atMs) => klog('E', atMs, 'error resolving viz/tap: service "tap" not found');
  const loading = klog(
    'E',
    60_500,
    'loading OpenAPI spec for "v1.tap.example.com" failed with: Error, could not get list of group versions for APIService',
  );
  expect(analyse(logOf(resolving(0), resolving(60_000), loading, resolving(120_000))).incidents).toMatchObject([
    { subject: 'v1.tap.example.com', service: 'viz/tap', errors: 4 },
  ]);
});

it('does not call a missing socket a refused connection', () => {
  const error = 'dial unix /run/kms.sock: connect: no such file or directory';
  const result = analyse(
    logOf(version(0), klog('E', 1000, `"failed to create connection to unix socket" err="${error}"`)),
  );
  expect(result.incidents[0].summary).toContain('its socket does not exist');
});
