import { fileURLToPath } from 'node:url';
import {
  CodeLensRefreshRequest,
  type Connection,
  MessageType,
  ShowMessageNotification,
} from 'vscode-languageserver/node';
import { readSettings, type Settings } from '../features/settings';
import type { ViewDocument } from '../features/view-document';
import { isCaseUri, memberSpecOf } from '../protocol/case-uris';
import { CancelNotification, CloseFileNotification, OpenFileNotification } from '../protocol/messages';
import { keyOfUri } from '../protocol/uris';
import { viewSpecOf } from '../protocol/views';
import type { AnalysedCase, CaseDocument } from '../sources/analysed-case';
import type { LogText } from '../sources/analysed-log';
import { CaseLog } from '../sources/case-log';
import { DocumentLog, MemberDocument, type OpenDocument } from '../sources/document-log';
import { FileLog } from '../sources/file-log';
import type { LiveLog, LogEvents } from '../sources/live-log';
import { Publisher } from './publisher';

const COMPARED_CHARS = 100;

/** What the client has open, and which case each document is part of. Its private maps are by `keyOfUri`. */
export class OpenLogs {
  isOwnClient = false;
  settings: Promise<Settings> = Promise.resolve(readSettings(undefined));
  /** By URI as it was sent: who last gave that document its diagnostics. */
  readonly publisherOf = new Map<string, Publisher>();
  private lastComplaint: string | undefined;
  /** All that is diagnosed, oldest first. A document or a streamed file is here only while no case of several has it. */
  private readonly cases = new Map<string, Publisher>();
  private readonly documents = new Map<string, OpenDocument>();
  /** The files that the client asked to have streamed. While one is also open as a document, the document serves. */
  private readonly streamed = new Map<string, string>();
  private readonly views = new Map<string, { view: ViewDocument; source: LiveLog; generation: number }>();

