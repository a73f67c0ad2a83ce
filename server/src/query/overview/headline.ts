import { keyOf, offsetOf } from '../../case/evidence';
import { printable } from '../../common/words';
import type { Work } from '../../common/work';
import { noticeOnTraces } from '../../diagnosis/notices';
import { describeScope } from '../../export/facts';
import { changesMeaning } from '../../model/finding';
import { FACETS } from '../../protocol/facets';
import type { Headline, TopKey } from '../../protocol/overview';
import type { AnalysedLog } from '../../sources/analysed-log';
import { episodeItems, focusOf } from './episodes';
import { incidentChoices, SENTENCE_CHARS } from './incident-list';
import { sourceOf } from './log-source';
import { totalsBy } from './totals';

const MAX_CHOICES = 80;

/** What holds for the whole log, whatever the zoom and the filters. */
export function* headlineOf(log: AnalysedLog): Work<Headline> {
  const { index, diagnosis } = log;
  const { theCase, verdict, notices } = diagnosis;
  const { traces, period, traffic } = yield* sourceOf(log);
  const facets: Headline['facets'] = { verb: [], resource: [], namespace: [], client: [] };
  for (const facet of FACETS) {
    const { top } = yield* totalsBy(traces, facet, traces.listed, MAX_CHOICES);
    facets[facet] = top.map(({ value, label }) => ({ value, label })).sort((a, b) => a.label.localeCompare(b.label));
  }
  const episodes = yield* episodeItems(diagnosis);
  const told = new Set(diagnosis.episodes.slice(0, episodes.length).map(({ root }) => root));
  const didHarm = episodes.some(({ health }) => health !== 'healthy');
  const untold = didHarm ? [] : verdict.filter(({ incident }) => !incident || !told.has(incident));
  const { servers, areMentions } = theCase.requests;
  const sender: TopKey[] = areMentions ? [] : [servers.some(({ hasAudit }) => hasAudit) ? 'user' : 'client'];
  return {
    health: diagnosis.health,
    text: printable(diagnosis.headline, SENTENCE_CHARS),
    scope: printable(describeScope(diagnosis), SENTENCE_CHARS),
    records: theCase.counts.records,
    traces: traces.listed.length,
    hasTraffic: traffic !== undefined,
    period,
    focus: yield* focusOf(diagnosis),
    episodes,
    moreEpisodes: diagnosis.episodes.length - episodes.length,
    verdict: untold.map(({ text, severity, evidence, incident }) => ({
      text: printable(text, SENTENCE_CHARS),
      severity,
      place: evidence && offsetOf(index, evidence),
      incident: incident && keyOf(index, incident),
    })),
    notices: notices.map((notice) => ({
      text: printable(notice.message, SENTENCE_CHARS),
      severity: changesMeaning(notice) ? 'warning' : 'info',
      place: notice.at?.offset,
    })),
    topKeys: [...sender, 'verb', 'resource', 'code'],
    mayHaveTracesOff: noticeOnTraces(notices) !== undefined,
    facets,
    incidents: yield* incidentChoices(diagnosis),
  };
}
