// The messages that only the extension sends and gets.
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { createSandbox } from '../launch/sandbox.mjs';
import { klog, logOf, write } from '../support/lines';
import { startServer } from '../support/lsp-client.mjs';

const patiently = { timeout: 30_000 };

async function start(capabilities = {}) {
  const statuses = [];
  const server = await startServer({
    capabilities,
    initializationOptions: { isOwnClient: true },
    onConnection: (connection) => connection.onNotification('apiserverLog/status', (status) => statuses.push(status)),
  });
  onTestFinished(async () => void (await server.stop()));
  const tell = (name, uri) => server.connection.sendNotification(`apiserverLog/${name}`, { uri });
  const status = () => expect.poll(() => statuses.at(-1), patiently);
  return { ...server, tell, status };
}

it('cancels an analysis, goes on with it, and ignores a cancel that comes too late', async () => {
  const text = logOf(Array.from({ length: 20_000 }, (_, id) => write({ id, startMs: id * 100, txnMs: 50 })));
  const uri = pathToFileURL(createSandbox().write('a.log', text)).href;
  const { connection, tell, status } = await start();
  await Promise.all([tell('openFile', uri), tell('cancel', uri)]);
  await status().toMatchObject({ state: 'cancelled' });
  await tell('openFile', uri);
  await status().toMatchObject({ state: 'ready', traces: 20_000 });
  await tell('cancel', uri);
  expect(await connection.sendRequest('apiserverLog/reportMarkdown', { uri, name: 'node-a/a.log' })).toContain(
    'node-a/a.log',
  );
  await status().toMatchObject({ state: 'ready' });
});

const KUBELET = logOf(
  klog('I', 0, '"Kubelet version" kubeletVersion="v1.29.4"', { caller: 'server.go:487' }),
  klog('I', 1, '"Starting kubelet main sync loop"', { caller: 'kubelet.go:2329' }),
  klog('E', 2, '"command failed" err="context deadline exceeded"', { caller: 'run.go:74' }),
);

it.each([
  ['empty', '', []],
  ['binary', Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 1]), ['text-not-understood']],
  ['unknown', 'Dear diary\n', ['text-not-understood']],
  ['other-component', KUBELET, []],
])('says that a file is %s, and reports nothing of it', async (kind, contents, codes) => {
  const uri = pathToFileURL(createSandbox().write('a.log', contents)).href;
  const { connection, ask, tell, status, published } = await start();
  await tell('openFile', uri);
  await status().toMatchObject({ state: 'ready', health: 'unknown', refusal: { kind } });
  await expect.poll(() => published.at(-1)?.diagnostics.map(({ code }) => code), patiently).toEqual(codes);
  expect(await ask('codeLens', uri)).toEqual([]);
  expect(await connection.sendRequest('apiserverLog/reportMarkdown', { uri })).toBeNull();
});

it('takes two spellings of a URI for one log', async () => {
  const text = logOf(write());
  const plain = pathToFileURL(createSandbox().write('a(1).log', text)).href;
  const escaped = plain.replace('(1)', '%281%29');
  const { open, ask, tell, published } = await start();
  const problemsOf = (uri) => expect.poll(() => published.findLast((each) => each.uri === uri)?.diagnostics, patiently);
  await tell('openFile', escaped);
  await problemsOf(escaped).toHaveLength(1);
  await open(plain, text);
  await problemsOf(plain).toHaveLength(1);
  await problemsOf(escaped).toHaveLength(0);
  expect(await ask('hover', escaped, { position: { line: 1, character: 2 } })).not.toBeNull();
});

it('hovers in plain text for a client that takes nothing else', async () => {
  const { open, ask } = await start({ textDocument: { hover: { contentFormat: ['plaintext'] } } });
  await open('untitled:a', logOf(write()));
  expect((await ask('hover', 'untitled:a', { position: { line: 1, character: 2 } })).contents.kind).toBe('plaintext');
});
