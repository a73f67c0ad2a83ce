import { type Disposable, type TextEditor, type Uri, ViewColumn, type WebviewPanel, window } from 'vscode';
import { TraceAtRequest } from '../../../../server/src/protocol/documents';
import type { Offset } from '../../../../server/src/protocol/overview';
import type { PanelView } from '../../shared/panel-messages';
import { cursorOf } from '../active-log';
import { copyTrace } from '../commands/copy';
import { findPlace, revealPlace } from '../reveal';
import type { Server } from '../server';
import { isSameUri, uriOfTab } from '../uris';
import type { Views } from '../views/views';

/** A held arrow key moves the cursor faster than this. */
const CURSOR_REST_MS = 60;

/** The way between a panel and the editors of its log, in both directions. */
export class EditorLink implements Disposable {
  private readonly subscription: Disposable;
  private timer: NodeJS.Timeout | undefined;
  private reveals = 0;

  constructor(
    private readonly log: Uri,
    private readonly panel: WebviewPanel,
    private readonly services: { server: Server; views: Views },
    private readonly onTraceAtCursor: (place: Offset) => void,
  ) {
    this.subscription = window.onDidChangeTextEditorSelection(({ textEditor }) => {
      // A cursor that the panel has moved must not replace what was selected there.
      if (this.reveals > 0 || panel.active || !this.isOfLog(textEditor.document.uri)) return;
      clearTimeout(this.timer);
      // Without a server the panel already says so, and a cursor is nothing to report.
      this.timer = setTimeout(() => void this.followCursor(textEditor).catch(() => {}), CURSOR_REST_MS);
    });
  }

  /** The focus stays in the panel, so that the arrow keys can go on through its rows. */
  async reveal(place: Offset): Promise<void> {
    this.reveals++;
    try {
      await revealPlace(this.services.server, this.log, place, { viewColumn: this.column(), preserveFocus: true });
    } finally {
      this.reveals--;
    }
  }

  async copyTrace(place: Offset): Promise<void> {
    const { server } = this.services;
    const found = await findPlace(server, this.log, place);
    if (found) await copyTrace(server, { uri: found.uri, position: found.range.start });
  }

  async openView(view: PanelView): Promise<void> {
    await this.services.views.open(this.log, view, { viewColumn: this.column() });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscription.dispose();
  }

  private async followCursor(editor: TextEditor): Promise<void> {
    const place = await this.services.server.ask(TraceAtRequest, cursorOf(editor));
    if (place !== null) this.onTraceAtCursor(place);
  }

  private isOfLog(uri: Uri | undefined): boolean {
    return !!uri && isSameUri(this.log, this.services.server.caseOf(uri));
  }

  /** Where the log already is, and never over the panel. */
  private column(): ViewColumn {
    const others = window.tabGroups.all.filter((group) => group.viewColumn !== this.panel.viewColumn);
    const withLog = others.find((group) => group.tabs.some((tab) => this.isOfLog(uriOfTab(tab))));
    return (withLog ?? others.at(0))?.viewColumn ?? ViewColumn.Beside;
  }
}
