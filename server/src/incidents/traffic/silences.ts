// When an apiserver stood still. A quiet cluster, a restart, a gap in an export and clients that all wait for storage
// are silent too, and each is ruled out here.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import type { Requests } from '../../case/requests/requests';
import { selectRows, sumOf } from '../../common/rows';
import type { Work } from '../../common/work';
import { hasTraffic, Need, needOf, needsEtcd } from './needs';
import { positionsBetween, quantileOf, rowsBetween, sumsBetween } from './periods';
import { isLoopback, rankBy, senderOf } from './senders';

const MIN_SILENCE_MS = 1000;
/** So many active seconds on each side say how long a lull usually is, and the nearest few who was calling. */
const NEIGHBOURS = 20;
const SIDE_MS = 3000;
const TIMES_USUAL_LULL = 4;
/** The time after a silence in which `activity.rush` counts arrivals. */
const RUSH_MS = 25;
/** A request that was this old when all fell silent had been waiting for something else. */
const WAITING_MS = 50;
/** With this many cached reads missing, it no longer matters what other clients were waiting for. */
const MANY_CACHED_READS = 50;
/** A new process lists every resource to fill its informers. */
const START_UP = { lists: 10, withinMs: 10_000 };

export interface Silence {
  server: number;
  startMs: number;
  endMs: number;
  /** Just before it. */
  requestsPerSecond: number;
  /** Rows of the requests that were running throughout. */
  held: number[];
}

export const findSilences = oncePerCase(function* (theCase: Case): Work<Silence[]> {
  if (!hasTraffic(theCase)) return [];
  const { requests } = theCase;
  const { activity, servers } = requests;
  const silences: Silence[] = [];
  const resumptions = yield* selectRows(
    activity.length,
    (active) => lullBefore(requests, active) >= MIN_SILENCE_MS && servers[activity.server[active]].hasLatency,
  );
  for (const active of resumptions) {
    const silence = silenceBefore(requests, active);
    if (silence && isPause(requests, silence, activity.rush[active]) && !isRestart(theCase, silence))
      silences.push(silence);
    yield;
  }
  return silences;
});

/** NaN for a server's first active second. */
function lullBefore({ activity }: Requests, active: number): number {
  return active < activity.length && activity.server[active] === activity.server[active - 1]
    ? activity.firstMs[active] - activity.lastMs[active - 1]
    : NaN;
}

/** Undefined unless the traffic around it was too steady to leave such a lull by chance. */
function silenceBefore(requests: Requests, active: number): Silence | undefined {
  const { activity } = requests;
  const [server, startMs, endMs] = [activity.server[active], activity.lastMs[active - 1], activity.firstMs[active]];
  const near = Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, at) => active - NEIGHBOURS + at).filter(
    (other) => other !== active && other < activity.length && activity.server[other] === server,
  );
  const lulls = near.map((other) => lullBefore(requests, other)).filter((lullMs) => lullMs >= 0);
  if (lulls.length < NEIGHBOURS / 2 || endMs - startMs < TIMES_USUAL_LULL * quantileOf(lulls, 0.85)) return undefined;
  const before = near.filter((other) => other < active).map((other) => activity.arrived[other]);
  const requestsPerSecond = quantileOf(before, 0.5);
  // The longer the log, the longer the lulls that chance alone leaves in it.
  if ((requestsPerSecond * (endMs - startMs)) / 1000 < 1.5 * Math.log(activity.length)) return undefined;
  const held = rowsBetween(requests, startMs - 60_000, startMs + 1).filter(
    (row) => requests.serverOf(row) === server && requests.timeMs[row] + requests.totalMs[row] >= endMs - 1,
  );
  return { server, startMs, endMs, requestsPerSecond, held };
}

function isPause(requests: Requests, silence: Silence, rush: number): boolean {
  const { sums, shapes } = requests;
  const { server, startMs, endMs, requestsPerSecond, held } = silence;
  const side = (fromMs: number): number[] =>
    sumsBetween(requests, fromMs, fromMs + SIDE_MS).filter((row) => sums.server[row] === server);
  const [before, after] = [side(startMs - SIDE_MS), side(endMs)];
  if (!haveSameSenders(requests, before, after)) return false;

  // A client that waits for storage sends nothing either.
  const cachedReads = sumOf(before, (row) => (needOf(shapes[sums.shape[row]]) === Need.Cache ? sums.count[row] : 0));
  const missedReads = (cachedReads * (endMs - startMs)) / SIDE_MS;
  const stuck = held.filter((row) => needsEtcd(needOf(requests.shapeOf(row))));
  const waiting = stuck.filter((row) => requests.timeMs[row] < startMs - WAITING_MS);
  if (missedReads < MANY_CACHED_READS && waiting.length > 0 && 3 * waiting.length >= stuck.length) return false;
  if (missedReads < 3 && stuck.length > 1) return false;

  // Where records are merely missing, nothing was held up, and no backlog is let in at once.
  const usualRush = (requestsPerSecond * RUSH_MS) / 1000;
  const wasHeld = held.some((row) => needOf(requests.shapeOf(row)) !== Need.Bulk);
  return wasHeld || rush - 1 >= Math.max(1, usualRush + 2.5 * Math.sqrt(usualRush));
}

/** Whether several senders called on both sides, in about the same mix. */
function haveSameSenders({ sums, shapes }: Requests, before: number[], after: number[]): boolean {
  const [first, second] = [before, after].map((side) => {
    const total = sumOf(side, (row) => sums.count[row]);
    const senders = rankBy(
      side,
      (row) => senderOf(shapes[sums.shape[row]]),
      (row) => sums.count[row],
    );
    return new Map(senders.map(({ name, count }) => [name, count / total]));
  });
  const shared = [...first].map(([name, share]) => Math.min(share, second.get(name) ?? 0)).filter((share) => share > 0);
  return shared.length > 1 && sumOf(shared, (share) => share) >= 0.5;
}

function isRestart(theCase: Case, { server, startMs, endMs }: Silence): boolean {
  const { sums, shapes, servers } = theCase.requests;
  const { timeMs, writer } = theCase.index.messages;
  const starts = theCase.messagesOf('process-start');
  const hasStarted = positionsBetween(starts.length, (at) => timeMs[starts[at]], startMs, endMs).some(
    (at) => servers.length === 1 || servers[server].writers.includes(writer[starts[at]]),
  );
  const ownLists = sumsBetween(theCase.requests, endMs, endMs + START_UP.withinMs).filter((row) => {
    const shape = shapes[sums.shape[row]];
    return sums.server[row] === server && shape.verb === 'list' && isLoopback(shape);
  });
  return hasStarted || new Set(ownLists.map((row) => shapes[sums.shape[row]].resource)).size >= START_UP.lists;
}
