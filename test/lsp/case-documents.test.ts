// The documents of a case, as the extension sees them through the server.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { caseUriOf, memberUriOf } from '../../server/src/protocol/case-uris';
import { viewUriOf } from '../../server/src/protocol/views';
import { ROOT } from '../support/analyse';
import { startServer } from '../support/lsp-client.mjs';

const patiently = { timeout: 30_000 };
const FOLDER = join(ROOT, 'docs', 'example', 'case');
const CASE = caseUriOf([FOLDER]);
const KLOG = pathToFileURL(join(FOLDER, 'cp-1', 'kube-apiserver.log')).href;
const AUDIT = memberUriOf({ source: CASE, path: join(FOLDER, 'cp-1', 'audit.log.gz'), part: 0 });
const KLOG_TEXT = readFileSync(new URL(KLOG), 'utf8');

async function start() {
  const server = await startServer({ initializationOptions: { isOwnClient: true } });
  onTestFinished(async () => void (await server.stop()));
  const request = (name, params) => server.connection.sendRequest(`apiserverLog/${name}`, params);
  const tell = (name, uri) => server.connection.sendNotification(`apiserverLog/${name}`, { uri });
  return {
    ...server,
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
