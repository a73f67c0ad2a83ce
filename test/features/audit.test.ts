import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { hover } from '../../server/src/features/hover';
import { findTrace } from '../../server/src/features/navigation';
import { outline } from '../../server/src/features/outline';
import { viewChoices } from '../../server/src/features/view-choices';
import { ViewDocument } from '../../server/src/features/view-document';
import { buildView } from '../../server/src/features/views';
import { cursorIn, open } from '../support/analyse';
import { DELIVERIES, event, gkeEntry, httpLine, idOf, jsonLines, legacyLine } from '../support/audit';

const SECRET = 'aHVudGVyMg';
const body = { kind: 'Secret', data: { password: SECRET } };
const EVENTS = [
  event({ id: 1, at: 0 }),
  event({
    id: 2,
    at: 100,
    ms: 2000,
    user: 'bob',
    verb: 'update',
    resource: 'secrets',
    name: 'db',
    notes: { 'apiserver.latency.k8s.io/etcd': '1.5s', 'apiserver.latency.k8s.io/total': '2s' },
    level: 'RequestResponse',
    requestObject: body,
    responseObject: body,
  }),
  event({ id: 3, at: 3000, code: 404, agent: 'kubelet/v1.33.4' }),
  event({ id: 4, at: 4000, verb: 'list', code: 500 }),
];
const hoverAt = async (marked) => {
  const { log, cursor } = await open(marked);
  return hover(log, cursor, 'plaintext')?.contents.value;
};
const viewOf = async (text, filter = { kind: 'readable' }) => finish(buildView((await open(text)).log, filter));

describe.each(Object.keys(DELIVERIES))('an audit log %s', (name) => {
  const text = DELIVERIES[name](EVENTS).replace('\ufeff', '');

  it('has a hover, diagnostics, an outline and a view, none with a body', async () => {
    const { log, cursor, diagnostics } = await open(cursorIn(text, idOf(2)));
    const words = hover(log, cursor, 'plaintext').contents.value;
    expect(words).toContain('update secrets shop/db by bob (kubectl)');
    expect(words).toContain('200 OK after 2.00 s');
    expect(words).toMatch(/etcd .* 1\.50 s .* 75%[^]*unattributed .* 500 ms/);

    const problems = diagnostics().filter(({ code }) => code.includes('request'));
    expect(new Set(problems.map(({ message }) => message))).toEqual(
      new Set([
        'Took 2.00 s, 75% in etcd: update secrets shop/db by bob (kubectl).',
        '500 Internal Server Error after 5 ms: list pods in shop by ann (kubectl).',
      ]),
    );
    const symbols = finish(outline(log));
    expect(symbols.map(({ name }) => name)).toContain('get pods shop/web · 404 · 5 ms');
    const view = finish(buildView(log, { kind: 'readable' })).text;
    expect(view.match(/10:00:.*/g)).toEqual([
      `10:00:00.005 200     5 ms  get pods shop/web · ann (kubectl) · ${idOf(1)}`,
      `10:00:02.100 200   2.00 s  update secrets shop/db · bob (kubectl) · 75% in etcd · ${idOf(2)}`,
      `10:00:03.005 404     5 ms  get pods shop/web · ann (kubelet) · ${idOf(3)}`,
      `10:00:04.005 500     5 ms  list pods in shop · ann (kubectl) · ${idOf(4)}`,
    ]);
    expect(JSON.stringify([words, problems, symbols, view])).not.toContain(SECRET);
  });
});

it('gives no time where the log has none', async () => {
  for (const text of [jsonLines(EVENTS.map(gkeEntry)), EVENTS.map(legacyLine).join('')]) {
    const words = await hoverAt(cursorIn(text, idOf(3)));
    expect(words).toContain('does not say how long');
    expect(words).not.toMatch(/Found after|NaN/);
  }
});

it('has no hover on a damaged event, nor after the last', async () => {
  const [first, second] = EVENTS.map((one) => jsonLines([one]));
  expect(await hoverAt(`${first}${second.slice(0, 150)}‸x\n${first}`)).toBeUndefined();
  expect(await hoverAt(`${first}‸`)).toBeUndefined();
});

