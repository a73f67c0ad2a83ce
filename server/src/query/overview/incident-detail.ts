import { evidenceOf } from '../../case/evidence';
import { lowestRows, orLast } from '../../common/rows';
import { printable } from '../../common/words';
import type { Work } from '../../common/work';
import { findIncident } from '../../diagnosis/diagnose';
import { effectsByRoot } from '../../diagnosis/links';
import { describeIncident, withNames } from '../../incidents/kinds';
import type { EvidenceRows } from '../../model/incident';
import type { Bar, IncidentDetail } from '../../protocol/overview';
import type { AnalysedLog } from '../../sources/analysed-log';
import { checksOf, incidentLink, SENTENCE_CHARS } from './incident-list';
import { sourceOf } from './log-source';
import { periodOf } from './periods';
import { quoteOf } from './quotes';
import { describeRequest } from './request-detail';
import { selectTraces } from './selection';
import type { TraceSource } from './source';
import { traceItem } from './trace-table';
import { MAX_BARS } from './waterfall';

const MAX_EFFECTS = 50;
const MAX_EVIDENCE = 8;

export function* incidentDetail(log: AnalysedLog, key: string, mostBars = MAX_BARS): Work<IncidentDetail | null> {
  const { index, diagnosis } = log;
  const { theCase, incidents } = diagnosis;
  const found = findIncident(diagnosis, key);
  if (!found) return null;
  const incident = withNames(found, theCase);
  const { timeMs, totalMs } = index.traces;
  const { traces } = yield* sourceOf(log);
  const caught = yield* selectTraces(traces, { incident: key });
  const slowest = yield* lowestRows(caught, mostBars, (row) => orLast(-totalMs[row]));
  const rows = slowest.filter((row) => !Number.isNaN(timeMs[row] + totalMs[row])).sort((a, b) => timeMs[a] - timeMs[b]);

  const period = periodOf(incident.startMs, incident.endMs);
  const stall = incident.kind === 'storage-stall' ? period : undefined;
  const originMs = Math.min(...rows.map((row) => timeMs[row]), stall?.fromMs ?? Infinity);
  const endMs = Math.max(...rows.map((row) => timeMs[row] + totalMs[row]), stall?.toMs ?? -Infinity);
  const isAboutWebhook = incident.kind === 'webhook-outage' || incident.kind === 'slow-webhook';
  const cause = incidents.find(({ id }) => id === incident.causedBy);
  const effects =
    (yield* effectsByRoot(incidents)).effectsOf.get(incident.id) ??
    incidents.filter(({ causedBy }) => causedBy === incident.id);
  const hit = new Set(incident.victims?.requests);
  // Traces have bars.
  const quotesOf = (cited: EvidenceRows): IncidentDetail['evidence'] =>
    evidenceOf(index, { ...cited, traces: [] }, MAX_EVIDENCE).map((each) => ({
      ...quoteOf(log, each),
      request: each.table === 'requests' ? describeRequest(theCase, each.row) : undefined,
    }));
  return {
    ...incidentLink(theCase, incident),
    checks: checksOf(theCase, incident),
    effects: effects.slice(0, MAX_EFFECTS).map((effect) => incidentLink(theCase, effect)),
    moreEffects: Math.max(0, effects.length - MAX_EFFECTS),
    cause: cause && incidentLink(theCase, cause),
    period,
    summary: describeIncident(incident, theCase.calendar).map((sentence) => printable(sentence, SENTENCE_CHARS)),
    // The start of an audit event says nothing.
    example:
      incident.example === null || incident.example.startsWith('{')
        ? undefined
        : printable(incident.example, SENTENCE_CHARS),
    webhook: (isAboutWebhook && incident.subject) || undefined,
    evidence: quotesOf({ ...incident.evidence, requests: incident.evidence.requests?.filter((row) => !hit.has(row)) }),
    victims: quotesOf(incident.victims ?? { traces: [] }),
    waterfall: {
      start: rows.length > 0 ? theCase.calendar.timeOf(originMs) : '',
      lengthMs: rows.length > 0 ? endMs - originMs : 0,
      bars: rows.map((row) => requestBar(traces, row, originMs)),
      omitted: caught.length - rows.length,
    },
    stall: stall && { fromMs: stall.fromMs - originMs, toMs: stall.toMs - originMs },
  };
}

function requestBar(traces: TraceSource, row: number, originMs: number): Bar {
  const { timeMs, totalMs } = traces;
  const { title, client, category, categoryLabel, start, duration, place } = traceItem(traces, row);
  return {
    label: title,
    note: client,
    explanation: `Started ${start}. Largest share: ${categoryLabel}.`,
    depth: 0,
    category,
    intervals: [{ fromMs: timeMs[row] - originMs, toMs: timeMs[row] - originMs + totalMs[row] }],
    duration,
    isUpperBound: false,
    place,
  };
}
