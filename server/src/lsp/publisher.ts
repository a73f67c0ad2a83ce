import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type {
  Connection,
  Diagnostic,
  Location,
  Range,
  WorkDoneProgressServerReporter,
} from 'vscode-languageserver/node';
import type { Work } from '../common/work';
import { findDiagnostics } from '../features/diagnostics';
import type { Settings } from '../features/settings';
import { statusOf } from '../features/status';
import { ViewDocument } from '../features/view-document';
import { isCaseUri } from '../protocol/case-uris';
import { type LogStatus, StatusNotification } from '../protocol/messages';
import { keyOfUri } from '../protocol/uris';
import { viewSpecOf } from '../protocol/views';
import type { AnalysedCase, CaseDocument } from '../sources/analysed-case';
import { describeReadError } from '../sources/bytes';
import { DocumentLog } from '../sources/document-log';
import type { LiveLog, LogEvents } from '../sources/live-log';

const DOCS_URI = pathToFileURL(join(__dirname, '..', 'docs', 'diagnostics.md')).href;
/** After an append, a hover on the new lines goes before the diagnostics of the whole log. */
const APPEND_DELAY_MS = 100;
/** Shorter work is over before a progress bar could be read. */
const PROGRESS_AFTER_MS = 700;

/** What a publisher needs of the open logs. */
export interface Audience {
  readonly connection: Connection;
  readonly isOwnClient: boolean;
  readonly settings: Promise<Settings>;
  readonly publisherOf: Map<string, Publisher>;
  caseOf(uri: string): Publisher | undefined;
  openDocumentsOf(log: AnalysedCase): CaseDocument[];
  settleCases(): void;
  refreshLenses(): void;
}

/** Tells the client about one case: its progress, its status and the diagnostics of its documents. */
export class Publisher {
  readonly source: LiveLog;
  /** By `keyOfUri`: each file that it has ever had, unless it is that file itself. One that is gone gets no case of its own. */
  readonly files = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private progress:
    { startMs: number; percent: number; reporter?: Promise<WorkDoneProgressServerReporter> } | undefined;
  private isStopped = false;
  private status: LogStatus;

  constructor(
    private readonly logs: Audience,
    readonly uri: string,
    createSource: (events: LogEvents) => LiveLog,
  ) {
    this.status = { uri, state: 'analysing' };
    this.sendStatus(this.status);
    this.source = createSource({
      progress: (fraction) => this.showProgress(fraction),
      outdated: (isVoid) => {
        if (isVoid) this.send(new Map());
        if (isVoid || this.status.state !== 'ready') this.sendStatus({ uri, state: 'analysing' });
        else this.sendStatus({ ...this.status, isAppend: true, isOutOfDate: true });
        logs.refreshLenses();
      },
      analysed: (log, isAppend) => {
        this.endProgress();
        this.sendStatus(statusOf(log, isAppend));
        if (isCaseUri(uri)) {
          for (const file of log.fileUris) this.files.add(keyOfUri(file));
          logs.settleCases();
        }
        if (!isAppend) logs.refreshLenses();
        this.publishDiagnostics(isAppend ? APPEND_DELAY_MS : 0);
      },
      failed: (error) => {
        this.endProgress();
        logs.connection.console.error(`${uri}: ${error.stack}`);
        this.sendStatus({ uri, state: 'failed', message: describeReadError(error).replace(/\.$/, '') });
        this.send(new Map());
        logs.refreshLenses();
      },
    });
  }

  /** False after a cancel or a failure. */
  get isWell(): boolean {
    return this.status.state === 'analysing' || this.status.state === 'ready';
  }

  get isAnalysing(): boolean {
    return this.status.state === 'analysing';
  }

  get isOutOfDate(): boolean {
    return this.status.state === 'ready' && this.status.isOutOfDate === true;
  }

  /** A click that comes as the analysis ends must not undo it. */
  cancel(): void {
    if (!this.isAnalysing) return;
    this.source.cancel();
    this.endProgress();
    this.sendStatus({ uri: this.uri, state: 'cancelled' });
  }

  /** Goes on after a cancel, or tries again after a failure. */
  restart(): void {
    this.sendStatus({ uri: this.uri, state: 'analysing' });
    this.source.refresh();
  }

