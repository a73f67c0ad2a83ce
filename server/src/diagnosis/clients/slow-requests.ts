import type { Case } from '../../case/case';
import { capitalize } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import { hasTraffic } from '../../incidents/traffic/needs';
import type { Evidence } from '../../model/finding';
import type { Incident } from '../../model/incident';
import { REQUEST_PHASES, Trait } from '../../model/request';
import { TRACE_THRESHOLD_MS } from '../../model/trace';
import { latestBefore } from '../links';

/** These hold up any request that ends while they last. */
const HOLD_UP_ALL = new Set(['storage-stall', 'storage-outage', 'overload', 'server-pause', 'request-timeout']);
const PHASE_WORDS: Record<(typeof REQUEST_PHASES)[number], string> = {
  authenticationMs: 'in authentication',
  queueMs: 'in a queue of priority and fairness',
  authorizationMs: 'in authorization',
  mutatingMs: 'in mutating webhooks',
  validatingMs: 'in validating webhooks',
  etcdMs: 'in calls to etcd',
  encodeMs: 'encoding the response',
  writeMs: 'sending the response',
};

export interface LooseRequest {
  startMs: number;
  totalMs: number;
  /** As its trace would be called. */
  name: string;
  evidence: Evidence;
  /** Where most of its time went, if the log says. */
  spent?: string;
}

/** Visits the slow requests that have no trace, and that no incident accounts for. */
export function* eachLooseRequest(
  theCase: Case,
  incidents: Incident[],
  visit: (request: LooseRequest) => void,
): Work<void> {
  if (!hasTraffic(theCase)) return;
  const { rows, shapes } = yield* theCase.joinRequests();
  const isCited = new Uint8Array(theCase.index.requests.length);
  yield* eachRow(incidents.length, (at) => incidents[at].evidence.requests?.forEach((record) => (isCited[record] = 1)));
  const faultAt = latestBefore(
    incidents.filter(({ kind }) => HOLD_UP_ALL.has(kind)).sort((a, b) => a.startMs - b.startMs),
  );
  yield* eachRow(rows.length, (row) => {
    const [totalMs, record, { verb, traits }] = [rows.totalMs[row], rows.record[row], shapes[rows.shape[row]]];
    if (!(totalMs >= TRACE_THRESHOLD_MS) || rows.trace[row] >= 0 || isCited[record] || traits & Trait.Throttled) return;
    if (rows.timeMs[row] <= (faultAt(rows.timeMs[row] + totalMs)?.endMs ?? NaN)) return;
    const phase = REQUEST_PHASES.find((name) => 2 * rows[name][row] > totalMs);
    visit({
      startMs: rows.timeMs[row],
      totalMs,
      name: verb === 'deletecollection' ? 'DeleteCollection' : capitalize(verb),
      evidence: { table: 'requests', row: record },
      spent: phase && PHASE_WORDS[phase],
    });
  });
}
