import type { Work } from '../common/work';
import type { AnalysedCase } from './analysed-case';
import type { ParsedLog } from './analysed-log';
import { Pace, restUntil } from './pace';

export interface LogEvents<Log = AnalysedCase> {
  /** `fraction` of the text is read, from 0 to 1. */
  progress?(fraction: number): void;
  analysed?(log: Log, isAppend: boolean): void;
  /** Its files have changed. `isVoid`: what was read is no longer there, and is being read anew. */
  outdated?(isVoid: boolean): void;
  failed?(error: Error): void;
}

/** The text that has been read so far. */
export interface Reading<Log> {
  /** The same object for as long as the text only grows. */
  feed: object;
  analyse(): Work<Log>;
}

/** A log whose text can grow or be replaced, with an analysis that keeps up. Only one pass runs at a time. */
export abstract class LiveLog<Log extends ParsedLog = AnalysedCase> {
  /** Counts how often the text was read from its start. An offset means the same for as long as this stands still. */
  generation = 0;
  private current: Promise<Log | undefined> = Promise.resolve(undefined);
  private abort = new AbortController();
  private isRunning = false;
  private isOutdated = false;
  private isClosed = false;
  private lastFeed: object | undefined;
  private latest: Log | undefined;
  /** Before this, a change that nobody waits for should be left for later. */
  protected restUntilMs = 0;
  private rest: NodeJS.Timeout | undefined;
  private holds = 0;
  private hasDeferredRefresh = false;

  constructor(protected readonly events: LogEvents<Log>) {}

  /** The analysis of the text as it is now. Undefined if that was cancelled or has failed. */
  async analysis(): Promise<Log | undefined> {
    if (this.rest) this.refresh();
    for (;;) {
      const { current } = this;
      const log = await current;
      if (current === this.current) return log;
    }
  }

  /** Does long work on the analysis in slices, and starts over if the text changes meanwhile. `check` can throw to end it. */
  async workOn<Result>(respond: (log: Log) => Work<Result>, check?: () => void): Promise<Result | null> {
    const pace = new Pace();
    for (let log = await this.analysis(); log; log = await this.analysis()) {
      // Puts off `refreshWhenFree`, so that work on a growing file can end.
      this.holds++;
      try {
        const work = respond(log);
        do {
          const step = work.next();
          if (step.done) return step.value;
          if (!pace.isDue) continue;
          await pace.pause();
          check?.();
        } while (log === this.latest);
      } finally {
        if (--this.holds === 0 && this.hasDeferredRefresh) this.refreshWhenFree();
      }
    }
    return null;
  }

  /** Stops the pass under way. The next `refresh` goes on from there. */
  cancel(): void {
    this.abort.abort();
  }

  close(): void {
    this.endRest();
    this.isClosed = true;
    this.latest = undefined;
    this.current = Promise.resolve(undefined);
    this.cancel();
    if (!this.isRunning) this.release();
  }

  /** Brings the analysis up to date with the text. */
  refresh(): void {
    if (this.isClosed) return;
    this.endRest();
    this.isOutdated = true;
    this.latest = undefined;
    if (this.abort.signal.aborted) this.abort = new AbortController();
    if (this.isRunning) return;
    this.isRunning = true;
    this.current = this.run();
  }

  /** For a change that is known at once. Whoever asks meanwhile cuts the rest short, and so gets no stale answer. */
  protected refreshAfterRest(): void {
    const restMs = this.restUntilMs - performance.now();
    if (restMs <= 0 || this.isRunning) return this.refresh();
    this.latest = undefined;
    this.rest ??= setTimeout(() => this.refresh(), restMs);
  }

  /** For a change that nobody waits for. A busy file must not keep its own analysis from ending, nor undo a cancel. */
  protected refreshWhenFree(): void {
    this.hasDeferredRefresh = this.holds > 0 || this.isRunning;
    if (!this.hasDeferredRefresh && !this.abort.signal.aborted) this.refresh();
  }

  /** Reads all text that is new, or all text again if the old has changed. */
  protected abstract catchUp(pace: Pace, signal: AbortSignal): Promise<Reading<Log>>;

  /** Gives back the files that it holds open. No pass is running then. */
  protected release(): void {}

  private endRest(): void {
    clearTimeout(this.rest);
    this.rest = undefined;
  }

  private async run(): Promise<Log | undefined> {
    let log: Log | undefined;
    let reading: Reading<Log> | undefined;
    while (this.isOutdated) {
      this.isOutdated = false;
      const { signal } = this.abort;
      const pace = new Pace(signal);
      log = undefined;
      try {
        await pace.pause();
        reading = await this.catchUp(pace, signal);
        if (this.isOutdated) continue;
        const startMs = performance.now();
        log = await pace.run(reading.analyse());
        // The first append is shown at once.
        if (this.lastFeed) this.restUntilMs = restUntil(startMs);
      } catch (error) {
        if (!signal.aborted) this.events.failed?.(error as Error);
      }
      if (this.abort.signal.aborted) this.isOutdated = false;
    }
    this.isRunning = false;
    if (this.isClosed) this.release();
    if (this.abort.signal.aborted) return undefined;
    this.latest = log;
    if (log) {
      const isAppend = reading?.feed === this.lastFeed;
      this.lastFeed = reading?.feed;
      if (!isAppend) this.generation++;
      this.events.analysed?.(log, isAppend);
    }
    // Those who waited for this pass get their turn first.
    if (this.hasDeferredRefresh) setImmediate(() => this.refreshWhenFree());
    return log;
  }
}
