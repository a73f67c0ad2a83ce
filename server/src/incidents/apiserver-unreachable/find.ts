import type { Case } from '../../case/case';
import { filterRows, groupBy, splitAtGaps } from '../../common/rows';
import type { Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { isRunning, newestContainerOf } from '../containers';
import { failuresOf, mainCauseOf, MAX_INSTALL_MS } from '../failures';
import { type Found, windowOf } from '../kind';
import { type Platform, platformOf } from '../platform';

/** An informer backs off for up to a minute. */
const GAP_MS = 65_000;
/** A lease is renewed every 2 s. Fewer failures, or a shorter time, than this are hidden by retries. */
const MIN = { calls: 3, lengthMs: 5000 };
/** A shutdown and the start after it, or a node's boot, take no longer. */
const MAX_RESTART_MS = 180_000;
const MIN_QUIET_MS = 10_000;
const RECOVERIES: RuleCode[] = ['process-serving', 'lease-acquired', 'supervisor-ready'];
/** With these the apiserver answers, and it is the client that cannot use it. */
export const OF_CREDENTIALS = /^(?:certificate|unauthorized|forbidden|tls)/;

export interface Unreachable {
  calls: number;
  /** The components whose calls failed. Empty where it was minikube's kubectl, as it collected the logs. */
  callers: string[];
  /** Why a supervisor's last test of its datastore failed, or empty. */
  datastoreError: string;
  /** No apiserver's log runs through it. */
  isSilent: boolean;
  isOngoing: boolean;
  /** The state of the apiserver's newest container in minikube's table. Empty if it runs, or there is no table. */
  container: string;
  isRuntimeDown: boolean;
  platform: Platform;
}

export function* findUnreachable(theCase: Case): Work<Found<Unreachable>[]> {
  const { components, index } = theCase;
  const { timeMs, writer } = index.messages;
  const logOf = (row: number): number => index.writers.list[writer[row]].log;
  const rows = yield* filterRows(
    yield* failuresOf(theCase, ['apiserver-call-failed', 'apiserver-awaited', 'datastore-awaited']),
    (row) => !['caller-left', 'other'].includes(theCase.detailOf(row)),
  );
  const found: Found<Unreachable>[] = [];
  for (const ofNode of (yield* groupBy(rows, (row) => components.nodeOfLog[logOf(row)])).values())
    for (const streak of yield* splitAtGaps(ofNode, timeMs, GAP_MS)) {
      const window = windowOf(theCase, streak);
      const isWholePaste = streak.length === theCase.counts.records;
      if (streak.length < MIN.calls || !(isWholePaste || window.endMs - window.startMs >= MIN.lengthMs)) continue;
      const isOngoing = !hasEnded(theCase, streak);
      if (isPlanned(theCase, streak[0], window, isOngoing)) continue;
      const { cause, row } = yield* mainCauseOf(theCase, streak);
      const isOfDatastore = (one: number): boolean => theCase.codeOf(one) === 'datastore-awaited';
      const tested = streak.findLast(isOfDatastore);
      found.push({
        ...window,
        severity: 'error',
        cause,
        subject: (!isOfDatastore(row) && theCase.subjectOf(row)) || null,
        anchor: { table: 'messages', row: tested ?? row },
        facts: {
          calls: streak.length,
          datastoreError: tested === undefined ? '' : theCase.subjectOf(tested),
          callers: [...new Set(streak.map((one) => components.componentOf[writer[one]] ?? ''))].sort(),
          isSilent: !theCase.runs
            .of('apiserver')
            .some(
              ({ startMs, endMs }) =>
                startMs <= window.startMs && endMs >= Math.min(window.endMs, window.startMs + GAP_MS),
            ),
          isOngoing,
          container: '',
          isRuntimeDown: false,
          platform: platformOf(theCase, logOf(row)),
        },
      });
    }
  return [...found, ...findAtCollection(theCase)];
}

function hasEnded(theCase: Case, rows: number[]): boolean {
  const { timeMs } = theCase.index.messages;
  const endMs = timeMs[rows[rows.length - 1]];
  const pauseMs = rows.reduce((max, row, at) => Math.max(max, timeMs[row] - timeMs[rows[at - 1] ?? row]), 0);
  const isLater = (row: number | undefined): boolean => timeMs[row ?? -1] >= endMs - MIN.lengthMs;
  return (
    theCase.lastMs - endMs > Math.max(MIN_QUIET_MS, 2.5 * pauseMs) ||
    RECOVERIES.some((code) => isLater(theCase.messagesOf(code).at(-1)))
  );
}

/** Whether the calls only met an orderly stop, or came before the apiserver of a node that was starting. */
function isPlanned(
  { runs, index }: Case,
  first: number,
  window: { startMs: number; endMs: number },
  isOngoing: boolean,
): boolean {
  const { timeMs, writer } = index.messages;
  const { startMs, endMs } = window;
  const apiservers = runs.of('apiserver');
  const isBrief = endMs - startMs <= MAX_RESTART_MS;
  const wasStopped = apiservers.some(({ rows: { signal = -1 } }) => {
    const sinceMs = startMs - timeMs[signal];
    return sinceMs >= -MIN.lengthMs && sinceMs <= MAX_RESTART_MS;
  });
  if (wasStopped) return isBrief;
  const caller = runs.at(writer[first], startMs);
  const ageMs = startMs - Math.max(caller?.startMs ?? NaN, index.writers.list[writer[first]].firstMs);
  if (isOngoing) return ageMs <= GAP_MS && caller?.rows.start !== undefined && endMs - startMs <= GAP_MS;
  // While a cluster is installed, its first apiserver gives way to those whose logs are kept.
  const isInstall =
    ageMs <= MAX_INSTALL_MS && apiservers.length > 0 && apiservers.every((run) => run.startMs >= startMs);
  // A supervisor waits for as long as its first images take to arrive.
  const wasStarting = caller?.component === 'supervisor' && caller.rows.ready !== undefined;
  return isInstall || (wasStarting && endMs - caller.startMs <= MAX_INSTALL_MS) || (ageMs <= GAP_MS && isBrief);
}

/** `minikube logs` runs kubectl, and lists the containers, after all that its logs hold. */
function findAtCollection(theCase: Case): Found<Unreachable>[] {
  const { offset, writer } = theCase.index.messages;
  // A failed start is the last word only if the node had no apiserver whose log could be collected.
  const gaveUp = theCase.components.writersOf('apiserver').length === 0 ? theCase.messagesOf('minikube-gave-up') : [];
  const row = [...gaveUp, ...theCase.messagesOf('kubectl-failed')].reduce((last, one) => Math.max(last, one), -1);
  const newest = newestContainerOf(theCase, 'apiserver');
  // A later table is that of a later attempt, in the same paste.
  if (row < 0 || (newest ?? row) > row) return [];
  const runtime = theCase.messagesOf('runtime-unreachable').find((one) => offset[one] > offset[row]);
  return [
    {
      startMs: theCase.lastMs,
      endMs: theCase.lastMs,
      evidence: { traces: [], messages: [newest, row, runtime].filter((one) => one !== undefined) },
      anchor: { table: 'messages', row },
      severity: 'error',
      cause: theCase.detailOf(row) || null,
      subject: theCase.subjectOf(row) || null,
      facts: {
        calls: 1,
        datastoreError: '',
        callers: [],
        isSilent: true,
        isOngoing: true,
        container: newest === undefined || isRunning(theCase, newest) ? '' : theCase.detailOf(newest),
        isRuntimeDown: runtime !== undefined,
        platform: { ...platformOf(theCase, theCase.index.writers.list[writer[row]].log), name: 'minikube' },
      },
    },
  ];
}
