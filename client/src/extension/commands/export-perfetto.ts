import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { commands, type Disposable, Uri, window } from 'vscode';
import { caseOfCommand, NO_LOG_MESSAGE } from '../active-log';
import { say } from '../plain-text';
import type { Server } from '../server';
import { besideLog, runOnLog, wouldReplace } from './run-on-log';

export function registerPerfettoExport(extensionUri: Uri, server: Server): Disposable {
  // A menu gives further arguments of its own, so the target counts only if it is a Uri.
  return commands.registerCommand('apiserverLog.exportPerfetto', async (given?: Uri, givenTarget?: unknown) => {
    const log = caseOfCommand(server, given);
    if (!log) return say(NO_LOG_MESSAGE);
    const defaultUri =
      log.scheme === 'file'
        ? log.with({ path: `${log.path}.perfetto.json` })
        : besideLog(log, 'apiserver.perfetto.json');
    const target =
      givenTarget instanceof Uri
        ? givenTarget
        : await window.showSaveDialog({ defaultUri, filters: { 'Trace Event JSON': ['json'] } });
    if (!target) return;
    if (wouldReplace(log, target)) return say('Choose another file: the export would replace the log.');
    const draft = `${target.fsPath}.${process.pid}.part`;
    await runOnLog(extensionUri, log, {
      args: ['export', '--format=perfetto'],
      title: 'Exporting for Perfetto',
      failure: 'Could not export',
      read: (output) => pipeline(output, createWriteStream(draft)),
      async finish(_, remarks) {
        await rename(draft, target.fsPath);
        say(`Exported. Open the file at ui.perfetto.dev. ${remarks}`);
      },
    });
    await rm(draft, { force: true });
  });
}