  constructor(readonly connection: Connection) {
    connection.onDidOpenTextDocument(({ textDocument: { uri, version, text } }) =>
      this.openDocument(uri, text, version),
    );
    connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) =>
      this.documents.get(keyOfUri(uri))?.update(contentChanges, version),
    );
    connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
      const key = keyOfUri(uri);
      this.documents.get(key)?.close();
      this.documents.delete(key);
      this.close(uri);
      this.settleFile(key);
      this.caseOf(uri)?.publishDiagnostics();
      // A change of language closes a document and opens it again.
      setTimeout(() => this.documents.has(key) || this.views.delete(key), 1000).unref();
    });
    connection.onNotification(OpenFileNotification, ({ uri }) => {
      const key = keyOfUri(uri);
      const known = this.cases.get(key);
      if (uri.startsWith('file:')) this.streamed.set(key, uri);
      if (known && (isCaseUri(uri) ? !known.isAnalysing : !known.isWell)) known.restart();
      else if (!known && isCaseUri(uri)) this.open(uri, (events) => new CaseLog(uri, events));
      else this.settleFile(key);
    });
    connection.onNotification(CancelNotification, ({ uri }) => this.caseOf(uri)?.cancel());
    connection.onNotification(CloseFileNotification, ({ uri }) => {
      this.streamed.delete(keyOfUri(uri));
      if (!this.documents.has(keyOfUri(uri))) this.close(uri);
      if (isCaseUri(uri)) this.settleCases();
    });
  }

  useSettings(settings: Promise<Settings>): void {
    this.settings = settings;
    for (const log of this.cases.values()) log.publishDiagnostics();
    void settings.then(({ complaint }) => {
      if (complaint && complaint !== this.lastComplaint)
        void this.connection.sendNotification(ShowMessageNotification.type, {
          type: MessageType.Warning,
          message: complaint,
        });
      this.lastComplaint = complaint;
    });
  }

  /** The case that a document is part of. Where several have a file, the newest. */
  caseOf(uri: string): Publisher | undefined {
    const source = (viewSpecOf(uri) ?? memberSpecOf(uri))?.source;
    if (source !== undefined) return this.caseOf(source);
    return this.caseWithFile(uri) ?? this.cases.get(keyOfUri(uri));
  }

  /** What knows the layout of a document's own text. */
  parserOf(uri: string): OpenDocument | LiveLog | undefined {
    return this.documents.get(keyOfUri(uri)) ?? this.cases.get(keyOfUri(uri))?.source;
  }

  /** Undefined if `uri` is not of this case, or if its text is no longer what the case has read. */
  documentOf(uri: string, log: AnalysedCase): CaseDocument | undefined {
    const publisher = this.caseOf(uri);
    if (publisher?.uri !== log.uri) return undefined;
    if (viewSpecOf(uri)) {
      const made = this.views.get(uri);
      return made?.source === publisher.source && made.generation === made.source.generation
        ? made.view.of(log)
        : undefined;
    }
    const [document, open] = [log.documentOf(uri), this.documents.get(keyOfUri(uri))];
    return document && open instanceof MemberDocument && open.hasChanged && !endsAlike(document, open)
      ? undefined
      : document;
  }

  openDocumentsOf(log: AnalysedCase): CaseDocument[] {
    return [...this.documents.values()].flatMap(({ uri }) => this.documentOf(uri, log) ?? []);
  }

  openFilesOf(log: AnalysedCase): CaseDocument[] {
    return this.openDocumentsOf(log).filter(({ uri }) => !viewSpecOf(uri));
  }

  keepView(view: ViewDocument): void {
    const publisher = this.caseOf(view.uri);
    if (!publisher) return;
    this.views.set(view.uri, { view, source: publisher.source, generation: publisher.source.generation });
    if (!this.documents.has(view.uri)) return;
    publisher.publishDiagnostics();
    this.refreshLenses();
  }

  /** After a case has been read or closed, which can change the case that a file is part of. */
  settleCases(): void {
    for (const document of [...this.documents.values()]) {
      const { uri, text, version } = document;
      if (this.isMember(uri) !== document instanceof MemberDocument)
        this.openDocument(uri, text.slice(0, text.length), version);
    }
    for (const key of this.streamed.keys()) this.settleFile(key);
    for (const other of this.cases.values()) if (isCaseUri(other.uri)) other.publishDiagnostics();
  }

  /** The editor asks by itself only when a document's own text changes. */
  refreshLenses(): void {
    if (this.isOwnClient) this.connection.sendRequest(CodeLensRefreshRequest.type).catch(() => {});
  }

  closeAll(): void {
    for (const log of this.cases.values()) log.source.close();
    for (const document of this.documents.values()) document.close();
    this.cases.clear();
  }

  private caseWithFile(uri: string): Publisher | undefined {
    return [...this.cases.values()].findLast(({ files }) => files.has(keyOfUri(uri)));
  }

  private isMember(uri: string): boolean {
    return (viewSpecOf(uri) ?? memberSpecOf(uri) ?? this.caseWithFile(uri)) !== undefined;
  }

  private openDocument(uri: string, text: string, version: number): void {
    const key = keyOfUri(uri);
    this.documents.get(key)?.close();
    if (this.isMember(uri)) {
      this.close(uri);
      this.documents.set(key, new MemberDocument(text, version, {}, uri));
      this.caseOf(uri)?.publishDiagnostics();
    } else
      this.open(uri, (events) => {
        const document = new DocumentLog(text, version, events, uri);
        this.documents.set(key, document);
        return document;
      });
  }

  private settleFile(key: string): void {
    const uri = this.streamed.get(key);
    if (uri === undefined || this.documents.has(key)) return;
    if (this.isMember(uri)) this.close(uri);
    else if (!this.cases.has(key)) this.open(uri, (events) => new FileLog(fileURLToPath(uri), events, uri));
  }

  private open(uri: string, createSource: (events: LogEvents) => LiveLog): void {
    this.close(uri, true);
    this.cases.set(keyOfUri(uri), new Publisher(this, uri, createSource));
  }

  private close(uri: string, isReplaced = false): void {
    const known = this.cases.get(keyOfUri(uri));
    this.cases.delete(keyOfUri(uri));
    // What was said under another spelling of the URI must be taken back.
    known?.close(isReplaced && known.uri === uri);
  }
}

/** An edit that adds or removes lines moves the last line that both have. Only its digits count, which no encoding changes. */
function endsAlike(document: CaseDocument, { text }: OpenDocument): boolean {
  const end = Math.max(document.span.start, document.span.end - 1);
  const line = Math.min(document.rangeOf({ start: end, end }).start.line, text.positionAt(text.length - 1).line);
  const digitsAt = (from: LogText, start = 0): string =>
    from
      .slice(start, start + COMPARED_CHARS)
      .split('\n')[0]
      .replace(/\D/g, '');
  const theirs = digitsAt(document.log.text, document.offsetAt({ line, character: 0 }));
  const ours = digitsAt(text, text.offsetAt({ line, character: 0 }));
  // Either can end in a line that is half written.
  return theirs === ours || (theirs !== '' && ours !== '' && (ours.startsWith(theirs) || theirs.startsWith(ours)));
}
