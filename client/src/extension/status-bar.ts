import { commands, type Disposable, MarkdownString, StatusBarAlignment, window, workspace } from 'vscode';
import { LANGUAGE_ID, type LogStatus } from '../../../server/src/protocol/messages';
import { activeLog, explainNoAnswer } from './active-log';
import type { Server } from './server';

/** The active log's counts, with its verdict as the tooltip. */
export function showStatus(server: Server): Disposable[] {
  const item = window.createStatusBarItem('apiserverLog.status', StatusBarAlignment.Left, 40);
  item.name = 'API Server Log';
  item.command = 'apiserverLog.showOverview';

  function update(): void {
    const log = activeLog(server);
    const status = log && server.statusOf(log);
    // The language does not tell menus that a file too large to be a document is a log, nor that its cursor is unknown.
    void commands.executeCommand('setContext', 'apiserverLog.isLogActive', log !== undefined);
    const hasCursor = window.activeTextEditor?.document.languageId === LANGUAGE_ID;
    void commands.executeCommand('setContext', 'apiserverLog.hasCursor', hasCursor);
    if (!log || !status) return item.hide();
    item.text = textOf(status);
    item.tooltip = new MarkdownString();
    const lines =
      status.state === 'ready'
        ? status.verdictMarkdown
        : status.state === 'analysing'
          ? []
          : [new MarkdownString().appendText(explainNoAnswer(server, log)).value];
    for (const line of lines) item.tooltip.appendMarkdown(`${line}\n\n`);
    item.tooltip.appendMarkdown('*Click to show the overview.*');
    item.show();
  }

  update();
  return [
    item,
    server.onStatus(update),
    window.onDidChangeActiveTextEditor(update),
    workspace.onDidOpenTextDocument(update),
    window.tabGroups.onDidChangeTabs(update),
    window.tabGroups.onDidChangeTabGroups(update),
  ];
}

function textOf(status: LogStatus): string {
  if (status.state === 'analysing') return '$(sync~spin) Analysing log';
  if (status.state !== 'ready') return `$(circle-slash) Log not analysed`;
  const { error, warning, info } = status.incidents;
  const count = (number: number, noun: string): string =>
    `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`;
  const hasNoTraces = status.notices.some(({ code }) => code.startsWith('traces-')) && status.traces === 0;
  const parts = [
    count(error + warning + info, 'incident') + (error > 0 ? ` (${error.toLocaleString('en-US')} serious)` : ''),
    hasNoTraces ? 'traces off?' : count(status.traces, 'trace'),
  ];
  return `$(pulse) ${parts.join(' · ')}`;
}
