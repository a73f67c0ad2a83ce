import { escapeMarkdown, printable } from '../common/words';
import { noticeOnTraces } from '../diagnosis/notices';
import type { LogStatus } from '../protocol/messages';
import type { AnalysedCase } from '../sources/analysed-case';

/** A server that ended sooner had no time for a slow request. */
const MIN_SERVING_MS = 5000;

/** What the status bar shows of a log. */
export function statusOf({ uri, diagnosis, fileUris }: AnalysedCase, isAppend: boolean): LogStatus {
  const { health, notices, episodes } = diagnosis;
  const { firstMs, lastMs } = diagnosis.theCase;
  const minor = episodes.filter((episode) => episode.health === 'healthy').length;
  return {
    uri,
    state: 'ready',
    isAppend,
    refusal: diagnosis.refusal,
    health,
    headline: printable(diagnosis.headline),
    headlineMarkdown: escapeMarkdown(diagnosis.headline),
    traces: diagnosis.theCase.counts.traces,
    mayLackTraces:
      lastMs - firstMs >= MIN_SERVING_MS &&
      (health === 'healthy' || health === 'unknown') &&
      noticeOnTraces(notices) !== undefined,
    episodes: { harmful: episodes.length - minor, minor },
    verdictMarkdown: diagnosis.verdict.map((sentence) => escapeMarkdown(sentence.text)),
    files: fileUris,
  };
}
