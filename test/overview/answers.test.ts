import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lowestRows } from '../../server/src/common/rows';
import { finish } from '../../server/src/common/work';
import type { TraceFilter } from '../../server/src/protocol/overview';
import { open } from './open';
import { block, clockOf, get, record, startLine, update, webhookFailure } from './write-log.mjs';

/** Three requests that are released together at 63 s, a webhook that fails twice, and one request on its own. */
const LOG = [
  startLine(0),
  update({ id: 1, startMs: 60_000, durationMs: 3000, resource: 'secrets', client: 'Helm/3' }),
  update({ id: 2, startMs: 61_000, durationMs: 2000, namespace: 'shop' }),
  get({ id: 3, startMs: 62_200, durationMs: 800 }),
  webhookFailure(90_000, 'policy.example.com'),
  webhookFailure(95_000, 'policy.example.com'),
  update({ id: 4, startMs: 120_000, durationMs: 1000, idleMs: 400 }),
].join('');

const idsOf = ({ items }: { items: { title: string }[] }): number[] =>
  items.map(({ title }) => Number(/\d+$/.exec(title)?.[0]));

describe('the table', async () => {
  const log = await open(LOG);

  test.each<[TraceFilter, number[]]>([
    [{}, [1, 2, 4, 3]],
    [{ verb: 'GET' }, [3]],
    [{ resource: 'secrets' }, [1]],
    [{ namespace: 'shop' }, [2, 3]],
    [{ client: 'kubelet' }, [2, 4]],
    [{ client: 'nobody' }, []],
    [{ minDurationMs: 1000 }, [1, 2, 4]],
    [{ category: 'storage-read' }, [3]],
    [{ text: 'OBJECT-2' }, [2]],
    [{ text: 'audit-4 txn' }, [4]],
    [{ text: 'txn', namespace: 'shop' }, [2]],
    [{ text: 'policy.example.com' }, []],
    [{ period: log.period(60_500, 61_500) }, [1, 2]],
  ])('filters by %j', (filter, ids) => expect(idsOf(log.table(filter))).toEqual(ids));

  test('sorts by any column, in both directions', () => {
    expect(idsOf(log.table({}, { column: 'start', isDescending: true }))).toEqual([4, 3, 2, 1]);
    expect(idsOf(log.table({}, { column: 'duration', isDescending: false }))).toEqual([3, 4, 2, 1]);
    expect(idsOf(log.table({}, { column: 'client', isDescending: false }))).toEqual([1, 3, 2, 4]);
  });

  test('totals who was hit', () => {
    expect(log.table().totals.client.top.map(({ label, count, slowest }) => [label, count, slowest])).toEqual([
      ['kubelet', 2, '2.00 s'],
      ['Helm', 1, '3.00 s'],
      ['kubectl', 1, '800 ms'],
    ]);
  });

  test('leads from each row to its block', () => {
    for (const item of log.table().items)
      expect(log.lineAt(item.place)).toContain(`Trace[${idsOf({ items: [item] })}]`);
  });

  test('does not take the text of a record between the lines of a block for the block', async () => {
    const [header, ...rest] = get({ id: 1, startMs: 0, durationMs: 600 }).split(/(?<=\n)/);
    const mixed = await open(header + record('I', 600, 'other.go:1', 'needle') + rest.join(''));
    expect(mixed.table().total).toBe(1);
    expect(mixed.table({ text: 'needle' }).total).toBe(0);
  });
});

test('the lowest rows are those of a full sort', () => {
  const keys = fc.array(fc.oneof(fc.integer({ min: -9, max: 9 }), fc.constant(Infinity)), {
    maxLength: 200,
    size: 'max',
  });
  fc.assert(
    fc.property(keys, fc.integer({ min: 1, max: 30 }), (keys, count) => {
      const rows = [...keys.keys()];
      const sorted = rows.toSorted((a, b) => (keys[a] === keys[b] ? a - b : keys[a] < keys[b] ? -1 : 1));
      expect(finish(lowestRows(rows, count, (row) => keys[row]))).toEqual(sorted.slice(0, count));
    }),
    { seed: 5 },
  );
});

test('the timeline has each request and each event at its time', async () => {
  const log = await open(LOG + startLine(200_000));
  const { points, lanes } = log.timeline();
  expect(points.map(([startMs, durationMs, category]) => [startMs - log.originMs, durationMs, category])).toEqual([
    [60_000, 3000, 'storage-write'],
    [61_000, 2000, 'storage-write'],
    [62_200, 800, 'storage-read'],
    [120_000, 1000, 'storage-write'],
  ]);
  expect(lanes.map(({ label, marks }) => [label, marks.map((mark) => mark.fromMs - log.originMs)])).toEqual([
    ['Storage stalls', [60_000, 120_400]],
    ['policy.example.com', [90_000, 95_000]],
    ['Other errors', []],
    ['Restarts', [200_000]],
  ]);
});

test('a log that passes midnight has dates', async () => {
  const { timeline } = await open(LOG + get({ id: 5, startMs: 15 * 3_600_000, durationMs: 600 }));
  expect(timeline().dates).toEqual(['05-29', '05-30']);
});

test('episodes come worst first, each with its cause, its repeats and what to check', async () => {
  const log = await open(LOG);
  const { episodes, verdict, text, focus } = log.ask({ topic: 'headline' });
  expect(episodes.map(({ root }) => root.title)).toEqual([
    expect.stringContaining('Storage stall, 3.00 s'),
    expect.stringContaining('policy.example.com'),
  ]);
  expect(episodes[0]).toMatchObject({
    headline: text,
    repeats: { name: '2 storage stalls', incidents: { length: 2 } },
  });
  expect(episodes[0].facts.map(({ name }) => name)).toEqual(['Harm', 'Clients', 'State']);
  expect(episodes[0].checks[0]).toContain("etcd's log");
  expect(log.lineAt(episodes[1].root.place)).toMatch(/^W0529 10:01:30.*failing closed/);
  expect([verdict, focus]).toEqual([[], undefined]);
});

