import type { TextDocumentContentChangeEvent } from 'vscode-languageserver-textdocument';
import { Case } from '../case/case';
import type { Work } from '../common/work';
import { AnalysedCase } from './analysed-case';
import { ParsedLog } from './analysed-log';
import { DocumentText } from './document-text';
import { CHUNK_SIZE, LogFeed } from './feed';
import { LiveLog, type LogEvents, type Reading } from './live-log';
import type { Pace } from './pace';

/** The text of an open document. An append is parsed on its own; any other edit starts over. */
export abstract class OpenDocument<Log extends ParsedLog = ParsedLog> extends LiveLog<Log> {
  readonly text: DocumentText;
  /** Since it was opened. */
  hasChanged = false;
  private feed = new LogFeed({ forEditor: true });

  constructor(
    text: string,
    public version: number,
    events: LogEvents<Log> = {},
    readonly uri = '',
  ) {
    super(events);
    this.text = new DocumentText(text);
    this.refresh();
  }

  update(changes: TextDocumentContentChangeEvent[], version: number): void {
    for (const change of changes) {
      if (!this.text.update(change, this.feed.length)) this.feed = new LogFeed({ forEditor: true });
    }
    this.version = version;
    this.hasChanged = true;
    this.refreshAfterRest();
  }

  protected abstract analyse(feed: LogFeed): Work<Log>;

  protected async catchUp(pace: Pace): Promise<Reading<Log>> {
    // The feed and the text can both be replaced during a pause.
    while (this.feed.length < this.text.length) {
      this.feed.push(this.text.slice(this.feed.length, this.feed.length + CHUNK_SIZE));
      // This finds the line ends bit by bit, which the first request would otherwise do for all the text at once.
      this.text.positionAt(this.feed.length);
      if (!pace.isDue) continue;
      this.events.progress?.(this.feed.length / this.text.length);
      await pace.pause();
    }
    const { feed } = this;
    return { feed, analyse: () => this.analyse(feed) };
  }
}

/** A document that is a case by itself. */
export class DocumentLog extends OpenDocument<AnalysedCase> {
  protected *analyse(feed: LogFeed): Work<AnalysedCase> {
    const { uri, text } = this;
    return new AnalysedCase(uri, [{ path: uri, text, isOnDisk: true }], yield* feed.diagnose());
  }
}

/** A document that shows part of a case. It is parsed for its folds, colours and outline, and only the case is diagnosed. */
export class MemberDocument extends OpenDocument {
  protected *analyse(feed: LogFeed): Work<ParsedLog> {
    return new ParsedLog(this.text, yield* Case.of([feed.endForNow()]));
  }
}
