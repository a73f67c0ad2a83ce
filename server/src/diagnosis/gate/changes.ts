// What a run has that others lack, or has clearly more of. No two runs are alike, so small differences do not count.
import { firstEvidence } from '../../case/evidence';
import { groupBy } from '../../common/rows';
import { countOf, formatCount, formatDuration } from '../../common/words';
import { finish } from '../../common/work';
import { incidentTitle } from '../../incidents/kinds';
import { compareSeverity, type Evidence } from '../../model/finding';
import type { Incident } from '../../model/incident';
import type { Diagnosis } from '../diagnose';
import { healthOfPart, isTold } from '../episodes';
import { compareHealth, type Health } from '../health';
import { isOfSameLogs, wasOutOfSight } from './earlier-release';
import { keyOf, type Run, runOf, type Trouble } from './troubles';

/**
 * How many times the baseline's amount is clearly worse. `nowHarmful` is for what degrades a run whose baseline was
 * healthy.
 */
const WORSE_FACTOR = { usual: 3, nowHarmful: 2 };
/** Three times next to nothing is still little, so each measure must also grow by this much. */
const MIN_GROWTH = { count: 5, incidents: 2, longestMs: 500, waitedMs: 3000 };
/** A shorter run counts as this long. */
const MIN_PERIOD_MS = 60_000;
/** A backend that is not up gives any of these, depending on the moment. */
const CAUSES_OF_ABSENCE =
  /^(?:service-.*|no-endpoints|dns|refused|socket-missing|unreachable|tunnel|no-quorum|timeout|caller-left|dropped)$/;

export interface Change {
  change: 'new' | 'worse';
  /** A kind of incident, or the code of a message. */
  kind: string;
  subject: string | null;
  title: string;
  /** In what it is worse. Empty for a new one. */
  reason: string;
  /** What it alone would mean for health. */
  harm: Health;
  evidence: Evidence;
  incidents: Incident[];
}

/** The most harmful first. What any one of the others had as badly is no change. */
export function findChanges({ theCase, health }: Diagnosis, found: Incident[], others: readonly Run[]): Change[] {
  const run = runOf(theCase, health, found);
  const ofSameLogs = others.filter((other) => isOfSameLogs(theCase, run, other));
  const changes = Array.from(finish(groupBy(found.filter(isTold), keyOf))).flatMap(([key, incidents]): Change[] => {
    const [first] = incidents;
    const trouble = run.troubles.get(key);
    const harm = healthOfPart(theCase, incidents);
    if (first.kind === 'unexplained-requests' && harm === 'healthy') return [];
    const reasons = others.flatMap((other) => {
      const before = other.troubles.get(key);
      const isSame = ofSameLogs.includes(other);
      if (!trouble || !before) return isSame || wasOutOfSight(theCase, incidents, other) ? [''] : [];
      if (isSame) return [describeGrowth(trouble, before, WORSE_FACTOR.usual, 1)];
      // Version 0.1 called much of what is down degraded.
      if (harm === 'down' && other.health !== 'down' && (!other.earlier?.isVersion01 || other.health === 'healthy'))
        return ['the apiserver is now down'];
      const factor = other.health === 'healthy' && harm !== 'healthy' ? WORSE_FACTOR.nowHarmful : WORSE_FACTOR.usual;
      return [describeGrowth(trouble, before, factor, stretchOf(run, other)) || describeTurn(trouble, before, other)];
    });
    if (reasons.includes('')) return [];
    const more = incidents.length > 1 ? `, and ${formatCount(incidents.length - 1)} more like it` : '';
    return [
      {
        change: reasons.length === 0 ? 'new' : 'worse',
        kind: first.code ?? first.kind,
        subject: first.kind === 'message' ? null : first.subject,
        title: incidentTitle(first) + more,
        reason: reasons[0] ?? '',
        harm,
        evidence: firstEvidence(first),
        incidents,
      },
    ];
  });
  return changes.sort((a, b) => compareHealth(a.harm, b.harm));
}

/** A longer run has more of everything. A shorter one is held to the same numbers, as trouble comes in bursts. */
function stretchOf(run: Run, other: Run): number {
  return Math.max(1, run.periodMs / Math.max(MIN_PERIOD_MS, other.periodMs) || 1);
}

/** Empty unless it is clearly worse. */
function describeGrowth(now: Trouble, before: Trouble, factor: number, stretch: number): string {
  const hasGrown = (measure: keyof typeof MIN_GROWTH): boolean => {
    const expected = before[measure] * (measure === 'longestMs' ? 1 : stretch);
    return before[measure] > 0 && now[measure] >= Math.max(factor * expected, expected + MIN_GROWTH[measure]);
  };
  if (hasGrown('longestMs'))
    return `up to ${formatDuration(now.longestMs)}, against ${formatDuration(before.longestMs)}`;
  if (hasGrown('waitedMs')) return `${formatDuration(now.waitedMs)} in all, against ${formatDuration(before.waitedMs)}`;
  if (hasGrown('count')) return `${formatCount(now.count)} times, against ${formatCount(before.count)}`;
  if (now.count + now.waitedMs === 0 && hasGrown('incidents'))
    return `${countOf(now.incidents, 'incident')}, against ${formatCount(before.incidents)}`;
  return '';
}

/** Empty unless it has become another sort of trouble. */
function describeTurn(now: Trouble, before: Trouble, other: Run): string {
  const isOfWait = now.waitedMs > 0;
  const cause = [...now.causes].find((code) => !before.causes.has(code) && !areAbsences([code, ...before.causes]));
  if (cause && before.causes.size > 0 && !isOfWait) return `its cause is now ${cause}`;
  // Version 0.1 graded some things more mildly, though not those with a cause.
  if (other.earlier?.isVersion01 && before.causes.size === 0) return '';
  if (before.isInstallRace && !now.isInstallRace && now.count > before.count) return 'it is no longer an install race';
  // What has a duration was judged by that, since one millisecond more can turn a warning into an error.
  const isGraver =
    compareSeverity(now.severity, before.severity) < 0 && (now.longestMs === 0 || before.severity === 'info');
  return isGraver ? `its severity was ${before.severity}, and is now ${now.severity}` : '';
}

function areAbsences([cause, ...earlier]: string[]): boolean {
  return CAUSES_OF_ABSENCE.test(cause) && earlier.some((code) => CAUSES_OF_ABSENCE.test(code));
}
