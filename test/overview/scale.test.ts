// `open` fails any answer of a megabyte or more, so each question here also checks that.
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { open, SLOWEST_FIRST } from './open';
import { block, clockOf, get, record, update, webhookFailure } from './write-log.mjs';

describe('with 100,000 traces', () => {
  const SPACING_MS = 800;
  // The multiplier shares no factor with the modulus, so durations are spread evenly and out of order.
  const requests = Array.from({ length: 100_000 }, (_, id) => ({
    id,
    startMs: id * SPACING_MS,
    durationMs: id % 9973 === 5000 ? 30_000 + (id % 100) : 500 + ((id * 7919) % 2500),
    client: `client-${id % 500}`,
  }));
  const outliers = requests.filter((request) => request.durationMs >= 30_000);
  const lengthMs = requests.length * SPACING_MS;
  let log: Awaited<ReturnType<typeof open>>;
  beforeAll(async () => {
    log = await open(requests.map((request) => (request.id % 3 === 0 ? update(request) : get(request))).join(''));
  }, 120_000);

  test('every request is counted, and the slowest are drawn, at any zoom', () => {
    const zooms = fc.tuple(fc.integer({ min: 0, max: lengthMs }), fc.integer({ min: 10, max: 27 }));
    fc.assert(
      fc.property(zooms, ([middleMs, exponent]) => {
        const [fromMs, toMs] = [middleMs - 2 ** exponent / 2, middleMs + 2 ** exponent / 2];
        const isInView = ({ startMs, durationMs }: (typeof requests)[0]): boolean =>
          startMs <= toMs && startMs + durationMs >= fromMs;
        const inView = requests.filter(isInView);
        const { points } = log.timeline({ period: log.period(fromMs, toMs) });
        expect(points.reduce((sum, [, , , , count]) => sum + count, 0)).toBe(inView.length);
        const slowestMs = inView.reduce((most, request) => Math.max(most, request.durationMs), 0);
        expect(Math.max(0, ...points.map(([, durationMs]) => durationMs))).toBe(slowestMs);
        for (const { startMs, durationMs } of outliers.filter(isInView))
          expect(points.map((point) => point.slice(0, 2))).toContainEqual([log.originMs + startMs, durationMs]);
      }),
      { numRuns: 30, examples: [[[lengthMs / 2, 27]]] },
    );
  });

  test('a page is the right slice of all traces', () => {
    const byDuration = requests.toSorted((a, b) => b.durationMs - a.durationMs);
    for (const start of [0, 1000]) {
      const { items, size, total } = log.table({}, SLOWEST_FIRST, start);
      expect(total).toBe(requests.length);
      expect(items.map((item) => item.start.slice(-'15:04:05.000'.length))).toEqual(
        byDuration.slice(start, start + size).map((request) => clockOf(request.startMs)),
      );
    }
    expect(log.table({ client: 'client-7' }, SLOWEST_FIRST, 10_000)).toMatchObject({ total: 200, start: 175 });
    expect(log.table({ text: 'audit-99998,' }).items).toMatchObject([{ title: 'Get pods shop/pod-99998' }]);
  });

  test('the headline and the incidents are bounded too', () => {
    expect(log.ask({ topic: 'headline' }).traces).toBe(requests.length);
    const { episodes } = log.ask({ topic: 'headline' });
    expect(log.ask({ topic: 'incident', key: episodes[0].root.key }).waterfall.bars.length).toBeGreaterThan(0);
  });
});

test('long names, many webhooks and a block of many steps stay within the limit', async () => {
  const long = (name: string | number): string => `${name}${'界'.repeat(400)}`;
  const lines: string[] = [];
  for (let id = 0; id < 9000; id++) {
    const names = { client: long(id), resource: long(id), namespace: long(id) };
    const durationMs = Math.round(500 * 1.2 ** (id % 23));
    lines.push(update({ id, startMs: id * 5000, durationMs, ...names }));
    lines.push(webhookFailure(id * 5000, `${id % 71}.${'w'.repeat(240)}`));
    if (id % 9 === 0) lines.push(record('E', id * 5000, 'status.go:71', 'etcdserver: request timed out'));
  }
  const steps = Array.from({ length: 900 }, (_, at) => `---"${long(at)}" 100ms (${clockOf(46e6 + (at + 1) * 100)})`);
  const log = await open(lines.join('') + block(1, 'Get', 'url:/x,user-agent:a', 46e6, 90_000, steps));

  expect(log.ask({ topic: 'headline' }).traces).toBe(9001);
  for (const showsAllWebhooks of [false, true]) {
    const lanes = log.timeline({}, showsAllWebhooks).lanes.filter((lane) => lane.kind.includes('webhook'));
    expect(lanes.reduce((sum, lane) => sum + lane.count, 0)).toBe(9000);
  }
  const { waterfall } = log.ask({ topic: 'trace', place: log.table().items[0].place });
  expect(waterfall.bars.filter((bar) => bar.label.includes('界')).length + waterfall.omitted).toBe(steps.length);
});
