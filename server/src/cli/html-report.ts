// `report --format html`. Unlike the other formats it quotes evidence, and so needs the text of the logs.
import { partitionPoint } from '../common/rows';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { ReportedLog } from '../export/facts';
import { describeGate } from '../export/gate';
import type { Period } from '../protocol/overview';
import { htmlReport } from '../query/overview/report/html';
import { REDACTION_CAVEAT } from '../query/redacted';
import { AnalysedCase } from '../sources/analysed-case';
import type { KeptText } from '../sources/kept-text';

// The build puts the report's page here.
declare const REPORT_SCRIPT: string;
declare const REPORT_STYLE: string;

export function htmlOf(
  { path, diagnosis, judgement }: ReportedLog,
  texts: KeptText[],
  { redact, since, until }: { redact?: boolean; since?: string; until?: string },
): string {
  const gate = judgement && describeGate(diagnosis.theCase, judgement, 'usual');
  return htmlReport(
    new AnalysedCase('', texts, diagnosis),
    { script: REPORT_SCRIPT, style: REPORT_STYLE },
    {
      name: path,
      period: since || until ? periodOf(diagnosis) : undefined,
      notices: [
        ...(gate?.items.map((item, at) => (at === 0 ? `${gate.heading}. ${item}` : item)) ?? []),
        ...(redact ? [`Redacted: ${REDACTION_CAVEAT}`] : []),
      ],
    },
  );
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
