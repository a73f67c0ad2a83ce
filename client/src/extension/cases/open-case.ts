import { commands, type Disposable, type ExtensionContext, Uri, window } from 'vscode';
import { caseUriOf } from '../../../../server/src/protocol/case-uris';
import { say } from '../plain-text';
import type { Server } from '../server';
import type { StreamedFiles } from '../streamed-files';
import type { Cases } from './cases';
import { SIDE_BAR_ID } from './side-bar';

/** `npm start` names a folder or an archive here, since an editor can be asked only to open a file. */
const START_VARIABLE = 'APISERVER_LOG_CASE';
const STARTED_KEY = 'startedWith';

export function registerCaseOpening(
  { extensionUri, workspaceState }: ExtensionContext,
  { server, files, cases }: { server: Server; files: StreamedFiles; cases: Cases },
): Disposable[] {
  async function open(inputs: readonly Uri[] | undefined): Promise<void> {
    if (!inputs?.length) return;
    if (inputs.some(({ scheme }) => scheme !== 'file')) return say('Only folders and files on disk can be analysed.');
    const uri = Uri.parse(caseUriOf(inputs.map(({ fsPath }) => fsPath)));
    const wasOpen = server.statusOf(uri) !== undefined;
    cases.select(uri);
    if (wasOpen) await files.stream(uri);
    await commands.executeCommand(`${SIDE_BAR_ID}.focus`, { preserveFocus: true });
    await commands.executeCommand('apiserverLog.showOverview', uri);
  }

  /** Once, so that a reload brings back what the user has left open. */
  async function openFirstCase(path: string): Promise<void> {
    if (workspaceState.get(STARTED_KEY) === path) return;
    await workspaceState.update(STARTED_KEY, path);
    await open([Uri.file(path)]);
  }

  const firstCase = process.env[START_VARIABLE];
  if (firstCase) void openFirstCase(firstCase);
  return [
    // The Explorer passes what was clicked, and then all that is selected.
    commands.registerCommand('apiserverLog.analyzeFolder', async (clicked?: unknown, selected?: unknown) =>
      open(clicked instanceof Uri ? (Array.isArray(selected) ? (selected as Uri[]) : [clicked]) : await pickInputs()),
    ),
    commands.registerCommand('apiserverLog.openExampleCase', () =>
      open([Uri.joinPath(extensionUri, 'docs', 'example', 'case')]),
    ),
    commands.registerCommand('apiserverLog.reloadCase', () => cases.current && files.stream(cases.current)),
    commands.registerCommand('apiserverLog.closeCase', () => cases.close()),
  ];
}

/** On Windows and Linux, one dialog cannot offer both folders and files. */
async function pickInputs(): Promise<Uri[] | undefined> {
  const kinds = [
    { label: 'A folder…', description: 'kind export logs, must-gather, /var/log', isFolder: true },
    { label: 'Archives or log files…', description: 'tar, tar.gz, tar.xz, zip', isFolder: false },
  ];
  const title = 'Analyze the logs of a control plane';
  const kind = await window.showQuickPick(kinds, { title });
  return (
    kind &&
    window.showOpenDialog({
      title,
      openLabel: 'Analyze',
      canSelectFolders: kind.isFolder,
      canSelectFiles: !kind.isFolder,
      canSelectMany: true,
    })
  );
}
