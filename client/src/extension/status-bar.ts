import { type Disposable, MarkdownString, StatusBarAlignment, ThemeColor, window } from 'vscode';
import type { LogStatus } from '../../../server/src/protocol/messages';
import { countOf, formatCount } from '../shared/counts';
import { HEALTH_LABELS } from '../shared/health';
import { explainRefusal } from '../shared/refusals';
import { followActiveCase } from './active-log';
import type { Server } from './server';

/** The health and counts of the active log or of its case, with its headline and verdict as the tooltip. */
export function showStatus(server: Server): Disposable[] {
  const item = window.createStatusBarItem('apiserverLog.status', StatusBarAlignment.Left, 40);
  item.name = 'API Server Log';
  item.command = 'apiserverLog.showOverview';
  const following = followActiveCase(server, (log) => {
    const status = log && server.statusOf(log);
    if (!log || !status) return item.hide();
    const tooltip = new MarkdownString();
    if (status.state === 'ready' && !status.refusal) {
      const headline = status.headlineMarkdown.replace(/^[^:]*:/, '**$&**');
      tooltip.appendMarkdown([headline, '---', ...status.verdictMarkdown].join('\n\n'));
    } else if (status.state !== 'analysing') tooltip.appendText(server.explainNoAnswer(log));
    item.tooltip = tooltip.appendMarkdown('\n\n*Click to show the overview.*');
    item.text = textOf(status);
    // Unlike a notification, this goes away once the file is back.
    item.backgroundColor = status.state === 'failed' ? new ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  });
  return [item, following];
}

function textOf(status: LogStatus): string {
  if (status.state === 'analysing') return '$(sync~spin) Analysing log';
  if (status.state !== 'ready') return '$(circle-slash) Log not analysed';
  if (status.refusal) return `$(circle-slash) ${explainRefusal(status.refusal).title}`;
  const { error, warning, info } = status.incidents;
  const hasNoTraces = status.notices.some(({ code }) => code.startsWith('traces-')) && status.traces === 0;
  const parts = [
    HEALTH_LABELS[status.health],
    countOf(error + warning + info, 'incident') + (error > 0 ? ` (${formatCount(error)} serious)` : ''),
    hasNoTraces ? 'traces off?' : countOf(status.traces, 'trace'),
  ];
  return `$(pulse) ${parts.join(' · ')}`;
}
