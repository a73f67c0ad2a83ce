import { TextDocument, type TextDocumentContentChangeEvent } from 'vscode-languageserver-textdocument';
import type { LogText } from './analysed-log';
import { CHUNK_SIZE, LogFeed } from './feed';
import { LiveLog, type LogEvents } from './live-log';
import type { Pace } from './pace';

/** A log that is open in the editor. An append is parsed on its own; any other edit starts the analysis over. */
export class DocumentLog extends LiveLog {
  protected readonly text: LogText;
  private feed = new LogFeed({ forEditor: true });

  constructor(
    readonly document: TextDocument,
    events: LogEvents = {},
  ) {
    super(events);
    this.text = textOf(document);
    this.refresh();
  }

  update(changes: TextDocumentContentChangeEvent[], version: number): void {
    const { document } = this;
    const before = document.getText();
    let firstChange = before.length;
    for (const change of changes) {
      firstChange = Math.min(firstChange, 'range' in change ? document.offsetAt(change.range.start) : 0);
      TextDocument.update(document, [change], version);
    }
    // An editor may send an append as a replacement of the unfinished last line, or of everything.
    const read = this.feed.length;
    if (firstChange < read && before.slice(firstChange, read) !== document.getText().slice(firstChange, read)) {
      this.feed = new LogFeed({ forEditor: true });
    }
    this.refresh();
  }

  protected async catchUp(pace: Pace): Promise<LogFeed> {
    // The feed and the text can both be replaced during a pause.
    await pace.pause();
    while (this.feed.length < this.text.length) {
      this.feed.push(this.text.slice(this.feed.length, this.feed.length + CHUNK_SIZE));
      if (!pace.isDue) continue;
      this.events.progress?.(this.feed.length / this.text.length);
      await pace.pause();
    }
    return this.feed;
  }
}

function textOf(document: TextDocument): LogText {
  return {
    get length() {
      return document.getText().length;
    },
    slice: (start, end) => document.getText().slice(start, end),
    positionAt: (offset) => document.positionAt(offset),
    offsetAt: (position) => document.offsetAt(position),
  };
}