  publishDiagnostics(delayMs = 0): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.sendDiagnostics().catch((error: Error) => this.logs.connection.console.error(`${this.uri}: ${error.stack}`));
    }, delayMs);
  }

  /** `isReplaced`: another takes over under the same URI. */
  close(isReplaced: boolean): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.endProgress();
    this.source.close();
    this.send(new Map());
    if (!isReplaced) this.sendStatus({ uri: this.uri, state: 'closed' });
  }

  private async sendDiagnostics(): Promise<void> {
    const { logs, source } = this;
    const askedSettings = logs.settings;
    const settings = await askedSettings;
    const found = await source.workOn((log) => this.diagnosticsByDocument(log, settings));
    if (found && !this.isStopped && askedSettings === logs.settings) this.send(found);
  }

  /** Each problem is listed once, under a document that the editor can open. Each view gets those that it shows. */
  private *diagnosticsByDocument(log: AnalysedCase, settings: Settings): Work<Map<string, Diagnostic[]>> {
    const found = new Map<string, Diagnostic[]>(isCaseUri(this.uri) ? [] : [[this.uri, []]]);
    const open = this.logs.openDocumentsOf(log);
    const files = open.filter((document) => !(document instanceof ViewDocument));
    for (const view of [undefined, ...open.filter((document) => document instanceof ViewDocument)]) {
      const place = ({ start, end }: Range): Location =>
        log.locationOf({ start: log.offsetAt(start), end: log.offsetAt(end) }, view ? [view, ...files] : files);
      // A member's readable view is listed in its place, so it must have the same rows.
      const isOfMember = view && isCaseUri(this.uri) && viewSpecOf(view.uri)?.filter.kind === 'readable';
      const shows = view && !isOfMember ? (offset: number) => view.shows(offset) : undefined;
      for (const diagnostic of yield* findDiagnostics(log, { settings, docsUri: DOCS_URI, shows })) {
        const { uri, range } = place(diagnostic.range);
        for (const related of diagnostic.relatedInformation ?? []) related.location = place(related.location.range);
        const isOurs = view ? uri === view.uri : this.logs.caseOf(uri) === this;
        if (isOurs) found.set(uri, [...(found.get(uri) ?? []), { ...diagnostic, range }]);
        yield;
      }
    }
    return found;
  }

  /** Also takes back what it has said of any other document. */
  private send(found: Map<string, Diagnostic[]>): void {
    const { connection, publisherOf } = this.logs;
    for (const [uri, publisher] of publisherOf) {
      if (publisher !== this || found.has(uri)) continue;
      publisherOf.delete(uri);
      void connection.sendDiagnostics({ uri, diagnostics: [] });
    }
    for (const [uri, diagnostics] of found) {
      publisherOf.set(uri, this);
      const version = uri === this.uri && this.source instanceof DocumentLog ? this.source.version : undefined;
      void connection.sendDiagnostics({ uri, diagnostics, version });
    }
  }

  private sendStatus(status: LogStatus): void {
    this.status = status;
    if (this.logs.isOwnClient) void this.logs.connection.sendNotification(StatusNotification, status);
  }

  private showProgress(fraction: number): void {
    if (this.status.state === 'cancelled' || this.isStopped) return;
    const progress = (this.progress ??= { startMs: performance.now(), percent: -1 });
    const percent = Math.floor(fraction * 100);
    if (performance.now() - progress.startMs < PROGRESS_AFTER_MS || percent === progress.percent) return;
    progress.percent = percent;
    this.sendStatus({ uri: this.uri, state: 'analysing', percent });
    progress.reporter ??= this.logs.connection.window.createWorkDoneProgress().then((reporter) => {
      reporter.begin('Analysing the API server log', percent, undefined, true);
      reporter.token.onCancellationRequested(() => this.cancel());
      return reporter;
    });
    progress.reporter.then((reporter) => reporter.report(percent, `${percent}%`)).catch(() => {});
  }

  private endProgress(): void {
    this.progress?.reporter?.then((reporter) => reporter.done()).catch(() => {});
    this.progress = undefined;
  }
}
