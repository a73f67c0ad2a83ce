import assert from 'node:assert/strict';
import { env, TabInputWebview, window } from 'vscode';
import { hiddenLines, moveTo, openLog, runCommand } from './editor';
import { lineOf, linesWith, placeOf, WEBHOOK } from './logs';
import { eventually, test } from './runner';

async function jumps(editor, command, ids) {
  for (const id of ids) {
    await runCommand(command);
    await eventually(() => assert.equal(editor.selection.active.line, lineOf(`Trace[${id}]`), `${command} to ${id}`));
  }
}

test('the cursor jumps to the next, the previous and the slowest trace, and within an incident', async () => {
  const editor = await openLog('jumps.log');
  await jumps(editor, 'nextTrace', [1, 2, 3, 4, 1]);
  await jumps(editor, 'previousTrace', [4, 3]);
  await jumps(editor, 'slowestTrace', [2]);
  await jumps(editor, 'nextTraceInIncident', [3, 1]);
});

test('Fold All Traces hides all but the headers, and a second run hides no more', async () => {
  const editor = await openLog('fold-traces.log');
  const bodies = [1, 2, 3, 4].flatMap((id) => linesWith(`Trace[${id}]`).slice(1));
  for (let run = 0; run < 2; run++) {
    await runCommand('foldTraces');
    await eventually(() => assert.deepEqual(hiddenLines(editor), bodies));
  }
});

test('Fold Routine Lines hides the start-up and nothing else', async () => {
  const editor = await openLog('fold-routine.log');
  await runCommand('foldRoutineLines');
  const routine = linesWith('Adding GroupVersion');
  await eventually(() => assert(routine.slice(1).every((line) => hiddenLines(editor).includes(line))));
  assert(hiddenLines(editor).every((line) => routine.includes(line)));
});

test('a trace and the report are copied as Markdown', async () => {
  const editor = await openLog('copy.log');
  moveTo(editor, placeOf('Trace[2]:  ---'));
  await runCommand('copyTraceAsMarkdown');
  const trace = await env.clipboard.readText();
  assert(trace.includes('object-2') && !trace.includes('object-1'), trace);

  await runCommand('copyReportAsMarkdown');
  const report = (await env.clipboard.readText()).replaceAll('\\', '');
  assert(report.includes('copy.log') && report.includes(`${WEBHOOK} failed closed`), report);
});

test('commands act on the log of an overview that has the focus', async () => {
  await openLog('behind-overview.log');
  await runCommand('showOverview');
  await eventually(() => assert(window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputWebview));
  await runCommand('copyReportAsMarkdown');
  assert((await env.clipboard.readText()).includes('behind-overview.log'));
});
