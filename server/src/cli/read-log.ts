import { countOf } from '../common/words';
import { finish, type Work } from '../common/work';
import { diagnose, type Diagnosis } from '../diagnosis/diagnose';
import { isRecognized } from '../diagnosis/refusal';
import type { IndexOptions } from '../index/log-index';
import { BundleRefusal } from '../sources/bundle/limits';
import { describeReadError, isReadError } from '../sources/bytes';
import type { LogFeed } from '../sources/feed';
import { type LogFile, readInput } from '../sources/input';
import { readCase } from '../sources/read-case';
import { ProgressLine, refuse, warn } from './output';

/** Reads one input to its end. If it gives no result, says why and returns undefined. */
export async function readLog(
  path: string,
  feed: LogFeed,
  afterChunk?: (progress: ProgressLine, isRecognized: boolean) => Promise<void> | undefined,
): Promise<Diagnosis | undefined> {
  const progress = new ProgressLine(path);
  feed.beginFile({ path });
  try {
    for await (const chunk of readInput(
      path,
      (fraction) => progress.show(fraction),
      () => feed.noteTruncation(),
    )) {
      feed.push(chunk);
      await afterChunk?.(progress, isRecognized(feed.index));
    }
    const diagnosis = diagnosisOrRefusal(feed.diagnose());
    progress.clear();
    return diagnosis;
  } catch (error) {
    if (!isReadError(error)) throw error;
    progress.clear();
    refuse(path, describeReadError(error));
    return undefined;
  }
}

/** Throws a `BundleRefusal` if the case is not one to report on. */
export function diagnosisOrRefusal(work: Work<Diagnosis>): Diagnosis {
  const diagnosis = finish(work);
  if (diagnosis.refusal) throw new BundleRefusal(diagnosis.refusal.reason);
  return diagnosis;
}

/** Reads files as one case. A log that gives no result is left out, with the reason. */
export async function readTogether(files: LogFile[], index: IndexOptions): Promise<Diagnosis | undefined> {
  const progress = new ProgressLine(countOf(files.length, 'file'));
  let filesRead = 0;
  const logs = await readCase(files, {
    index,
    progress: (_, fraction) => {
      progress.show((filesRead + fraction) / files.length);
      if (fraction === 1) filesRead++;
    },
    copy: ({ path }) => warn(path, 'a copy of text that is read already; it counts once'),
    unreadable: ({ path }, error) => refuse(path, describeReadError(error)),
  });
  progress.clear();
  const apiservers = logs.filter((log) => {
    const refusal = isRecognized(log) ? undefined : finish(diagnose([log])).refusal?.reason;
    if (refusal) for (const { path } of log.files) refuse(path, refusal);
    return !refusal;
  });
  return apiservers.length === 0 ? undefined : finish(diagnose(apiservers));
}
