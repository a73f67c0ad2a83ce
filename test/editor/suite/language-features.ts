import assert from 'node:assert/strict';
import { commands, Range, window } from 'vscode';
import { record, update } from '../../overview/write-log.mjs';
import { hoverAt, openLog, openOneLineLog } from './editor';
import { lineOf, linesWith, LOG, ONE_LINE_LOG, placeOf, WEBHOOK } from './logs';
import { eventually, test } from './runner';

const ask = (provider, ...args) => commands.executeCommand(`vscode.execute${provider}Provider`, ...args);
const linesOf = (locations) => locations.map(({ range }) => range.start.line);

test("a trace's hover tells the request, its client and its time", async () => {
  const { uri } = (await openLog('hover.log')).document;
  const hover = await hoverAt(uri, placeOf('Trace[2]'));
  for (const words of ['secrets', 'default/object-2', 'Helm', '6.00 s']) assert(hover.includes(words), hover);
  assert.match(await hoverAt(uri, placeOf(WEBHOOK)), /refused/);
});

test('a hover trusts neither commands nor HTML from the log', async () => {
  const text = LOG + update({ id: 9, startMs: 300_000, durationMs: 900, client: '[run](command:x)<img/src=y>' });
  const { uri } = (await openLog('hostile.log', text)).document;
  const [{ contents }] = await ask('Hover', uri, placeOf('Trace[9]', text));
  assert.deepEqual(
    contents.map(({ isTrusted, supportHtml }) => Boolean(isTrusted || supportHtml)),
    [false],
  );
});

test('definition and references follow a block and a webhook', async () => {
  const { uri } = (await openLog('navigation.log')).document;
  const step = placeOf('Trace[2]:  ---');
  assert.deepEqual(linesOf(await ask('Definition', uri, step)), [lineOf('Trace[2]')]);
  assert.deepEqual(linesOf(await ask('Reference', uri, step)), linesWith('Trace[2]'));
  assert.deepEqual(linesOf(await ask('Reference', uri, placeOf(WEBHOOK))), linesWith(WEBHOOK));
});

test('the outline lists the traces, and a hint after each ID gives its total', async () => {
  const { document } = await openLog('outline.log');
  const namesOf = (symbols) => symbols.flatMap(({ name, children }) => [name, ...namesOf(children ?? [])]);
  const names = namesOf(await ask('DocumentSymbol', document.uri));
  for (const name of ['Update secrets default/object-2 · 6.00 s', 'Get pods shop/pod-3 · 800 ms'])
    assert(names.includes(name), names.join('\n'));

  const hints = await ask('InlayHint', document.uri, new Range(0, 0, document.lineCount, 0));
  const hint = hints.find(({ position }) => position.line === lineOf('Trace[2]'));
  assert.match(document.lineAt(hint.position.line).text.slice(0, hint.position.character), /Trace\[2\]:?$/);
  assert.match(hint.label, /6\.00 s/);
});

test("an incident's CodeLens leads through its evidence", async () => {
  const { uri } = (await openLog('lens.log')).document;
  const { command } = (await ask('CodeLens', uri)).find((lens) => lens.command.title.startsWith(`Webhook ${WEBHOOK}`));
  await commands.executeCommand(command.command, ...command.arguments);
  const visited = new Set();
  await eventually(async () => {
    await commands.executeCommand('goToNextReference');
    visited.add(window.activeTextEditor.selection.active.line);
    assert(linesWith(WEBHOOK).every((line) => visited.has(line)));
  });
  await commands.executeCommand('closeReferenceSearch');
});

test('a one-line log has its hovers past column 20,000', async () => {
  const filler = record('I', 0, 'controller.go:624', 'quota admission added evaluator for: pods').replace('\n', ' ');
  const text = filler.repeat(Math.ceil(20_000 / filler.length)) + ONE_LINE_LOG;
  const { uri } = (await openOneLineLog('long-line.log', text)).document;
  assert.match(await hoverAt(uri, placeOf('Trace[2]', text)), /Helm/);
});

test('semantic tokens stand in only where the editor turns the grammar off', async () => {
  const countTokens = async ({ document }) => {
    const range = new Range(0, 0, lineOf('Trace[4]'), 0);
    const tokens = await commands.executeCommand('vscode.provideDocumentRangeSemanticTokens', document.uri, range);
    return tokens?.data.length ?? 0;
  };
  assert.equal(await countTokens(await openLog('short.log')), 0);
  assert.notEqual(await countTokens(await openLog('many-lines.log', LOG + '\n'.repeat(300_001))), 0);
});
