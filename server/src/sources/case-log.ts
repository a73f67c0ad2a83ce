import { inputsOfCase } from '../protocol/case-uris';
import { AnalysedCase } from './analysed-case';
import { LiveLog, type LogEvents, type Reading } from './live-log';
import { type OpenCase, openCase } from './open-case';
import type { Pace } from './pace';

/** The logs in some folders, archives and files, as they were when they were read. A `refresh` reads them anew. */
export class CaseLog extends LiveLog {
  private opened: OpenCase | undefined;

  constructor(
    private readonly uri: string,
    events: LogEvents = {},
  ) {
    super(events);
    this.refresh();
  }

  protected async catchUp(_: Pace, signal: AbortSignal): Promise<Reading<AnalysedCase>> {
    this.release();
    const { uri } = this;
    const onProgress = (fraction: number): void => this.events.progress?.(fraction);
    const opened = (this.opened = await openCase(inputsOfCase(uri), { signal, keepsText: true, onProgress }));
    return {
      feed: opened,
      *analyse() {
        yield;
        return new AnalysedCase(uri, opened.texts, opened.diagnosis);
      },
    };
  }

  protected override release(): void {
    this.opened?.close();
    this.opened = undefined;
  }
}
