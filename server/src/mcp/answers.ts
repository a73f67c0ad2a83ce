// What each tool answers. These are the command line's queries, cut to pages.
import type { Case } from '../case/case';
import { evidenceOf, firstEvidence } from '../case/evidence';
import { sourcesOf } from '../case/sources';
import { sumOf } from '../common/rows';
import { finish } from '../common/work';
import { effectsByKind, nameGroup } from '../diagnosis/episode-words';
import { incidentsOf } from '../diagnosis/episodes';
import { cite, describeScope } from '../export/facts';
import { episodeFacts, incidentFacts } from '../export/json';
import { requestRow } from '../export/request-rows';
import { incidentTitle } from '../incidents/kinds';
import { isMessage } from '../incidents/message';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import { type FilterOptions, filterOf } from '../query/period';
import { queryRequests } from '../query/requests/query';
import { describeCoverage, TOP_ORDERS, type TopKey, type TopOrder, topRow } from '../query/requests/top';
import { type SearchQuery, searchRecords, textOfRecords } from '../query/search';
import type { ParsedLog } from '../sources/analysed-log';
import { Pace } from '../sources/pace';
import type { KnownCase } from './cases';
import { Refusal } from './folders';
import { clip, pageOf, type Paging, small } from './page';

const MAX_QUOTE_CHARS = 2000;
const MOST_NAMED = 5;

export function diagnoseAnswer({ diagnosis }: KnownCase, paging: Paging): object {
  const { theCase, health, headline, verdict, notices, findings, episodes } = diagnosis;
  const page = pageOf(episodes.length, paging, (at) => {
    const episode = episodes[at];
    return small({
      ...episodeFacts(diagnosis, episode),
      harm: undefined,
      rootCause: briefOf(theCase, episode.root),
      effects: effectsByKind(episode, theCase).map(nameGroup),
      incidents: undefined,
      incidentCount: incidentsOf(episode).length,
    });
  });
  if (paging.offset > 0) return { episodes: page };
  const sources = sourcesOf(theCase);
  const clientFindings = findings.filter((finding) => !isMessage(finding));
  const notable = findings.filter(isMessage).filter(({ severity }) => severity !== 'info');
  const summary = {
    scope: describeScope(diagnosis),
    verdict: verdict.map(({ text, evidence }) => ({ text, ...(evidence && cite(theCase, evidence)) })),
    notices: notices.map(({ message }) => message),
    sourceCount: sources.length,
    sources: sources.slice(0, 2 * MOST_NAMED).map(({ path, format, node }) => ({ path, format, node })),
    clientFindingCount: clientFindings.length,
    clientFindings: clientFindings.slice(0, MOST_NAMED).map((one) => ({
      code: one.code,
      severity: one.severity,
      title: one.facts.title,
      ...cite(theCase, firstEvidence(one)),
    })),
    messageCount: notable.length,
    messages: notable.slice(0, MOST_NAMED).map(({ code, severity, subject, facts: { title, rows } }) => ({
      ...{ code, severity, title, subject, count: rows.length },
      ...cite(theCase, { table: 'messages', row: rows[0] }),
    })),
  };
  // Only the most serious. The evidence tool pages through all of an episode's.
  const { incidents } = diagnosis;
  const first = pageOf(incidents.length, { offset: 0, limit: MOST_NAMED }, (at) =>
    small(briefOf(theCase, incidents[at])),
  );
  return { health, headline, episodes: page, ...small(summary), incidents: { total: first.total, items: first.items } };
}

function briefOf(theCase: Case, incident: Incident): object {
  const { id, kind, severity, subject, cause, causedBy, startMs, endMs } = incident;
  const [start, end] = [startMs, endMs].map((timeMs) => theCase.index.clock.format(timeMs));
  const title = incidentTitle(incident);
  return { id, kind, severity, title, subject, cause, causedBy, start, end, ...cite(theCase, firstEvidence(incident)) };
}

