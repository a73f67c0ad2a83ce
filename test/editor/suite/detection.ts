import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { commands, ConfigurationTarget, extensions, languages, Position, window, workspace } from 'vscode';
import { record } from '../../overview/write-log.mjs';
import { LANGUAGE, openFile, openLog, problemLines, problemsOf, whenAnalysed } from './editor';
import { linesWith, LOG, writeLog } from './logs';
import { closeAllEditors, eventually, test } from './runner';
import { startedServers } from './servers';

const NGINX = '10.0.0.1 - - [29/May/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 612 "-" "curl/8.5.0"\n';
const KUBELET = [
  record('I', 0, 'server.go:487', '"Kubelet version" kubeletVersion="v1.29.4"'),
  record(
    'E',
    5,
    'pod_workers.go:1298',
    '"Error syncing pod, skipping" err="failed calling webhook \\"a.example.com\\""',
  ),
  record(
    'I',
    9,
    'trace.go:236',
    'Trace[7]: "Reflector ListAndWatch" name:factory.go:159 (29-May-2026 09:59:50.000) (total time: 10001ms):',
  ),
  'Trace[7]: ---"Objects listed" error:<nil> 10001ms (10:00:00.001)\nTrace[7]: [10.001s] [10.001s] END\n',
].join('');

const lines = LOG.trimEnd().split('\n');
const TIME = '2026-05-29T10:00:00.000Z';
let sentinels = 0;

/** Documents are looked at in order, so once a later log is analysed, an earlier document has had its turn. */
const afterDetection = () => openLog(`sentinel-${sentinels++}.log`);

test('nginx and kubelet logs are left alone, and start no server', async () => {
  const others = [await openFile(writeLog('access.log', NGINX)), await openFile(writeLog('kubelet.log', KUBELET))];
  await eventually(() => assert(extensions.getExtension('apiserver-log.apiserver-log').isActive));
  const notes = await openFile(writeLog('notes.txt', 'Nothing to see.\n'));
  assert.equal(startedServers().length, 0);

  await afterDetection();
  assert.deepEqual(
    [...others, notes].map(({ document }) => document.languageId),
    ['log', 'log', 'plaintext'],
  );
  assert.equal(startedServers().length, 1);
});

for (const [name, text] of Object.entries({
  '0.log': lines.map((line) => `${TIME} stderr F ${line}\n`).join(''),
  'x.txt': LOG,
  'kube-apiserver.log.1': LOG,
  'no ending & 100% ünusual #1': LOG,
  'export.json': JSON.stringify(
    lines.map((textPayload) => ({ textPayload, timestamp: TIME })),
    null,
    2,
  ),
  'export.jsonl': lines
    .map((line) => `${JSON.stringify({ log: `${line}\n`, stream: 'stderr', time: TIME })}\n`)
    .join(''),
  'export.csv': `@timestamp,@message\n${lines.map((line) => `${TIME},"${line.replaceAll('"', '""')}"\n`).join('')}`,
})) {
  test(`a log is found by its content in "${name}"`, async () => {
    const { document } = await openLog(name, text);
    assert.equal(document.languageId, LANGUAGE);
    assert.deepEqual(problemLines(document.uri, 'slow-txn'), linesWith('Txn call completed', text));
  });
}

test('a paste into an untitled editor is found', async () => {
  await commands.executeCommand('workbench.action.files.newUntitledFile');
  const editor = await eventually(() => (assert(window.activeTextEditor.document.isUntitled), window.activeTextEditor));
  await editor.edit((edit) => edit.insert(new Position(0, 0), LOG));
  await whenAnalysed(editor.document.uri);
  assert.equal(editor.document.languageId, LANGUAGE);
});

test('a paste into saved notes changes nothing', async () => {
  const editor = await openFile(writeLog('incident-notes.txt', 'What we saw:\n'));
  await editor.edit((edit) => edit.insert(new Position(1, 0), LOG));
  await afterDetection();
  assert.equal(editor.document.languageId, 'plaintext');
});

test('an empty file is found once a log is written to it', async () => {
  const { document } = await openFile(writeLog('redirected.log', ''));
  await eventually(() => {
    // The editor may not be watching the file yet.
    if (document.getText() === '') appendFileSync(document.uri.fsPath, LOG);
    assert.equal(document.languageId, LANGUAGE);
  });
});

test("the user's choice of language holds, also when the file is opened again", async () => {
  const { document } = await openLog('declined.log');
  await languages.setTextDocumentLanguage(document, 'log');
  await eventually(() => assert.deepEqual(problemsOf(document.uri), []));
  await afterDetection();
  assert.equal(document.languageId, 'log');

  await closeAllEditors();
  await eventually(() => assert(document.isClosed));
  const reopened = (await openFile(document.uri)).document;
  await afterDetection();
  assert.equal(reopened.languageId, 'log');

  await languages.setTextDocumentLanguage(reopened, LANGUAGE);
  await whenAnalysed(document.uri);
});

test('files.associations is a choice of language too', async () => {
  const associate = (value) =>
    workspace.getConfiguration('files').update('associations', value, ConfigurationTarget.Global);
  await associate({ '*.mine': 'plaintext' });
  try {
    const { document } = await openFile(writeLog('a.mine'));
    await afterDetection();
    assert.equal(document.languageId, 'plaintext');
  } finally {
    await associate(undefined);
  }
});