test('the client that caused an overload is not the first that was hit', async () => {
  const lists = Array.from({ length: 72 }, (_, id) =>
    block(100 + id, 'List', 'url:/api/v1/configmaps,user-agent:scan/2,verb:LIST', 200_000 + id * 83, 1500, []),
  );
  const { totals } = (await open(LOG + lists.join(''))).table();
  expect(totals.client.top.at(-1)).toMatchObject({ label: 'scan (caused the overload)', count: 72 });
  expect(totals.client.top[0].label).toBe('kubelet');
});

test('a long log opens on the busiest stretch of its worst episode', async () => {
  const HOUR_MS = 3_600_000;
  const stalls = [0, 20_000, 40_000].map((ms, id) =>
    update({ id: 10 + id, startMs: 5 * HOUR_MS + ms, durationMs: 6000 }),
  );
  const log = await open(LOG + stalls.join('') + get({ id: 20, startMs: 9 * HOUR_MS, durationMs: 600 }));
  const shown = log.table({ period: log.ask({ topic: 'headline' }).focus });
  expect(idsOf(shown).sort()).toEqual([10, 11, 12]);
});

describe('the waterfall', () => {
  test('has true intervals, nesting and the unattributed time', async () => {
    const log = await open(LOG);
    const { waterfall } = log.ask({ topic: 'trace', place: log.table({ text: 'object-4' }).items[0].place });
    expect(waterfall.bars.map(({ label, depth, intervals }) => [label, depth, intervals])).toEqual([
      ['Update', 0, [{ fromMs: 0, toMs: 1000 }]],
      ['GuaranteedUpdate etcd3', 1, [{ fromMs: 400, toMs: 1000 }]],
      ['Txn call completed', 2, [{ fromMs: 400, toMs: 1000 }]],
      ['unattributed', 1, [{ fromMs: 0, toMs: 400 }]],
    ]);
  });

  test("shows a stall's requests being released together", async () => {
    const log = await open(LOG);
    const key = log.timeline().lanes[0].marks[0].incident!;
    const { waterfall, stall } = log.ask({ topic: 'incident', key });
    expect(waterfall.bars.flatMap((bar) => bar.intervals)).toEqual(
      [0, 1000, 2200].map((fromMs) => ({ fromMs, toMs: 3000 })),
    );
    expect(stall).toEqual({ fromMs: 0, toMs: 3000 });
    expect(idsOf(log.table({ incident: key }))).toEqual([1, 2, 3]);
  });

  test('joins the blocks of a request from before 1.26, which is listed once', async () => {
    const text = [
      block(1, 'GuaranteedUpdate etcd3', 'type:*core.Pod', 5100, 900, [
        `---"Transaction committed" 900ms (${clockOf(6000)})`,
      ]),
      block(2, 'Update', 'url:/api/v1/namespaces/a/pods/web,user-agent:kubelet/v1.22.4,client:10.0.0.4', 5000, 1000, [
        `---"Object stored in database" 900ms (${clockOf(6000)})`,
      ]),
    ].join('');
    const log = await open(text);
    expect(log.table()).toMatchObject({
      caption: '1 slow request',
      items: [{ title: 'Update pods a/web', category: 'storage-write' }],
    });
    const detail = log.ask({ topic: 'trace', place: 0 });
    expect(detail.title).toBe('Update pods a/web');
    expect(detail.waterfall.bars).toContainEqual(
      expect.objectContaining({ label: 'Transaction committed', intervals: [{ fromMs: 100, toMs: 1000 }] }),
    );
    expect(detail.shares[0]).toMatchObject({ category: 'storage-write', duration: '900 ms' });
  });
});

test('places, keys and searches hold while the log grows, even from the middle of a block', async () => {
  const last = update({ id: 5, startMs: 180_000, durationMs: 700 });
  const cut = last.indexOf('\n') + 1;
  const log = await open(LOG + last.slice(0, cut));
  const { place } = log.table().items[0];
  const key = log.timeline().lanes[0].marks[0].incident!;
  expect(idsOf(log.table({ text: 'txn' }))).toEqual([1, 2, 4]);
  await log.append(last.slice(cut) + update({ id: 6, startMs: 190_000, durationMs: 600 }));
  expect(idsOf(log.table({ text: 'txn' }))).toEqual([1, 2, 4, 5, 6]);
  expect(log.ask({ topic: 'trace', place }).title).toBe('Update secrets default/object-1');
  expect(log.ask({ topic: 'incident', key }).waterfall.bars).toHaveLength(3);
});

test('an empty log, a log without traces and a stale question have answers', async () => {
  const empty = await open('');
  expect(empty.ask({ topic: 'headline' })).not.toHaveProperty('period');
  expect(empty.timeline().points).toEqual([]);
  expect(empty.table().total).toBe(0);
  expect(empty.ask({ topic: 'trace', place: 7 })).toBeNull();
  expect(empty.ask({ topic: 'incident', key: 'restart@7/' })).toBeNull();
  const quiet = await open(startLine(0, 'v1.34.3'));
  expect(quiet.ask({ topic: 'headline' })).toMatchObject({ traces: 0, mayHaveTracesOff: true });
});
