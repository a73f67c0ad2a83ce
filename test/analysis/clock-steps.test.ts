import { describe, expect, it } from 'vitest';
import { analyse } from '../support/analyse';
import { block, klog, logOf, version } from '../support/lines';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const chatter = (fromMs, toMs, options) =>
  Array.from({ length: 10 }, (_, at) => klog('I', fromMs + ((toMs - fromMs) * at) / 9, 'Starting x', options));
const served = (fromMs, toMs, pid) => [
  version(fromMs, 'v1.29.4', { pid }),
  klog('I', fromMs + 1000, 'Serving securely on [::]:6443', { pid }),
  klog('I', fromMs + 2000, 'all system priority classes are created successfully', { pid }),
  chatter(fromMs + 3000, toMs, { pid }),
];
const crashLoop = (fromMs, pid) =>
  [0, 1, 2, 3].map((at) => {
    const options = { pid: pid === 1 ? 1 : pid + at };
    return [
      version(fromMs + at * 10_000, 'v1.29.4', options),
      klog('E', fromMs + at * 10_000 + 500, '"command failed" err="open /pki/sa.pub: no such file"', options),
    ];
  });
const refused = (fromMs, pid) =>
  Array.from({ length: 30 }, (_, at) =>
    klog(
      'W',
      fromMs + at * 1000,
      '[core] grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379", }. Err: connection error: desc = "dial tcp 127.0.0.1:2379: connect: connection refused"',
      { pid },
    ),
  );
const read = (...records) => analyse(logOf(...records.flat(4)));

describe.each([
  ['an hour', HOUR],
  ['half an hour', 30 * MINUTE],
  ['seven minutes', 7 * MINUTE],
  ['five hours', 5 * HOUR],
])('a clock that steps back by %s', (_, backMs) => {
  it('leaves a crash loop at the end of the file down', () => {
    expect(read(served(0, MINUTE, 7000), crashLoop(70_000 - backMs, 8000)).health).toBe('down');
  });

  it('leaves a recovery at the end of the file a recovery, and its runs in the order of the file', () => {
    const { health, processes } = read(crashLoop(0, 7000), served(50_000 - backMs, 2 * MINUTE - backMs, 8000));
    expect([health, processes.map(({ ended }) => ended)]).toEqual([
      'degraded',
      ['error', 'error', 'error', 'error', null],
    ]);
  });

  it('does not move an outage of one process to the end, or away from it', () => {
    const calm = chatter(2 * MINUTE - backMs, 5 * MINUTE - backMs, { pid: 7000 });
    expect(read(served(0, MINUTE, 7000), refused(70_000, 7000), calm).health).toBe('degraded');
    expect(read(served(0, MINUTE, 7000), refused(70_000 - backMs, 7000)).health).toBe('down');
  });
});

it('gives times as the log prints them, on both sides of the step', () => {
  const slow = block({ startMs: 90_000 - HOUR, totalMs: 4000 });
  const { processes } = read(served(0, MINUTE, 1), served(70_000 - HOUR, 80_000 - HOUR, 1), slow);
  expect(processes.map(({ start, end }) => [start.slice(-12), end.slice(-12)])).toEqual([
    ['10:00:00.000', expect.stringMatching(/^10:0/)],
    ['09:01:10.000', '09:01:34.000'],
  ]);
});

it('takes the hour that a long log repeats for the end of summer time', () => {
  expect(read(served(0, 3 * HOUR, 7000), crashLoop(2 * HOUR + 5000, 8000)).health).toBe('down');
});

it.each([
  ['the previous container, put after the current one', [served(0, MINUTE, 1), crashLoop(-10 * MINUTE, 1)]],
  ['a second apiserver of the same period', [served(0, 20 * MINUTE, 7000), crashLoop(5000, 8000)]],
])('goes by the clock for %s', (_, records) => {
  expect(read(records).health).toBe('degraded');
});

it('is not shifted by one late record', () => {
  const late = klog('I', 30_000, 'Starting y', { pid: 7000 });
  const { processes, verdict } = read(served(0, 2 * MINUTE, 7000), late, chatter(121_000, 3 * MINUTE, { pid: 7000 }));
  expect(processes).toHaveLength(1);
  expect(verdict[0]).toContain('between 10:00:00 and 10:03:00 (180 s');
});
