import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { commands, ConfigurationTarget, DiagnosticSeverity, window, workspace } from 'vscode';
import { lineAtCursor, openLog, problemsOf, runCommand, whenAnalysed } from './editor';
import { linesWith, WEBHOOK } from './logs';
import { closeAllEditors, eventually, test } from './runner';

const severitiesOf = (uri, code) => problemsOf(uri, code).map(({ severity }) => DiagnosticSeverity[severity]);
const linesOfFailures = (problems) =>
  problems
    .flatMap(({ range, relatedInformation = [] }) => [
      range,
      ...relatedInformation.map(({ location }) => location.range),
    ])
    .map(({ start }) => start.line);
const configure = (key, value) =>
  workspace.getConfiguration('apiserverLog').update(key, value, ConfigurationTarget.Global);

test('slow Txn calls and failed webhook calls are underlined, until the log is closed', async () => {
  const { document } = await openLog('problems.log');
  const { uri } = document;
  assert.deepEqual(severitiesOf(uri, 'slow-txn'), ['Warning', 'Error', 'Information']);
  assert.deepEqual(
    problemsOf(uri, 'slow-txn').map(({ range }) => document.getText(range)),
    [2000, 6000, 200].map((ms) => `"Txn call completed" ${ms}ms`),
  );
  assert.deepEqual(linesOfFailures(problemsOf(uri, 'webhook-failure')), linesWith('failing closed'));
  assert.deepEqual(severitiesOf(uri, 'webhook-failure'), ['Error']);
  assert(problemsOf(uri, 'webhook-failure')[0].message.includes(WEBHOOK));

  await closeAllEditors();
  await eventually(() => assert.deepEqual(problemsOf(uri), []));
});

test("a diagnostic's code opens the shipped page at its heading", async () => {
  const { document } = await openLog('codes.log');
  for (const code of ['slow-txn', 'webhook-failure']) {
    // Without options, this goes through the same opener as a click on the link.
    await commands.executeCommand('vscode.open', problemsOf(document.uri, code)[0].code.target);
    await eventually(() => assert.equal(lineAtCursor(window.activeTextEditor), `### ${code}`));
  }
});

test('thresholds and severities apply at once', async () => {
  const { uri } = (await openLog('thresholds.log')).document;
  try {
    await configure('slowTxn.errorMs', 1500);
    await configure('slowTxn.informationMs', 300);
    await eventually(() => assert.deepEqual(severitiesOf(uri, 'slow-txn'), ['Error', 'Error']));
    await configure('severities', { 'webhook-failure': 'off' });
    await eventually(() => assert.deepEqual(problemsOf(uri, 'webhook-failure'), []));
  } finally {
    for (const key of ['slowTxn.errorMs', 'slowTxn.informationMs', 'severities']) await configure(key, undefined);
  }
  await eventually(() => assert.deepEqual(severitiesOf(uri, 'slow-txn'), ['Warning', 'Error', 'Information']));
});

test('the example log opens, with every failed webhook call marked', async () => {
  await runCommand('openExample');
  const uri = await eventually(() => window.activeTextEditor.document.uri);
  await whenAnalysed(uri);
  const failures = linesWith('Failed calling webhook', readFileSync(uri.fsPath, 'utf8'));
  assert.notEqual(failures.length, 0);
  assert.deepEqual(linesOfFailures(problemsOf(uri, 'webhook-failure')), failures);
});
