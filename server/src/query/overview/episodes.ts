// Episodes for the overview, in the words of the report.
import type { Case } from '../../case/case';
import { printable } from '../../common/words';
import type { Work } from '../../common/work';
import type { Diagnosis } from '../../diagnosis/diagnose';
import { effectsByKind, nameGroup } from '../../diagnosis/episode-words';
import { type Episode, incidentsOf } from '../../diagnosis/episodes';
import { inTimeOrder, joinSpells } from '../../diagnosis/spells';
import { episodeSection } from '../../export/outline';
import type { Incident } from '../../model/incident';
import type { EpisodeItem, IncidentGroup, Period } from '../../protocol/overview';
import { incidentLink, SENTENCE_CHARS } from './incident-list';
import { TITLE_CHARS } from './trace-table';

const MAX_EPISODES = 20;
const MAX_IN_GROUP = { worst: 50, other: 10 };
const MAX_CHECKS = 3;
const FACTS = ['Harm', 'Clients', 'State'];
/** In a log that is longer than this, an incident of seconds is thinner than a pixel. */
const LONG_LOG_MS = 1_800_000;
/** Trouble that fills less of a long log than this share is shown by itself. */
const SMALL_SHARE = 0.1;
const MIN_MARGIN_MS = 15_000;

export function* episodeItems({ episodes, theCase }: Diagnosis): Work<EpisodeItem[]> {
  const items: EpisodeItem[] = [];
  for (const episode of episodes.slice(0, MAX_EPISODES)) {
    items.push(episodeItem(theCase, episode, items.length === 0 ? MAX_IN_GROUP.worst : MAX_IN_GROUP.other));
    yield;
  }
  return items;
}

function episodeItem(theCase: Case, episode: Episode, most: number): EpisodeItem {
  const { title, rows } = episodeSection(theCase, episode, MAX_CHECKS);
  const textsOf = (label: string): string[] =>
    rows.flatMap(([name, text]) => (name === label ? printable(text, SENTENCE_CHARS) : []));
  const groupOf = (group: Incident[]): IncidentGroup => ({
    name: printable(nameGroup(group), TITLE_CHARS),
    incidents: group.slice(0, most).map((incident) => incidentLink(theCase, incident)),
    more: Math.max(0, group.length - most),
  });
  return {
    health: episode.health,
    headline: printable(title, SENTENCE_CHARS),
    cause: textsOf('Cause').join(' '),
    root: incidentLink(theCase, episode.root),
    repeats: episode.roots.length > 1 ? groupOf(episode.roots) : undefined,
    effects: effectsByKind(episode, theCase).map(groupOf),
    facts: FACTS.flatMap((name) => textsOf(name).map((value) => ({ name, value }))),
    checks: textsOf('Next'),
  };
}

/** The busiest stretch of the worst episode, if the whole log is too long to show it. */
export function* focusOf({ episodes: [worst], theCase: { firstMs, lastMs } }: Diagnosis): Work<Period | undefined> {
  const wholeMs = lastMs - firstMs;
  if (!worst || worst.health === 'healthy' || !(wholeMs > LONG_LOG_MS)) return undefined;
  const spells = yield* inTimeOrder(incidentsOf(worst).map(({ startMs, endMs }) => ({ startMs, endMs, pauseMs: 0 })));
  const stretches = joinSpells(spells, (SMALL_SHARE * wholeMs) / 10).map((stretch) => ({
    ...stretch,
    count: spells.filter(({ startMs }) => startMs >= stretch.startMs && startMs <= stretch.endMs).length,
  }));
  // Of equals, the latest.
  const busiest = stretches.sort((a, b) => a.count - b.count).at(-1);
  if (!busiest || busiest.endMs - busiest.startMs > SMALL_SHARE * wholeMs) return undefined;
  const marginMs = Math.max(MIN_MARGIN_MS, (busiest.endMs - busiest.startMs) / 4);
  return { fromMs: busiest.startMs - marginMs, toMs: busiest.endMs + marginMs };
}
