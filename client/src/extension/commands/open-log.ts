import { readFile } from 'node:fs/promises';
import { commands, type Disposable, Range, Uri, window } from 'vscode';
import { isArchiveName } from '../cases/archive-names';
import { say } from '../plain-text';
import type { StreamedFiles } from '../streamed-files';

export function registerLogOpening(extensionUri: Uri, files: StreamedFiles): Disposable[] {
  const example = Uri.joinPath(extensionUri, 'docs', 'example', 'case', 'cp-1', 'kube-apiserver.log');
  return [
    commands.registerCommand('apiserverLog.openExample', () => openExample(example)),
    commands.registerCommand('apiserverLog.analyzeFile', (given?: Uri) => analyzeFile(files, given)),
  ];
}

/** At its first slow write, since a log starts with a screenful of routine. */
async function openExample(example: Uri): Promise<void> {
  const lines = (await readFile(example.fsPath, 'utf8')).split('\n');
  const line = lines.findIndex((text) => text.includes('"Txn call'));
  // The walkthrough makes an empty group beside itself, but may take the focus back before the log opens.
  const viewColumn = window.tabGroups.all.find((group) => group.tabs.length === 0)?.viewColumn;
  const selection = new Range(line, 0, line, 0);
  await commands.executeCommand('vscode.open', example, { preview: false, viewColumn, selection });
}

async function analyzeFile(files: StreamedFiles, given: Uri | undefined): Promise<void> {
  const file =
    given ?? (await window.showOpenDialog({ title: 'Analyze an API server log', openLabel: 'Analyze' }))?.[0];
  if (!file) return;
  if (file.scheme !== 'file') return say('Only a file on disk can be analysed without opening it.');
  if (isArchiveName(file.path)) return commands.executeCommand('apiserverLog.analyzeFolder', file);
  const hold = await files.hold(file);
  try {
    await files.stream(file);
    await commands.executeCommand('apiserverLog.showOverview', file);
  } finally {
    hold.dispose();
  }
}
