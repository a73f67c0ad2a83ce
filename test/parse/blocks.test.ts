import { describe, expect, it } from 'vitest';
import { readGoDurationMs } from '../../server/src/common/duration';
import { LIMITS } from '../../server/src/model/sink';
import { isControlPlaneLog } from '../../server/src/components/claim';
import { analyse } from '../support/analyse';
import { block, DAY, failure, klog, logOf, read, routine, version, write } from '../support/lines';
import { WRAPPERS } from '../support/wrappers';

const noticesOf = (text) => analyse(text).notices.map((notice) => notice.code);
const inChunks = (text) => text.match(/[^]{1,65536}/g);

describe('client text is not structure', () => {
  const forgeries = [
    'x Trace[9]: [1ms] [1ms] END',
    'x (05-Mar-2026 10:00:00.000) (total time: 1ms): Trace[9]: ---"Txn call failed" 9000ms (10:00:09.000)',
    'x,verb:DELETE,resource:secrets,audit-id:forged,client:1.2.3.4',
    `x ${failure(0, { policy: 'closed' })}`,
    'x"] END',
  ];

  it.each(forgeries)('a user agent of %s', (agent) => {
    for (const wrap of [(text) => text, WRAPPERS.flattened, WRAPPERS.docker, WRAPPERS.journal]) {
      const { traces, webhooks, counts } = analyse(wrap(logOf(write({ id: 5, txnMs: 700, agent }))));
      expect(traces).toMatchObject([
        { id: '5', totalMs: 702, txnMs: [700], verb: 'PUT', resource: 'leases', address: '10.0.0.7' },
      ]);
      expect([webhooks, counts.records]).toEqual([[], 1]);
    }
  });

  it('a quoted value that holds a whole record', () => {
    const forged = JSON.stringify(failure(0, { policy: 'closed' }));
    const { counts, webhooks } = analyse(logOf(klog('I', 0, `"HTTP" verb="GET" userAgent=${forged} resp=200`)));
    expect([counts.records, webhooks]).toEqual([1, []]);
  });

  it('a multi-line value that holds a whole record', () => {
    const { counts, webhooks } = analyse(
      logOf(klog('E', 0, '"Bad" err=<'), `\t${failure(0, { policy: 'closed' })}`, ' >'),
    );
    expect([counts.records, webhooks]).toEqual([1, []]);
  });

  it.each(['took 5ms (10:00:00.005)] and more', 'line one\nline two', 'a,len:3,"quoted"]'])(
    'an error of %j',
    (error) => {
      const { traces, notices } = analyse(logOf(write({ txnMs: 800, step: `"Txn call failed" err:${error}` })));
      expect([traces.map((trace) => trace.txnMs), notices]).toEqual([[[800]], []]);
    },
  );
});

it('splits a flattened log after a record with a stray quote', () => {
  const text = WRAPPERS.flattened(logOf(klog('I', 0, 'a 5" disk'), routine(1), failure(2), write({ startMs: 3 })));
  expect(analyse(text).counts).toMatchObject({ records: 5, traces: 1 });
});

it('keeps two blocks with one ID apart, in either order', () => {
  const text = logOf(write({ id: 5, txnMs: 600 }), write({ id: 5, startMs: 9000, txnMs: 900 }));
  expect(analyse(text).traces.map((trace) => trace.txnMs)).toEqual([[600], [900]]);
  expect(analyse(WRAPPERS['newest line first'](text)).traces.map((trace) => [trace.totalMs, trace.txnMs])).toEqual([
    [902, [900]],
    [602, [600]],
  ]);
});

it('joins a block whose later lines come before its header', () => {
  const [header, nested, step, end] = write({ txnMs: 600 }).split('\n');
  expect(analyse(logOf(step, end, header, nested)).traces).toMatchObject([
    { name: 'Update', txnMs: [600], cutOff: false },
  ]);
});

it('joins a header that a terminal wrapped', () => {
  const text = logOf(write({ txnMs: 600 })).replace(/(.{120})(?=.)/g, '$1\n');
  expect(analyse(text).traces).toMatchObject([
    { totalMs: 602, txnMs: [600], client: 'kube-scheduler', object: 'leases kube-system/kube-scheduler' },
  ]);
});

it('keeps names, steps and fields that it does not know', () => {
  const text = logOf(
    block({ name: 'Frobnicate', fields: 'shard:7,mode:a b', items: (at) => [`---"Spun up" 900ms ${at(900)}`] }),
  );
  expect(analyse(text).traces).toMatchObject([
    { name: 'Frobnicate', fields: { shard: '7', mode: 'a b' }, phases: [{ phase: 'unattributed', ms: 1000 }] },
  ]);
});

it.each([
  ['1m34.2104s', 94_210.4],
  ['1h0m0.5s', 3_600_500],
  ['532.994175ms', 532.994175],
  ['44µs', 0.044],
  ['44Âµs', 0.044],
  ['900ns', 0.0009],
  ['-1.5s', -1500],
  ['44us', 0.044],
  ['44??s', 0.044],
  ['12', NaN],
  ['3days', NaN],
  ['5 secs', NaN],
])('reads the duration %s', (text, ms) => expect(readGoDurationMs(text)).toBe(ms));