it('keeps what a client chose as text', async () => {
  const { log, cursor } = await open(`‸${jsonLines([event({ user: '[x](command:evil)', name: '**<b>' })])}`);
  expect(hover(log, cursor).contents.value).not.toMatch(/[^\\]\[x\]|[^\\]<b/);
});

const watch = { id: 7, verb: 'watch', query: '?watch=true' };
const STAGES = [
  event({ ...watch, ms: 0, stage: 'RequestReceived', responseStatus: undefined }),
  event({ ...watch, ms: 3, stage: 'ResponseStarted' }),
  event({ id: 8, at: 50, ms: 0, stage: 'RequestReceived', responseStatus: undefined }),
  event({ ...watch, ms: 300_000 }),
];

it('gives a request one line, however many events it has, and takes no watch for slow', async () => {
  for (const events of [STAGES, STAGES.toReversed()]) {
    expect((await viewOf(jsonLines(events))).text.match(/^.{33}/gm)).toEqual([
      '10:00:00.050 --- received  get po',
      '10:05:00.000 200   closed  watch ',
    ]);
  }
  const { log, document, diagnostics } = await open(jsonLines(STAGES));
  expect(diagnostics().filter(({ code }) => code === 'slow-request')).toEqual([]);
  expect(hover(log, { line: document.lineCount - 2, character: 0 }).contents.value).toContain('stayed open for 300 s');
});

it('leads from a line of the view to its event, and explains that there', async () => {
  const { log } = await open(jsonLines(EVENTS));
  const { sourceLines, lines } = finish(buildView(log, { kind: 'readable' }));
  expect(sourceLines).toEqual([0, 1, 2, 3]);
  expect(hover(new ViewDocument('', log, lines), { line: 1, character: 5 }).contents.value).toContain('update secrets');
});

it('underlines the ID, and no HTTP line', async () => {
  const { diagnostics, textOf } = await open(jsonLines(EVENTS));
  expect(diagnostics().map(({ code, range }) => [code, textOf(range)])).toEqual([
    ['slow-request', idOf(2)],
    ['request-failed', idOf(4)],
  ]);
  const http = await open(EVENTS.map((one) => httpLine(one)).join(''));
  expect(http.diagnostics().filter(({ code }) => code.includes('request'))).toEqual([]);
});

it('gives a flood of throttled requests one diagnostic', async () => {
  const flood = Array.from({ length: 40 }, (_, id) => event({ id, at: id * 10, code: 429, annotations: undefined }));
  const { diagnostics } = await open(jsonLines(flood));
  expect(diagnostics().filter(({ code }) => code === 'request-throttled')).toMatchObject([
    { message: expect.stringContaining('39 more like it'), range: { start: { line: 0 } } },
  ]);
});

it('narrows to a client, and finds the slowest request', async () => {
  const { log, textOf } = await open(jsonLines(EVENTS));
  const choices = viewChoices(log, 'client');
  expect(choices.map(({ label, description }) => `${label}: ${description}`)).toEqual([
    'kubectl: 3 requests',
    'kubelet: 1 request',
  ]);
  expect(finish(buildView(log, choices[0].filter)).sourceLines).toEqual([0, 1, 3]);
  expect(textOf(findTrace(log, { line: 0, character: 0 }, 'slowest').range)).toBe(idOf(2));
});

describe('a long audit log', () => {
  const events = Array.from({ length: 3000 }, (_, id) => event({ id, at: id * 1000, ms: id === 1490 ? 40_000 : 5 }));
  events.sort((a, b) => a.stageTimestamp.localeCompare(b.stageTimestamp));

  it.each(['as written', 'newest first', 'pretty-printed'])('%s shows all that ran in a period', async (name) => {
    const { text } = await viewOf(DELIVERIES[name](events), { kind: 'time', from: '10:25:00', to: '10:25:02' });
    expect(text.match(/\S+$/gm)).toEqual([1500, 1501, 1502, 1490].map(idOf));
  });

  it('has a hover on any event, and only the slow one in its outline', async () => {
    const { log, cursor } = await open(cursorIn(jsonLines(events), idOf(2345)));
    expect(hover(log, cursor).contents.value).toContain('arrived 2026-03-05 10:39:05.000');
    expect(finish(outline(log)).map(({ name }) => name)).toEqual([
      '1 slow or failed request',
      'get pods shop/web · 200 · 40.0 s',
    ]);
  });
});
