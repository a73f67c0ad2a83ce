// `report --redact`: the cases, read from redacted copies.
import { open } from 'node:fs/promises';
import { listOf } from '../common/words';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { ReportedLog } from '../export/facts';
import { REDACTION_CAVEAT, redactBundles, type Redactor } from '../query/redacted';
import { type Bundle, bundleOfFile, isBundle, openBundle } from '../sources/bundle/bundle';
import { diagnoseBundle, joinBundles, readBundle } from '../sources/bundle/read';
import { describeReadError, isReadError } from '../sources/bytes';
import { ProgressLine, refuse, warn } from './output';
import { casesOf, exitOnSignals, MOST_NAMED_INPUTS } from './read-inputs';
import { diagnosisOrRefusal, readTogether } from './read-log';

export interface Opened {
  input: string;
  bundle: Bundle;
  isFile: boolean;
}

export async function readRedacted(
  paths: string[],
  { together, mapping }: { together?: boolean; mapping?: string },
): Promise<{ logs: ReportedLog[]; rename?: (subject: string) => string }> {
  const cases = await casesOf(paths, together);
  const opened = await openInputs(paths);
  const progress = new ProgressLine(listOf(paths, MOST_NAMED_INPUTS));
  const { bundles, redactor } = await redactBundles(
    opened.map(({ bundle }) => bundle),
    { onProgress: (fraction) => progress.show(fraction) },
  );
  progress.clear();
  const copies = opened.map((each, at) => ({ ...each, bundle: bundles[at] }));
  const logs: ReportedLog[] = [];
  for (const inputs of cases) {
    const log = await readCopies(
      copies.filter(({ input }) => inputs.includes(input)),
      redactor,
    );
    if (log) logs.push(log);
  }
  if (logs.length === 0 || (mapping && !(await writeMapping(mapping, redactor)))) return { logs: [] };
  warn('redacted', REDACTION_CAVEAT);
  const diagnoses = logs.map(({ diagnosis }) => diagnosis);
  return { logs, rename: renamerOf(diagnoses, redactor) };
}

/** For the subjects of a baseline and of `--ignore`. The report can quote one that the logs never name. */
export function renamerOf(diagnoses: Diagnosis[], redactor: Redactor): (subject: string) => string {
  const subjects = new Set(
    diagnoses.flatMap(({ incidents, findings }) => [...incidents, ...findings].map(({ subject }) => subject)),
  );
  return (subject) => {
    const asInLogs = redactor.text(subject);
    return subjects.has(asInLogs) ? asInLogs : redactor.text(subject, 'subject');
  };
}

async function readCopies(copies: Opened[], redactor: Redactor): Promise<ReportedLog | undefined> {
  const bundle = joinBundles(copies.map((copy) => copy.bundle));
  const inputs = copies.map(({ input }) => input);
  const path = listOf(
    inputs.map((input) => redactor.path(input)),
    MOST_NAMED_INPUTS,
  );
  if (!copies.every(({ isFile }) => isFile))
    return attempt(listOf(inputs, MOST_NAMED_INPUTS), async () => ({
      path,
      diagnosis: diagnosisOrRefusal(diagnoseBundle(await readBundle(bundle))),
    }));
  for (const copy of copies) for (const { error = '' } of copy.bundle.passedOver) refuse(copy.input, error);
  const diagnosis = await readTogether(bundle.logs, { forEditor: false });
  return diagnosis && { path, diagnosis };
}

/** One that cannot be opened is left out, with the reason. Temporary copies stay until the process ends. */
export async function openInputs(inputs: string[]): Promise<Opened[]> {
  exitOnSignals();
  const opened: Opened[] = [];
  for (const input of new Set(inputs)) {
    const isFile = !(await isBundle(input));
    const bundle = isFile ? bundleOfFile(input) : await attempt(input, () => openBundle(input));
    if (bundle) opened.push({ input, bundle, isFile });
  }
  return opened;
}

/** Only into a new file, which only its owner can read. */
export async function writeMapping(path: string, { mapping }: Redactor): Promise<boolean> {
  const write = async (): Promise<true> => {
    const file = await open(path, 'wx', 0o600);
    await file.writeFile(`${JSON.stringify(mapping, null, 2)}\n`).finally(() => file.close());
    return true;
  };
  return (await attempt(path, write)) ?? false;
}

/** Undefined if `path` is at fault, after saying so. */
export async function attempt<T>(path: string, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!isReadError(error)) throw error;
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    refuse(path, exists ? 'exists already, and nothing is overwritten' : describeReadError(error));
    return undefined;
  }
}
