// Finding a row or an incident by what the panel shows of it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { finish } from '../../server/src/common/work';
import { incidentLenses } from '../../server/src/features/code-lenses';
import { incidentDetail } from '../../server/src/query/overview/incident-detail';
import { incidentPage } from '../../server/src/query/overview/incident-page';
import { lanesOf } from '../../server/src/query/overview/lanes';
import { sourceOf } from '../../server/src/query/overview/log-source';
import { open as openDocument, recorded, ROOT, URI } from '../support/analyse';
import { open } from './open';
import { get, startLine, update, webhookFailure } from './write-log.mjs';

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

test('effects stand beneath their cause, unless the period leaves the cause out', async () => {
  const stalls = Array.from({ length: 7 }, (_, id) =>
    update({ id, startMs: id * 100_000, durationMs: 4000 - id * 100 }),
  );
  const { log } = await openDocument(stalls.join(''));
  const [first, second, cause, ...others] = log.diagnosis.incidents;
  for (const effect of [first, ...others]) effect.causedBy = cause.id;
  others[0].causedBy = first.id;

  const page = finish(incidentPage(finish(sourceOf(log)), undefined, 0));
  expect(page).toMatchObject({ total: 2, withEffects: 7 });
  expect(page.items).toMatchObject([
    { title: expect.stringContaining('3.80 s'), effects: { length: 3 }, moreEffects: 2 },
    { title: expect.stringContaining('3.90 s'), effects: [] },
  ]);
  expect(finish(incidentDetail(log, page.items[0].effects[0].key)).cause.key).toBe(page.items[0].key);
  expect(finish(incidentPage(finish(sourceOf(log)), { fromMs: first.startMs, toMs: second.endMs }, 0)).total).toBe(2);
});
