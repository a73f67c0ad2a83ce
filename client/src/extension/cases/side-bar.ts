import {
  commands,
  Disposable,
  EventEmitter,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  type TreeView,
  type Uri,
  ViewColumn,
  window,
} from 'vscode';
import { CaseSummaryRequest } from '../../../../server/src/protocol/case-summary';
import { CancelNotification, type LogStatus } from '../../../../server/src/protocol/messages';
import type { Offset } from '../../../../server/src/protocol/overview';
import { caseOfCommand, followActiveCase } from '../active-log';
import { nameOfLog } from '../log-names';
import { columnsOfOverviews } from '../overview/open-panels';
import { asPlainMessage } from '../plain-text';
import { revealPlace } from '../reveal';
import type { Server } from '../server';
import { isSameUri } from '../uris';
import type { Cases } from './cases';
import { itemOf, REVEAL_COMMAND, type Row, rowsOf } from './rows';

export const SIDE_BAR_ID = 'apiserverLog.case';

/** The current case, or without one the log that was last active. While it is hidden it asks the server nothing. */
export class SideBar implements TreeDataProvider<Row>, Disposable {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: TreeView<Row> = window.createTreeView(SIDE_BAR_ID, { treeDataProvider: this });
  private readonly subscriptions: Disposable;
  private lastActive: Uri | undefined;
  private shown: { log?: Uri; status?: LogStatus } = {};

  constructor(private readonly services: { server: Server; cases: Cases }) {
    const { server, cases } = services;
    this.subscriptions = Disposable.from(
      this.view,
      this.view.onDidChangeVisibility(() => this.update()),
      cases.onChange(() => this.update()),
      followActiveCase(server, (log) => {
        this.lastActive = log ?? this.lastActive;
        this.update();
      }),
      commands.registerCommand(REVEAL_COMMAND, (log: Uri, place: Offset) =>
        revealPlace(server, log, place, { viewColumn: columnForEvidence(), preserveFocus: true }),
      ),
      commands.registerCommand(
        'apiserverLog.cancelAnalysis',
        () => this.shown.log && server.tell(CancelNotification, this.shown.log),
      ),
    );
  }

  getTreeItem(row: Row): TreeItem {
    return itemOf(row, this.shown.log);
  }

  /** No rows at all bring up the welcome text of package.json. */
  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children ?? [];
    const { log, status } = this.shown;
    if (!log) return [];
    const { server } = this.services;
    if (!status || status.state === 'analysing') {
      const description = status?.percent === undefined ? undefined : `${status.percent}%`;
      return [{ label: 'Analysing…', description, icon: new ThemeIcon('sync~spin'), opensOverview: true }];
    }
    const isAnalysed = status.state === 'ready' && !status.refusal;
    const summary = isAnalysed ? await server.ask(CaseSummaryRequest, { uri: log.toString() }) : null;
    return summary ? rowsOf(summary) : [{ label: 'Not analysed', icon: new ThemeIcon('circle-slash') }];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private update(): void {
    const { server, cases } = this.services;
    const { view, lastActive, shown } = this;
    if (view.visible) cases.wake();
    const log = cases.current ?? (lastActive && server.statusOf(lastActive) ? lastActive : undefined);
    const status = log && server.statusOf(log);
    // The only view of a side bar shows no description.
    view.title = log ? nameOfLog(log) : 'Case';
    view.message = log && status && asPlainMessage(this.messageOf(log, status));
    if ((log ? isSameUri(log, shown.log) : !shown.log) && status === shown.status) return;
    this.shown = { log, status };
    void commands.executeCommand('setContext', 'apiserverLog.caseState', cases.current && (status?.state ?? 'closed'));
    this.changed.fire();
  }

  /** Unlike a row, it wraps, and so has room for the headline. */
  private messageOf(log: Uri, status: LogStatus): string {
    const { server } = this.services;
    if (status.state === 'analysing') return '';
    if (status.state !== 'ready' || status.refusal) return server.explainNoAnswer(log);
    const active = caseOfCommand(server);
    return [
      active &&
        !isSameUri(active, log) &&
        `This is ${nameOfLog(log)}; the editor and the status bar show ${nameOfLog(active)}.`,
      status.isOutOfDate && 'Out of date: its files have changed, and will be read again.',
      status.headline,
    ]
      .filter(Boolean)
      .join('\n');
  }
}

/** Never over an overview. */
function columnForEvidence(): ViewColumn {
  const { all, activeTabGroup } = window.tabGroups;
  const free = [activeTabGroup, ...all].find(({ viewColumn }) => !columnsOfOverviews().includes(viewColumn));
  return free?.viewColumn ?? ViewColumn.Beside;
}
