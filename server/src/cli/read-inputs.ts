// From the names on the command line to cases.
import { stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { listOf } from '../common/words';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { ReportedLog } from '../export/facts';
import type { IndexOptions } from '../index/log-index';
import { type Bundle, bundleOfFile, isBundle, openBundle } from '../sources/bundle/bundle';
import { contentOf } from '../sources/bundle/content';
import { HEAD_BYTES, readHead, textOfHead } from '../sources/bundle/head';
import { diagnoseBundle, joinBundles, readBundle } from '../sources/bundle/read';
import { describeReadError, isReadError } from '../sources/bytes';
import { LogFeed } from '../sources/feed';
import { ProgressLine, refuse } from './output';
import { diagnosisOrRefusal, readLog, readTogether } from './read-log';

export const MOST_NAMED_INPUTS = 3;

/** One case for each input, or one for all. An input that gives no result is left out, with the reason. */
export async function readInputs(paths: string[], together = false): Promise<ReportedLog[]> {
  const cases: ReportedLog[] = [];
  for (const inputs of await casesOf(paths, together)) {
    const read = await readOneCase(inputs, { forEditor: false });
    if (read) cases.push(read);
  }
  return cases;
}

/** The inputs of each case. */
export async function casesOf(paths: string[], together = false): Promise<string[][]> {
  const isOneCase = paths.length > 1 && (together || (await haveOneApiserverLog(paths)));
  return isOneCase ? [paths] : paths.map((path) => [path]);
}

/** At most one, that is. A pipe cannot be looked into before it is read, and counts as one, as a bundle does. */
async function haveOneApiserverLog(paths: string[]): Promise<boolean> {
  const isAuditOrEtcd = async (path: string): Promise<boolean> =>
    (await stat(path)).isFile() &&
    !(await isBundle(path)) &&
    ['audit', 'etcd'].includes(contentOf(await textOfHead(await readHead(path, HEAD_BYTES))));
  let others = 0;
  for (const path of paths) if (!(await isAuditOrEtcd(path).catch(() => false)) && ++others > 1) return false;
  return true;
}

/** Files, folders and archives, whatever they hold. */
export async function readOneCase(inputs: string[], index: IndexOptions): Promise<ReportedLog | undefined> {
  const areBundles = await Promise.all(inputs.map(isBundle));
  if (areBundles.includes(true)) {
    const path = listOf(inputs, MOST_NAMED_INPUTS);
    const diagnosis = await readBundles(path, inputs, areBundles, index);
    return diagnosis && { path, diagnosis };
  }
  const diagnosis = await (inputs.length === 1
    ? readLog(inputs[0], new LogFeed(index))
    : readTogether(
        inputs.map((path) => ({ path, diskPath: path })),
        index,
      ));
  const paths = diagnosis?.theCase.index.files.map(({ path }) => path) ?? [];
  return diagnosis && { path: listOf(paths, MOST_NAMED_INPUTS), diagnosis };
}

/** The copies of an archive's logs stay until the process ends, as a report may read its evidence back. */
async function readBundles(
  name: string,
  inputs: string[],
  areBundles: boolean[],
  index: IndexOptions,
): Promise<Diagnosis | undefined> {
  exitOnSignals();
  const progress = new ProgressLine(name);
  try {
    const bundles: Bundle[] = [];
    for (const [at, input] of inputs.entries()) {
      const onProgress = ({ fraction = 0 }): void => progress.show(fraction);
      bundles.push(areBundles[at] ? await openBundle(input, { onProgress }) : bundleOfFile(input));
    }
    const read = await readBundle(joinBundles(bundles), { index, onProgress: (fraction) => progress.show(fraction) });
    progress.clear();
    return diagnosisOrRefusal(diagnoseBundle(read));
  } catch (error) {
    if (!isReadError(error)) throw error;
    progress.clear();
    refuse(name, describeReadError(error));
    return undefined;
  }
}

/** A process that a signal kills leaves its temporary files behind. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    if (process.listenerCount(signal) === 0) process.once(signal, () => process.exit(128 + constants.signals[signal]));
}
