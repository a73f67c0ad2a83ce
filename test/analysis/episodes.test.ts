import { describe, expect, it } from 'vitest';
import { analyse } from '../support/analyse';
import { commandInFolder } from '../support/cli';
import { failure, klog, logOf, routine, version, write } from '../support/lines';

const MINUTE = 60_000;
const each = (count, fromMs, stepMs, line) => Array.from({ length: count }, (_, at) => line(fromMs + at * stepMs));
const stall = (txnMs) => (startMs) => write({ id: startMs, startMs, txnMs });
const rejection = (webhook) => (atMs) => failure(atMs, { webhook, policy: 'closed', service: webhook });
const timeout = (atMs) =>
  klog('E', atMs, `timeout or abort while handling: method=GET URI="/api/v1/pods?timeout=5s" audit-ID="${atMs}"`);
const textOf = (endMs, ...records) =>
  logOf(
    version(0),
    routine(MINUTE),
    ...records.flat().sort((a, b) => a.slice(6, 21).localeCompare(b.slice(6, 21))),
    routine(endMs),
  );
const read = (endMs, ...records) => analyse(textOf(endMs, ...records));
const kindsOf = ({ incidents }, episode) => [
  ...new Set(episode.incidents.map((id) => incidents.find((incident) => incident.id === id).kind)),
];

describe('grouping', () => {
  it('tells the repeats of a stall, and the timeouts between them, as one episode', () => {
    const report = read(30 * MINUTE, each(5, 2 * MINUTE, MINUTE, stall(6000)), each(4, 3.5 * MINUTE, 1000, timeout));
    expect(report.episodes).toMatchObject([{ health: 'degraded', times: 6 }]);
    expect(kindsOf(report, report.episodes[0])).toEqual(['storage-stall', 'request-timeout']);
  });

  it('keeps a failing webhook apart from a stall in the same second', () => {
    const report = read(30 * MINUTE, stall(6000)(2 * MINUTE), each(5, 2 * MINUTE, 500, rejection('a.shop')));
    expect(report.episodes.map((episode) => kindsOf(report, episode))).toEqual([['storage-stall'], ['webhook-outage']]);
  });

  it('keeps timeouts apart from a single stall that had ended', () => {
    expect(read(30 * MINUTE, stall(6000)(2 * MINUTE), each(4, 3.5 * MINUTE, 1000, timeout)).episodes).toHaveLength(2);
  });
});

it('sets blips of other hours apart from a bad minute, which is then over', () => {
  const blips = each(4, 30 * MINUTE, 60 * MINUTE, stall(800));
  const { headline, episodes } = read(220 * MINUTE, blips, stall(9000)(60 * MINUTE));
  expect(headline).toMatch(/^Degraded, now over: storage stalled for 9.00 s/);
  expect(episodes.map(({ health, times }) => [health, times])).toEqual([
    ['degraded', 1],
    ['healthy', 4],
  ]);
});

describe('ranking', () => {
  it('puts minutes of stalls before one rejected call, and an hour of rejections before one stall', () => {
    const stalls = read(10 * MINUTE, each(8, 2 * MINUTE, 30_000, stall(6000)), rejection('a.shop')(7 * MINUTE));
    expect(stalls.headline).toContain('storage stalled 8 times');
    const rejections = read(90 * MINUTE, stall(6000)(2 * MINUTE), each(360, 3 * MINUTE, 10_000, rejection('a.shop')));
    expect(rejections.headline).toContain('rejecting 360 calls');
  });

  it('puts one that goes on before a like one that is over', () => {
    const { headline, episodes } = read(
      20 * MINUTE,
      each(10, 2 * MINUTE, 1000, rejection('over.shop')),
      each(9, 20 * MINUTE - 9000, 1000, rejection('open.shop')),
    );
    expect([headline, episodes.map(({ state }) => state)]).toEqual([
      expect.stringMatching(/^Degraded, still going on: webhook open.shop/),
      ['ongoing', 'over'],
    ]);
  });
});

describe('the state of stalls that come a minute apart', () => {
  it.each([
    [20_000, 'ongoing'],
    [100_000, 'unclear'],
    [10 * MINUTE, 'over'],
  ])('is, after a calm of %i ms, %s', (calmMs, state) => {
    const { episodes } = read(6 * MINUTE + 6000 + calmMs, each(5, 2 * MINUTE, MINUTE, stall(6000)));
    expect(episodes).toMatchObject([{ state, times: 5, start: expect.stringContaining('10:02:00') }]);
  });
});

it.each([
  ['tls: failed to verify certificate: x509: certificate signed by unknown authority', 'unclear'],
  ['dial tcp 10.0.0.9:10250: connect: connection refused', 'over'],
])('after calls to a kubelet failed with "%s", a calm log makes that %s', (error, state) => {
  const failed = (atMs) =>
    klog(
      'E',
      atMs,
      `apiserver received an error that is not an metav1.Status: Get "https://10.0.0.9:10250/containerLogs/a/b/c": ${error}`,
    );
  expect(read(30 * MINUTE, each(6, 2 * MINUTE, 1000, failed)).episodes).toMatchObject([{ state }]);
});

describe('health', () => {
  it('is not degraded by tokens that expire at each of many wake-ups, though one is at the end of the log', () => {
    const expired = (atMs) =>
      klog('E', atMs, '"Unable to authenticate the request" err="[invalid bearer token, Token has expired.]"');
    const wakeUps = (count) => each(count, 60 * MINUTE, 60 * MINUTE, (atMs) => each(3, atMs, 2000, expired)).flat();
    expect(
      [1, 6].map((count) => read(count * 60 * MINUTE + 4500, each(50, MINUTE, 1000, routine), wakeUps(count)).health),
    ).toEqual(['degraded', 'healthy']);
  });

  it.each([
    ['4.4 s of stalls in three minutes', 3 * MINUTE, each(4, 70_000, 25_000, stall(1100)), 'degraded'],
    ['two stalls of a second in an hour', 60 * MINUTE, each(2, 5 * MINUTE, 20 * MINUTE, stall(1100)), 'healthy'],
    ['many stalls that stay under a second', 10 * MINUTE, each(20, 70_000, 20_000, stall(700)), 'healthy'],
    ['six of them within two minutes of an hour', 60 * MINUTE, each(6, 5 * MINUTE, 20_000, stall(1100)), 'degraded'],
    ['the same in ten days', 14_400 * MINUTE, each(6, 5 * MINUTE, 20_000, stall(1100)), 'healthy'],
    ['one call that waits 5 s in an hour', 60 * MINUTE, [stall(5100)(5 * MINUTE)], 'degraded'],
  ])('of %s', (_, endMs, records, health) => {
    const report = read(endMs, records);
    expect([report.health, report.episodes[0].health]).toEqual([health, health]);
  });
});

describe('the gate', () => {
  const { run } = commandInFolder();
  const log = textOf(30 * MINUTE, each(5, 2 * MINUTE, MINUTE, stall(6000)), each(4, 3.5 * MINUTE, 1000, timeout));

  it.each([
    ['storage-stall', 0],
    ['request-timeout', 1],
  ])('with --ignore %s exits %i, as only a root takes its episode along', (kind, status) =>
    expect(run(['report', '--fail-on=degraded', `--ignore=${kind}`], log).status).toBe(status),
  );
});
