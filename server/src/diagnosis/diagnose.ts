import { Case } from '../case/case';
import { keyOf } from '../case/evidence';
import { allRows, append, orLast, partitionPoint, sortRowsBy } from '../common/rows';
import { capitalize } from '../common/words';
import { eachRow, type Work } from '../common/work';
import type { IncidentKind } from '../incidents/kind';
import { KINDS } from '../incidents/kinds';
import type { LogIndex } from '../index/log-index';
import type { ClientFinding } from '../model/client-finding';
import { compareSeverity, type Evidence, type Finding, type Notice, type Severity } from '../model/finding';
import type { EvidenceRows, Incident, Sentence } from '../model/incident';
import { findCandidates } from './candidates';
import { findClientFindings } from './clients/find';
import { findFindings } from './findings';
import { judgeHealth, writeHeadline } from './headline';
import type { Health } from './health';
import { limitsOf } from './limits';
import { linkEffects } from './links';
import { findNotices } from './notices';
import { findRefusal, noticeOfDoubt, type Refusal } from './refusal';
import { findingsIn, incidentsIn, noticeOfSpan, type ReportedPeriod, WHOLE_CASE } from './period';
import { mostSeriousFirst } from './rank';
import { writeVerdict } from './verdict';

/** What a case shows, for every front to present. It holds as long as the case does. */
export interface Diagnosis {
  theCase: Case;
  /** Set if the file is not one to report on. Then the rest must not be shown. */
  refusal: Refusal | undefined;
  health: Health;
  /** One sentence of at most 30 words. It can quote the log. */
  headline: string;
  notices: Notice[];
  /** Most serious first, as are the incidents. */
  findings: Finding[];
  clientFindings: ClientFinding[];
  incidents: Incident[];
  verdict: Sentence[];
  /** The part of the case that all of this is about. */
  span: ReportedPeriod;
  /** Set if a report is to tell the incidents oldest first. */
  isInTimeOrder?: boolean;
}

/** `noticesOfInput` tells what only whoever found the files knows, such as that one could not be read. */
export function* diagnose(
  logs: readonly LogIndex[],
  noticesOfInput: (theCase: Case) => Notice[] = () => [],
): Work<Diagnosis> {
  const theCase = yield* Case.of(logs);
  const found: Incident[] = [];
  for (const kind of KINDS) append(found, yield* findIncidents(theCase, kind));
  yield* linkEffects(theCase, found);
  const incidents = yield* mostSeriousFirst(found);
  const notices = [...noticesOfInput(theCase), ...noticeOfDoubt(theCase), ...findNotices(theCase)];
  const findings = yield* findFindings(theCase);
  const clientFindings = yield* findClientFindings(theCase, incidents);
  return yield* conclude({ theCase, notices, findings, clientFindings, incidents, span: WHOLE_CASE });
}

/** The same of what happened in part of the case. */
export function* narrow(
  { theCase, notices, findings, clientFindings, incidents }: Diagnosis,
  span: ReportedPeriod,
): Work<Diagnosis> {
  return yield* conclude({
    theCase,
    notices: [noticeOfSpan(span), ...notices],
    findings: yield* findingsIn(theCase, findings, span),
    clientFindings: clientFindings.filter(({ firstMs, lastMs }) => span.includes(firstMs, lastMs + 999 - firstMs)),
    incidents: incidentsIn(theCase, incidents, span),
    span,
  });
}

function* conclude(found: Omit<Diagnosis, 'refusal' | 'health' | 'headline' | 'verdict'>): Work<Diagnosis> {
  const { theCase, notices, findings, clientFindings, incidents, span } = found;
  const candidates = yield* findCandidates(theCase, incidents, findings, clientFindings, span);
  const limits = limitsOf(theCase, notices, span);
  const refusal = findRefusal(theCase, notices);
  return {
    ...found,
    refusal,
    health: refusal ? 'unknown' : judgeHealth(candidates, limits),
    headline: refusal
      ? `${capitalize(refusal.reason).replace(/\.$/, '')}.`
      : writeHeadline(theCase, candidates, limits),
    verdict: writeVerdict(theCase, candidates, limits),
  };
}

/** Oldest first. */
function* findIncidents(theCase: Case, kind: IncidentKind): Work<Incident[]> {
  const found = yield* kind.find(theCase);
  const order = yield* sortRowsBy(allRows(found.length), (at) => orLast(found[at].startMs));
  const incidents = new Array<Incident>(order.length);
  yield* eachRow(order.length, (at) => {
    // Completed where it stands, as there can be 100,000.
    const incident = (incidents[at] = found[order[at]] as Incident);
    incident.id = `${kind.name}-${at + 1}`;
    incident.kind = kind.name;
    incident.cause ??= null;
    incident.causedBy = null;
    incident.example ??= exampleOf(theCase, incident.evidence, incident.anchor);
  });
  return incidents;
}

/** A trace is no one line, so an incident that has nothing else has no example. */
function exampleOf(
  theCase: Case,
  { webhookLines, messages, requests }: EvidenceRows,
  anchor?: Evidence,
): string | null {
  if (anchor?.table === 'messages') return theCase.exampleOf(anchor);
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

export function countBySeverity({ incidents }: Diagnosis): Record<Severity, number> {
  const [error, upToWarning] = (['error', 'warning'] as const).map((severity) =>
    partitionPoint(incidents.length, (at) => compareSeverity(incidents[at].severity, severity) <= 0),
  );
  return { error, warning: upToWarning - error, info: incidents.length - upToWarning };
}
