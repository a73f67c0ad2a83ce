import { Disposable, MarkdownString, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { isCaseUri } from '../../../server/src/protocol/case-uris';
import type { LogStatus } from '../../../server/src/protocol/messages';
import { countOf } from '../shared/counts';
import { HEALTH_LABELS } from '../shared/health';
import { explainRefusal } from '../shared/refusals';
import { followActiveCase } from './active-log';
import { nameOfLog } from './log-names';
import { asPlainLabel } from './plain-text';
import type { Server } from './server';

const MAX_NAME_CHARS = 40;

/** The health and counts of the active log or of its case, with its headline and verdict as the tooltip. */
export function showStatus(server: Server): Disposable {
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
    // A file's tab does not say which case it is part of.
    const name = isCaseUri(log.toString()) ? `${asPlainLabel(nameOfLog(log).slice(-MAX_NAME_CHARS))}: ` : '';
    item.text = textOf(status, name);
    // Unlike a notification, this goes away once the file is back.
    item.backgroundColor = status.state === 'failed' ? new ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  });
  return Disposable.from(item, following);
}

function textOf(status: LogStatus, name: string): string {
  if (status.state === 'analysing') return `$(sync~spin) ${name}Analysing log`;
  if (status.state !== 'ready') return `$(circle-slash) ${name}Log not analysed`;
  if (status.refusal) return `$(circle-slash) ${name}${explainRefusal(status.refusal).title}`;
  const { health, episodes, traces, mayLackTraces, isOutOfDate } = status;
  const parts = [
    HEALTH_LABELS[health] + (isOutOfDate ? ' (out of date)' : ''),
    episodes.harmful > 0
      ? countOf(episodes.harmful, 'episode')
      : episodes.minor > 0 && countOf(episodes.minor, 'minor episode'),
    traces > 0 ? countOf(traces, 'trace') : mayLackTraces && 'traces off?',
  ];
  return `$(pulse) ${name}${parts.filter(Boolean).join(' · ')}`;
}
