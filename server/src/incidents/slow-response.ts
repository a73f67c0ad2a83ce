import type { Case } from '../case/case';
import { groupBy, mapGroups } from '../common/rows';
import { countOf, formatDuration } from '../common/words';
import { eachMatch, type Work } from '../common/work';
import { OBJECTIVE_MS } from '../model/harm';
import { CATEGORIES } from '../model/trace';
import { affectedBy, type Leaders, listLeaders } from './affected';
import { describeRange, type Durations, measureDurations } from './durations';
import type { Found, IncidentKind } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'slow-response': true;
  }
}

const VERY_SLOW_MS = 5000;

interface Responses extends Durations {
  resources: Leaders;
}

export const SLOW_RESPONSE: IncidentKind<Responses> = {
  name: 'slow-response',
  reference: {
    explanation:
      "One client's requests spent most of their time sending the response: it was large, or the client read slowly. Streams such as `kubectl logs -f` are left out.",
    check: 'Have the client list in pages, with selectors, or watch. Check the network to it.',
  },
  find: findSlowResponses,
  isScattered: true,
  // A call is timed in the apiserver, so it is slow whenever that is short of CPU.
  follows: () => [{ on: ['busy-apiserver'], afterMs: 1000, overrunMs: 0 }],
  harm: ({ facts }) => (facts.longestMs >= OBJECTIVE_MS.list ? { longestWaitMs: facts.longestMs } : {}),
  title: ({ subject, facts }) =>
    `Slow responses to ${subject ?? 'an unnamed client'}: ${countOf(facts.count, 'request')}, up to ${formatDuration(facts.longestMs)}`,
  describe: ({ subject, startMs, endMs, facts }, calendar) => [
    `${countOf(facts.count, 'request')} from ${subject ?? 'an unnamed client'} for ${listLeaders(facts.resources) || 'objects'} took ` +
      `${describeRange(facts)}${calendar.during(startMs, endMs)}, mostly to send the response.`,
    'That means a large response or a client that reads slowly.',
  ],
  checks: () => [
    'Have the client list in pages, with selectors, or watch instead.',
    'Check the network to that client.',
  ],
  details: ({ facts }) => ({ requests: facts.count, slowestMs: facts.longestMs }),
  nameGroup: (count) => countOf(count, 'slowly served client'),
};

function* findSlowResponses(theCase: Case): Work<Found<Responses>[]> {
  const { index } = theCase;
  const { dominant, timeMs, totalMs, length } = index.traces;
  const slow: number[] = [];
  yield* eachMatch(dominant.subarray(0, length), CATEGORIES.indexOf('response'), (row) => {
    if (theCase.isSlowRequest(row)) slow.push(row);
  });
  const byClient = yield* groupBy(slow, (row) => index.nameOf(row, 'client'));
  return yield* mapGroups(byClient, (client, rows): Found<Responses> => {
    const { durations, ...window } = measureDurations(rows, timeMs, (row) => totalMs[row]);
    return {
      ...window,
      severity: durations.longestMs >= VERY_SLOW_MS ? 'warning' : 'info',
      subject: client || null,
      evidence: { traces: rows },
      facts: { ...durations, resources: affectedBy(theCase, { traces: rows }).resources.leaders() },
    };
  });
}
