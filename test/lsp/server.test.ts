import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { ROOT, URI } from '../support/analyse';
import { failure, logOf, write } from '../support/lines';
import { startServer } from '../support/lsp-client.mjs';

const patiently = { timeout: 30_000 };
const severities = (server) => server.published.at(-1)?.diagnostics.map(({ severity }) => severity);

it.each([
  ['server.js', ['--stdio']],
  ['cli.js', ['lsp']],
])('%s serves a client that offers nothing', async (script, args) => {
  const server = await startServer({ command: [join(ROOT, 'dist', script), ...args] });
  await server.open(URI, logOf(write({ txnMs: 700 }), failure(2000, { policy: 'closed' })));
  const position = { line: 2, character: 2 };
  expect((await server.ask('hover', URI, { position })).contents.value).toContain('702 ms');
  expect(await server.ask('definition', URI, { position })).toMatchObject({ uri: URI, range: { start: { line: 0 } } });
  expect(await server.ask('references', URI, { position, context: { includeDeclaration: true } })).toHaveLength(4);
  expect(await server.ask('documentHighlight', URI, { position })).toHaveLength(4);
  expect(await server.ask('foldingRange', URI)).toContainEqual(expect.objectContaining({ startLine: 0, endLine: 3 }));
  expect(await server.ask('documentSymbol', URI)).toContainEqual(
    expect.objectContaining({ name: 'Txn call completed · 700 ms', location: expect.anything() }),
  );
  expect(await server.ask('hover', 'file:///not-open.log', { position })).toBeNull();

  await expect
    .poll(() => server.published.at(-1), patiently)
    .toMatchObject({ uri: URI, version: 1, diagnostics: [{ code: 'slow-txn' }, { code: 'webhook-failure' }] });
  const docs = new URL(server.published[0].diagnostics[0].codeDescription.href);
  expect(existsSync(docs) && readFileSync(docs, 'utf8')).toContain(`### ${docs.hash.slice(1)}`);
  await server.connection.sendNotification('textDocument/didClose', { textDocument: { uri: URI } });
  await expect.poll(() => severities(server), patiently).toEqual([]);
  expect(await server.stop()).toBe(0);
});

it('answers for the newest version, and publishes only complete results', async () => {
  const server = await startServer();
  const count = 20_000;
  const fast = Array.from({ length: count }, (_, id) => write({ id, startMs: id * 100, txnMs: 50 }));
  await server.open(URI, logOf(fast, write({ id: count, txnMs: 600 })));
  const end = { line: 4 * (count + 1), character: 0 };
  await server.insert(URI, 2, end, logOf(write({ id: 1, txnMs: 7000 })));
  expect((await server.ask('hover', URI, { position: { line: end.line + 1, character: 1 } })).contents.value).toContain(
    '7.00 s',
  );
  await expect.poll(() => server.published.at(-1)?.version, patiently).toBe(2);
  for (const { version, diagnostics } of server.published) expect(diagnostics).toHaveLength(version);
  await server.stop();
});

it('applies settings at once, whether they are sent or must be asked for', async () => {
  let settings = { slowTxn: { errorMs: 600 } };
  const server = await startServer({
    capabilities: { workspace: { configuration: true } },
    onConnection: (connection) => connection.onRequest('workspace/configuration', () => [settings]),
  });
  const change = (sent) => server.connection.sendNotification('workspace/didChangeConfiguration', { settings: sent });
  await server.open(URI, logOf(write({ txnMs: 700 })));
  await expect.poll(() => severities(server), patiently).toEqual([1]);
  settings = { slowTxn: { warningMs: 800 } };
  await change(null);
  await expect.poll(() => severities(server), patiently).toEqual([3]);
  await change({ apiserverLog: { severities: { 'slow-txn': 'off' } } });
  await expect.poll(() => severities(server), patiently).toEqual([]);
  await server.stop();
});

it('streams a file that it is not sent', async () => {
  const path = join(ROOT, 'test', 'logs', 'shapes', 'utf16-crlf.log');
  const uri = pathToFileURL(path).href;
  const server = await startServer();
  await server.connection.sendNotification('apiserverLog/openFile', { uri });
  const line = readFileSync(path, 'utf16le')
    .split('\n')
    .findIndex((text) => /(Txn call|Transaction committed).* 3189ms/.test(text));
  await expect
    .poll(
      () => server.published.at(-1)?.diagnostics.find(({ code }) => code === 'slow-txn').range.start.line,
      patiently,
    )
    .toBe(line);
  expect(await server.connection.sendRequest('apiserverLog/reportMarkdown', { uri })).toContain(
    'Storage stalled for 3.19 s',
  );
  await server.stop();
});
