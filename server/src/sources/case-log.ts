import type { Diagnosis } from '../diagnosis/diagnose';
import { inputsOfCase } from '../protocol/case-uris';
import { AnalysedCase } from './analysed-case';
import { type Bundle, bundleOfFile, isBundle, openBundle } from './bundle/bundle';
import { diagnoseBundle, joinBundles, readBundle } from './bundle/read';
import type { LogFile } from './input';
import { KeptText } from './kept-text';
import { type Feed, LiveLog, type LogEvents } from './live-log';
import type { Pace } from './pace';

/** Of the progress shown, for finding and unpacking the logs. The rest is for reading them. */
const SEARCH_SHARE = 0.3;

/** The logs in some folders, archives and files, as they were when they were read. A `refresh` reads them anew. */
export class CaseLog extends LiveLog {
  /** In the order in which they were read. */
  private readonly kept = new Map<LogFile, KeptText>();
  private readonly bundles: Bundle[] = [];
  private isReading = false;
  private isClosed = false;

  constructor(
    private readonly uri: string,
    events: LogEvents = {},
  ) {
    super(events);
    this.refresh();
  }

  override close(): void {
    super.close();
    this.isClosed = true;
    if (!this.isReading) this.release();
  }

  protected withText(diagnosis: Diagnosis): AnalysedCase {
    // An archive can hold two members of one name.
    const unplaced = [...this.kept.values()];
    const kept = diagnosis.theCase.index.files.map(({ path }) => {
      const at = unplaced.findIndex((text) => text.path === path);
      if (at < 0) throw new Error(`${path} could not be read to its end`);
      return unplaced.splice(at, 1)[0];
    });
    return new AnalysedCase(this.uri, kept, diagnosis);
  }

  protected async catchUp(pace: Pace, signal: AbortSignal): Promise<Feed> {
    this.isReading = true;
    try {
      this.release();
      await pace.pause();
      const read = await readBundle(await this.findLogs(signal), {
        signal,
        text: (file, chunk) => pace.run(this.keep(file).add(chunk)),
        pause: () => (pace.isDue ? pace.pause() : undefined),
        onProgress: (fraction) => this.events.progress?.(SEARCH_SHARE + (1 - SEARCH_SHARE) * fraction),
      });
      return { diagnose: () => diagnoseBundle(read) };
    } catch (error) {
      this.release();
      throw error;
    } finally {
      this.isReading = false;
      if (this.isClosed) this.release();
    }
  }

  private async findLogs(signal: AbortSignal): Promise<Bundle> {
    const inputs = inputsOfCase(this.uri);
    for (const [at, input] of inputs.entries()) {
      const onProgress = ({ fraction = 0 }): void =>
        this.events.progress?.((SEARCH_SHARE * (at + fraction)) / inputs.length);
      this.bundles.push(
        (await isBundle(input)) ? await openBundle(input, { signal, onProgress }) : bundleOfFile(input),
      );
    }
    return joinBundles(this.bundles);
  }

  private keep(file: LogFile): KeptText {
    const text = this.kept.get(file) ?? new KeptText(file);
    this.kept.set(file, text);
    return text;
  }

  private release(): void {
    for (const open of [...this.kept.values(), ...this.bundles.splice(0)]) open.close();
    this.kept.clear();
  }
}
