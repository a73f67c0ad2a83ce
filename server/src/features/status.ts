import { escapeMarkdown } from '../common/words';
import { countBySeverity } from '../diagnosis/diagnose';
import type { LogStatus } from '../protocol/messages';
import type { AnalysedLog } from '../sources/analysed-log';
import { traceFolds } from './folding';
import { unpackedParts } from './unpacked';

/** The first records are enough to tell how a log is laid out. */
const SAMPLE_ROWS = 50;

/** What the status bar shows of a log. */
export function statusOf(log: AnalysedLog, uri: string, isAppend: boolean, isCompressed: boolean): LogStatus {
  const { index, diagnosis } = log;
  const { blocks, unfoldable } = traceFolds(index);
  return {
    uri,
    state: 'ready',
    isAppend,
    refusal: diagnosis.refusal,
    health: diagnosis.health,
    headlineMarkdown: escapeMarkdown(diagnosis.headline),
    traces: diagnosis.theCase.counts.traces,
    incidents: countBySeverity(diagnosis),
    notices: diagnosis.notices.map(({ code, message }) => ({ code, message })),
    verdictMarkdown: diagnosis.verdict.map((sentence) => escapeMarkdown(sentence.text)),
    hasLostLineBreaks: index.options.forEditor && hasLostLineBreaks(log),
    blocks: { foldable: blocks.length, unfoldable },
    unpackedParts: isCompressed ? unpackedParts(log.text) : undefined,
  };
}

/** Records share a line, or a block has only one: folding cannot work there. */
function hasLostLineBreaks(log: AnalysedLog): boolean {
  const { records, traces } = log.index;
  for (let row = 1; row < Math.min(records.length, SAMPLE_ROWS); row++)
    if (records.line[row] === records.line[row - 1]) return true;
  const lines = traces.length > 0 ? log.traceOf(0)?.lines : undefined;
  return lines !== undefined && lines.length > 1 && lines[0].line === lines[lines.length - 1].line;
}
