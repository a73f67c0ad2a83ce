import { CancellationTokenSource, commands, Disposable, Uri, type WebviewPanel, window } from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { CancelNotification, type LogStatus } from '../../../../server/src/protocol/messages';
import { OverviewRequest } from '../../../../server/src/protocol/overview';
import type { FromPanel, PanelStatus, ToPanel } from '../../shared/panel-messages';
import { nameOfLog, onNamesChanged } from '../log-names';
import { asPlainMessage } from '../plain-text';
import type { Server } from '../server';
import type { StreamedFiles } from '../streamed-files';
import { documentOf, isSameUri } from '../uris';
import type { Views } from '../views/views';
import { EditorLink } from './editor-link';
import { overviewHtml } from './html';
import { enterOverview } from './open-panels';

export interface Services {
  extensionUri: Uri;
  server: Server;
  files: StreamedFiles;
  views: Views;
}

export function titleOf(name: string): string {
  return `Overview: ${name}`;
}

/** The overview of one log. It passes the page's questions to the server, and does the few things that a page cannot. */
export class OverviewPanel implements Disposable {
  /** Resolves once the panel keeps its log analysed. */
  readonly isHolding: Promise<unknown>;
  private readonly editor: EditorLink;
  private readonly questions = new Map<string, CancellationTokenSource>();
  private name = '';
  private status: PanelStatus = { state: 'analysing' };
  /** The text was replaced since the page was last told. */
  private wasReplaced = false;
  private isStatusUnsent = false;
  /** VS Code keeps earlier messages for the page, which would then ask all its questions twice. */
  private hasLoaded = false;
  private isDisposed = false;

  constructor(
    private readonly panel: WebviewPanel,
    private readonly log: Uri,
    private readonly services: Services,
    onDisposed: () => void,
  ) {
    const { extensionUri, server, files } = services;
    const dist = Uri.joinPath(extensionUri, 'dist');
    // A restored panel comes with its old options, which name the folder of the version that was installed then.
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    this.editor = new EditorLink(log, this.panel, services, (place) => this.post({ type: 'cursor', place }));
    const subscriptions = Disposable.from(
      this.editor,
      ...onNamesChanged(() => this.rename()),
      enterOverview(panel, log),
      this.panel.webview.onDidReceiveMessage((message: FromPanel) => this.receive(message).catch(showFailure)),
      this.panel.onDidChangeViewState(() => this.sendStatus()),
      server.onStatus((status) => isSameUri(log, status.uri) && this.useStatus(status)),
    );
    this.panel.webview.html = overviewHtml(this.panel.webview, dist);
    const known = server.statusOf(log);
    if (known) this.useStatus(known);
    // Only what is on the disk can be read without its editor, and after a reload that editor may be gone or not yet loaded.
    else if (!isOnDisk(log) && !documentOf(log)) this.setStatus({ state: 'closed' });

    const hold = files.hold(log).catch((error: Error) => this.fail(error));
    this.isHolding = hold;
    this.panel.onDidDispose(() => {
      this.isDisposed = true;
      subscriptions.dispose();
      for (const question of this.questions.values()) question.cancel();
      void hold.then((held) => void held?.dispose());
      onDisposed();
    });
  }

  reveal(): void {
    this.panel.reveal();
  }

  dispose(): void {
    this.panel.dispose();
  }

  /** Each message has one fixed effect on this panel's log. None names a command or a file. */
  private async receive(message: FromPanel): Promise<void> {
    switch (message.type) {
      case 'loaded':
        this.post({ type: 'save', saved: { log: this.log.toString() } });
        this.post({ type: 'name', name: this.name });
        this.hasLoaded = true;
        this.isStatusUnsent = this.wasReplaced = false;
        return this.post({ type: 'status', status: this.status, wasReplaced: false });
      case 'ask':
        return this.answer(message);
      case 'reveal':
        return this.editor.reveal(message.place);
      case 'open-view':
        return this.editor.openView(message.view);
      case 'copy-report':
        return commands.executeCommand('apiserverLog.copyReportAsMarkdown', this.log);
      case 'copy-trace':
        return this.editor.copyTrace(message.place);
      case 'cancel':
        return this.services.server.tell(CancelNotification, this.log);
      case 'retry':
        return this.services.files.stream(this.log).catch((error: Error) => this.fail(error));
    }
  }

  private async answer({ id, channel, query }: Extract<FromPanel, { type: 'ask' }>): Promise<void> {
    const question = new CancellationTokenSource();
    this.questions.get(channel)?.cancel();
    this.questions.set(channel, question);
    try {
      const answer = await this.services.server.ask(
        OverviewRequest,
        { uri: this.log.toString(), query },
        question.token,
      );
      this.post({ type: 'answer', id, answer });
    } catch (error) {
      this.post({ type: 'answer', id, answer: null, error: (error as Error).message });
    } finally {
      if (this.questions.get(channel) === question) this.questions.delete(channel);
      question.dispose();
    }
  }

  private rename(): void {
    const status = this.services.server.statusOf(this.log);
    const name = nameOfLog(this.log) + (status?.state === 'ready' && status.isOutOfDate ? ' (out of date)' : '');
    if (this.isDisposed || name === this.name) return;
    this.name = name;
    this.panel.title = titleOf(name);
    this.post({ type: 'name', name });
  }

  private useStatus(status: LogStatus): void {
    this.rename();
    this.wasReplaced ||= status.state === 'ready' && !status.isAppend;
    this.setStatus(status.state === 'ready' ? { state: 'ready', refusal: status.refusal } : status);
  }

  private fail({ message }: Error): undefined {
    this.setStatus({ state: 'failed', message });
  }

  private setStatus(status: PanelStatus): void {
    this.status = status;
    this.isStatusUnsent = true;
    this.sendStatus();
  }

  /** A hidden panel does not follow a growing log. It catches up when it is shown. */
  private sendStatus(): void {
    if (this.isDisposed || !this.hasLoaded || !this.isStatusUnsent || !this.panel.visible) return;
    this.post({ type: 'status', status: this.status, wasReplaced: this.wasReplaced });
    this.isStatusUnsent = this.wasReplaced = false;
  }

  private post(message: ToPanel): void {
    if (!this.isDisposed) void this.panel.webview.postMessage(message);
  }
}

function isOnDisk(log: Uri): boolean {
  return log.scheme === 'file' || isCaseUri(log.toString());
}

function showFailure({ message }: Error): void {
  void window.showErrorMessage(asPlainMessage(message));
}
