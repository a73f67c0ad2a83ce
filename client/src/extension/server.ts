import { type CancellationToken, EventEmitter, type ExtensionContext, Uri } from 'vscode';
import type {
  ErrorHandler,
  LanguageClient,
  NotificationType,
  RequestParam,
  RequestType,
} from 'vscode-languageclient/node';
import { isCaseUri } from '../../../server/src/protocol/case-uris';
import {
  type InitializationOptions,
  LANGUAGE_ID,
  type LogParams,
  type LogStatus,
  StatusNotification,
} from '../../../server/src/protocol/messages';
import { explainRefusal } from '../shared/refusals';
import { createMiddleware } from './middleware';
import { keyOf, ownerOf } from './uris';

/** The language server, started when the first log needs it, with what it last said of each log. */
export class Server {
  private client: Promise<LanguageClient> | undefined;
  private readonly statuses = new Map<string, LogStatus>();
  /** By case, oldest first: the files that it has or has had. */
  private readonly filesOfCase = new Map<string, Set<string>>();
  private readonly statusChanged = new EventEmitter<LogStatus>();
  private readonly restarted = new EventEmitter<void>();
  readonly onStatus = this.statusChanged.event;
  /** After a crash. The library opens the documents again by itself. */
  readonly onRestart = this.restarted.event;

  constructor(private readonly context: ExtensionContext) {}

  /** Also starts a server again that the library has given up on, after repeated crashes. */
  async start(): Promise<LanguageClient> {
    const client = await (this.client ??= this.launch());
    if (!client.isRunning()) await client.start();
    return client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.stop();
  }

  async ask<Params, Answer>(
    type: RequestType<Params, Answer, void>,
    params: NoInfer<RequestParam<Params>>,
    token?: CancellationToken,
  ): Promise<Answer> {
    return (await this.start()).sendRequest(type, params, token);
  }

  async tell(type: NotificationType<LogParams>, log: Uri): Promise<void> {
    await (await this.start()).sendNotification(type, { uri: log.toString() });
  }

  explainNoAnswer(document: Uri): string {
    const log = this.caseOf(document);
    const status = this.statusOf(log);
    const isCase = isCaseUri(log.toString());
    if (isCase && status?.state === 'cancelled') return 'The analysis was cancelled. "Read Case Again" starts it anew.';
    if (status?.state === 'failed') return `This ${isCase ? 'case' : 'log'} could not be analysed: ${status.message}.`;
    if (status?.state === 'ready' && status.refusal) {
      const { title, advice } = explainRefusal(status.refusal);
      return `${title}. ${advice}`;
    }
    return status?.state === 'cancelled'
      ? 'The analysis of this log was cancelled. "Analyze Log File…" goes on with it.'
      : 'This log is no longer open.';
  }

  statusOf(uri: Uri): LogStatus | undefined {
    return this.statuses.get(keyOf(uri));
  }

  /** The case that a document shows part of. A log that no open case has is its own. */
  caseOf(document: Uri): Uri {
    const owner = ownerOf(document);
    const found = [...this.filesOfCase].findLast(([, files]) => files.has(keyOf(owner)));
    return found ? Uri.parse(found[0]) : owner;
  }

  /** Whether a file on disk was read as part of a folder or of a selection. */
  isInCase(file: Uri): boolean {
    return isCaseUri(this.caseOf(file).toString());
  }

  private async launch(): Promise<LanguageClient> {
    // Loaded only now, as the extension also wakes for every text file that turns out to be no log.
    const { ErrorAction, LanguageClient, RevealOutputChannelOn, State, TransportKind } =
      await import('vscode-languageclient/node');
    const run = { module: this.context.asAbsolutePath('dist/server.js'), transport: TransportKind.stdio };
    const client = new LanguageClient(
      'apiserverLog',
      'API Server Log',
      { run, debug: { ...run, options: { execArgv: ['--inspect=6009'] } } },
      {
        documentSelector: [{ language: LANGUAGE_ID }],
        initializationOptions: { isOwnClient: true } satisfies InitializationOptions,
        // A hover that a crash cut short is no reason for a notification. A server that stays down still gets one.
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: createMiddleware(this.context),
        errorHandler: {
          // A message on its way to a server that has just crashed fails with a system error. The library would stop for
          // good at that, before the closing of the pipe could bring the restart.
          error: (error, message, count) =>
            'code' in error ? { action: ErrorAction.Continue, handled: true } : usual.error(error, message, count),
          closed: () => usual.closed(),
        },
      },
    );
    const usual: ErrorHandler = client.createDefaultErrorHandler();
    client.onNotification(StatusNotification, (status) => this.useStatus(status));
    let hasStopped = false;
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running && hasStopped) this.restarted.fire();
      if (newState !== State.Stopped) return;
      hasStopped = true;
      for (const { uri } of this.statuses.values()) {
        this.useStatus({ uri, state: 'failed', message: 'the language server stopped', isServerDown: true });
      }
    });
    return client;
  }

  private useStatus(status: LogStatus): void {
    if (status.state === 'closed') this.statuses.delete(keyOf(status.uri));
    else this.statuses.set(keyOf(status.uri), status);
    const key = keyOf(status.uri);
    if (status.state === 'closed') this.filesOfCase.delete(key);
    else if (status.state === 'ready' && isCaseUri(key))
      this.filesOfCase.set(key, new Set([...(this.filesOfCase.get(key) ?? []), ...status.files.map(keyOf)]));
    this.statusChanged.fire(status);
  }
}
