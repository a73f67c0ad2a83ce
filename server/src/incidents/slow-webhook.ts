import type { Case } from '../case/case';
import { filterRows, groupBy, mapGroups, partitionPoint, selectRows, sumOf } from '../common/rows';
import { countOf, formatCount, formatDuration, listOf } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { TRACE_THRESHOLD_MS } from '../model/trace';
import { withRequests } from './affected';
import { describeRange, type Durations, measureDurations } from './durations';
import { duringAll, type Found, type IncidentKind, listSubjects } from './kind';
import { hasTraffic } from './traffic/needs';

declare module '../model/incident' {
  interface KindNames {
    'slow-webhook': true;
  }
}

/** A denial is logged a moment after its call ends. */
const LOGGING_DELAY_MS = 100;

interface SlowCalls extends Durations {
  /** Where only the audit log shows the calls, and does not say whose they were: what it does say. */
  unnamed?: { type: 'mutating' | 'validating'; candidates: string[] };
}

export const SLOW_WEBHOOK: IncidentKind<SlowCalls> = {
  name: 'slow-webhook',
  reference: {
    explanation:
      'A webhook took 500 ms or more to answer. A trace names it. An audit event does so only if it was the one mutating webhook called.',
    check: 'Check its CPU limit and replicas, and narrow its rules and selectors.',
  },
  *find(theCase) {
    const traced = yield* findTraced(theCase);
    return traced.concat(yield* findAnnotated(theCase, traced));
  },
  isScattered: true,
  // A call is timed in the apiserver, so it is slow whenever that is short of CPU.
  follows: () => [{ on: ['busy-apiserver'], afterMs: 1000, overrunMs: 0 }],
  harm: ({ facts }) => ({ longestWaitMs: facts.longestMs, waitingMs: facts.overObjectiveMs }),
  title: ({ subject, facts }) =>
    `Slow ${subject ? `webhook ${subject}` : `${facts.unnamed?.type} webhook`}: ${countOf(facts.count, 'call')}, up to ${formatDuration(facts.longestMs)}`,
  describe: (incident, calendar) => [
    `${nameOf(incident)} took ${describeRange(incident.facts)} to answer ${countOf(incident.facts.count, 'call')}${calendar.during(incident.startMs, incident.endMs)}.`,
    'Faster calls are not logged, so its usual latency is unknown.',
  ],
  checks: ({ facts }) => [
    ...(facts.unnamed
      ? [
          "The audit log does not say which webhook it was. The apiserver's traces would: from 1.31, turn them on with --vmodule=trace=2.",
        ]
      : []),
    "Check the webhook's CPU limit and replicas, and whatever it calls in turn.",
    'Narrow its rules and selectors, so that fewer requests wait for it.',
  ],
  details: ({ facts }) => ({ calls: facts.count, slowestMs: facts.longestMs, ...facts.unnamed }),
  nameGroup: (count) => countOf(count, 'slow webhook'),
  describeGroup: (group, { calendar }) => {
    const calls = `${countOf(
      sumOf(group, ({ facts }) => facts.count),
      'call',
    )}${duringAll(group, calendar)}`;
    const longest = formatDuration(group[0].facts.longestMs);
    return group[0].facts.unnamed
      ? `Mutating webhooks answered slowly on ${calls}, taking up to ${longest}.`
      : `${formatCount(group.length)} webhooks answered slowly on ${calls}, taking up to ${longest}: ${listSubjects(group)}.`;
  },
};

function nameOf({ subject, facts: { unnamed } }: Incident<SlowCalls>): string {
  if (!unnamed) return `Webhook ${subject}`;
  return unnamed.candidates.length > 0
    ? `The mutating webhooks ${listOf(unnamed.candidates, 4)} together`
    : `A ${unnamed.type} webhook`;
}

/** An audit event has the time of all its mutating webhooks, which it names, and of the slowest validating one, which it does not. */
function* findAnnotated(theCase: Case, traced: Found<SlowCalls>[]): Work<Found<SlowCalls>[]> {
  if (!hasTraffic(theCase)) return [];
  const { requests } = theCase;
  const isTraced = new Set(traced.flatMap(({ evidence }) => evidence.traces));
  const isAnswered = (row: number): boolean =>
    requests.shapeOf(row).failedOpen === '' && !requests.nameOf(row, 'message').includes('calling webhook');
  const found: Found<SlowCalls>[] = [];
  for (const type of ['mutating', 'validating'] as const) {
    const spentMs = (row: number): number => requests.phaseMs(row, `${type}Ms`);
    const slow = yield* filterRows(
      requests.listed,
      (row) => spentMs(row) >= TRACE_THRESHOLD_MS && !isTraced.has(requests.traceOf(row)) && isAnswered(row),
    );
    for (const [called, own] of yield* groupBy(slow, (row) =>
      type === 'mutating' ? requests.nameOf(row, 'mutators') : '',
    )) {
      const candidates = called.split(' ').filter(Boolean);
      const { durations, ...window } = measureDurations(own, requests.timeMs, spentMs);
      const isNamed = candidates.length === 1;
      found.push({
        ...window,
        severity: 'warning',
        subject: isNamed ? called : null,
        evidence: requests.cite(own),
        facts: isNamed ? durations : { ...durations, unnamed: { type, candidates } },
      });
      yield;
    }
  }
  return found;
}

function* findTraced(theCase: Case): Work<Found<SlowCalls>[]> {
  const { index } = theCase;
  const { webhookCalls: calls, traces, subjects } = index;
  const denials = yield* groupBy(theCase.messagesOf('webhook-denial'), (row) => theCase.subjectOf(row));
  // A call can lack the step that shows its answer. A denial is an answer too.
  const isAnswered = (row: number): boolean => {
    if (calls.isAnswered[row] === 1) return true;
    const lines = denials.get(subjects.nameOf(calls.webhook[row])) ?? [];
    const afterEndMs = (at: number): number =>
      index.messages.timeMs[lines[at]] - calls.startMs[row] - calls.durationMs[row];
    return afterEndMs(partitionPoint(lines.length, (at) => afterEndMs(at) < -LOGGING_DELAY_MS)) <= LOGGING_DELAY_MS;
  };
  const slow = yield* selectRows(
    calls.length,
    (row) =>
      calls.durationMs[row] >= TRACE_THRESHOLD_MS &&
      calls.webhook[row] !== 0 &&
      isAnswered(row) &&
      !theCase.components.isForeign[traces.writer[calls.trace[row]]],
  );
  const byWebhook = yield* groupBy(slow, (row) => subjects.nameOf(calls.webhook[row]));
  return yield* mapGroups(byWebhook, (subject, rows): Found<Durations> => {
    const { durations, ...window } = measureDurations(rows, calls.startMs, (row) => calls.durationMs[row]);
    const evidence = {
      traces: withRequests(
        theCase,
        rows.map((row) => calls.trace[row]),
      ),
    };
    return { ...window, severity: 'warning', subject, evidence, facts: durations };
  });
}
