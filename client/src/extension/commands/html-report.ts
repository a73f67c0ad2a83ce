import { buffer } from 'node:stream/consumers';
import { commands, type Disposable, Uri, window, workspace } from 'vscode';
import { caseOfCommand, NO_LOG_MESSAGE } from '../active-log';
import { say } from '../plain-text';
import type { Server } from '../server';
import { besideLog, runOnLog, wouldReplace } from './run-on-log';

const CHOICES = [
  { label: 'As it is', flags: [] },
  { label: 'Redacted', description: 'with stand-ins for the cluster’s names and addresses', flags: ['--redact'] },
];

export function registerHtmlReport(extensionUri: Uri, server: Server): Disposable {
  // A menu gives further arguments of its own, so the target counts only if it is a Uri.
  return commands.registerCommand('apiserverLog.saveHtmlReport', (given?: Uri, target?: unknown) => {
    const log = caseOfCommand(server, given);
    return log ? save(extensionUri, log, target instanceof Uri ? target : undefined) : say(NO_LOG_MESSAGE);
  });
}

/** With a `givenTarget`, it asks nothing and does not redact. */
async function save(extensionUri: Uri, log: Uri, givenTarget?: Uri): Promise<void> {
  const choice = givenTarget ? CHOICES[0] : await window.showQuickPick(CHOICES, { title: 'Save HTML Report' });
  if (!choice) return;
  const defaultUri = besideLog(log, 'apiserver-report.html');
  const target = givenTarget ?? (await window.showSaveDialog({ defaultUri, filters: { HTML: ['html'] } }));
  if (!target) return;
  if (wouldReplace(log, target)) return say('Choose another file: the report would replace the log.');
  await runOnLog(extensionUri, log, {
    args: ['report', '--format=html', '--together', ...choice.flags],
    title: 'Writing the HTML report',
    failure: 'Could not save the report',
    read: buffer,
    async finish(html, remarks) {
      await workspace.fs.writeFile(target, html);
      say(`Saved ${target.fsPath}. ${remarks}`);
    },
  });
}
