import type { Incident } from '../../model/incident';
import type { Context } from '../context';
import { groupBy } from '../rows';
import { countOf } from '../words';
import type { Work } from '../work';
import { windowOf } from './affected';

/** A handler that is stuck prints its last lines well after the first, so only a long quiet ends an episode. */
const EPISODE_GAP_MS = 30_000;

export function* findRequestTimeouts(context: Context): Work<Incident[]> {
  const { timeMs, stream } = context.index.messages;
  const incidents: Incident[] = [];
  const byProcess = yield* groupBy(
    context.messagesOf('request-timeout'),
    (row) => context.writers.processOf[stream[row]],
  );
  for (const rows of byProcess.values()) {
    let start = 0;
    for (let end = 1; end <= rows.length; end++) {
      if (end < rows.length && !(timeMs[rows[end]] - timeMs[rows[end - 1]] > EPISODE_GAP_MS)) continue;
      incidents.push(describeEpisode(context, rows.slice(start, end)));
      start = end;
      yield;
    }
  }
  return incidents;
}

function describeEpisode(context: Context, rows: number[]): Incident {
  // One timeout prints several kinds of line, but no kind twice. So the commonest kind counts the requests.
  const counts = new Map<string, number>();
  let hasDeadline = false;
  for (const row of rows) {
    const [kind, deadline] = context.detailOf(row).split(' ');
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    hasDeadline ||= deadline !== undefined;
  }
  const requests = Math.max(...counts.values());
  const window = windowOf(context, rows);
  const what = `${countOf(requests, 'request')} timed out or lost ${requests === 1 ? 'its' : 'their'} client`;
  return {
    ...window,
    kind: 'request-timeout',
    severity: hasDeadline ? 'warning' : 'info',
    weight: 400 + requests / (requests + 10),
    subject: null,
    title: () => what,
    account: () => [
      `${what}${context.during(window.startMs, window.endMs)}.`,
      `That is counted from ${countOf(rows.length, 'line')}, as one timeout prints several.`,
    ],
    checks: () => [
      'Look for a storage stall or a slow webhook at the same time.',
      "Compare with the client's own timeout.",
    ],
    details: () => ({ requests }),
  };
}
