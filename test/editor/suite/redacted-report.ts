import assert from 'node:assert/strict';
import { commands, window } from 'vscode';
import { openLog, runCommand } from './editor';
import { LOG, WEBHOOK } from './logs';
import { test } from './runner';

test('the redacted report opens as Markdown, with a stand-in for the webhook', async () => {
  // A name that is made of Kubernetes' own words would be kept.
  await openLog('redact.log', LOG.replaceAll(WEBHOOK, 'policy.zorbank.test'));
  await runCommand('createRedactedReport');
  const { document } = window.activeTextEditor;
  const report = document.getText().replaceAll('\\', '');
  assert.equal(document.languageId, 'markdown');
  assert(/-x\d\S* failed closed/.test(report) && !report.includes('zorbank'), report);
  await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
});
