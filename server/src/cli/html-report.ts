// `report --format html`. It quotes evidence, so unlike the other formats it keeps the text of the logs at hand.
import { createReadStream, createWriteStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { partitionPoint } from '../common/rows';
import { listOf } from '../common/words';
import { finish } from '../common/work';
import { diagnose, type Diagnosis } from '../diagnosis/diagnose';
import { describeGate } from '../export/gate';
import type { Period } from '../protocol/overview';
import { htmlReport } from '../query/overview/report/html';
import { REDACTION_CAVEAT, redactBundles } from '../query/redacted';
import { AnalysedCase } from '../sources/analysed-case';
import { diagnoseBundle, joinBundles, readBundle } from '../sources/bundle/read';
import { type LogFile, STANDARD_INPUT } from '../sources/input';
import { KeptText } from '../sources/kept-text';
import { applyGate, gateOf, type GateOptions } from './gate';
import { Output, ProgressLine, refuse, warn } from './output';
import { casesOf, MOST_NAMED_INPUTS } from './read-inputs';
import { diagnosisOrRefusal } from './read-log';
import { attempt, type Opened, openInputs, renamerOf, writeMapping } from './redacted-inputs';

// The build puts the report's page here.
declare const REPORT_SCRIPT: string;
declare const REPORT_STYLE: string;

const MOST_CHANGES = 20;

type Options = GateOptions & { together?: boolean; redact?: boolean; mapping?: string };

export async function reportAsHtml(
  paths: string[],
  options: Options,
  asAsked: (whole: Diagnosis) => Diagnosis,
): Promise<void> {
  const given = listOf(paths, MOST_NAMED_INPUTS);
  if ((await casesOf(paths, options.together)).length > 1)
    return refuse(given, 'an HTML report shows one case: name one at a time, or add --together');
  const opened = await openInputs(paths);
  const isReadable = await Promise.all(opened.map((each) => attempt(each.input, () => copyIfPipe(each))));
  const bundles = opened.filter((_, at) => isReadable[at]).map(({ bundle }) => bundle);
  if (bundles.length === 0) return;
  const redacted = options.redact ? await redactBundles(bundles) : undefined;
  const redactor = redacted?.redactor;

  const kept = new Map<LogFile, KeptText>();
  const keep = (file: LogFile, chunk: string): void => {
    const text = kept.get(file) ?? new KeptText(file);
    kept.set(file, text);
    finish(text.add(chunk));
  };
  const whole = await attempt(given, async () => {
    const progress = new ProgressLine(given);
    const read = await readBundle(joinBundles(redacted?.bundles ?? bundles), {
      text: keep,
      onProgress: (fraction) => progress.show(fraction),
    }).finally(() => progress.clear());
    const areFiles = opened.every(({ isFile }) => isFile);
    if (areFiles) for (const { path, error } of read.passedOver) if (error) refuse(path, error);
    return diagnosisOrRefusal(areFiles ? diagnose(read.indexes) : diagnoseBundle(read));
  });
  if (!whole || (redactor && options.mapping && !(await writeMapping(options.mapping, redactor)))) return;
  if (redactor) warn('redacted', REDACTION_CAVEAT);

  const diagnosis = asAsked(whole);
  const judgement = applyGate(diagnosis, gateOf(options, redactor && renamerOf([whole], redactor)));
  const gate = judgement && describeGate(diagnosis.theCase, judgement, MOST_CHANGES);
  // An archive can hold two members of one name.
  const unplaced = [...kept.values()];
  const texts = diagnosis.theCase.index.files.flatMap(({ path }) =>
    unplaced.splice(
      unplaced.findIndex((text) => text.path === path),
      1,
    ),
  );
  const html = htmlReport(
    new AnalysedCase('', texts, diagnosis),
    { script: REPORT_SCRIPT, style: REPORT_STYLE },
    {
      name: listOf(
        paths.map((path) => (path === STANDARD_INPUT ? 'standard input' : (redactor?.path(path) ?? path))),
        MOST_NAMED_INPUTS,
      ),
      period: diagnosis.span === whole.span ? undefined : periodOf(diagnosis),
      notices: [
        ...(gate?.items.map((item, at) => (at === 0 ? `${gate.heading}. ${item}` : item)) ?? []),
        ...(redactor ? [`Redacted: ${REDACTION_CAVEAT}`] : []),
      ],
    },
  );
  await new Output().writeAll([html]);
}

/** A pipe cannot be read back. The copy is private, and goes when the process ends. */
async function copyIfPipe({ input, bundle, isFile }: Opened): Promise<true> {
  if (!isFile || (input !== STANDARD_INPUT && statSync(input).isFile())) return true;
  const folder = mkdtempSync(join(tmpdir(), 'apiserver-log-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  bundle.logs[0].diskPath = join(folder, 'input');
  await pipeline(
    input === STANDARD_INPUT ? process.stdin : createReadStream(input),
    createWriteStream(bundle.logs[0].diskPath),
  );
  return true;
}

/** What --since and --until leave of the case, to the second. */
function periodOf({ span, theCase: { firstMs, lastMs } }: Diagnosis): Period | undefined {
  if (Number.isNaN(firstMs)) return undefined;
  const seconds = Math.ceil((lastMs - firstMs) / 1000) + 1;
  const first = partitionPoint(seconds, (second) => !span.includes(firstMs, second * 1000));
  const end = partitionPoint(seconds, (second) => span.includes(firstMs + second * 1000, Infinity));
  return {
    fromMs: firstMs + Math.max(0, first - 1) * 1000,
    toMs: Math.min(lastMs, firstMs + Math.max(first, end) * 1000),
  };
}
