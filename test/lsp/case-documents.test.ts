// The documents of a case, as the extension sees them through the server.
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { caseUriOf, memberUriOf } from '../../server/src/protocol/case-uris';
import { viewUriOf } from '../../server/src/protocol/views';
import { tarOf, writeFolder } from '../sources/bundle-layouts';
import { ROOT } from '../support/analyse';
import { failure, logOf, routine, version } from '../support/lines';
import { startServer } from '../support/lsp-client.mjs';

const patiently = { timeout: 30_000 };
const FOLDER = join(ROOT, 'docs', 'example', 'case');
const CASE = caseUriOf([FOLDER]);
const KLOG = pathToFileURL(join(FOLDER, 'cp-1', 'kube-apiserver.log')).href;
const AUDIT = memberUriOf({ source: CASE, path: join(FOLDER, 'cp-1', 'audit.log.gz'), part: 0 });
const KLOG_TEXT = readFileSync(new URL(KLOG), 'utf8');

async function start() {
  const statuses = [];
  const server = await startServer({
    initializationOptions: { isOwnClient: true },
    onConnection: (connection) => connection.onNotification('apiserverLog/status', (status) => statuses.push(status)),
  });
  onTestFinished(async () => void (await server.stop()));
  const request = (name, params) => server.connection.sendRequest(`apiserverLog/${name}`, params);
  const tell = (name, uri) => server.connection.sendNotification(`apiserverLog/${name}`, { uri });
  return {
    ...server,
    statuses,
    request,
    tell,
    openCase: (uri) => tell('openFile', uri).then(() => request('viewChoices', { uri, kind: 'incident' })),
    async openVirtual(uri) {
      const { text } = await request('content', { uri });
      await server.open(uri, text);
      return text;
    },
    lenses: async (uri) => (await server.ask('codeLens', uri)).map(({ command }) => command.title),
    /** What Problems would list. */
    problems: () =>
      [...new Map(server.published.map(({ uri, diagnostics }) => [uri, diagnostics.length]))]
        .filter(([, count]) => count)
        .sort(),
  };
}

it("gives a member the case's incidents, and its own again when the case closes", async () => {
  const { open, openCase, openVirtual, lenses, ask, tell } = await start();
  await open(KLOG, KLOG_TEXT);
  const alone = await lenses(KLOG);
  const titles = (await openCase(CASE)).map(({ label }) => label);
  await openVirtual(AUDIT);
  const view = viewUriOf({ source: KLOG, filter: { kind: 'readable' } });
  await openVirtual(view);

  const isStall = (title) => title.startsWith('Storage stall');
  expect(titles).not.toEqual(expect.arrayContaining(alone.filter(isStall)));
  for (const uri of [KLOG, AUDIT, view]) {
    const stalls = (await ask('codeLens', uri)).filter(({ command }) => isStall(command.title));
    expect(stalls.map(({ command }) => command.title)).toContain(titles.find(isStall));
    for (const { command } of stalls) expect(titles).toContain(command.title);
  }

  await tell('closeFile', CASE);
  expect(await lenses(KLOG)).toEqual(alone);
});

it("lists the case's problems whichever of its files are open, and none once it is closed", async () => {
  const { open, openCase, openVirtual, problems, lenses, tell, connection } = await start();
  await openCase(CASE);
  await expect.poll(() => problems().length, patiently).toBe(3);
  const before = problems();
  await open(KLOG, KLOG_TEXT);
  await openVirtual(AUDIT);
  await lenses(AUDIT);
  await connection.sendNotification('textDocument/didClose', { textDocument: { uri: KLOG } });
  await lenses(AUDIT);
  expect(problems()).toEqual(before);
  await tell('closeFile', CASE);
  await expect.poll(problems, patiently).toEqual([]);
});

it('leads from the label in a merged view to the source, and to nothing else', async () => {
  const { openCase, openVirtual, ask } = await start();
  const { filter } = (await openCase(CASE)).find(({ label }) => label.startsWith('Storage stall'));
  const uri = viewUriOf({ source: CASE, filter });
  const lines = (await openVirtual(uri)).split('\n');
  const line = lines.findIndex((text) => /^\[apiserver\].*Txn call/.test(text));
  const { uri: target, range } = await ask('definition', uri, { position: { line, character: 3 } });
  expect([target, KLOG_TEXT.split('\n')[range.start.line]]).toEqual([KLOG, lines[line].replace(/^\S+ +/, '')]);
});

it('says nothing of the lines of a member that an edit has moved', async () => {
  const { open, openCase, lenses, insert } = await start();
  await openCase(CASE);
  await open(KLOG, KLOG_TEXT);
  expect((await lenses(KLOG)).join()).toContain('Storage stall');
  await insert(KLOG, 2, { line: 1, character: 0 }, 'a note\n');
  expect((await lenses(KLOG)).join()).not.toContain('Storage stall');
});

