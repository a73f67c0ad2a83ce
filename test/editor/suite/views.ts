import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { commands, env, languages, Position, Uri, ViewColumn, window, workspace } from 'vscode';
import { isSameUri, uriOfTab } from '../../../client/src/extension/uris';
import { caseUriOf, memberUriOf } from '../../../server/src/protocol/case-uris';
import { viewUriOf } from '../../../server/src/protocol/views';
import { clockOf, startLine, webhookFailure } from '../../overview/write-log.mjs';
import {
  activeView,
  hiddenLines,
  hoverAt,
  lineAtCursor,
  moveTo,
  openFile,
  openLog,
  openOneLineLog,
  problemLines,
  problemsOf,
  runCommand,
  whenAnalysed,
} from './editor';
import { LATER_TRACE, lineOf, linesWith, LOG, ONE_LINE_LOG, placeOf, traceIdsIn, WEBHOOK, writeLog } from './logs';
import { eventually, test } from './runner';

const openView = (source, filter) => openFile(Uri.parse(viewUriOf({ source: source.toString(), filter })));

async function revealsAt(source, position) {
  await runCommand('revealInSource');
  await eventually(() => {
    const { document, selection } = window.activeTextEditor;
    assert.deepEqual(
      [document.uri.toString(), selection.active.line, selection.active.character],
      [source.toString(), position.line, position.character],
    );
  });
}

test('the readable view of a one-line log has its lines back, folds, and leads to the source', async () => {
  const source = await openOneLineLog('one-line.log');
  moveTo(source, placeOf('Trace[3]', ONE_LINE_LOG));
  await runCommand('openReadableView');
  const view = await activeView();
  assert.equal(view.document.getText(), LOG);
  await eventually(() => assert.equal(view.selection.active.line, lineOf('Trace[3]')));
  await whenAnalysed(view.document.uri);
  assert.deepEqual(problemLines(view.document.uri, 'slow-txn'), linesWith('Txn call'));

  await commands.executeCommand('type', { text: 'x' });
  await runCommand('foldTraces');
  await eventually(() =>
    assert.deepEqual(
      hiddenLines(view),
      [1, 2, 3, 4].flatMap((id) => linesWith(`Trace[${id}]`).slice(1)),
    ),
  );
  assert.equal(view.document.getText(), LOG, 'A view is read-only');

  moveTo(view, placeOf('Trace[4]:  ---'));
  await revealsAt(source.document.uri, placeOf('Trace[4]:  ---', ONE_LINE_LOG));
});

test('Reveal in Source File selects the record, in the editor that already shows the source', async () => {
  const source = await openOneLineLog('beside.log');
  const uri = Uri.parse(viewUriOf({ source: source.document.uri.toString(), filter: { kind: 'readable' } }));
  await commands.executeCommand('vscode.open', uri, { viewColumn: ViewColumn.Beside });
  moveTo(await activeView(), placeOf('failing closed'));
  await runCommand('revealInSource');
  await eventually(() =>
    assert.equal(source.document.getText(source.selection).trim(), LOG.split('\n')[lineOf('failing closed')]),
  );
  assert.deepEqual(
    window.tabGroups.all.map((group) => group.tabs.length),
    [1, 1],
  );
});

test('Reveal in Source File opens no blank editor for a paste that was closed', async () => {
  await commands.executeCommand('workbench.action.files.newUntitledFile');
  const paste = await eventually(() => (assert(window.activeTextEditor.document.isUntitled), window.activeTextEditor));
  await paste.edit((edit) => edit.insert(new Position(0, 0), LOG));
  await whenAnalysed(paste.document.uri);
  await runCommand('openReadableView');
  await activeView();
  await openFile(paste.document.uri);
  await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  await eventually(() => assert(paste.document.isClosed));
  await activeView();
  await runCommand('revealInSource');
  assert.equal(window.tabGroups.activeTabGroup.tabs.length, 1);
});

test('a closed view leaves nothing in Problems, and no longer keeps its log analysed', async () => {
  const { document } = await openLog('closed-view.log');
  await runCommand('openReadableView');
  const { uri } = (await activeView()).document;
  await whenAnalysed(uri);
  await commands.executeCommand('workbench.action.closeActiveEditor');
  await eventually(() => assert.deepEqual(problemsOf(uri), []));
  await languages.setTextDocumentLanguage(document, 'log');
  await eventually(() => assert.deepEqual(problemsOf(document.uri), []));
});

test('a view that is closed as it opens is not made again and again', async () => {
  const { uri } = (await openLog('brief-view.log')).document;
  const view = Uri.parse(viewUriOf({ source: uri.toString(), filter: { kind: 'readable' } }));
  let opened = 0;
  const listener = workspace.onDidOpenTextDocument((document) => (opened += Number(isSameUri(view, document.uri))));
  // This opens the document and lets go of it at once.
  await commands.executeCommand('vscode.executeDocumentSymbolProvider', view);
  await sleep(3000);
  listener.dispose();
  assert(opened > 0 && opened <= 4, `It was opened ${opened} times.`);
});

test('a view repeats its log in Problems only while it is on screen', async () => {
  const { uri: log } = (await openLog('hidden-view.log')).document;
  await runCommand('openReadableView');
  const { uri: view } = (await activeView()).document;
  await whenAnalysed(view);
  await openFile(log);
  await eventually(() => assert.deepEqual(problemsOf(view), []));
  assert.deepEqual(problemLines(log, 'slow-txn'), linesWith('Txn call'));
  await openFile(view);
  await eventually(() => assert.deepEqual(problemLines(view, 'slow-txn'), linesWith('Txn call')));
});

