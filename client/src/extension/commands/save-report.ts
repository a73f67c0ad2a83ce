import { buffer } from 'node:stream/consumers';
import { Uri, window, workspace } from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { say } from '../plain-text';
import { pathsOf, runOnLog, wouldReplace } from './run-on-log';

const CHOICES = [
  { label: 'As it is', flags: [] },
  { label: 'Redacted', description: 'with stand-ins for the cluster’s names and addresses', flags: ['--redact'] },
];

/** With a `givenTarget`, it asks nothing and does not redact. */
export async function saveHtmlReport(extensionUri: Uri, log: Uri, givenTarget?: Uri): Promise<void> {
  const choice = givenTarget ? CHOICES[0] : await window.showQuickPick(CHOICES, { title: 'Save HTML Report' });
  if (!choice) return;
  const isOnDisk = isCaseUri(log.toString()) || log.scheme === 'file';
  const defaultUri = isOnDisk ? Uri.joinPath(Uri.file(pathsOf(log)[0]), '..', 'apiserver-report.html') : undefined;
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
