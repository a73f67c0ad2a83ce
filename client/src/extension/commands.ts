import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { commands, type Disposable, env, Location, Position, Range, type TextEditor, Uri, window } from 'vscode';
import * as messages from '../../../server/src/protocol/messages';
import { activeLog, cursorOf, explainNoAnswer, sourceOf } from './active-log';
import { isInLargeFileMode } from './large-files';
import { say } from './plain-text';
import type { Server } from './server';
import type { StreamedFiles } from './streamed-files';

const BRIEF_MESSAGE_MS = 4000;
const EXAMPLE_LOG = join(__dirname, '..', 'docs', 'example', 'kube-apiserver.log');

export function registerCommands(server: Server, files: StreamedFiles): Disposable[] {
  const inEditor = (name: string, run: (editor: TextEditor) => Promise<void>): Disposable =>
    commands.registerCommand(`apiserverLog.${name}`, () => window.activeTextEditor && run(window.activeTextEditor));
  return [
    inEditor('foldTraces', (editor) => fold(server, editor, 'traces')),
    inEditor('foldRoutineLines', (editor) => fold(server, editor, 'routine')),
    inEditor('copyTraceAsMarkdown', (editor) => copyTrace(server, editor)),
    commands.registerCommand('apiserverLog.copyReportAsMarkdown', (log?: Uri) =>
      copyReport(server, log ? sourceOf(log) : activeLog(server)),
    ),
    commands.registerCommand('apiserverLog.analyzeFile', (file?: Uri) => analyzeFile(files, file)),
    commands.registerCommand('apiserverLog.openExample', openExample),
    commands.registerCommand(messages.SHOW_EVIDENCE_COMMAND, (uri: string, at: Position, incident: string) =>
      showEvidence(server, uri, at, incident),
    ),
  ];
}

async function fold(server: Server, { document }: TextEditor, kind: 'traces' | 'routine'): Promise<void> {
  const lines = await (
    await server.start()
  ).sendRequest(messages.FoldLinesRequest, { uri: document.uri.toString(), kind });
  const status = server.statusOf(document.uri);
  const needsView =
    isInLargeFileMode(document) || (lines?.length === 0 && status?.state === 'ready' && status.hasLostLineBreaks);
  if (needsView) {
    const choice = await window.showInformationMessage(
      'This log cannot fold as it stands, but its readable view can.',
      'Open Readable View',
    );
    if (choice) await commands.executeCommand('apiserverLog.openReadableView', document.uri);
  } else if (!lines) say(explainNoAnswer(server, document.uri));
  else if (lines.length === 0)
    say(`This log has no ${kind === 'traces' ? 'trace block' : 'run of routine lines'} to fold.`);
  else await commands.executeCommand('editor.fold', { selectionLines: lines, levels: 1, direction: 'down' });
}

async function copyTrace(server: Server, editor: TextEditor): Promise<void> {
  const markdown = await (await server.start()).sendRequest(messages.TraceMarkdownRequest, cursorOf(editor));
  await (markdown === null ? say('Put the cursor in a Trace block first.') : copy(markdown, 'trace'));
}

async function copyReport(server: Server, log: Uri | undefined): Promise<void> {
  if (!log) return;
  const markdown = await (await server.start()).sendRequest(messages.ReportMarkdownRequest, { uri: log.toString() });
  await (markdown === null ? say(explainNoAnswer(server, log)) : copy(markdown, 'report'));
}

async function copy(markdown: string, what: string): Promise<void> {
  await env.clipboard.writeText(markdown);
  window.setStatusBarMessage(`$(check) Copied the ${what} as Markdown`, BRIEF_MESSAGE_MS);
}

/** At its first slow write, since a log starts with a screenful of routine. */
async function openExample(): Promise<void> {
  const lines = (await readFile(EXAMPLE_LOG, 'utf8')).split('\n');
  const line = lines.findIndex((text) => text.includes('"Txn call'));
  const selection = new Range(line, 0, line, 0);
  await commands.executeCommand('vscode.open', Uri.file(EXAMPLE_LOG), { preview: false, selection });
}

async function analyzeFile(files: StreamedFiles, given: Uri | undefined): Promise<void> {
  const file =
    given ?? (await window.showOpenDialog({ title: 'Analyze an API server log', openLabel: 'Analyze' }))?.[0];
  if (!file) return;
  if (file.scheme !== 'file') return say('Only a file on disk can be analysed without opening it.');
  const hold = await files.hold(file);
  try {
    await files.stream(file);
    await commands.executeCommand('apiserverLog.showOverview', file);
  } finally {
    hold.dispose();
  }
}

async function showEvidence(
  server: Server,
  uri: string,
  { line, character }: Position,
  incident: string,
): Promise<void> {
  const client = await server.start();
  const ranges = (await client.sendRequest(messages.EvidenceRequest, { uri, incident })) ?? [];
  const locations = ranges.map((range) => new Location(Uri.parse(uri), client.protocol2CodeConverter.asRange(range)));
  if (locations.length === 0) return say('The log has changed, and no longer shows this incident.');
  await commands.executeCommand(
    'editor.action.showReferences',
    Uri.parse(uri),
    new Position(line, character),
    locations,
  );
}
