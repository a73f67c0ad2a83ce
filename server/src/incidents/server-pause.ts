import type { Case } from '../case/case';
import type { Requests } from '../case/requests/requests';
import { sumOf } from '../common/rows';
import { countOf, formatCount, formatDuration, times } from '../common/words';
import type { Work } from '../common/work';
import { duringAll, type Found, type IncidentKind, lengthOf } from './kind';
import { rowsBetween } from './traffic/periods';
import { findSilences, type Silence } from './traffic/silences';

declare module '../model/incident' {
  interface KindNames {
    'server-pause': true;
  }
}

const LONG_PAUSE_MS = 5000;
/** The apiserver's default --request-timeout: no request that ends beside a pause arrived further from it. */
const NEAR_MS = 60_000;

interface Pause {
  requestsPerSecond: number;
  held: number;
}

export const SERVER_PAUSE: IncidentKind<Pause> = {
  name: 'server-pause',
  reference: {
    explanation:
      'For a second or more, amid steady traffic, no request arrived or ended: the apiserver or its host stood still. Logged latencies leave that wait out. It takes an audit log or HTTP lines, and more than a few requests a second.',
    check: "Read the node's kernel log for that time, and check CPU throttling and the disk of the audit log.",
  },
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
    const around = rowsAround(requests, silence);
    return {
      severity: endMs - startMs >= LONG_PAUSE_MS ? 'error' : 'warning',
      subject: requests.servers[server].node || null,
      startMs,
      endMs,
      evidence: requests.cite(
        [...new Set([...around, ...held])].sort((a, b) => requests.timeMs[a] - requests.timeMs[b]),
      ),
      victims: requests.cite(held),
      anchor: requests.evidenceOf(around[0]),
      example: theCase.exampleOf(requests.evidenceOf(around[around.length - 1])),
      facts: { requestsPerSecond, held: held.length },
    };
  });
}

/** A silence has no record of its own, so the last before it and the first after it show it. */
function rowsAround(requests: Requests, { server, startMs, endMs }: Silence): number[] {
  const byEnd = rowsBetween(requests, startMs - NEAR_MS, endMs + NEAR_MS)
    .filter((row) => requests.serverOf(row) === server)
    .sort((a, b) => requests.endOf(a) - requests.endOf(b) || a - b);
  const before = byEnd.findLast((row) => requests.endOf(row) < (startMs + endMs) / 2);
  const after = byEnd.find((row) => requests.endOf(row) >= (startMs + endMs) / 2);
  const isNear = before !== undefined && (after === undefined || requests.endOf(before) >= startMs - 1000);
  const around = [isNear ? before : undefined, after].filter((row) => row !== undefined);
  // A log that has run out of rows keeps none for a silence.
  return around.length > 0 ? around : [requests.listed.find((row) => requests.serverOf(row) === server) ?? 0];
}
