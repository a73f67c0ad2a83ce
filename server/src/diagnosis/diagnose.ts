import { Case } from '../case/case';
import { noticeOfClusters } from '../case/etcd/clusters';
import { keyOf } from '../case/evidence';
import { allRows, append, orLast, sortRowsBy } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import type { IncidentKind } from '../incidents/kind';
import { kindOf, KINDS } from '../incidents/kinds';
import type { LogIndex } from '../index/log-index';
import { compareSeverity, type Evidence, type Notice } from '../model/finding';
import type { ChosenPeriod, EvidenceRows, Finding, Incident, Sentence } from '../model/incident';
import { type Episode, findEpisodes } from './episodes';
import { judgeHealth, writeHeadline } from './headline';
import type { Health } from './health';
import { mostSeriousFirst } from './impact';
import { limitsOf } from './limits';
import { excuseAftermath, linkEffects } from './links';
import { findNotices } from './notices';
import { incidentsIn, noticeOfSpan, WHOLE_CASE } from './period';
import { findRefusal, noticeOfDoubt, type Refusal } from './refusal';
import { writeVerdict } from './verdict';

/** What a case shows, for every front to present. It holds as long as the case does. */
export interface Diagnosis {
  theCase: Case;
  /** Set if the file is not one to report on. Then the rest must not be shown. */
  refusal: Refusal | undefined;
  health: Health;
  /** One sentence of at most 30 words, which opens with the health. It can quote the log. */
  headline: string;
  verdict: Sentence[];
  notices: Notice[];
  /** The worst first. */
  episodes: Episode[];
  /** Every incident of every kind, the most serious first. `incidents` and `findings` are views of it. */
  found: Incident[];
  /** Those of `episodes`. */
  incidents: Incident[];
  findings: Finding[];
  /** The part of the case that all of this is about. */
  span: ChosenPeriod;
  /** Set if a report is to tell the incidents oldest first. */
  isInTimeOrder?: boolean;
}

/** `noticesOfInput` tells what only whoever found the files knows, such as that one could not be read. */
export function* diagnose(
  logs: readonly LogIndex[],
  noticesOfInput: (theCase: Case) => Notice[] = () => [],
): Work<Diagnosis> {
  const theCase = yield* Case.of(logs);
  const incidents: Incident[] = [];
  for (const kind of KINDS) if (!kind.listedUnder) append(incidents, yield* findIncidents(theCase, kind));
  yield* excuseAftermath(theCase, incidents);
  yield* linkEffects(theCase, incidents);
  const notices = [
    ...noticesOfInput(theCase),
    ...noticeOfDoubt(theCase),
    ...noticeOfClusters(theCase),
    ...findNotices(theCase),
  ];
  return yield* conclude(theCase, incidents, notices, WHOLE_CASE);
}

/** The diagnosis of one period of the case. */
export function narrow({ theCase, notices, found }: Diagnosis, span: ChosenPeriod): Work<Diagnosis> {
  const incidents = found.filter((incident) => !kindOf(incident).listedUnder);
  return conclude(theCase, incidents, [noticeOfSpan(span), ...notices], span);
}

function* conclude(theCase: Case, whole: Incident[], notices: Notice[], span: ChosenPeriod): Work<Diagnosis> {
  const chosen = span === WHOLE_CASE ? whole : incidentsIn(theCase, whole, span);
  const rest: Incident[] = [];
  for (const kind of KINDS) if (kind.listedUnder) append(rest, yield* findIncidents(theCase, kind, whole, span));
  yield* linkEffects(theCase, rest, chosen);
  const found = yield* mostSeriousFirst(theCase, chosen.concat(rest));
  const all = yield* findEpisodes(theCase, found);
  const limits = limitsOf(theCase, notices, span);
  // What another program logged tells nothing of the control plane's health.
  for (const episode of limits.isOriginUncertain ? all : [])
    if (episode.health !== 'healthy') episode.health = 'unknown';
  // A few lines that did no harm stand in the table of findings, and make no episode.
  const episodes = all.filter(({ health, root }) => health !== 'healthy' || !kindOf(root).listedUnder);
  for (const [at, episode] of episodes.entries()) episode.id = `episode-${at + 1}`;
  const harmful = new Set(episodes.flatMap(({ root, roots }) => (kindOf(root).listedUnder ? roots : [])));
  const refusal = findRefusal(theCase, notices);
  return {
    theCase,
    refusal,
    health: refusal ? 'unknown' : judgeHealth(all, limits),
    headline: refusal ? `Unknown: ${refusal.reason.replace(/\.$/, '')}.` : writeHeadline(theCase, all, limits),
    verdict: yield* writeVerdict(theCase, all, limits),
    notices,
    episodes,
    found,
    incidents: found.filter((incident) => !kindOf(incident).listedUnder || harmful.has(incident)),
    findings: (rest.filter(({ code }) => code !== undefined) as Finding[]).sort(
      (a, b) => compareSeverity(a.severity, b.severity) || b.facts.count - a.facts.count,
    ),
    span,
  };
}

/** Oldest first. */
function* findIncidents(
  theCase: Case,
  kind: IncidentKind,
  others: Incident[] = [],
  span = WHOLE_CASE,
): Work<Incident[]> {
  const found = yield* kind.find(theCase, others, span);
  const order = yield* sortRowsBy(allRows(found.length), (at) => orLast(found[at].startMs));
  const incidents = new Array<Incident>(order.length);
  yield* eachRow(order.length, (at) => {
    // Filled in place and not copied, as there can be 100,000.
    const incident = (incidents[at] = found[order[at]] as Incident);
    incident.id = `${kind.name}-${at + 1}`;
    incident.kind = kind.name;
    incident.cause ??= null;
    incident.causedBy = null;
    incident.example ??= exampleOf(theCase, incident.evidence, incident.anchor);
  });
  return incidents;
}

/** An example is one line. A trace has many, so an incident whose only evidence is traces has none. */
function exampleOf(
  theCase: Case,
  { webhookLines, messages, requests }: EvidenceRows,
  anchor?: Evidence,
): string | null {
  if (anchor?.table === 'messages' || anchor?.table === 'requests') return theCase.exampleOf(anchor);
  if (webhookLines?.length) return theCase.exampleOf({ table: 'webhookLines', row: webhookLines[0] });
  if (messages?.length) return theCase.exampleOf({ table: 'messages', row: messages[0] });
  return requests?.length ? theCase.exampleOf({ table: 'requests', row: requests[0] }) : null;
}

export function findIncident({ incidents, theCase }: Diagnosis, key: string): Incident | undefined {
  return incidents.find((incident) => key.startsWith(incident.kind) && keyOf(theCase.index, incident) === key);
}

/** The incidents that a trace belongs to, most serious first. */
export function incidentsOfTrace({ incidents, theCase }: Diagnosis, row: number): Incident[] {
  const { timeMs, totalMs } = theCase.index.traces;
  const request = theCase.requestOf(row);
  const isApart = (incident: Incident): boolean =>
    incident.endMs + 1000 < timeMs[request] || incident.startMs > timeMs[request] + totalMs[request];
  return incidents.filter(
    (incident) =>
      !isApart(incident) && (incident.evidence.traces.includes(row) || incident.evidence.traces.includes(request)),
  );
}

/** Undefined for a finding that did no harm. */
export function episodeOf({ episodes }: Diagnosis, incident: Incident): Episode | undefined {
  return episodes.find(({ roots, effects }) => roots.includes(incident) || effects.includes(incident));
}
