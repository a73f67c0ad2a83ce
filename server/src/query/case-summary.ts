import { join, sep } from 'node:path';
import type { Case } from '../case/case';
import { groupBy } from '../common/rows';
import { countOf, printable } from '../common/words';
import { eachRow, type Work } from '../common/work';
import { effectsByKind, episodeChecks, gistOf, headlineOf, nameGroup } from '../diagnosis/episode-words';
import type { Episode } from '../diagnosis/episodes';
import { fileIdAt, type IndexedFile } from '../index/files';
import { changesMeaning, type Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import type { FileId } from '../model/place';
import type { CaseSummary, SummaryEpisode, SummaryGroup, SummaryIncident, SummaryLink } from '../protocol/case-summary';
import { inputsOfCase, isCaseUri } from '../protocol/case-uris';
import type { AnalysedCase } from '../sources/analysed-case';
import { incidentLink, SENTENCE_CHARS } from './overview/incident-list';

const MAX_EPISODES = 100;
const MAX_IN_GROUP = 30;
const MAX_PARTS = 12;
const NAME_CHARS = 300;

export function* summaryOf(log: AnalysedCase): Work<CaseSummary> {
  const { health, headline, notices, episodes: all } = log.diagnosis;
  const episodes: SummaryEpisode[] = [];
  for (const episode of all.slice(0, MAX_EPISODES)) episodes.push(yield* summariseEpisode(log, episode));
  return {
    health,
    headline: printable(headline, SENTENCE_CHARS),
    episodes,
    moreEpisodes: all.length - episodes.length,
    parts: partsOf(log),
    nodes: isCaseUri(log.uri) ? yield* nodesOf(log) : [],
    notices: notices.map((notice) => ({
      text: printable(notice.message, SENTENCE_CHARS),
      place: notice.at?.offset,
      changesMeaning: changesMeaning(notice),
    })),
  };
}

/** The folders or files at which the paths of the case's logs part. */
function partsOf({ uri, index, diagnosis }: AnalysedCase): string[] {
  if (!isCaseUri(uri)) return [];
  const paths = index.files.map(({ path }) => join(path).split(sep));
  const depth = paths[0].findIndex((name, at) => paths.some((other) => other[at] !== name));
  const parts = [...new Set(paths.map((names) => names.slice(0, depth + 1).join(sep)))];
  const areFolders = inputsOfCase(uri).length > 1 && paths.every((names) => names.length > depth + 1);
  const mayBeApart = areFolders || diagnosis.notices.some(({ code }) => code === 'several-runs');
  return mayBeApart && parts.length > 1 && parts.length <= MAX_PARTS ? parts : [];
}

function* summariseEpisode(log: AnalysedCase, episode: Episode): Work<SummaryEpisode> {
  const { theCase } = log;
  const { root, roots, health, state } = episode;
  const effects: SummaryGroup[] = [];
  for (const group of effectsByKind(episode, theCase)) effects.push(yield* summariseGroup(log, group));
  return {
    title: printable(gistOf(episode, theCase), NAME_CHARS),
    headline: printable(headlineOf(episode, theCase), SENTENCE_CHARS),
    health,
    state,
    when: incidentLink(theCase, { ...root, startMs: episode.startMs, endMs: episode.endMs }).when,
    cause: yield* summarise(log, root),
    effects,
    repeats: roots.length > 1 ? yield* summariseGroup(log, roots.slice(1)) : undefined,
    checks: episodeChecks(episode, theCase).map((check) => printable(check, SENTENCE_CHARS)),
  };
}

function* summariseGroup(log: AnalysedCase, group: Incident[]): Work<SummaryGroup> {
  const incidents: SummaryIncident[] = [];
  for (const incident of group.slice(0, MAX_IN_GROUP)) incidents.push(yield* summarise(log, incident));
  return { name: printable(nameGroup(group), NAME_CHARS), incidents, more: group.length - incidents.length };
}

function* summarise(log: AnalysedCase, incident: Incident): Work<SummaryIncident> {
  const evidence = log.index.files.length > 1 ? yield* evidenceByFile(log, incident) : [];
  return { ...incidentLink(log.theCase, incident), evidence };
}

function* evidenceByFile(log: AnalysedCase, { evidence }: Incident): Work<SummaryLink[]> {
  const { index } = log;
  const firsts = new Map<FileId, { offset: number; line: number }>();
  for (const [table, rows] of Object.entries(evidence) as [Evidence['table'], readonly number[]][]) {
    const { offset, line } = index[table];
    yield* eachRow(rows.length, (at) => {
      const place = { offset: offset[rows[at]], line: line[rows[at]] };
      const file = fileIdAt(index.files, place.offset);
      if (place.offset < (firsts.get(file)?.offset ?? Infinity)) firsts.set(file, place);
    });
  }
  return [...firsts]
    .sort(([a], [b]) => a - b)
    .map(([file, { offset, line }]) => ({
      label: printable(log.nameOfFile(file), NAME_CHARS),
      description: `line ${line - index.files[file].line + 1}`,
      place: offset,
    }));
}

function* nodesOf(log: AnalysedCase): Work<CaseSummary['nodes']> {
  const { files } = log.index;
  const byNode = yield* groupBy([...files.keys()], (file) => files[file].node ?? '');
  return [...byNode]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, ids]) => ({
      name: printable(name, NAME_CHARS),
      files: ids.map((file) => ({
        label: printable(log.nameOfFile(file, ids), NAME_CHARS),
        description: describeFile(log.diagnosis.theCase, files[file]),
        path: printable(files[file].path, SENTENCE_CHARS),
        place: files[file].fromOffset,
      })),
    }));
}

function describeFile({ calendar }: Case, { formats, records, firstMs, lastMs }: IndexedFile): string {
  const period = firstMs <= lastMs && `${calendar.timeOf(firstMs, 's')} to ${calendar.timeOf(lastMs, 's')}`;
  return [Object.keys(formats).join(', '), countOf(records, 'record'), period].filter(Boolean).join(' · ');
}
