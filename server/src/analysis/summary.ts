import { type Finding, type Notice, SEVERITIES } from '../model/finding';
import type { Incident, Sentence } from '../model/incident';
import { Context } from './context';
import { keyOf } from './evidence';
import { groupFindings } from './findings';
import { findConversionOutages, findUnavailableApiServices } from './incidents/extensions';
import { findRequestTimeouts } from './incidents/request-timeout';
import { findRestarts } from './incidents/restart';
import { findSlowResponses, findSlowWebhooks } from './incidents/slow-requests';
import { findStorageStalls } from './incidents/storage-stall';
import { findWebhookOutages } from './incidents/webhook-outage';
import type { LogIndex } from './index/log-index';
import { findNotices } from './notices';
import { allRows, sortRows } from './rows';
import { writeVerdict } from './verdict';
import { eachRow, type Work } from './work';

const INCIDENT_FINDERS = [
  findStorageStalls,
  findWebhookOutages,
  findSlowWebhooks,
  findConversionOutages,
  findUnavailableApiServices,
  findRestarts,
  findSlowResponses,
  findRequestTimeouts,
];

/** What a log shows, for every front to present. It holds until the index changes. */
export interface Summary {
  context: Context;
  notices: Notice[];
  /** Most serious first, as are the incidents. */
  findings: Finding[];
  incidents: Incident[];
  verdict: Sentence[];
}

export function* summarize(index: LogIndex): Work<Summary> {
  const context = yield* Context.of(index);
  const notices = findNotices(context);
  const findings = yield* groupFindings(context);
  const found: Incident[][] = [];
  for (const find of INCIDENT_FINDERS) found.push(yield* find(context));
  const incidents = yield* rank(([] as Incident[]).concat(...found));
  return { context, notices, findings, incidents, verdict: yield* writeVerdict(context, incidents, findings, notices) };
}

/** Most serious first, and among equals the earliest. */
function* rank(incidents: Incident[]): Work<Incident[]> {
  const startsMs = new Float64Array(incidents.length);
  const mildness = new Float64Array(incidents.length);
  yield* eachRow(incidents.length, (at) => {
    const { startMs, severity, weight } = incidents[at];
    startsMs[at] = startMs;
    mildness[at] = SEVERITIES.indexOf(severity) * 10_000 - weight;
  });
  const order = yield* sortRows(yield* sortRows(allRows(incidents.length), startsMs), mildness);
  const ranked = new Array<Incident>(incidents.length);
  for (let at = 0; at < order.length; at++) ranked[at] = incidents[order[at]];
  return ranked;
}

export function findIncident({ incidents, context }: Summary, key: string): Incident | undefined {
  return incidents.find((incident) => key.startsWith(incident.kind) && keyOf(context.index, incident) === key);
}

/** The incidents that a trace belongs to, most serious first. */
export function incidentsOfTrace({ incidents, context }: Summary, row: number): Incident[] {
  const { timeMs, totalMs } = context.index.traces;
  const request = context.requestOf[row];
  const isApart = (incident: Incident): boolean =>
    incident.endMs + 1000 < timeMs[request] || incident.startMs > timeMs[request] + totalMs[request];
  return incidents.filter(
    (incident) => !isApart(incident) && (incident.traceRows.includes(row) || incident.traceRows.includes(request)),
  );
}
