import { commands, type Disposable, env, type Uri, window } from 'vscode';
import {
  type CursorParams,
  ReportMarkdownRequest,
  TraceMarkdownRequest,
} from '../../../../server/src/protocol/messages';
import { cursorOf, caseOfCommand } from '../active-log';
import { nameOfLog } from '../log-names';
import { say } from '../plain-text';
import type { Server } from '../server';

const BRIEF_MESSAGE_MS = 4000;

export function registerCopying(server: Server): Disposable[] {
  return [
    commands.registerCommand(
      'apiserverLog.copyTraceAsMarkdown',
      () => window.activeTextEditor && copyTrace(server, cursorOf(window.activeTextEditor)),
    ),
    commands.registerCommand('apiserverLog.copyReportAsMarkdown', (given?: Uri) => copyReport(server, given)),
  ];
}

export async function copyTrace(server: Server, cursor: CursorParams): Promise<void> {
  const markdown = await server.ask(TraceMarkdownRequest, cursor);
  await (markdown === null ? say('Put the cursor in a Trace block first.') : copy(markdown, 'trace'));
}

async function copyReport(server: Server, given: Uri | undefined): Promise<void> {
  const log = caseOfCommand(server, given);
  if (!log) return;
  const markdown = await server.ask(ReportMarkdownRequest, { uri: log.toString(), name: nameOfLog(log) });
  await (markdown === null ? say(server.explainNoAnswer(log)) : copy(markdown, 'report'));
}

async function copy(markdown: string, what: string): Promise<void> {
  await env.clipboard.writeText(markdown);
  window.setStatusBarMessage(`$(check) Copied the ${what} as Markdown`, BRIEF_MESSAGE_MS);
}
