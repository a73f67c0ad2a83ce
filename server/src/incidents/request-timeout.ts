import type { Case } from '../case/case';
import { groupBy, splitAtGaps, sumOf } from '../common/rows';
import { countOf, formatCount, formatDuration } from '../common/words';
import type { Work } from '../common/work';
import { duringAll, type Found, type IncidentKind, windowOf } from './kind';

/** A handler that is stuck prints its last lines well after the first, so only a long quiet ends an episode. */
const EPISODE_GAP_MS = 30_000;

interface Timeouts {
  requests: number;
  lines: number;
  /** How long the slowest took to end in HTTP 504, where the request log tells. */
  longestMs: number;
}

export const REQUEST_TIMEOUT: IncidentKind<Timeouts> = {
  name: 'request-timeout',
  find: findEpisodes,
  title: ({ facts }) => describeCount(facts.requests, facts.longestMs),
  account: ({ startMs, endMs, facts }, calendar) => [
    `${describeCount(facts.requests, facts.longestMs)}${calendar.during(startMs, endMs)}.`,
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
  sizeOf: ({ facts }) => facts.requests,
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

function* findEpisodes(theCase: Case): Work<Found<Timeouts>[]> {
  const { timeMs, writer } = theCase.index.messages;
  const byProcess = yield* groupBy(
    theCase.messagesOf('request-timeout'),
    (row) => theCase.components.processOf[writer[row]],
  );
  const found: Found<Timeouts>[] = [];
  for (const rows of byProcess.values())
    for (const episode of yield* splitAtGaps(rows, timeMs, EPISODE_GAP_MS))
      found.push(yield* countEpisode(theCase, episode));
  return found;
}

/** One timeout prints several kinds of line, but no kind twice. So the commonest kind counts the requests. */
function* countEpisode(theCase: Case, rows: number[]): Work<Found<Timeouts>> {
  const linesByKind = new Map<string, number>();
  let hasDeadline = false;
  for (const [detail, lines] of yield* groupBy(rows, (row) => theCase.detailOf(row))) {
    const [kind, deadline] = detail.split(' ');
    linesByKind.set(kind, (linesByKind.get(kind) ?? 0) + lines.length);
    hasDeadline ||= deadline !== undefined;
  }
  const longestMs = rows.reduce((max, row) => Math.max(max, theCase.index.messages.durationMs[row] || 0), 0);
  const facts = { requests: Math.max(...linesByKind.values()), lines: rows.length, longestMs };
  return { ...windowOf(theCase, rows), severity: hasDeadline ? 'warning' : 'info', subject: null, facts };
}
