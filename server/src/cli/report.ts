import { finish } from '../common/work';
import { type Diagnosis, narrow } from '../diagnosis/diagnose';
import type { ReportedLog } from '../export/facts';
import { jsonReport } from '../export/json';
import { markdownReport } from '../export/markdown';
import { textReport } from '../export/text';
import { type Period, periodTest } from '../query/period';
import { STANDARD_INPUT } from '../sources/input';
import type { KeptText } from '../sources/kept-text';
import { applyGate, gateOf, type GateOptions } from './gate';
import { casesOf, nameOfCase, openOrRefuse } from './open';
import { Output, refuse } from './output';

export interface ReportOptions extends Period, GateOptions {
  order?: 'severity' | 'time';
  format: 'text' | 'markdown' | 'md' | 'json' | 'html';
  all?: boolean;
  brief?: boolean;
  together?: boolean;
  redact?: boolean;
  mapping?: string;
}

export async function report(inputs: string[], options: ReportOptions): Promise<void> {
  const isHtml = options.format === 'html';
  const cases = await casesOf(inputs, options.together);
  if (isHtml && cases.length > 1)
    return refuse(nameOfCase(inputs), 'an HTML report shows one case: name one at a time, or add --together');
  const redaction = options.redact ? new (await import('./redaction')).Redaction() : undefined;
  const show = (input: string): string =>
    isHtml && input === STANDARD_INPUT ? 'standard input' : (redaction?.redactor.path(input) ?? input);

  const logs: (ReportedLog & { texts: KeptText[] })[] = [];
  for (const paths of cases) {
    const opened = await openOrRefuse(paths, { keepsText: isHtml, prepare: redaction?.prepare });
    if (!opened) continue;
    logs.push({
      path: nameOfCase(paths.map(show)),
      diagnosis: asAsked(opened.diagnosis, options),
      texts: opened.texts,
    });
    if (!isHtml) opened.close();
  }
  if (logs.length === 0 || (redaction && !(await redaction.finish(options.mapping)))) return;
  const gate = gateOf(options, redaction?.rename);
  // Before printing, since a reader that leaves early ends the process.
  for (const log of logs) log.judgement = applyGate(log.diagnosis, gate);

  const output = new Output();
  const length = options.all ? 'all' : options.brief ? 'brief' : 'usual';
  if (isHtml) await output.writeAll([(await import('./html-report')).htmlOf(logs[0], logs[0].texts, options)]);
  else if (options.format === 'json') await output.writeAll(jsonReport(logs, options.redact));
  else if (options.format === 'text') await output.writeAll(textReport(logs, output.terminal, length));
  else await output.writeAll([markdownReport(logs, length)]);
}

function asAsked(whole: Diagnosis, { since, until, order }: ReportOptions): Diagnosis {
  const words = `${since ? ` from ${since}` : ''}${until ? ` until ${until}` : ''}`;
  const part =
    words === '' ? whole : finish(narrow(whole, { includes: periodTest(whole.theCase, { since, until }), words }));
  return { ...part, isInTimeOrder: order === 'time' };
}