export function topAnswer(
  { diagnosis: { theCase } }: KnownCase,
  options: { by: TopKey[]; sort: TopOrder } & FilterOptions,
  paging: Paging,
): object {
  const { requests } = theCase;
  const query = { filter: filterOf(theCase, options), groupBy: options.by, order: TOP_ORDERS[options.sort] };
  const groups = finish(queryRequests(requests, query));
  const page = pageOf(groups.length, paging, (at) => {
    const slowest = cite(theCase, requests.evidenceOf(groups[at].slowestRow));
    return small({ ...topRow(requests, groups[at]), values: undefined, slowest });
  });
  return { by: options.by, basis: describeCoverage(theCase.requests).sentence, rows: page };
}

export function requestsAnswer(
  { diagnosis: { theCase } }: KnownCase,
  options: { sort: 'time' | 'duration' } & FilterOptions,
  paging: Paging,
): object {
  const rows = finish(queryRequests(theCase.requests, { filter: filterOf(theCase, options), order: options.sort }));
  const page = pageOf(rows.length, paging, (at) => small({ ...requestRow(theCase, rows[at]), userAgent: undefined }));
  return { basis: describeCoverage(theCase.requests).sentence, requests: page };
}

/** `id` names an episode, whose incidents are then listed, or an incident. */
export function evidenceAnswer({ diagnosis, log }: KnownCase, id: string, paging: Paging): object {
  const { theCase } = diagnosis;
  const episode = diagnosis.episodes.find((one) => one.id === id);
  if (episode) {
    const incidents = incidentsOf(episode);
    const page = pageOf(incidents.length, paging, (at) =>
      small({ ...briefOf(theCase, incidents[at]), logText: quote(log, firstEvidence(incidents[at])) }),
    );
    if (paging.offset > 0) return { incidents: page };
    return { episode: small({ ...episodeFacts(diagnosis, episode), incidents: undefined }), incidents: page };
  }
  const incident = diagnosis.found.find((one) => one.id === id);
  if (!incident) throw new Refusal(`No incident or episode is called ${id}. The diagnose tool lists their IDs.`);
  const all = evidenceOf(theCase.index, incident.evidence, Infinity);
  const evidence = pageOf(all.length, paging, (at) => ({ ...cite(theCase, all[at]), logText: quote(log, all[at]) }));
  if (paging.offset > 0) return { evidence };
  const facts = incidentFacts(diagnosis, incident);
  for (const list of ['clients', 'resources']) facts[list] = (facts[list] as unknown[]).slice(0, MOST_NAMED);
  const effects = diagnosis.incidents.filter(({ causedBy }) => causedBy === id).map((effect) => effect.id);
  return { incident: small({ ...facts, effects, evidence: undefined }), evidence };
}

/** Null if the file has changed under the index. */
function quote(log: ParsedLog, { table, row }: Evidence): string | null {
  const found = table === 'traces' ? log.traceOf(row)?.lines : log.recordOf(log.index[table], row);
  return found ? clip(textOfRecords([found].flat()), MAX_QUOTE_CHARS) : null;
}

export async function searchAnswer(
  { log }: KnownCase,
  query: SearchQuery,
  paging: Paging,
  signal: AbortSignal,
): Promise<object> {
  const { files, clock } = log.index;
  const work = searchRecords(log, query, paging.offset + paging.limit);
  const { matches, countByFile, lastMs } = await new Pace(signal).run(work);
  const records = pageOf(
    sumOf(countByFile, (count) => count),
    paging,
    (at) => {
      const { place, timeMs, text } = matches[at];
      return {
        ...{ file: files[place.file].path, line: place.line + 1, column: place.column + 1 },
        ...{ time: clock.format(timeMs), logText: clip(text, MAX_QUOTE_CHARS) },
      };
    },
  );
  if (paging.offset > 0) return { records };
  // With each file's period, as one that does not cover a moment says nothing of it.
  const searched = files
    .map(({ path, firstMs, lastMs }, id) => ({
      path,
      start: clock.format(firstMs),
      end: clock.format(lastMs),
      matches: countByFile[id],
    }))
    .filter(({ path }) => path.includes(query.file ?? ''))
    .sort((a, b) => b.matches - a.matches);
  return { ...small({ lastMatch: clock.format(lastMs), files: searched }), records };
}
