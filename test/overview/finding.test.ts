// Finding a row or an incident by what the panel shows of it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { finish } from '../../server/src/common/work';
import { incidentLenses } from '../../server/src/features/code-lenses';
import { incidentDetail } from '../../server/src/query/overview/incident-detail';
import { lanesOf } from '../../server/src/query/overview/lanes';
import { sourceOf } from '../../server/src/query/overview/log-source';
import { open as openDocument, recorded, ROOT } from '../support/analyse';
import { open } from './open';
import { get, record, startLine, update, webhookFailure } from './write-log.mjs';

test('the text filter finds every row by each of its cells', async () => {
  const log = await open(recorded('1.25.3-default'));
  expect(log.table({ text: 'demo/secret-193' }).items.map(({ title }) => title)).toEqual([
    'Delete secrets demo/secret-193',
    'Patch secrets demo/secret-193',
  ]);
  for (const { place, title, client, duration, categoryLabel } of log.table().items) {
    const text = [title, client, duration, categoryLabel].join(' ');
    expect([text, log.table({ text }).items.some((item) => item.place === place)]).toEqual([text, true]);
  }
});

test('the text filter finds a client by the name that it is shown under', async () => {
  const clients = ['Mozilla/5.0 (X11)', 'kubectl/v1'];
  const log = await open(clients.map((client, id) => get({ id, startMs: 0, durationMs: 900, client })).join(''));
  expect(log.table({ text: 'browser' }).items.map(({ title }) => title)).toEqual(['Get pods shop/pod-0']);
});

test.each([false, true])('the Request column sorts by its titles, descending: %s', async (isDescending) => {
  const log = await open(recorded('1.29.4-default'));
  const pages = [0, 25].flatMap((start) => log.table({}, { column: 'resource', isDescending }, start).items);
  const titles = pages.map(({ title }) => title.toLowerCase());
  expect(titles).toHaveLength(50);
  expect(isDescending ? titles.toReversed() : titles).toEqual(titles.toSorted());
});

test('the incident filter offers those beyond the first page', async () => {
  const stalls = Array.from({ length: 8 }, (_, id) => update({ id, startMs: id * 100_000, durationMs: 2000 }));
  const log = await open(stalls.join(''));
  const found = log.ask({ topic: 'headline' }).incidents.flatMap(({ value }) => log.table({ incident: value }).items);
  expect(new Set(found.map(({ title }) => title)).size).toBe(8);
});

test('evidence on a one-line log is told apart by its time', async () => {
  const text = startLine(0) + webhookFailure(1000, 'a.example.com') + webhookFailure(2000, 'a.example.com');
  const labelsIn = async (text) => {
    const log = await open(text);
    const { key } = log.ask({ topic: 'headline' }).episodes[0].root;
    return log.ask({ topic: 'incident', key }).evidence.map(({ label }) => label);
  };
  expect(await labelsIn(text)).toEqual(['line 2', 'line 3']);
  expect(await labelsIn(text.replaceAll('\n', ' '))).toEqual([
    expect.stringContaining('10:00:01.000'),
    expect.stringContaining('10:00:02.000'),
  ]);
});

const LOGS = join(ROOT, 'test', 'logs');
const FAULTY_LOGS = ['recorded', 'failures'].flatMap((set) =>
  readdirSync(join(LOGS, set)).map((name) => join(set, name, 'apiserver.log')),
);

test.each(FAULTY_LOGS)('every incident of %s has a CodeLens and a mark, whatever its kind', async (path) => {
  const { log } = await openDocument(readFileSync(join(LOGS, path), 'utf8'));
  const { incidents } = log.diagnosis;
  const lenses = incidentLenses(log);
  expect(lenses).toHaveLength(incidents.length);
  incidents.forEach(({ startMs, kind }, at) => {
    const key = lenses[at].command.arguments[2];
    expect(finish(incidentDetail(log, key)).title).toBe(lenses[at].command.title);
    if (Number.isNaN(startMs)) return;
    const lanes = finish(lanesOf(finish(sourceOf(log)), { fromMs: startMs - 1, toMs: startMs + 1 }, true));
    // A failing webhook has a mark for each call.
    const isOwn = (mark) => mark.incident === key || (kind === 'webhook-outage' && mark.fromMs === startMs);
    expect([key, lanes.some(({ marks }) => marks.some(isOwn))]).toEqual([key, true]);
  });
});

test('effects stand beneath their cause, and lead back to it', async () => {
  const timeout = record(
    'E',
    103_000,
    'wrap.go:54',
    'timeout or abort while handling: method=GET URI="/api/v1/pods?timeout=5s"',
  );
  const log = await open(startLine(0) + update({ id: 1, startMs: 98_000, durationMs: 6000 }) + timeout);
  const [{ root, effects }, ...others] = log.ask({ topic: 'headline' }).episodes;
  expect([root.title, others]).toEqual([expect.stringContaining('Storage stall'), []]);
  expect(effects).toMatchObject([{ incidents: [{ title: expect.stringContaining('1 request timed out') }] }]);
  expect(log.ask({ topic: 'incident', key: effects[0].incidents[0].key }).cause.key).toBe(root.key);
});
