import type { Case } from '../../case/case';
import type { RuleCode } from '../../components/components';
import type { Run } from '../../case/run';
import { groupBy, partitionPoint } from '../../common/rows';
import type { Work } from '../../common/work';
import type { Found } from '../kind';
import { causeOfEnd } from '../last-words';
import { type Platform, platformOf } from '../platform';

/** The rules that can tell why a hook gave up, the likeliest first. */
const CLUES: RuleCode[] = ['own-write-failed', 'informer-failure', 'service-allocation', 'unknown-message'];
const MAX_ATTEMPT_MS = 60_000;

export interface FailedStarts {
  starts: number;
  /** The last words of the last one. Empty if it was told to stop. */
  error: string;
  /** Its own writes were refused, as admission had not synced. */
  wasAdmissionUnready: boolean;
  /** The type that one of those informers asked for and that the apiserver does not serve, such as `v1beta1.Policy`. Or empty. */
  unservedType: string;
  /** Where the last words do not say what it waited for: the error before them, or empty. */
  lastError: string;
  /** Neither the Go runtime nor an old version's `Error:` prints a time, so it has only that of the record before. */
  isUndated: boolean;
  /** An apiserver had run before it. */
  hadServed: boolean;
  /** No apiserver ran after it. */
  isFinal: boolean;
  platform: Platform;
}

export function* findFailedStarts(theCase: Case): Work<Found<FailedStarts>[]> {
  const found: Found<FailedStarts>[] = [];
  for (const runs of (yield* groupBy(theCase.runs.of('apiserver'), (run) => run.host)).values()) {
    let streak: Run[] = [];
    for (const [at, run] of runs.entries()) {
      if (!hasFailedToStart(theCase, run)) continue;
      streak.push(run);
      const next = runs[at + 1];
      if (next && hasFailedToStart(theCase, next) && causeOfEnd(theCase, next) === causeOfEnd(theCase, run)) continue;
      found.push(describeStreak(theCase, streak, next));
      streak = [];
      yield;
    }
  }
  return found;
}

/** Where a neighbour ended the process, the apiserver's start is not what failed. */
function hasFailedToStart(theCase: Case, { wasNeverReady, rows: { exit } }: Run): boolean {
  return wasNeverReady && (exit === undefined || theCase.codeOf(exit) === 'fatal');
}

function describeStreak(theCase: Case, streak: Run[], next: Run | undefined): Found<FailedStarts> {
  const { timeMs, writer } = theCase.index.messages;
  const last = streak[streak.length - 1];
  const rows = streak.flatMap((run) => run.rows.exit ?? run.rows.signal ?? []);
  const cause = causeOfEnd(theCase, last);
  // A crash loop is usually caught in the middle of its next attempt.
  const isRetrying =
    next !== undefined &&
    next.ended === null &&
    next.rows.serving === undefined &&
    next.endMs - next.startMs < MAX_ATTEMPT_MS;
  const latestOf = (code: RuleCode): number | undefined => {
    const all = theCase.messagesOf(code);
    const row = all[partitionPoint(all.length, (at) => timeMs[all[at]] <= last.endMs) - 1];
    return row !== undefined && theCase.runs.at(writer[row], timeMs[row]) === last ? row : undefined;
  };
  const wasAdmissionUnready = cause === 'hook' && latestOf('admission-not-ready') !== undefined;
  const informer = wasAdmissionUnready ? latestOf('informer-failure') : undefined;
  const isUnserved = (row: number): boolean =>
    theCase.exampleOf({ table: 'messages', row })?.includes('could not find the requested resource') ?? false;
  const clue =
    cause === 'hook' && !wasAdmissionUnready ? CLUES.map(latestOf).find((row) => row !== undefined) : undefined;
  const example = theCase.exampleOf({ table: 'messages', row: rows[rows.length - 1] });
  return {
    severity: 'error',
    cause,
    subject: last.label || null,
    startMs: timeMs[rows[0]],
    endMs: timeMs[rows[rows.length - 1]],
    evidence: { traces: [], messages: streak.flatMap((run, at) => [rows[at], ...run.furtherExits]) },
    example,
    facts: {
      starts: streak.length,
      error: last.rows.exit === undefined ? '' : theCase.subjectOf(last.rows.exit),
      wasAdmissionUnready,
      unservedType: informer === undefined || !isUnserved(informer) ? '' : theCase.subjectOf(informer).replace('*', ''),
      platform: platformOf(theCase, last.log),
      lastError: clue === undefined ? '' : withoutWrapping(theCase.exampleOf({ table: 'messages', row: clue }) ?? ''),
      isUndated: /^(?:panic|fatal error|[Ee]rror): /.test(example ?? ''),
      hadServed: theCase.runs
        .of('apiserver')
        .some(({ wasNeverReady, startMs }) => !wasNeverReady && startMs < last.startMs),
      isFinal: theCase.runs.isFinal(isRetrying ? next : last),
    },
  };
}

function withoutWrapping(line: string): string {
  return /^"Unhandled Error" err="(.*)" logger=/.exec(line)?.[1].replaceAll('\\"', '"') ?? line;
}
