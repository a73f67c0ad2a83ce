// The rows that a view of one incident, client or webhook shows.
import { evidenceOf, requestsIn } from '../case/evidence';
import { selectRows } from '../common/rows';
import type { Work } from '../common/work';
import { formatCount } from '../common/words';
import { findIncident } from '../diagnosis/diagnose';
import { kindOf, withNames } from '../incidents/kinds';
import type { Evidence } from '../model/finding';
import type { EvidenceRows } from '../model/incident';
import type { ViewFilter } from '../protocol/view-filter';
import type { AnalysedLog } from '../sources/analysed-log';
import { denialsByWebhook } from './denials';
import { hasAuditEvents } from './entries';

/** A view is full long before it has this many. */
const MAX_ROWS = 200_000;

export function* selectEvidence(
  log: AnalysedLog,
  filter: Extract<ViewFilter, { kind: 'incident' | 'client' | 'webhook' }>,
): Work<Evidence[]> {
  const { index, diagnosis } = log;
  const { theCase } = diagnosis;
  const { failures } = theCase;
  const inTable = (table: Evidence['table'], rows: ArrayLike<number>): Evidence[] =>
    Array.from({ length: Math.min(rows.length, MAX_ROWS) }, (_, at) => ({ table, row: rows[at] }));
  const withTwins = (rows: readonly number[]): number[] =>
    rows.slice(0, MAX_ROWS).flatMap((row) => [row].concat(failures.twinOf(row) ?? []));

  if (filter.kind === 'client') {
    const client = index.clients.find(filter.client);
    return inTable(
      'traces',
      yield* selectRows(index.traces.length, (row) => index.idOf(theCase.requestOf(row), 'client') === client),
    );
  }
  if (filter.kind === 'incident') {
    const incident = findIncident(diagnosis, filter.key);
    if (!incident) return [];
    const evidence = withCounterparts(log, incident.evidence);
    return evidenceOf(index, { ...evidence, webhookLines: withTwins(evidence.webhookLines ?? []) }, MAX_ROWS);
  }
  const { webhookCalls: calls } = index;
  const webhook = index.subjects.find(filter.webhook);
  const requests = new Set(
    Array.from(yield* selectRows(calls.length, (row) => calls.webhook[row] === webhook), (row) =>
      theCase.requestOf(calls.trace[row]),
    ),
  );
  const outage = diagnosis.incidents.find(
    (incident) => incident.kind === 'webhook-outage' && incident.subject === filter.webhook,
  );
  const { requests: kept, traffic } = index;
  const ofIncidents = new Set(
    diagnosis.incidents.flatMap(({ kind, subject, evidence }) =>
      kind.includes('webhook') && subject === filter.webhook ? (evidence.requests ?? []) : [],
    ),
  );
  const namesIt = (row: number): boolean =>
    traffic.shapes.list[kept.shape[row]].failedOpen.split(' ').includes(filter.webhook) ||
    traffic.names.nameOf(kept.message[row]).includes(`webhook "${filter.webhook}"`);
  return [
    ...inTable('requests', yield* selectRows(kept.length, (row) => ofIncidents.has(row) || namesIt(row))),
    ...inTable('webhookLines', withTwins(failures.byWebhook.get(filter.webhook) ?? [])),
    ...inTable('traces', yield* selectRows(index.traces.length, (row) => requests.has(theCase.requestOf(row)))),
    ...inTable('messages', [
      ...(outage?.evidence.messages ?? []),
      ...(denialsByWebhook(theCase).get(filter.webhook) ?? []),
    ]),
  ];
}

/** What a view of an incident lacks. */
export function remarkOnIncident({ diagnosis, theCase }: AnalysedLog, key: string): string[] {
  const incident = findIncident(diagnosis, key);
  if (!incident) return ['The logs have changed, and no longer show this incident.'];
  const { requests } = kindOf(incident).details(withNames(incident, theCase), theCase.calendar);
  const cited = requestsIn(theCase, incident.evidence).length;
  if (typeof requests !== 'number' || cited === 0 || cited >= requests) return [];
  return [
    `This shows ${formatCount(cited)} of its ${formatCount(requests)} requests. The rest were counted but not kept; a view of the time range has all.`,
  ];
}

/** Adds the audit event of each trace, and the trace of each audit event. */
function withCounterparts(log: AnalysedLog, evidence: EvidenceRows): EvidenceRows {
  if (!hasAuditEvents(log)) return evidence;
  const { theCase } = log;
  const rows = requestsIn(theCase, evidence);
  const traces = rows.map((row) => theCase.requests.traceOf(row)).filter((row) => row >= 0);
  return { ...evidence, ...theCase.requests.cite(rows), traces: [...new Set([...evidence.traces, ...traces])] };
}
