import type { Case } from '../case/case';
import { flagTraces } from '../case/evidence';
import { groupBy, latestBefore, sumOf } from '../common/rows';
import { capitalize, countOf, formatDuration } from '../common/words';
import { eachMatch, eachRow, type Work } from '../common/work';
import type { Evidence } from '../model/finding';
import { OBJECTIVE_MS } from '../model/harm';
import type { ChosenPeriod, Incident, KindName } from '../model/incident';
import { REQUEST_PHASES, Trait } from '../model/request';
import { TRACE_THRESHOLD_MS, WaitKind } from '../model/trace';
import type { Found, IncidentKind } from './kind';
import { hasTraffic } from './traffic/needs';

declare module '../model/incident' {
  interface KindNames {
    'unexplained-requests': true;
  }
}

/** These hold up any request that ends while they last. */
const HOLD_UP_ALL: KindName[] = ['storage-stall', 'storage-outage', 'overload', 'server-pause', 'request-timeout'];
const BULK = /List|Watch|Serialize/i;
/** The objective is for 99 requests in 100, which says nothing of a handful. */
const MIN_MISSES = 20;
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

interface SlowRequest {
  startMs: number;
  totalMs: number;
  /** As its trace would be called. */
  name: string;
  evidence: Evidence;
  /** Where most of its time went, if the log says. */
  spent?: string;
}

interface Requests {
  count: number;
  /** "3 slow requests". */
  name: string;
  sentence: string;
  /** Of those that missed their objective. */
  longestWaitMs: number;
  /** The same added up, if they are more than the objective allows. */
  waitingMs: number;
}

/** The slow requests, or the refused writes, that no other incident tells of. They must not vanish behind a quiet verdict. */
export const UNEXPLAINED_REQUESTS: IncidentKind<Requests> = {
  name: 'unexplained-requests',
  *find(theCase, others, period) {
    return [...(yield* findSlow(theCase, others, period)), ...(yield* findRefusedWrites(theCase, period))];
  },
  listedUnder: 'unexplained',
  isScattered: true,
  harm: ({ cause, facts: { count, longestWaitMs, waitingMs } }) =>
    cause === 'refused' ? { failures: count } : { longestWaitMs, waitingMs },
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  title: ({ facts }) => facts.sentence,
  describe: ({ facts }) => [`${facts.sentence}.`],
  nameGroup: (_, { facts }) => facts.name,
  headline: ({ facts }) => facts.sentence,
  checks: ({ cause }) => [
    cause === 'refused'
      ? 'Compare the size of those objects with 1.5 MiB, and run `etcdctl alarm list`.'
      : 'See what they have in common with `apiserver-log top --by client,verb,resource`.',
  ],
  details: ({ facts }) => ({ requests: facts.count }),
};

function* findSlow(theCase: Case, others: readonly Incident[], period: ChosenPeriod): Work<Found<Requests>[]> {
  const { index } = theCase;
  const { timeMs, totalMs } = index.traces;
  const isExplained = yield* flagTraces(theCase, others);
  const misses: SlowRequest[] = [];
  let count = 0;
  let slowest = undefined as SlowRequest | undefined;
  const add = (request: SlowRequest): void => {
    if (!period.includes(request.startMs, request.totalMs)) return;
    count++;
    if (request.totalMs >= (BULK.test(request.name) ? OBJECTIVE_MS.list : OBJECTIVE_MS.request)) misses.push(request);
    if (!slowest || request.totalMs > slowest.totalMs) slowest = request;
  };
  yield* eachMatch(isExplained, 0, (row) => {
    if (!theCase.isSlowRequest(row)) return;
    const name = index.nameOf(row, 'name');
    add({ startMs: timeMs[row], totalMs: totalMs[row], name, evidence: { table: 'traces', row } });
  });
  yield* eachUntraced(theCase, others, add);
  if (!slowest) return [];
  const logged = sumOf(index.traffic.sources, ({ requests }) => requests);
  const hasOthers = isExplained.includes(1) || others.some(({ evidence }) => evidence.requests?.length);
  const name = countOf(count, hasOthers ? 'other slow request' : 'slow request');
  const why = slowest.spent
    ? `${count > 1 ? 'the slowest ' : ''}mostly ${slowest.spent}`
    : 'for reasons that the log does not tie to an incident';
  const cited = misses.length > 0 ? misses : [slowest];
  const rowsIn = (table: Evidence['table']): number[] =>
    cited.flatMap(({ evidence }) => (evidence.table === table ? evidence.row : []));
  const missesObjective = logged > 0 && misses.length >= Math.max(MIN_MISSES, logged / 100);
  return [
    {
      severity: misses.length > 0 ? 'warning' : 'info',
      subject: null,
      startMs: cited.reduce((min, { startMs }) => Math.min(min, startMs), Infinity),
      endMs: cited.reduce((max, request) => Math.max(max, request.startMs + request.totalMs), -Infinity),
      evidence: { traces: rowsIn('traces'), requests: rowsIn('requests') },
      anchor: slowest.evidence,
      facts: {
        count,
        name,
        sentence: `${name} took ${count > 1 ? 'up to ' : ''}${formatDuration(slowest.totalMs)}, ${why}`,
        longestWaitMs: misses.reduce((max, request) => Math.max(max, request.totalMs), 0),
        waitingMs: missesObjective ? sumOf(misses, (request) => request.totalMs) : 0,
      },
    },
  ];
}

/** Visits the slow requests that have no trace, and that no incident tells of. */
function* eachUntraced(theCase: Case, others: readonly Incident[], visit: (request: SlowRequest) => void): Work<void> {
  if (!hasTraffic(theCase)) return;
  const { rows, shapes } = yield* theCase.joinRequests();
  const isCited = new Uint8Array(theCase.index.requests.length);
  yield* eachRow(others.length, (at) => others[at].evidence.requests?.forEach((record) => (isCited[record] = 1)));
  const faultAt = latestBefore(others.filter(({ kind }) => HOLD_UP_ALL.includes(kind)));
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

/** etcd turned them down at once, which makes no stall. */
function* findRefusedWrites({ index: { waits } }: Case, period: ChosenPeriod): Work<Found<Requests>[]> {
  const rows: number[] = [];
  yield* eachMatch(
    waits.kind.subarray(0, waits.length),
    WaitKind.RefusedTxn,
    (row) => period.includes(waits.startMs[row], waits.durationMs[row]) && rows.push(row),
  );
  if (rows.length === 0) return [];
  const name = countOf(rows.length, 'refused write');
  const sentence = `The traces show ${name}, for an object that is too large or an etcd that is full`;
  return [
    {
      severity: 'warning',
      cause: 'refused',
      subject: null,
      startMs: waits.startMs[rows[0]],
      endMs: waits.startMs[rows[rows.length - 1]],
      evidence: { traces: rows.map((row) => waits.trace[row]) },
      facts: { count: rows.length, name, sentence, longestWaitMs: 0, waitingMs: 0 },
    },
  ];
}
