// `report --follow`: prints when an episode begins, worsens and ends, and the verdict when the input or the user ends the run.
import { setTimeout } from 'node:timers/promises';
import { finish } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import { describeReadError, isReadError } from '../sources/bytes';
import type { LogFeed } from '../sources/feed';
import { FileReading } from '../sources/file-reading';
import { STANDARD_INPUT } from '../sources/input';
import { Pace, restUntil } from '../sources/pace';
import { type FollowOptions, EpisodePrinter } from './episode-printer';
import { openOrRefuse } from './open';
import { goOnWithoutReader, refuse, warn } from './output';

const TICK_MS = 500;

export async function follow(path: string, options: FollowOptions): Promise<void> {
  const stopped = new Promise<void>((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  // The gate's answer is about the whole input, whoever still reads the output.
  if (options.failOn) goOnWithoutReader();
  await (path === STANDARD_INPUT ? followPipe(options, stopped) : followFile(path, options, stopped));
  process.stdin.destroy();
}

async function followPipe(options: FollowOptions, stopped: Promise<void>): Promise<void> {
  let log: FollowedLog | undefined;
  const onLog = (feed: LogFeed): unknown => (log = new FollowedLog(feed, new EpisodePrinter(STANDARD_INPUT, options)));
  const timer = setInterval(() => log?.printChanges(), TICK_MS);
  const diagnosis = await Promise.race([
    openOrRefuse([STANDARD_INPUT], { onLog }).then((opened) => opened?.diagnosis),
    stopped.then(() => log?.diagnose()),
  ]);
  clearInterval(timer);
  if (diagnosis) await log?.printer.finish(diagnosis);
}

async function followFile(path: string, options: FollowOptions, stopped: Promise<void>): Promise<void> {
  let current: FollowedFile | undefined;
  /** Its writer goes on with it until it opens the new one, which nothing announces. */
  let renamed: FollowedFile | undefined;
  let trouble = '';
  let isStopped = false;
  void stopped.then(() => (isStopped = true));
  for (let [isFirstLook, isLastLook] = [true, false]; !isLastLook; isFirstLook = false) {
    isLastLook = isStopped;
    try {
      const fate = current?.reading.fate() ?? 'renamed';
      if (fate !== 'same') {
        const next = new FollowedFile(new FileReading(path), new EpisodePrinter(path, options));
        if (current && current.reading.feed.length > 0) warn(path, 'truncated or replaced; reading it from the start');
        await renamed?.end(true);
        if (fate === 'renamed') await current?.printAll(true);
        else await current?.end(false);
        [renamed, current] = [fate === 'renamed' ? current : undefined, next];
      }
      await renamed?.look();
      await current?.look();
      trouble = '';
    } catch (error) {
      if (!isReadError(error)) throw error;
      if (!current || isFirstLook) return refuse(path, describeReadError(error));
      // During rotation the file is gone for a moment.
      if (trouble !== error.message) warn(path, `${describeReadError(error)}; waiting for it`);
      trouble = error.message;
      await current.look().catch(() => {});
    }
    if (!isLastLook) await setTimeout(TICK_MS);
  }
  await renamed?.end(true);
  await current?.printer.finish(current.diagnose());
  current?.reading.close();
}

class FollowedLog {
  private latest: { diagnosis: Diagnosis; length: number } | undefined;
  private restUntilMs = 0;

  constructor(
    private readonly feed: LogFeed,
    readonly printer: EpisodePrinter,
  ) {}

  printChanges(): void {
    if (this.latest?.length === this.feed.length || performance.now() >= this.restUntilMs)
      this.printer.printChanges(this.diagnose());
  }

  diagnose(): Diagnosis {
    const { length } = this.feed;
    if (this.latest?.length === length) return this.latest.diagnosis;
    const startMs = performance.now();
    this.latest = { diagnosis: finish(this.feed.diagnose()), length };
    this.restUntilMs = restUntil(startMs);
    return this.latest.diagnosis;
  }
}

class FollowedFile extends FollowedLog {
  constructor(
    readonly reading: FileReading,
    printer: EpisodePrinter,
  ) {
    super(reading.feed, printer);
  }

  async look(): Promise<void> {
    await this.reading.readToEnd(new Pace(), () => {});
    this.printChanges();
  }

  /** With the notices that waited for more text. A file that was rewritten has nothing more of this log to read. */
  async printAll(readsOn: boolean): Promise<void> {
    if (readsOn) await this.look();
    this.printer.printChanges(this.diagnose(), true);
  }

  async end(readsOn: boolean): Promise<void> {
    await this.printAll(readsOn);
    this.reading.close();
  }
}