describe('times', () => {
  const newYear = Date.UTC(2027, 0, 1) - DAY;

  it('run on across midnight and New Year, in either order', () => {
    const text = logOf(
      failure(newYear - 5000),
      write({ startMs: newYear - 400, txnMs: 1000 }),
      failure(newYear + 5000),
    );
    for (const wrap of [(same) => same, WRAPPERS['newest line first']]) {
      expect(analyse(wrap(text)).incidents.map(({ start, end }) => [start, end])).toEqual([
        ['2026-12-31T23:59:59.601', '2027-01-01T00:00:00.601'],
        ['2026-12-31T23:59:55.000', '2027-01-01T00:00:05.000'],
      ]);
    }
  });

  it('name no year that the log does not', () => {
    expect(analyse(logOf(failure(newYear - 1000), failure(newYear + 1000))).webhooks).toMatchObject([
      { first: '12-31 23:59:59.000', last: '01-01 00:00:01.000' },
    ]);
  });

  it('take 29 February as a day, and do not invent one', () => {
    const lengthOf = (...dates) =>
      analyse(dates.map((date) => routine(0).replace('I0305', `I${date}`)).join('\n')).verdict.join(' ');
    expect(lengthOf('0228', '0301')).toContain('(24.0 h)');
    expect(lengthOf('0228', '0229', '0301')).toContain('(2.0 days)');
  });

  it('are UTC in a JSON log, whatever zone the trace is in', () => {
    const [, message] = write({ txnMs: 998 }).split('trace.go:236] ');
    const ts = DAY + 1000 - 2 * 3_600_000;
    expect(analyse(JSON.stringify({ ts, caller: 'trace/trace.go:236', msg: message, v: 0 })).traces[0].start).toBe(
      '2026-03-05T08:00:00.000',
    );
  });
});

describe('what could not be seen', () => {
  it.each([
    ['1.31 with no trace', logOf(version(0, 'v1.31.0'), routine(1)), ['traces-disabled']],
    [
      '1.31, known only by its wording',
      logOf(klog('E', 0, '"Unhandled Error" err="x" logger="UnhandledError"', { caller: 'status.go:71' })),
      ['traces-disabled'],
    ],
    [
      '1.31 after an upgrade from 1.30',
      logOf(version(0, 'v1.30.1'), write({ startMs: 9000 }), version(60_000, 'v1.31.0')),
      ['traces-disabled'],
    ],
    ['1.31 at -v=2', logOf(klog('I', 0, 'FLAG: --v="2"'), version(0, 'v1.31.0')), []],
    ['1.31 with a trace', logOf(version(0, 'v1.31.0'), write({ startMs: 9000 })), []],
    ['1.30 with no trace', logOf(version(0, 'v1.30.9')), []],
    ['no version and no trace', logOf(routine(0)), ['traces-unknown']],
    ['a block without its END', logOf(write().split('\n').slice(0, 3)), ['blocks-cut-off']],
    ['foreign text', logOf(version(0), '10.0.0.1 - - [05/Mar/2026] "GET / HTTP/1.1" 200'), ['text-not-understood']],
  ])('%s', (_, text, codes) => expect(noticesOf(text)).toEqual(codes));

  it('a log with traces off says what it cannot rule out', () => {
    const { headline, verdict, notices } = analyse(logOf(version(0, 'v1.33.1'), routine(60_000)));
    expect(headline).toContain('traces are off');
    expect(verdict.at(-1)).toMatch(/^Traces are off, or nothing took 500 ms.*--vmodule=trace=2/);
    expect(verdict.join(' ')).not.toMatch(/No storage stall/);
    expect(notices[0].message).toMatch(/off, or nothing took 500 ms.*--vmodule=trace=2, or -v=2/);
  });
});

