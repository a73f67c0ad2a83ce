import { text } from 'node:stream/consumers';
import { commands, type Disposable, type Uri, window, workspace } from 'vscode';
import { caseOfCommand, NO_LOG_MESSAGE } from '../active-log';
import { say } from '../plain-text';
import type { Server } from '../server';
import { runOnLog } from './run-on-log';

export function registerRedactedReport(extensionUri: Uri, server: Server): Disposable {
  return commands.registerCommand('apiserverLog.createRedactedReport', async (given?: Uri) => {
    const log = caseOfCommand(server, given);
    if (!log) return say(NO_LOG_MESSAGE);
    await runOnLog(extensionUri, log, {
      args: ['report', '--redact', '--together', '--format=markdown'],
      title: 'Redacting the log',
      failure: 'Could not redact the log',
      read: text,
      async finish(content, remarks) {
        // It is opened and not copied, so that the user reads it before anyone else does.
        await window.showTextDocument(await workspace.openTextDocument({ language: 'markdown', content }));
        say(remarks);
      },
    });
  });
}
