// What each tool answers. These are the command line's queries, cut to pages.
import type { Case } from '../case/case';
import { evidenceCount, evidenceOf, firstEvidence } from '../case/evidence';
import { sourcesOf } from '../case/sources';
import { finish } from '../common/work';
import { cite, describeScope } from '../export/facts';
import { incidentFacts } from '../export/json';
import { requestRow } from '../export/request-rows';
import { incidentTitle } from '../incidents/kinds';
import { isMessage } from '../incidents/message';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import { type FilterOptions, filterOf } from '../query/period';
import { queryRequests } from '../query/requests/query';
import { describeCoverage, TOP_ORDERS, type TopKey, type TopOrder, topRow } from '../query/requests/top';
import { quoteEvidence } from '../sources/quotes';
import type { KnownCase } from './cases';
import { Refusal } from './folders';
import { clip, pageOf, type Paging, small } from './page';

const MAX_QUOTE_CHARS = 2000;
const MOST_NAMED = 5;

export function diagnoseAnswer({ diagnosis }: KnownCase, paging: Paging): object {
  const { theCase, health, headline, verdict, notices, findings, incidents } = diagnosis;
  const page = pageOf(incidents.length, paging, (at) => small(briefOf(theCase, incidents[at])));
  if (paging.offset > 0) return { incidents: page };
  const sources = sourcesOf(theCase);
  const clientFindings = findings.filter((finding) => !isMessage(finding));
  const notable = findings.filter(isMessage).filter(({ severity }) => severity !== 'info');
  const summary = {
    health,
    headline,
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
  return { ...small(summary), incidents: page };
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

/** Lest a count of slow requests be taken for one of all. */
export async function evidenceAnswer({ diagnosis, logs }: KnownCase, id: string, paging: Paging): Promise<object> {
  const { theCase } = diagnosis;
  const incident = diagnosis.incidents.find((one) => one.id === id);
  if (!incident) throw new Refusal(`No incident is called ${id}. The diagnose tool lists their IDs.`);
  const { offset, limit } = paging;
  const wanted: Evidence[] = evidenceOf(theCase.index, incident.evidence, Infinity).slice(offset, offset + limit);
  const quotes = await quoteEvidence(diagnosis, logs, wanted);
  const evidence = pageOf(evidenceCount(incident), paging, (at) => {
    const text = quotes[at - offset];
    return { ...cite(theCase, wanted[at - offset]), logText: text && clip(text, MAX_QUOTE_CHARS) };
  });
  if (offset > 0) return { evidence };
  const facts = incidentFacts(diagnosis, incident);
  for (const list of ['clients', 'resources']) facts[list] = (facts[list] as unknown[]).slice(0, MOST_NAMED);
  const effects = diagnosis.incidents.filter(({ causedBy }) => causedBy === id).map((effect) => effect.id);
  return { incident: small({ ...facts, effects, evidence: undefined }), evidence };
}
