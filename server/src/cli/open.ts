// From the names on the command line to cases, with the reason on standard error for each that gives none.
import { constants } from 'node:os';
import { listOf } from '../common/words';
import { isBundle } from '../sources/bundle/bundle';
import { isCompanionLog } from '../sources/bundle/content';
import { headOfFile } from '../sources/bundle/head';
import { describeReadError, isReadError } from '../sources/bytes';
import { isPipe } from '../sources/input';
import { type OpenCase, openCase, type OpenOptions } from '../sources/open-case';
import { clearProgress, ProgressLine, refuse, warn } from './output';

const MOST_NAMED_INPUTS = 3;
/** Nothing but Ctrl+C waits for its turn. */
const SLICE_MS = 100;

export function nameOfCase(inputs: string[]): string {
  return listOf(inputs, MOST_NAMED_INPUTS);
}

/** The inputs of each case. They are one case if at most one of them can be an apiserver's log. */
export async function casesOf(inputs: string[], together = false): Promise<string[][]> {
  // A pipe cannot be looked into before it is read.
  const isCompanion = async (path: string): Promise<boolean> =>
    !isPipe(path) && !(await isBundle(path)) && isCompanionLog(await headOfFile(path), path);
  let apiservers = 0;
  for (const input of together || inputs.length === 1 ? [] : inputs)
    if (!(await isCompanion(input).catch(() => false)) && ++apiservers > 1) return inputs.map((each) => [each]);
  return [inputs];
}

/** Temporary copies stay until the process ends, unless the case is closed. */
export async function openOrRefuse(inputs: string[], options: OpenOptions = {}): Promise<OpenCase | undefined> {
  exitOnSignals();
  const progress = new ProgressLine(nameOfCase(inputs));
  const opened = await attempt(nameOfCase(inputs), () =>
    openCase(inputs, { sliceMs: SLICE_MS, onProgress: (fraction) => progress.show(fraction), ...options }).finally(
      clearProgress,
    ),
  );
  for (const { path, why, isNamed, isSpare } of opened?.passedOver ?? [])
    if (isNamed && why) (isSpare ? warn : refuse)(path, why);
  return opened;
}

/** Undefined if `path` is at fault, after saying so. */
export async function attempt<Result>(path: string, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!isReadError(error)) throw error;
    refuse(path, describeReadError(error));
    return undefined;
  }
}

/** A process that a signal kills leaves its temporary files behind. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    if (process.listenerCount(signal) === 0) process.once(signal, () => process.exit(128 + constants.signals[signal]));
}
