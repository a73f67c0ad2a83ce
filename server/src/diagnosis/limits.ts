// What could not be seen, and so keeps a case from being called healthy, or must be said beside it.
import type { Case } from '../case/case';
import type { Run } from '../case/run';
import { formatDuration } from '../common/words';
import type { Notice } from '../model/finding';
import type { ChosenPeriod } from '../model/incident';
import { LOST_CALL_MS } from './health';
import { noticeOnTraces } from './notices';

const MAX_START_UP_MS = 60_000;

export interface Limits {
  /** Why the case cannot be called healthy, as a clause. */
  doubt: string | undefined;
  /** It may be another program's log, so that nothing found in it tells of an apiserver. */
  isOriginUncertain: boolean;
  /** "Traces are off" or "Traces may be off". */
  traces: string | undefined;
  /** The audit log does not say how long requests took. */
  lacksLatency: boolean;
  /** Which logs or records were lost, as clauses. */
  losses: string[];
  /** " from T until U", if only part of the case was asked about. */
  period: string;
}

export function limitsOf(theCase: Case, notices: readonly Notice[], span: ChosenPeriod): Limits {
  const has = (...codes: string[]): boolean => notices.some(({ code }) => codes.includes(code));
  const { counts, runs, index } = theCase;
  const last = runs.of('apiserver').at(-1);
  // k3s starts etcd, and only then an apiserver.
  const isBeforeApiserver =
    last === undefined && (['etcd', 'supervisor'] as const).some((name) => isStillStarting(theCase, name));
  const isStarting =
    last?.ended === null && hasOnlyBegun(last, last.endMs) && counts.traces === 0 && runs.isFinal(last);
  const mayHaveServed = last === undefined || runs.of('apiserver').some((run) => !run.wasNeverReady);
  const hasNoOutcome = has('no-latency') && !last && index.traffic.sources.every(({ requests }) => requests === 0);
  const isSeenFromOutside = (['apiserver', 'etcd'] as const).every(
    (name) => theCase.components.writersOf(name).length === 0,
  );
  const lengthMs = theCase.lastMs - theCase.firstMs;
  // So short a log cannot show that no call was lost. A trace, a finished start or an end tells something by itself.
  const isMoment =
    lengthMs < LOST_CALL_MS &&
    counts.traces === 0 &&
    !runs.of('apiserver').some(({ rows, ended }) => (rows.serving ?? rows.ready ?? ended) !== null);
  const lost = notices.find((notice) => notice.lost)?.lost;
  const largeGap = notices.find(({ gap }) => gap?.isLarge)?.gap;
  const doubts: [boolean, string][] = [
    [lost !== undefined, lost ?? ''],
    [counts.records === 0, 'no apiserver record was found'],
    [!span.includes(theCase.firstMs, theCase.lastMs - theCase.firstMs), 'the log does not cover that period'],
    [has('origin-uncertain'), "this may not be an apiserver's log"],
    [largeGap !== undefined, largeGap?.clause ?? ''],
    [isSeenFromOutside, "neither an apiserver's log nor etcd's was read"],
    [hasNoOutcome, 'the audit log does not say how any request ended'],
    [isStarting, 'the log ends while the apiserver is still starting'],
    [isBeforeApiserver, 'the log ends before anything is ready to serve'],
    [isMoment, `the logs cover only ${formatDuration(lengthMs)}`],
  ];
  return {
    doubt: doubts.find(([holds]) => holds)?.[1],
    isOriginUncertain: has('origin-uncertain'),
    traces: mayHaveServed
      ? noticeOnTraces(notices) && (has('traces-disabled') ? 'Traces are off' : 'Traces may be off')
      : undefined,
    lacksLatency: has('no-latency'),
    period: span.words,
    losses: notices.flatMap((notice) => notice.lost ?? notice.gap?.clause ?? []),
  };
}

/** The last run on every host has begun, and the logs end before it is ready. */
function isStillStarting({ runs, lastMs }: Case, name: 'etcd' | 'supervisor'): boolean {
  const latest = new Map(runs.of(name).map((run) => [run.host, run]));
  return latest.size > 0 && [...latest.values()].every((run) => hasOnlyBegun(run, lastMs));
}

function hasOnlyBegun({ rows, startMs }: Run, atMs: number): boolean {
  return Object.keys(rows).join() === 'start' && atMs - startMs < MAX_START_UP_MS;
}
