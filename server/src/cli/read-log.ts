import type { Summary } from '../analysis/summary';
import { finish } from '../analysis/work';
import { isApiserverLog, namesOtherComponent } from '../protocol/recognize';
import { describeReadError } from '../sources/bytes';
import type { LogFeed } from '../sources/feed';
import { readInput } from '../sources/input';
import { ProgressLine, refuse } from './output';

/** Longer than anything that a log is recognised by, so that none is missed for lying across two chunks. */
const OVERLAP_CHARS = 2500;

/** Another component's klog parses just as well, and must not be called a healthy apiserver. */
class Recognizer {
  isRecognized = false;
  private namesOther = false;
  private tail = '';

  push(chunk: string): void {
    if (this.isRecognized) return;
    const text = this.tail + chunk;
    this.namesOther ||= namesOtherComponent(text);
    this.isRecognized = isApiserverLog(text, this.namesOther);
    this.tail = text.slice(-OVERLAP_CHARS);
  }

  /** Why nothing can be reported of the log, if that is so. */
  objection({ context, findings, notices }: Summary): string | undefined {
    if (context.counts.records === 0) {
      const limit = notices.find((notice) => notice.code === 'record-too-long' || notice.code === 'nesting-too-deep');
      return `no apiserver record found${limit ? `: ${limit.message}` : this.tail === '' ? ': the input is empty' : ''}`;
    }
    const isKnown = this.isRecognized || (!this.namesOther && findings.some((finding) => finding.severity !== 'info'));
    return isKnown ? undefined : "no apiserver record found: it looks like another component's log";
  }
}

/** Reads one input to its end. If it gives no result, says why and returns undefined. */
export async function readLog(
  path: string,
  feed: LogFeed,
  afterChunk?: (progress: ProgressLine, isRecognized: boolean) => Promise<void> | undefined,
): Promise<Summary | undefined> {
  const recognizer = new Recognizer();
  const progress = new ProgressLine(path);
  const take = (chunk: string): Promise<void> | undefined => {
    recognizer.push(chunk);
    feed.push(chunk);
    return afterChunk?.(progress, recognizer.isRecognized);
  };
  try {
    await readInput(path, take, (fraction) => progress.show(fraction));
  } catch (error) {
    if (!(error instanceof Error && 'code' in error)) throw error;
    progress.clear();
    refuse(path, describeReadError(error));
    return undefined;
  }
  const summary = finish(feed.settle());
  progress.clear();
  const objection = recognizer.objection(summary);
  if (objection) refuse(path, objection);
  return objection ? undefined : summary;
}
