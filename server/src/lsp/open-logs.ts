import { fileURLToPath } from 'node:url';
import {
  type CancellationToken,
  type Connection,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
} from 'vscode-languageserver/node';
import type { Work } from '../common/work';
import { readSettings, type Settings } from '../features/settings';
import { isCaseUri } from '../protocol/case-uris';
import { CancelNotification, CloseFileNotification, OpenFileNotification } from '../protocol/messages';
import { keyOfUri } from '../protocol/uris';
import { AnalysedCase } from '../sources/analysed-case';
import type { AnalysedLog, TextPosition } from '../sources/analysed-log';
import { CaseLog } from '../sources/case-log';
import { DocumentLog } from '../sources/document-log';
import { FileLog } from '../sources/file-log';
import { Pace } from '../sources/pace';
import { Publisher } from './publisher';

/** The logs that the client has open, as documents, as files to stream or as cases. */
export class OpenLogs {
  isOwnClient = false;
  settings: Promise<Settings> = Promise.resolve(readSettings(undefined));
  private lastComplaint: string | undefined;
  /** By `keyOfUri`, as are the files. */
  private readonly logs = new Map<string, Publisher>();
  /** Files that the client asked to have streamed. While one is also open as a document, the document serves. */
  private readonly files = new Map<string, string>();

  constructor(readonly connection: Connection) {
    connection.onDidOpenTextDocument(({ textDocument: { uri, version, text } }) => {
      this.open(uri, (events) => new DocumentLog(text, version, events));
    });
    connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
      const source = this.find(uri)?.source;
      if (source instanceof DocumentLog) source.update(contentChanges, version);
    });
    connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
      const file = this.files.get(keyOfUri(uri));
      if (file) this.openFile(file);
      else this.close(uri);
    });
    connection.onNotification(OpenFileNotification, ({ uri }) => {
      if (isCaseUri(uri)) return this.openCase(uri);
      const isFile = uri.startsWith('file:');
      if (isFile) this.files.set(keyOfUri(uri), uri);
      const known = this.find(uri);
      if (!known && isFile) this.openFile(uri);
      else if (known && !known.isWell) known.restart();
    });
    connection.onNotification(CancelNotification, ({ uri }) => this.find(uri)?.cancel());
    connection.onNotification(CloseFileNotification, ({ uri }) => {
      this.files.delete(keyOfUri(uri));
      if (isCaseUri(uri) || this.find(uri)?.source instanceof FileLog) this.close(uri);
    });
  }

  useSettings(settings: Promise<Settings>): void {
    this.settings = settings;
    for (const log of this.logs.values()) log.publishDiagnostics();
    void settings.then(({ complaint }) => {
      if (complaint && complaint !== this.lastComplaint)
        void this.connection.sendNotification(ShowMessageNotification.type, {
          type: MessageType.Warning,
          message: complaint,
        });
      this.lastComplaint = complaint;
    });
  }

  /** Answers from the analysis of the log as it is now. Null if it is not open, or its analysis was cancelled or has failed. */
  async answer<Result>(uri: string, respond: (log: AnalysedLog) => Result): Promise<Result | null> {
    const log = await this.find(uri)?.source.analysis();
    return log ? respond(log) : null;
  }

  /** The same for an answer that takes long. It is worked out in slices, and started over if the log changes meanwhile. */
  async answerInSlices<Result>(
    uri: string,
    respond: (log: AnalysedLog) => Work<Result>,
    token?: CancellationToken,
  ): Promise<Result | null> {
    const source = this.find(uri)?.source;
    const pace = new Pace();
    for (let log = await source?.analysis(); source && log; log = await source.analysis()) {
      const release = source.hold();
      try {
        const work = respond(log);
        for (let step = work.next(); ; step = work.next()) {
          if (step.done) return step.value;
          if (!pace.isDue) continue;
          await pace.pause();
          if (token?.isCancellationRequested)
            throw new ResponseError(LSPErrorCodes.RequestCancelled, 'The request was cancelled.');
          if (!source.isCurrent(log)) break;
        }
      } finally {
        release();
      }
    }
    return null;
  }

  /** The newest analysed case that a document belongs to, and where a position of the document is in it. */
  caseAt(documentUri: string, position: TextPosition): { log: AnalysedCase; offset: number } | undefined {
    for (const { source } of [...this.logs.values()].reverse()) {
      const log = source.ready;
      if (!(log instanceof AnalysedCase)) continue;
      const offset = log.offsetIn(documentUri, position);
      if (offset !== undefined) return { log, offset };
    }
    return undefined;
  }

  closeAll(): void {
    for (const log of this.logs.values()) log.source.close();
    this.logs.clear();
  }

  private find(uri: string): Publisher | undefined {
    return this.logs.get(keyOfUri(uri));
  }

  private openFile(uri: string): void {
    this.open(uri, (events) => new FileLog(fileURLToPath(uri), events));
  }

  private openCase(uri: string): void {
    const known = this.find(uri);
    if (!known) this.open(uri, (events) => new CaseLog(uri, events));
    else if (!known.isAnalysing) known.restart();
  }

  private open(uri: string, createSource: ConstructorParameters<typeof Publisher>[2]): void {
    const known = this.find(uri);
    // What was said under another spelling of the URI must be taken back.
    if (known?.uri === uri) known.stop();
    else known?.close();
    this.logs.set(keyOfUri(uri), new Publisher(this, uri, createSource));
  }

  private close(uri: string): void {
    this.find(uri)?.close();
    this.logs.delete(keyOfUri(uri));
  }
}
