import assert from 'node:assert/strict';
import { appendFileSync, rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { commands, languages, TabInputWebview, Uri, window, workspace } from 'vscode';
import { memberUriOf } from '../../../server/src/protocol/case-uris';
import { record } from '../../overview/write-log.mjs';
import { activeView, hoverAt, lineAtCursor, openFile, problemLines, problemsOf, runCommand } from './editor';
import { LATER_TRACE, linesWith, LOG, placeOf, writeLog } from './logs';
import { closeAllEditors, eventually, test } from './runner';

const TXN_LINES = linesWith('Txn call completed');

test('a file above 50 MiB is noticed from its tab, followed, shown in views, and freed on close', async () => {
  const filler = record('I', 0, 'handler.go:275', `Adding GroupVersion ${'x'.repeat(1000)} v1 to ResourceManager`);
  const fillerLines = Math.ceil((51 * 1024 * 1024) / filler.length);
  const uri = writeLog('huge.txt', filler.repeat(fillerLines) + LOG);
  // The editor would refuse to open the file itself, so its problems are those of the part that has them.
  const listed = () =>
    languages.getDiagnostics().flatMap(([other]) => (problemsOf(other, 'slow-txn').length > 0 ? other : []));
  const showsTxnsOf = (text) =>
    eventually(() => {
      const lines = problemLines(listed()[0], 'slow-txn');
      const expected = linesWith('Txn call completed', text);
      assert.deepEqual(
        lines,
        expected.map((line) => line - expected[0] + lines[0]),
      );
      return lines;
    });

  await commands.executeCommand('vscode.open', uri, { preview: false });
  const lines = await showsTxnsOf(LOG);
  assert(!workspace.textDocuments.some((document) => document.uri.toString() === uri.toString()));
  const { document } = await openFile(listed()[0]);
  assert.match(document.lineAt(lines[1]).text, /Trace\[2\]: +---"Txn call completed"/);
  await commands.executeCommand('vscode.open', uri);

  await runCommand('slowestTrace');
  const view = await activeView();
  await eventually(() => assert.match(lineAtCursor(view), /Trace\[2\]: "Update"/));
  await eventually(async () =>
    assert.match(await hoverAt(view.document.uri, placeOf('Trace[2]', view.document.getText())), /Helm/),
  );

  appendFileSync(uri.fsPath, LATER_TRACE);
  await showsTxnsOf(LOG + LATER_TRACE);

  await closeAllEditors();
  await eventually(() => assert.deepEqual(listed(), []));
});

test('Analyze Log File… reads a .gz, shows its overview, and lists its problems under its unpacked text', async () => {
  const file = writeLog('rotated.log.gz', gzipSync(LOG));
  const uri = Uri.parse(memberUriOf({ source: file.toString(), path: file.fsPath, part: 0 }));
  await runCommand('analyzeFile', file);
  await eventually(() => assert.deepEqual(problemLines(uri, 'slow-txn'), TXN_LINES));
  assert.deepEqual(problemsOf(file), []);
  await eventually(() => assert(window.tabGroups.activeTabGroup.activeTab.input instanceof TabInputWebview));

  await commands.executeCommand('vscode.open', uri);
  assert.equal((await activeView()).document.getText(), LOG);
  await eventually(async () => assert.match(await hoverAt(uri, placeOf('Trace[2]')), /Helm/));
  assert.deepEqual(problemLines(uri, 'slow-txn'), TXN_LINES);

  await closeAllEditors();
  await eventually(() => assert.deepEqual(problemsOf(uri), []));
});

test('a streamed file that vanishes loses its problems, and has them again when it is back', async () => {
  const uri = writeLog('vanishing.log');
  await runCommand('analyzeFile', uri);
  await eventually(() => assert.deepEqual(problemLines(uri, 'slow-txn'), TXN_LINES));
  rmSync(uri.fsPath);
  await eventually(() => assert.deepEqual(problemsOf(uri), []));
  writeLog('vanishing.log');
  await eventually(() => assert.deepEqual(problemLines(uri, 'slow-txn'), TXN_LINES));
});
