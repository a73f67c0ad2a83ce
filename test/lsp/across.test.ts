import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { caseUriOf } from '../../server/src/protocol/case-uris';
import { ROOT } from '../support/analyse';
import { startServer } from '../support/lsp-client.mjs';

const FOLDER = join(ROOT, 'docs', 'example', 'case');

it("leads from a document to its case's other logs, and nowhere without the case", async () => {
  const { connection, open, ask, stop } = await startServer({ initializationOptions: { isOwnClient: true } });
  onTestFinished(async () => void (await stop()));
  const [etcd, klog] = ['etcd.log', 'kube-apiserver.log'].map((name) => {
    const path = join(FOLDER, 'cp-1', name);
    return { uri: pathToFileURL(path).href, text: readFileSync(path, 'utf8') };
  });
  for (const { uri, text } of [etcd, klog]) await open(uri, text);
  const lines = klog.text.split('\n');
  const line = lines.findIndex((text) => /"Update" .*total time/.test(text));
  const position = { line, character: lines[line].indexOf('Trace[') };
  const sameMoment = () =>
    connection.sendRequest('apiserverLog/across', {
      uri: etcd.uri,
      position: { line: 0, character: 0 },
      target: 'moment',
    });
  expect(await sameMoment()).toBeNull();
  expect(await ask('definition', klog.uri, { position })).toMatchObject({ uri: klog.uri });

  const uri = caseUriOf([FOLDER]);
  await connection.sendNotification('apiserverLog/openFile', { uri });
  await connection.sendRequest('apiserverLog/viewChoices', { uri, kind: 'incident' });
  expect(await sameMoment()).toMatchObject({
    destinations: [{ label: 'kube-apiserver.log' }, { label: 'audit.log.gz' }],
  });

  const [event] = await ask('definition', klog.uri, { position });
  expect(event.uri).toMatch(/^apiserver-log-member:.*audit\.log\?/);
  expect(await ask('references', klog.uri, { position, context: { includeDeclaration: true } })).toContainEqual(event);
  expect(await ask('definition', event.uri, { position: event.range.start })).toMatchObject([
    { uri: klog.uri, range: { start: position } },
  ]);
  const inBlock = { line: line + 1, character: 2 };
  expect(await ask('definition', klog.uri, { position: inBlock })).toMatchObject({ range: { start: position } });
});