it("shows an incident's requests in the order of their times", async () => {
  const { openCase, openVirtual } = await start();
  const { filter } = (await openCase(CASE)).find(({ label }) => label.startsWith('Throttling'));
  const times = (await openVirtual(viewUriOf({ source: CASE, filter }))).match(/\d\d:\d\d:\d\d\.\d{3}(?= 429)/g);
  expect(times).toHaveLength(Number(/(\d+) requests/.exec(filter.title)[1]));
  expect(times).toEqual(times.toSorted());
});

describe('a case follows its files', () => {
  const CALM = logOf(
    version(0),
    [1, 2, 3].map((minutes) => routine(minutes * 60_000)),
  );
  const OUTAGE = logOf(Array.from({ length: 40 }, (_, at) => failure(200_000 + at * 2000, { policy: 'closed' })));

  async function follow(files, input = '') {
    const folder = mkdtempSync(join(tmpdir(), 'apiserver-log-follow-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFolder(folder, files);
    const server = await start();
    const uri = caseUriOf([join(folder, input)]);
    await server.openCase(uri);
    const status = () => expect.poll(() => server.statuses.findLast((each) => each.uri === uri), patiently);
    return { ...server, uri, status, folder, uriOf: (path) => pathToFileURL(join(folder, path)).href };
  }

  it('is out of date when an outage is appended to a member, and is then read again', async () => {
    const { folder, status, statuses, lenses, uriOf } = await follow({ 'cp-1/kube-apiserver.log': CALM });
    await status().toMatchObject({ health: 'healthy' });
    appendFileSync(join(folder, 'cp-1', 'kube-apiserver.log'), OUTAGE);
    await status().toMatchObject({ health: 'degraded' });
    expect(statuses.filter(({ isOutOfDate }) => isOutOfDate)).toMatchObject([{ health: 'healthy' }]);

    // A log that keeps growing is not read again at once.
    appendFileSync(join(folder, 'cp-1', 'kube-apiserver.log'), logOf(routine(400_000)));
    await status().toMatchObject({ isOutOfDate: true });
    expect((await lenses(uriOf('cp-1/kube-apiserver.log')))[0]).toMatch(/^\(Out of date\) Degraded/);
  });

  it("takes in a node's folder that is added", async () => {
    const { folder, status } = await follow({ 'cp-1/kube-apiserver.log': CALM });
    writeFolder(folder, { 'cp-2/kube-apiserver.log': logOf(version(5)) + OUTAGE });
    await status().toMatchObject({ health: 'degraded' });
  });

  it('drops a member that is deleted, whose tab and view then say so and have no verdict', async () => {
    const text = logOf(version(5)) + OUTAGE;
    const { folder, status, uriOf, open, openVirtual, lenses, problems, request } = await follow({
      'cp-1/kube-apiserver.log': CALM,
      'cp-2/kube-apiserver.log': text,
    });
    const member = uriOf('cp-2/kube-apiserver.log');
    const view = viewUriOf({ source: member, filter: { kind: 'readable' } });
    await open(member, text);
    await openVirtual(view);
    await status().toMatchObject({ health: 'degraded' });
    rmSync(join(folder, 'cp-2'), { recursive: true });
    await status().toMatchObject({ health: 'healthy' });
    expect([await lenses(member), await lenses(view)]).toEqual([['The case no longer has this file.'], []]);
    expect(await request('content', { uri: view })).toBeNull();
    await expect.poll(() => problems().map(([uri]) => uri), patiently).toEqual([uriOf('cp-1/kube-apiserver.log')]);
  });

  it('reads an archive that is replaced', async () => {
    const pack = async (text) => gzipSync(await tarOf({ 'cp-1/kube-apiserver.log': text }));
    const { folder, status } = await follow({ 'logs.tar.gz': await pack(CALM) }, 'logs.tar.gz');
    writeFileSync(join(folder, 'logs.tar.gz'), await pack(CALM + OUTAGE));
    await status().toMatchObject({ health: 'degraded' });
  });

  it('follows no link into a member that was rewritten in place, even before the next poll', async () => {
    const { folder, uri, request } = await follow({ 'cp-1/kube-apiserver.log': CALM + OUTAGE });
    const placeNow = async () => (await request('case/summary', { uri })).episodes[0].cause.place;
    const lineOf = async (place) => (await request('place', { uri, place, preferred: [] }))?.range.start.line;
    const place = await placeNow();
    expect(await lineOf(place)).toBe(4);
    writeFileSync(join(folder, 'cp-1', 'kube-apiserver.log'), logOf(routine(-1)) + CALM + OUTAGE);
    expect(await lineOf(place)).toBeUndefined();
    expect(await lineOf(await placeNow())).toBe(5);
  });
});
