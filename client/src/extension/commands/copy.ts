import { commands, type Disposable, env, type Uri, window } from 'vscode';
import { ReportMarkdownRequest, TraceMarkdownRequest } from '../../../../server/src/protocol/messages';
import { cursorOf, logOfCommand } from '../active-log';
import { say } from '../plain-text';
import type { Server } from '../server';

const BRIEF_MESSAGE_MS = 4000;

export function registerCopying(server: Server): Disposable[] {
  return [
    commands.registerCommand('apiserverLog.copyTraceAsMarkdown', () => copyTrace(server)),
    commands.registerCommand('apiserverLog.copyReportAsMarkdown', (given?: Uri) => copyReport(server, given)),
  ];
}

async function copyTrace(server: Server): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor) return;
  const markdown = await server.ask(TraceMarkdownRequest, cursorOf(editor));
  await (markdown === null ? say('Put the cursor in a Trace block first.') : copy(markdown, 'trace'));
}

async function copyReport(server: Server, given: Uri | undefined): Promise<void> {
  const log = logOfCommand(server, given);
  if (!log) return;
  const markdown = await server.ask(ReportMarkdownRequest, { uri: log.toString() });
  await (markdown === null ? say(server.explainNoAnswer(log)) : copy(markdown, 'report'));
}

async function copy(markdown: string, what: string): Promise<void> {
  await env.clipboard.writeText(markdown);
  window.setStatusBarMessage(`$(check) Copied the ${what} as Markdown`, BRIEF_MESSAGE_MS);
}