/** What Copy Report gives at the moment when `uri` has its tab and the editor before it is gone. Polling would miss it. */
async function reportWhileOpening(uri) {
  await env.clipboard.writeText('');
  let copied;
  const copyOnce = () => {
    const hasTab = isSameUri(uri, uriOfTab(window.tabGroups.activeTabGroup.activeTab));
    if (hasTab && window.activeTextEditor?.document.uri.scheme !== 'file')
      copied ??= runCommand('copyReportAsMarkdown');
  };
  const listeners = [window.onDidChangeActiveTextEditor(copyOnce), window.tabGroups.onDidChangeTabs(copyOnce)];
  await openFile(uri);
  for (const listener of listeners) listener.dispose();
  await copied;
  return env.clipboard.readText();
}

test('a command acts on the log of a view that is still being made', async () => {
  const { uri } = (await openLog('slow-view.log')).document;
  const view = Uri.parse(viewUriOf({ source: uri.toString(), filter: { kind: 'readable' } }));
  assert.match(await reportWhileOpening(view), /failed closed/);
});

test("a command acts on the case of a gzipped file's text that is still being made", async () => {
  const packed = writeLog('slow-member.log.gz', gzipSync(LOG));
  await runCommand('analyzeFolder', packed);
  await eventually(async () => {
    await env.clipboard.writeText('');
    await runCommand('copyReportAsMarkdown');
    assert.match(await env.clipboard.readText(), /failed closed/);
  });
  const member = memberUriOf({ source: caseUriOf([packed.fsPath]), path: packed.fsPath, part: 0 });
  try {
    assert.match(await reportWhileOpening(Uri.parse(member)), /failed closed/);
  } finally {
    await runCommand('closeCase');
  }
});

test('every report covers the case, while one of its files has the focus', async () => {
  const { uri } = (await openLog('member.log')).document;
  const other = writeLog('other-member.log', startLine(0) + webhookFailure(500_000, 'other.example.com') + LATER_TRACE);
  await runCommand('analyzeFolder', uri, [uri, other]);
  try {
    await openFile(uri);
    await eventually(async () => {
      await runCommand('copyReportAsMarkdown', uri);
      assert.match(await env.clipboard.readText(), /other\.example\.com/);
    });
    const [html, perfetto] = ['case.html', 'case.json'].map((name) => writeLog(name, ''));
    await runCommand('saveHtmlReport', undefined, html);
    assert.match(
      readFileSync(html.fsPath, 'utf8'),
      /policy\.example\.com[^]*other\.example\.com|other\.example\.com[^]*policy\.example\.com/,
    );
    await runCommand('exportPerfetto', uri, perfetto);
    assert.match(readFileSync(perfetto.fsPath, 'utf8'), /object-5/);
    await runCommand('createRedactedReport');
    assert.match(window.activeTextEditor.document.getText(), /5 traces/);
  } finally {
    await runCommand('closeCase');
  }
});

test('Open Filtered View offers the most serious incident first', async () => {
  await openLog('picked.log');
  const picking = runCommand('openFilteredView');
  await eventually(async () => {
    await commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    assert.equal(window.activeTextEditor.document.uri.scheme, 'apiserver-log-view');
  });
  await picking;
  // A write that waits for six seconds does more harm than two rejected calls.
  assert.deepEqual(traceIdsIn((await activeView()).document.getText()), [1, 2, 3]);
});

for (const [filter, ids, failures] of [
  [{ kind: 'client', client: 'kubelet' }, [1, 4], 0],
  [{ kind: 'webhook', webhook: WEBHOOK }, [], 2],
  [{ kind: 'time', from: clockOf(60_500), to: clockOf(120_000) }, [4], 1],
  [{ kind: 'without-routine' }, [1, 2, 3, 4], 2],
]) {
  test(`a view filtered by ${filter.kind} keeps its blocks whole and nothing else`, async () => {
    const { uri } = (await openLog(`by-${filter.kind}.log`)).document;
    const text = (await openView(uri, filter)).document.getText();
    assert.deepEqual(traceIdsIn(text), ids);
    for (const id of ids) assert.equal(linesWith(`Trace[${id}]`, text).length, linesWith(`Trace[${id}]`).length);
    assert.equal(linesWith('failing closed', text).length, failures);
    assert.deepEqual(linesWith('Adding GroupVersion', text), []);
  });
}

test('a filtered view has hovers and jumps, reports on its whole log, and leads to the source', async () => {
  const { uri } = (await openLog('features.log')).document;
  await openView(uri, { kind: 'client', client: 'kubelet' });
  const view = await activeView();
  await eventually(async () =>
    assert.match(await hoverAt(view.document.uri, placeOf('Trace[4]', view.document.getText())), /700 ms/),
  );
  assert.deepEqual(problemsOf(view.document.uri), []);

  // The context menu passes the view's own address.
  await runCommand('copyReportAsMarkdown', view.document.uri);
  assert.match(await env.clipboard.readText(), /failed closed/);

  await runCommand('nextTrace');
  await eventually(() => assert.match(lineAtCursor(view), /Trace\[4\]/));
  await revealsAt(uri, placeOf('Trace[4]').with({ character: 0 }));
});
