import { inputsOfCase } from '../protocol/case-uris';
import { AnalysedCase } from './analysed-case';
import { CaseFiles } from './case-files';
import { LiveLog, type LogEvents, type Reading } from './live-log';
import { type OpenCase, openCase } from './open-case';
import { Pace, restUntil } from './pace';

/** Polling works on network mounts and across rotation, where change events do not. */
const POLL_MS = 1000;
/** Reading a case again resets its overview, so logs that keep growing are read no more often than this. */
const MIN_REST_MS = 20_000;

/**
 * The logs in some folders, archives and files. It is read anew at once when one is rewritten or gone. When something
 * is only added, the old result holds, marked as out of date, until reading again is due.
 */
export class CaseLog extends LiveLog {
  private opened: OpenCase | undefined;
  /** As they were just before they were read. Undefined during the reading. */
  private files: CaseFiles | undefined;
  private poll: NodeJS.Timeout | undefined;
  private isOutgrown = false;
  private rereadAtMs = 0;

  constructor(
    private readonly uri: string,
    events: LogEvents = {},
  ) {
    super(events);
    this.refresh();
  }

  /** No answer may come from text that has been rewritten since the last poll. */
  override analysis(): Promise<AnalysedCase | undefined> {
    if (this.files?.changeOfRead() === 'rewritten') this.readRewritten();
    return super.analysis();
  }

  override refresh(): void {
    this.files = undefined;
    super.refresh();
  }

  protected async catchUp(pace: Pace, signal: AbortSignal): Promise<Reading<AnalysedCase>> {
    this.release();
    const { uri } = this;
    const startMs = performance.now();
    const onProgress = (fraction: number): void => this.events.progress?.(fraction);
    const files = await CaseFiles.list(inputsOfCase(uri), pace);
    try {
      const opened = (this.opened = await openCase(inputsOfCase(uri), { signal, keepsText: true, onProgress }));
      files.markRead(opened.logs.map(({ path }) => path));
      return {
        feed: opened,
        *analyse() {
          yield;
          return new AnalysedCase(uri, opened.texts, opened.diagnosis);
        },
      };
    } finally {
      this.rereadAtMs = Math.max(restUntil(startMs), this.isOutgrown ? performance.now() + MIN_REST_MS : 0);
      this.isOutgrown = false;
      // A case that could not be read is watched too: its archive may still be on its way.
      if (!signal.aborted) this.watch((this.files = files), POLL_MS);
    }
  }

  protected override release(): void {
    clearTimeout(this.poll);
    this.files = undefined;
    this.opened?.close();
    this.opened = undefined;
  }

  private watch(files: CaseFiles, delayMs: number): void {
    this.poll = setTimeout(() => void this.compare(files), delayMs).unref();
  }

  private async compare(files: CaseFiles): Promise<void> {
    const startMs = performance.now();
    const now = await CaseFiles.list(inputsOfCase(this.uri), new Pace()).catch(() => undefined);
    if (files !== this.files) return;
    const change = files.changeOfRead() ?? (now && files.differsFrom(now) ? 'added' : undefined);
    if (change === 'rewritten') return this.readRewritten();
    if (change && !this.isOutgrown) this.events.outdated?.(false);
    this.isOutgrown ||= change !== undefined;
    if (this.isOutgrown && performance.now() >= this.rereadAtMs) return this.refresh();
    this.watch(files, Math.max(POLL_MS, restUntil(startMs) - performance.now()));
  }

  private readRewritten(): void {
    this.events.outdated?.(true);
    this.refresh();
  }
}
