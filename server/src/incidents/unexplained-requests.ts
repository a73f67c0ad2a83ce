import type { Case } from '../case/case';
import { flagRequests } from '../case/evidence';
import { groupBy, latestBefore, sumOf } from '../common/rows';
import { countOf, formatDuration, printable } from '../common/words';
import { eachMatch, type Work } from '../common/work';
import { OBJECTIVE_MS } from '../model/harm';
import type { ChosenPeriod, Incident, KindName } from '../model/incident';
import { REQUEST_PHASES, Trait } from '../model/request';
import { TRACE_THRESHOLD_MS, WaitKind } from '../model/trace';
import type { Found, IncidentKind } from './kind';
import { nameSender, senderOf } from './traffic/senders';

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
const MAX_CALL_CHARS = 120;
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

export const UNEXPLAINED_REQUESTS: IncidentKind<Requests> = {
  name: 'unexplained-requests',
  reference: {
    explanation: 'Slow requests, or writes that etcd refused, of which no other incident tells.',
    check: 'See what they have in common with `apiserver-log top --by client,verb,resource`.',
    causes: {
      refused: 'etcd turned writes down at once: an object is too large, or etcd is full.',
    },
  },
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
  headline: ({ facts }) => facts.sentence.replace(' other slow', ' slow'),
  checks: ({ cause }) => [
    cause === 'refused'
      ? 'Compare the size of those objects with 1.5 MiB, and run `etcdctl alarm list`.'
      : 'See what they have in common with `apiserver-log top --by client,verb,resource`.',
  ],
  details: ({ facts }) => ({ requests: facts.count }),
};

function* findSlow(theCase: Case, others: readonly Incident[], period: ChosenPeriod): Work<Found<Requests>[]> {
  const { index, requests } = theCase;
  const { timeMs, totalMs } = requests;
  const isCited = yield* flagRequests(theCase, others);
  // Only a request that has no trace asks.
  const faultAt = latestBefore(
    index.requests.length > 0 ? others.filter(({ kind }) => HOLD_UP_ALL.includes(kind)) : [],
  );
  const misses: number[] = [];
  let [count, slowest] = [0, -1];
  yield* eachMatch(isCited, 0, (row) => {
    if (!(totalMs[row] >= TRACE_THRESHOLD_MS) || !requests.isRequest(row)) return;
    const [trace, { verb, traits }] = [requests.traceOf(row), requests.shapeOf(row)];
    // With a trace, the incident that held it up would have cited it.
    if (trace >= 0 ? !theCase.isSlowRequest(trace) : requests.serverOf(row) < 0 || requests.areMentions) return;
    if (trace < 0 && timeMs[row] <= (faultAt(requests.endOf(row))?.endMs ?? NaN)) return;
    if (traits & (Trait.Throttled | Trait.WatchList) || !period.includes(timeMs[row], totalMs[row])) return;
    count++;
    const isBulk = BULK.test(verb || (trace < 0 ? '' : index.nameOf(trace, 'name')));
    if (totalMs[row] >= (isBulk ? OBJECTIVE_MS.list : OBJECTIVE_MS.request)) misses.push(row);
    if (slowest < 0 || totalMs[row] > totalMs[slowest]) slowest = row;
  });
  if (slowest < 0) return [];
  const logged = sumOf(index.traffic.sources, (source) => source.requests);
  const name = countOf(count, isCited.includes(1) ? 'other slow request' : 'slow request');
  const phase = REQUEST_PHASES.find((one) => 2 * requests.phaseMs(slowest, one) > totalMs[slowest]);
  const why = phase
    ? `${count > 1 ? 'the slowest ' : ''}mostly ${PHASE_WORDS[phase]}`
    : 'for reasons that the log does not tie to an incident';
  const shape = requests.shapeOf(slowest);
  const call = [shape.verb, shape.resource, senderOf(shape) && `by ${nameSender(senderOf(shape))}`]
    .filter(Boolean)
    .join(' ');
  const which = shape.verb && ` (${printable(call, MAX_CALL_CHARS)})`;
  const cited = misses.length > 0 ? misses : [slowest];
  const missesObjective = logged > 0 && misses.length >= Math.max(MIN_MISSES, logged / 100);
  return [
    {
      severity: misses.length > 0 ? 'warning' : 'info',
      subject: null,
      startMs: cited.reduce((min, row) => Math.min(min, timeMs[row]), Infinity),
      endMs: cited.reduce((max, row) => Math.max(max, requests.endOf(row)), -Infinity),
      evidence: requests.cite(cited),
      anchor: requests.evidenceOf(slowest),
      facts: {
        count,
        name,
        sentence: `${name} took ${count > 1 ? 'up to ' : ''}${formatDuration(totalMs[slowest])}${which}, ${why}`,
        longestWaitMs: misses.reduce((max, row) => Math.max(max, totalMs[row]), 0),
        waitingMs: missesObjective ? sumOf(misses, (row) => totalMs[row]) : 0,
      },
    },
  ];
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
