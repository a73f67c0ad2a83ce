import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { AnalysedCase } from './analysed-case';
import { FileReading } from './file-reading';
import { LiveLog, type LogEvents, type Reading } from './live-log';
import type { Pace } from './pace';

/** Polling works on network mounts and across rotation, where change events do not. */
const POLL_MS = 500;

/** A log that is streamed from disk and followed as it grows, is truncated or is rotated. */
export class FileLog extends LiveLog {
  private reading: FileReading | undefined;
  private readonly poll: NodeJS.Timeout;
  /** The file as it was just before the last pass. fs.watchFile takes its own first look later, and can miss a change. */
  private lastLook = '';

  constructor(
    private readonly path: string,
    events: LogEvents = {},
    private readonly uri = pathToFileURL(path).href,
  ) {
    super(events);
    this.poll = setInterval(() => {
      if (performance.now() >= this.restUntilMs && this.look() !== this.lastLook) this.refreshWhenFree();
    }, POLL_MS);
    this.refresh();
  }

  override close(): void {
    clearInterval(this.poll);
    super.close();
  }

  protected async catchUp(pace: Pace): Promise<Reading<AnalysedCase>> {
    this.lastLook = this.look();
    if (this.reading && this.reading.fate() !== 'same') this.release();
    const { path, uri } = this;
    const reading = (this.reading ??= new FileReading(path));
    await reading.readToEnd(pace, (fraction) => this.events.progress?.(fraction));
    const { feed, text, isCompressed } = reading;
    return {
      feed,
      *analyse() {
        return new AnalysedCase(uri, [{ path, text, isOnDisk: !isCompressed }], yield* feed.diagnose());
      },
    };
  }

  protected override release(): void {
    this.reading?.close();
    this.reading = undefined;
  }

  private look(): string {
    try {
      const { ino, size, ctimeMs } = statSync(this.path);
      return `${ino} ${size} ${ctimeMs}`;
    } catch (error) {
      return (error as Error).message;
    }
  }
}
