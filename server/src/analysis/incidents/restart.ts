import type { Incident } from '../../model/incident';
import type { Context } from '../context';
import { groupRows, type Work } from '../work';

/** A process prints its flags and a line or two before its version. */
const BEFORE_VERSION_MS = 3000;
/** An orderly shutdown is over well within this. An older "Shutting down" was about something else. */
const SHUTDOWN_MS = 600_000;

export function* findRestarts(context: Context): Work<Incident[]> {
  const { index, writers } = context;
  const { timeMs, stream } = index.messages;
  const byHost = (code: string): Work<Map<number, number[]>> =>
    groupRows(context.messagesOf(code), (row) => writers.hostOf[stream[row]]);
  const shutdowns = yield* byHost('shutdown');
  const fatals = yield* byHost('fatal');
  const incidents: Incident[] = [];
  for (const [host, starts] of yield* byHost('process-start')) {
    for (const [at, row] of starts.entries()) {
      const previous = at > 0 ? starts[at - 1] : undefined;
      if (!followsEarlierProcess(context, row, previous)) continue;
      const sinceMs = Math.max(previous === undefined ? -Infinity : timeMs[previous], timeMs[row] - SHUTDOWN_MS);
      const lastBefore = (rows: number[] = []): number | undefined =>
        rows.findLast((other) => timeMs[other] >= sinceMs && timeMs[other] <= timeMs[row]);
      incidents.push(
        describeRestart(context, row, previous, lastBefore(shutdowns.get(host)), lastBefore(fatals.get(host))),
      );
      yield;
    }
  }
  return incidents;
}

/** False for the log's first process, and for a second apiserver whose log was put into the same file. */
function followsEarlierProcess({ index, writers }: Context, start: number, previousStart: number | undefined): boolean {
  const { timeMs, stream, offset } = index.messages;
  const startMs = timeMs[start];
  const process = writers.processOf[stream[start]];
  const { direction, firstResetOffset } = index.streams.list[stream[start]];
  // Nothing names the two, but the clock runs back where one log ends and the next begins.
  if (direction > 0 && firstResetOffset <= Math.max(offset[start], offset[previousStart ?? start])) return false;
  if (previousStart !== undefined && writers.processOf[stream[previousStart]] === process) return true;

  const lastMsByProcess = new Map<number, number>();
  for (const [id, other] of index.streams.list.entries()) {
    if (writers.hostOf[id] !== writers.hostOf[stream[start]] || other.records === 0) continue;
    if (writers.processOf[id] === process && other.firstMs < startMs - BEFORE_VERSION_MS) return true;
    if (writers.processOf[id] === process || other.pid === 0) continue;
    lastMsByProcess.set(
      writers.processOf[id],
      Math.max(other.lastMs, lastMsByProcess.get(writers.processOf[id]) ?? -Infinity),
    );
  }
  // A process with another pid that goes on writing is a second apiserver.
  return [...lastMsByProcess.values()].some((lastMs) => lastMs <= startMs);
}

function describeRestart(
  context: Context,
  start: number,
  previous: number | undefined,
  shutdown: number | undefined,
  fatal: number | undefined,
): Incident {
  const { timeMs, stream } = context.index.messages;
  const isClean = shutdown !== undefined && fatal === undefined;
  const host = context.writers.labelOf[stream[start]];
  const version = context.subjectOf(start);
  const oldVersion = previous === undefined ? version : context.subjectOf(previous);
  const how =
    fatal !== undefined
      ? 'after a fatal error'
      : isClean
        ? 'after a clean shutdown'
        : 'with no shutdown logged before it, which suggests a kill';
  const cause = fatal ?? shutdown;
  return {
    kind: 'restart',
    severity: isClean ? 'info' : 'error',
    weight: 800,
    startMs: timeMs[cause ?? start],
    endMs: timeMs[start],
    subject: host || null,
    traceRows: [],
    records: { messages: cause === undefined ? [start] : [cause, start] },
    title: () =>
      isClean
        ? 'Restart after a clean shutdown'
        : fatal === undefined
          ? 'Restart with no shutdown logged'
          : 'Restart after a fatal error',
    account: () => [
      `The apiserver${host && ` on ${host}`} restarted${context.during(timeMs[start], timeMs[start])}` +
        `${oldVersion === version ? '' : `, from ${oldVersion} to ${version},`} ${how}.`,
    ],
    checks: () =>
      isClean
        ? ['If nobody meant to restart it, check for a failed liveness probe or a changed manifest.']
        : ["Check the container's last state and exit code, and the node's kernel log for an out-of-memory kill."],
    details: () => ({ clean: isClean, version }),
  };
}
