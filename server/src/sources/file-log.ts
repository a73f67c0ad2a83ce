import { unwatchFile, watchFile } from 'node:fs';
import type { LogText } from './analysed-log';
import type { LogFeed } from './feed';
import { FileReading } from './file-reading';
import { LiveLog, type LogEvents } from './live-log';
import type { Pace } from './pace';

/** Polling works on network mounts and across rotation, where change events do not. */
const POLL_MS = 500;

/** A log that is streamed from disk and followed as it grows, is truncated or is rotated. */
export class FileLog extends LiveLog {
  private reading: FileReading | undefined;
  private isReading = false;
  private isClosed = false;

  constructor(
    private readonly path: string,
    events: LogEvents = {},
  ) {
    super(events);
    watchFile(path, { interval: POLL_MS }, this.onChange);
    this.refresh();
  }

  protected get text(): LogText {
    if (!this.reading) throw new Error(`${this.path} is not open`);
    return this.reading.text;
  }

  override close(): void {
    super.close();
    unwatchFile(this.path, this.onChange);
    this.isClosed = true;
    if (!this.isReading) this.release();
  }

  protected async catchUp(pace: Pace): Promise<LogFeed> {
    this.isReading = true;
    try {
      await pace.pause();
      if (this.reading && !this.reading.canGoOn()) this.release();
      const reading = (this.reading ??= new FileReading(this.path));
      await reading.readToEnd(pace, (fraction) => this.events.progress?.(fraction));
      return reading.feed;
    } finally {
      this.isReading = false;
      if (this.isClosed) this.release();
    }
  }

  private release(): void {
    this.reading?.close();
    this.reading = undefined;
  }

  private readonly onChange = (): void => this.refreshWhenFree();
}
