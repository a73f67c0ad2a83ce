import type { Diagnosis } from '../diagnosis/diagnose';
import { inputsOfCase } from '../protocol/case-uris';
import { AnalysedCase } from './analysed-case';
import { type Feed, LiveLog, type LogEvents } from './live-log';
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

  override close(): void {
    super.close();
    this.release();
  }

  protected withText(diagnosis: Diagnosis): AnalysedCase {
    return new AnalysedCase(this.uri, this.opened?.texts ?? [], diagnosis);
  }

  protected async catchUp(pace: Pace, signal: AbortSignal): Promise<Feed> {
    this.release();
    await pace.pause();
    const onProgress = (fraction: number): void => this.events.progress?.(fraction);
    const { diagnosis } = (this.opened = await openCase(inputsOfCase(this.uri), {
      signal,
      keepsText: true,
      onProgress,
    }));
    return {
      *diagnose() {
        yield;
        return diagnosis;
      },
    };
  }

  private release(): void {
    this.opened?.close();
    this.opened = undefined;
  }
}
