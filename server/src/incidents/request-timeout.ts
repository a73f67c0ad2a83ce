import type { Case } from '../case/case';
import { groupBy, splitAtGaps, sumOf } from '../common/rows';
import { countOf, formatCount, formatDuration } from '../common/words';
import type { Work } from '../common/work';
import { affectedBy, type Leaders, listLeaders } from './affected';
import { type Dependency, duringAll, type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'request-timeout': true;
  }
}

/** A handler that is stuck prints its last lines well after the first, so only a long quiet ends an incident. */
const GAP_MS = 30_000;
const MANY_ABANDONED = 20;

interface Timeouts {
  requests: number;
  lines: number;
  /** How long the slowest took to end in HTTP 504, where the request log tells. */
  longestMs: number;
  /** As far as the lines name them. */
  resources: Leaders;
}

const DEPENDENCIES: Dependency[] = [
  { on: ['busy-apiserver'], afterMs: 1000 },
  { on: ['no-storage', 'no-kms'], afterMs: 15_000 },
  { on: ['slow-storage'], afterMs: 1000, spansRepeats: true },
];

export const REQUEST_TIMEOUT: IncidentKind<Timeouts> = {
  name: 'request-timeout',
  reference: {
    explanation:
      'Requests timed out or lost their client, no more than 30 s apart. One timeout prints several kinds of line, so the commonest kind gives the count.',
    check: 'Look for a storage stall or a slow webhook at the same time.',
  },
  find: findTimeouts,
  causes: () => ['server-errors'],
  follows: () => DEPENDENCIES,
  // Without a deadline in the lines, the log does not say whether they ran out of time or their clients left.
  harm: ({ severity, facts: { requests, longestMs } }) =>
    severity === 'info'
      ? { failures: requests >= MANY_ABANDONED ? requests : 0, isUnexplained: true }
      : { failures: requests > 1 ? requests : 0, longestWaitMs: longestMs },
  consequence: (group) =>
    `${countOf(
      sumOf(group, ({ facts }) => facts.requests),
      'request',
    )} timed out`,
  title: ({ facts }) => describeCount(facts.requests, facts.longestMs),
  describe: ({ startMs, endMs, facts }, calendar) => [
    `${describeCount(facts.requests, facts.longestMs)}${calendar.during(startMs, endMs)}.`,
    ...(facts.resources.total > 0 ? [`They were for ${listLeaders(facts.resources)}.`] : []),
    `That is counted from ${countOf(facts.lines, 'line')}, as one timeout prints several.`,
  ],
  headline: ({ facts }, group) =>
    describeCount(
      sumOf(group, (one) => one.facts.requests),
      facts.longestMs,
    ),
  checks: () => [
    'Look for a storage stall or a slow webhook at the same time.',
    "Compare with the client's own timeout.",
  ],
  details: ({ facts }) => ({ requests: facts.requests }),
  nameGroup: (count, { facts }) =>
    count === 1 ? countOf(facts.requests, 'request timeout') : `${formatCount(count)} runs of request timeouts`,
  describeGroup: (group, { calendar }) =>
    `${describeCount(
      sumOf(group, ({ facts }) => facts.requests),
      group[0].facts.longestMs,
    )}${duringAll(group, calendar)}.`,
};

function describeCount(requests: number, longestMs: number): string {
  if (longestMs > 0)
    return `${countOf(requests, 'request')} timed out with HTTP 504, after up to ${formatDuration(longestMs)}`;
  return `${countOf(requests, 'request')} timed out or lost ${requests === 1 ? 'its' : 'their'} client`;
}

function* findTimeouts(theCase: Case): Work<Found<Timeouts>[]> {
  const { timeMs, writer } = theCase.index.messages;
  const byProcess = yield* groupBy(
    theCase.messagesOf('request-timeout'),
    (row) => theCase.components.processOf[writer[row]],
  );
  const found: Found<Timeouts>[] = [];
  for (const rows of byProcess.values())
    for (const lines of yield* splitAtGaps(rows, timeMs, GAP_MS)) found.push(yield* countTimeouts(theCase, lines));
  return found;
}

/** One timeout prints several kinds of line, but no kind twice. So the commonest kind counts the requests. */
function* countTimeouts(theCase: Case, rows: number[]): Work<Found<Timeouts>> {
  const linesByKind = new Map<string, number>();
  let hasDeadline = false;
  for (const [detail, lines] of yield* groupBy(rows, (row) => theCase.detailOf(row))) {
    const [kind, deadline] = detail.split(' ');
    linesByKind.set(kind, (linesByKind.get(kind) ?? 0) + lines.length);
    hasDeadline ||= deadline !== undefined;
  }
  const longestMs = rows.reduce((max, row) => Math.max(max, theCase.index.messages.durationMs[row] || 0), 0);
  const resources = affectedBy(theCase, { traces: [], messages: rows }).resources.leaders();
  const facts = { requests: Math.max(...linesByKind.values()), lines: rows.length, longestMs, resources };
  return { ...windowOf(theCase, rows), severity: hasDeadline ? 'warning' : 'info', subject: null, facts };
}
