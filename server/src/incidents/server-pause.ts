import type { Case } from '../case/case';
import type { Requests } from '../case/requests/requests';
import { partitionPoint, sumOf } from '../common/rows';
import { countOf, formatCount, formatDuration, times } from '../common/words';
import type { Work } from '../common/work';
import { duringAll, type Found, type IncidentKind, lengthOf } from './kind';
import { findSilences, type Silence } from './traffic/silences';

declare module '../model/incident' {
  interface KindNames {
    'server-pause': true;
  }
}

const LONG_PAUSE_MS = 5000;

interface Pause {
  requestsPerSecond: number;
  held: number;
}

export const SERVER_PAUSE: IncidentKind<Pause> = {
  name: 'server-pause',
  find: findPauses,
  isSubjectLocal: true,
  causes: () => ['busy-apiserver'],
  harm: (pause) => ({ longestWaitMs: lengthOf(pause), waitingMs: lengthOf(pause) }),
  title: ({ subject, startMs, endMs }) => `Apiserver pause${on(subject)}, ${formatDuration(endMs - startMs)}`,
  describe: ({ subject, startMs, endMs, facts }, calendar) => [
    `The apiserver${on(subject)} stood still for ${formatDuration(endMs - startMs)} from ${calendar.timeOf(startMs)}: ` +
      `no request arrived or ended, where about ${formatCount(facts.requestsPerSecond)} a second are usual.`,
    facts.held > 0
      ? `It held up ${countOf(facts.held, 'running request')}, and those that waited to be let in.`
      : 'The requests that had waited were then let in all at once. Their logged times leave that wait out.',
  ],
  headline: ({ subject, startMs, endMs }, group) =>
    `The apiserver${on(subject)} or its host stood still ${group.length > 1 ? `${times(group.length)}, for up to` : 'for'} ${formatDuration(endMs - startMs)}`,
  checks: ({ startMs }, calendar) => [
    `Read that node's kernel log around ${calendar.timeOf(startMs, 's')} (\`journalctl -k\`) for memory pressure, a hung task or a migration of its VM.`,
    "Check the container's CPU throttling, and the disk that it logs to: a blocked write to the audit log stops every request.",
  ],
  details: ({ facts }) => ({ requests: facts.held, usualRequestsPerSecond: facts.requestsPerSecond }),
  nameGroup: (count) => countOf(count, 'pause of the apiserver', 'pauses of the apiserver'),
  describeGroup: (group, { calendar }) =>
    `An apiserver stood still ${times(group.length)}${duringAll(group, calendar)}, for ` +
    `${formatDuration(sumOf(group, ({ startMs, endMs }) => endMs - startMs))} in all, while no request arrived or ended.`,
};

function on(node: string | null): string {
  return node ? ` on ${node}` : '';
}

function* findPauses(theCase: Case): Work<Found<Pause>[]> {
  return (yield* findSilences(theCase)).map((silence) => {
    const { requests } = theCase;
    const { server, startMs, endMs, requestsPerSecond, held } = silence;
    return {
      severity: endMs - startMs >= LONG_PAUSE_MS ? 'error' : 'warning',
      subject: requests.servers[server].node || null,
      startMs,
      endMs,
      evidence: requests.cite(held.length > 0 ? held : rowAfter(requests, silence)),
      facts: { requestsPerSecond, held: held.length },
    };
  });
}

/** A silence has no record of its own, so the first request after it stands for it. */
function rowAfter(requests: Requests, { server, endMs }: Silence): number[] {
  const { listed, timeMs } = requests;
  const isOwn = (row: number): boolean => requests.serverOf(row) === server;
  const next = partitionPoint(listed.length, (at) => timeMs[listed[at]] < endMs);
  return [listed.subarray(next).find(isOwn) ?? listed.findLast(isOwn) ?? listed[0]];
}
