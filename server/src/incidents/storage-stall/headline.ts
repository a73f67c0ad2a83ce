import type { Case } from '../../case/case';
import { countOf, formatDuration, times } from '../../common/words';
import { finish } from '../../common/work';
import type { Incident } from '../../model/incident';
import { describeWorst, slowDisksIn } from '../etcd/slow-disks';
import { ETCD_TIMEOUT_MS } from '../etcd/times';
import { lengthOf } from '../kind';
import { because } from './checks';
import type { StallFacts } from './find';
import { stalledTime } from './stalled-time';

type Stall = Incident<StallFacts>;

export function headline({ facts }: Stall, group: readonly Stall[], theCase: Case): string {
  if (facts.undatedMs > 0) return `Storage took up to ${formatDuration(facts.undatedMs)} to answer writes`;
  const { cause = null } = group.find((stall) => stall.cause !== null) ?? {};
  const longestMs = group.reduce((max, stall) => Math.max(max, stall.facts.undatedMs || lengthOf(stall)), 0);
  const length = formatDuration(longestMs);
  const disks = cause === 'disk' ? slowDisksIn(theCase, linesOf(group)) : undefined;
  if (disks) {
    const shown = group.filter((stall) => stall.cause === 'disk');
    const [{ periods, totalMs }, all] = [finish(stalledTime(shown)), finish(stalledTime(group))];
    const who = disks.count > 1 ? `Slow disks on ${disks.count} etcd members` : "etcd's slow disk";
    const once = disks.count > 1 ? '' : ` for ${formatDuration(totalMs)}`;
    const isPart = all.periods > periods;
    const often =
      periods > 1
        ? `${isPart ? ' at least' : ''} ${times(periods)}`
        : `${once}${isPart ? `, in one of ${all.periods} stalls` : ''}`;
    return `${who}${describeWorst(disks)} stalled storage${often}`;
  }
  const why = group.every((stall) => stall.cause === cause) ? because(cause) : `, at least once${because(cause)}`;
  if (group.every((stall) => stall.facts.shownBy === 'errors')) {
    const slowestMs = slowestAnswerOf(theCase, linesOf(group));
    const isLonger = longestMs >= 1000 && !(longestMs < 2 * slowestMs);
    const when = group.length > 1 ? ` in ${countOf(group.length, 'period')}` : isLonger ? ` for about ${length}` : '';
    return `${describeLateness(slowestMs)}${when}${why}`;
  }
  return `Storage stalled ${group.length > 1 ? `${times(group.length)}, for up to` : 'for'} ${length}${why}`;
}

export function linesOf(group: readonly Stall[]): number[] {
  return group.flatMap(({ evidence }) => evidence.messages ?? []);
}

/** NaN if a call got no answer. etcd also gives a duration for a read that it has stopped waiting for. */
export function slowestAnswerOf(theCase: Case, rows: readonly number[]): number {
  const { durationMs } = theCase.index.messages;
  const slowestMs = rows.reduce((max, row) => Math.max(max, durationMs[row]), 0);
  return slowestMs > 0 && slowestMs < ETCD_TIMEOUT_MS ? slowestMs : NaN;
}

export function describeLateness(slowestMs = NaN): string {
  return Number.isNaN(slowestMs)
    ? 'Storage answered late or not at all'
    : `Storage took up to ${formatDuration(slowestMs)} to answer`;
}
