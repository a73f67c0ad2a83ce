import { escapeMarkdown } from '../common/words';
import { countBySeverity } from '../diagnosis/diagnose';
import type { LogStatus } from '../protocol/messages';
import type { AnalysedCase } from '../sources/analysed-case';

/** What the status bar shows of a log. */
export function statusOf({ uri, diagnosis, fileUris }: AnalysedCase, isAppend: boolean): LogStatus {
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
    files: fileUris,
  };
}
