// The one way from files, folders, archives and pipes to a diagnosis.
import { countOf } from '../common/words';
import { diagnose, type Diagnosis } from '../diagnosis/diagnose';
import { type Bundle, findLogs } from './bundle/bundle';
import { describePassedOver, describeUnreadable, findBundleNotices } from './bundle/notices';
import type { PassedOver } from './bundle/search';
import { describeReadError, InputError } from './bytes';
import type { LogFile } from './input';
import { KeptText } from './kept-text';
import { Pace } from './pace';
import { readLogs, type ReadOptions } from './read-logs';

/** Of the progress, for unpacking archives. The rest is for reading the logs. */
const UNPACKING_SHARE = 0.3;

export interface OpenOptions extends Pick<ReadOptions, 'index' | 'signal' | 'onLog' | 'onProgress'> {
  /** Keep each file's text readable, for a front that shows it. */
  keepsText?: boolean;
  /** Gives the files to read in place of those that were found, such as redacted copies. */
  prepare?(found: Bundle): Promise<Bundle>;
  /** For how long it works before it lets other events in. */
  sliceMs?: number;
  /** Reading waits for what it returns. */
  afterChunk?(): Promise<void> | undefined;
}

export interface OpenCase {
  diagnosis: Diagnosis;
  /** One for each of the index's files. */
  logs: LogFile[];
  /** The same, with `keepsText`. */
  texts: KeptText[];
  passedOver: PassedOver[];
  /** Closes the files, and removes any temporary copies. */
  close(): void;
}

/**
 * Reads the inputs as one case, and lets other events in meanwhile. Rejects with an `InputError` if there is nothing
 * to report on, and with the signal's reason when aborted; nothing is then left open.
 */
export async function openCase(inputs: readonly string[], options: OpenOptions = {}): Promise<OpenCase> {
  const { signal, onProgress } = options;
  const pace = new Pace(signal, options.sliceMs);
  const kept = new Map<LogFile, KeptText>();
  const keep = (file: LogFile): KeptText => kept.get(file) ?? kept.set(file, new KeptText(file)).get(file)!;
  let done = 0;
  let bundle = await findLogs(inputs, {
    signal,
    onProgress: (fraction) => onProgress?.((done = UNPACKING_SHARE * fraction)),
  });
  const close = (): void => [...kept.values(), bundle].forEach((held) => held.close());
  try {
    bundle = (await options.prepare?.(bundle)) ?? bundle;
    const passedOver = [...bundle.passedOver];
    const logs = await readLogs(bundle.logs, {
      ...options,
      onProgress: (fraction) => onProgress?.(done + (1 - done) * fraction),
      onText: options.keepsText ? (file, chunk) => pace.run(keep(file).add(chunk)) : undefined,
      pause: () => options.afterChunk?.() ?? (pace.isDue ? pace.pause() : undefined),
      onCopy: ({ path }) => passedOver.push({ path, reason: 'copy' }),
      onError: ({ path, isNamed }, error) =>
        passedOver.push({ path, isNamed, reason: 'unreadable', why: describeReadError(error), isLost: true }),
    });
    const found = { ...bundle, passedOver };
    const indexes = logs.map(({ index }) => index);
    const hasRecords = indexes.some(({ files }) => files.some(({ records }) => records > 0));
    if (!hasRecords && (passedOver.length > 0 || !bundle.isOneFile)) throw new InputError(describeNoLog(found));
    const diagnosis = await pace.run(diagnose(indexes, (theCase) => findBundleNotices(theCase, found)));
    signal?.throwIfAborted();
    if (diagnosis.refusal) throw new InputError(diagnosis.refusal.reason);
    const files = logs.flatMap((log) => log.files);
    return { diagnosis, logs: files, texts: options.keepsText ? files.map(keep) : [], passedOver, close };
  } catch (error) {
    close();
    throw error;
  }
}

function describeNoLog(found: Bundle): string {
  const { passedOver, fileCount, isOneFile } = found;
  if ((isOneFile || fileCount === 0) && passedOver[0]?.why) return passedOver[0].why;
  const none = `no apiserver, audit or etcd log found among its ${countOf(fileCount, 'file')}.`;
  return [none, describeUnreadable(passedOver), describePassedOver(found)].filter(Boolean).join(' ');
}