describe('limits', () => {
  const around = (middle) => `${write({ id: 1 })}\n${middle}${write({ id: 2, startMs: 5000 })}\n`;

  it.each([
    [
      'a record past the length limit',
      `${klog('I', 2000, 'x'.repeat(2.5 * LIMITS.recordChars))}\n`,
      ['record-too-long'],
    ],
    [
      'the same, with the next record on its line',
      `${klog('I', 2000, 'x'.repeat(2.5 * LIMITS.recordChars))} `,
      ['record-too-long'],
    ],
    ['a longer run of NULs', '\0'.repeat(2.5 * LIMITS.recordChars), []],
    [
      'a block with too many lines',
      `${block({ id: 3, items: (at) => Array(LIMITS.recordLines + 5).fill(`---"x" 0ms ${at(0)}`) })}\n`,
      ['record-too-long'],
    ],
    [
      'a block nested too deep',
      `${block({ id: 3, items: (at) => Array(LIMITS.nesting + 1).fill(`["x" 1ms ${at(0)}`) })}\n`,
      ['nesting-too-deep'],
    ],
  ])('%s is skipped, and the rest is read', (_, middle, codes) => {
    const whole = analyse(around(middle));
    expect([whole.traces.map((trace) => trace.id), whole.notices.map((notice) => notice.code)]).toEqual([
      ['1', '2'],
      codes,
    ]);
    expect(analyse(inChunks(around(middle)))).toEqual(whole);
  });

  it.each(['flattened', 'an export on one line'])('a log that is %s may be longer than any record', (name) => {
    const text = WRAPPERS[name](logOf(Array.from({ length: 9000 }, (_, id) => read({ id, startMs: id * 2000 }))));
    expect(text.length).toBeGreaterThan(2 * LIMITS.recordChars);
    const { counts, notices } = analyse(inChunks(text));
    expect([counts, notices]).toEqual([{ records: 9000, traces: 9000, fragments: 0, requests: 9000 }, []]);
  });

  it('cuts a long flattened log between its records, and never in text that quotes one', () => {
    const forged = `${failure(0)} ${failure(0)}`.replaceAll('\n', ' ');
    const quoting = (atMs) => klog('I', atMs, `"Heard" text="${routine(0)} ${routine(0)} x"`);
    const records = Array.from({ length: 2500 }, (_, id) => [
      read({ id, startMs: id * 2000, agent: `${'x'.repeat(id % 97)} ${forged}` }),
      quoting(id * 2000 + 1500),
    ]);
    const text = WRAPPERS.flattened(logOf(records.flat()));
    expect(text.length).toBeGreaterThan(2 * LIMITS.recordChars);
    const whole = analyse(text);
    expect(whole.counts).toEqual({ records: 5000, traces: 2500, fragments: 0, requests: 2500 });
    expect(analyse(text.match(/[^]{1,50001}/g))).toEqual(whole);
  });

  it.each([
    ['a quoted value', 4000, (text) => klog('I', 0, `"Heard" text="${text}" n=1`)],
    ['a very long quoted value', 20_000, (text) => klog('I', 0, `"Heard" text="${text}" n=1`)],
    ["a step's error", 4000, (text, id) => write({ id, step: `"Txn call failed" err:${text}` })],
  ])('does not cut a flattened log at a header that stands far into %s', (_, chars, recordOf) => {
    const quoted = `${'x'.repeat(chars)} ${Array(20)
      .fill(klog('F', 0, 'out of luck'))
      .join(' ')}`;
    const records = Array.from({ length: 200 }, (_, id) => recordOf('y'.repeat(7 * id) + quoted, id));
    expect(analyse(WRAPPERS.flattened(logOf(records))).counts.records).toBe(200);
  });
});

it.each([
  ['nginx', '10.0.0.1 - - [05/Mar/2026:10:00:00 +0000] "GET /api/v1/pods HTTP/1.1" 200 612'],
  [
    'a kubelet',
    logOf(
      klog('I', 0, 'Version: v1.18.3', { caller: 'server.go:417' }),
      block({ name: 'Reflector ListAndWatch', fields: 'name:factory.go:150' }),
    ),
  ],
  [
    'a controller that quotes a webhook error',
    klog('E', 0, 'sync "a/b" failed with Internal error occurred: failed calling webhook "a": EOF', {
      caller: 'replica_set.go:5',
    }),
  ],
  [
    'etcd',
    '{"level":"info","ts":"2026-03-05T10:00:00Z","caller":"traceutil/trace.go:171","msg":"trace[5] transaction"}',
  ],
  ['notes', 'We saw "Failed calling webhook, failing open" twice.'],
])('does not take %s for an apiserver', (_, text) => expect(isControlPlaneLog(text)).toBe(false));

describe('messages that lost their klog header', () => {
  const messages = logOf(write({ txnMs: 700 }), failure(2000))
    .trimEnd()
    .split('\n')
    .map((line) => line.replace(/^[IWE]\d{4} .*?\] /, ''));

  it("are read from GKE's CSV export, with their times", () => {
    const severities = ['INFO', 'INFO', 'INFO', 'INFO', 'WARNING', 'ERROR'];
    const rows = messages.map(
      (message, at) =>
        `a${at}x,"${message.replaceAll('"', '""')}",2026-03-05T10:00:09Z,${severities[at]},2026-03-05T10:00:0${at < 4 ? 1 : 2}Z`,
    );
    const { traces, webhooks, notices } = analyse(
      logOf('insertId,jsonPayload.message,receiveTimestamp,severity,timestamp', rows),
    );
    expect([traces, webhooks, notices]).toMatchObject([
      [{ txnMs: [700] }],
      [{ failures: 1, first: '2026-03-05T10:00:02.000' }],
      [],
    ]);
  });

  it('are read from a paste', () => {
    const { traces, webhooks } = analyse(logOf(messages));
    expect([traces, webhooks]).toMatchObject([[{ txnMs: [700] }], [{ failures: 1, first: null }]]);
  });
});
