// What each tool answers. These are the command line's queries, cut to pages.
import type { Case } from '../case/case';
import { evidenceCount, evidenceOf, firstEvidence } from '../case/evidence';
import { sourcesOf } from '../case/sources';
import { type Citation, cite, describeScope } from '../export/facts';
import { incidentFacts } from '../export/json';
import { incidentTitle } from '../incidents/kinds';
import { isMessage } from '../incidents/message';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import type { RequestFilter } from '../query/requests/filter';
import type { StoredRequests } from '../query/requests/store';
import { NO_VALUE, type TopKey, type TopOrder, type TopRow } from '../query/requests/top';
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
    clientFindings: clientFindings
      .slice(0, MOST_NAMED)
      .map((one) => ({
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
  { diagnosis: { theCase }, requests }: KnownCase,
  { by, sort, ...filter }: { by: TopKey[]; sort: TopOrder } & Omit<RequestFilter, 'auditId'>,
  paging: Paging,
): object {
  const rows = requests.top(theCase, by, filter, sort);
  const shown = rows.slice(paging.offset, paging.offset + paging.limit);
  const slowest = slowestOf(shown, by, requests.list(theCase, filter, 'duration'));
  const page = pageOf(rows.length, paging, (at) =>
    small({ ...rows[at], values: undefined, slowest: slowest.get(rows[at].key) }),
  );
  return { by, basis: describeBasis(theCase), rows: page };
}

/** By a row's key: where its slowest request stands. */
function slowestOf(rows: TopRow[], by: TopKey[], slowestFirst: StoredRequests): Map<string, Citation> {
  const wanted = new Set(rows.map(({ key }) => key));
  const places = new Map<string, Citation>();
  const seen = new Set<number>();
  for (let at = 0; at < slowestFirst.length && wanted.size > 0; at++) {
    if (seen.has(slowestFirst.sortAt(at))) continue;
    seen.add(slowestFirst.sortAt(at));
    const { request } = slowestFirst.at(at);
    const key = by.map((name) => request[name] ?? NO_VALUE).join(' ');
    if (wanted.delete(key)) places.set(key, request.evidence[0]);
  }
  return places;
}

export function requestsAnswer(
  { diagnosis: { theCase }, requests }: KnownCase,
  { sort, ...filter }: { sort: 'time' | 'duration' } & RequestFilter,
  paging: Paging,
): object {
  const list = requests.list(theCase, filter, sort);
  const page = pageOf(list.length, paging, (at) => small({ ...list.at(at).request, userAgent: undefined }));
  return { basis: describeBasis(theCase), requests: page };
}

/** Lest a count of slow requests be taken for one of all. */
function describeBasis({ index }: Case): string {
  const bases = new Set(index.traffic.sources.map(({ basis }) => basis));
  if (bases.has('audit')) return 'The requests that the audit policy logs. A watch adds no time.';
  if (bases.has('http')) return 'All requests, from HTTP lines, which name no user. A watch adds no time.';
  return 'Only slow requests, from traces, which have no user and no code. The audit log has the others.';
}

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
