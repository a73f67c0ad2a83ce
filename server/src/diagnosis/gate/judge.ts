// Whether a run passes. A gate leaves the diagnosis as it is: what it sets aside is still reported.
import { finish } from '../../common/work';
import { compareSeverity } from '../../model/finding';
import type { Incident } from '../../model/incident';
import type { Diagnosis } from '../diagnose';
import { type Episode, findEpisodes, healthOfPart } from '../episodes';
import { compareHealth, type Health, worstOf } from '../health';
import { limitsOf } from '../limits';
import { type Change, findChanges } from './changes';
import { type Ignored, type IgnoreRule, setAside } from './ignore';
import type { Run } from './troubles';

export const CONDITIONS = ['degraded', 'down', 'new', 'warning', 'error'] as const;
export type Condition = (typeof CONDITIONS)[number];

export interface Gate {
  failOn: readonly Condition[];
  ignore: readonly IgnoreRule[];
  baseline: readonly Run[] | undefined;
}

export interface Judgement {
  failOn: readonly Condition[];
  /** The conditions that fail the run. */
  met: Condition[];
  /** Without what is ignored. */
  health: Health;
  /** The episodes that meet a condition on health. */
  failing: Episode[];
  /** Set if no condition is met, but only for want of logs: what is missing, as a clause. */
  cannotJudge: string | undefined;
  ignored: Ignored[];
  /** Undefined without a baseline. */
  changes: Change[] | undefined;
}

export function judge(diagnosis: Diagnosis, { failOn, ignore, baseline }: Gate): Judgement {
  const { theCase, notices, span } = diagnosis;
  const { doubt } = limitsOf(theCase, notices, span);
  const { ignored, rest } = setAside(diagnosis, ignore);
  const isAnyIgnored = rest.length < diagnosis.found.length;
  const episodes = isAnyIgnored ? finish(findEpisodes(theCase, rest)) : diagnosis.episodes;
  // Setting trouble aside makes a case no worse, and one that could not be read whole no healthier than `unknown`.
  const healthWithout = worstOf([episodes.at(0)?.health ?? 'healthy', doubt === undefined ? 'healthy' : 'unknown']);
  const health = compareHealth(healthWithout, diagnosis.health) > 0 ? healthWithout : diagnosis.health;
  const changes = baseline && findChanges(diagnosis, rest, baseline);
  const isMet = (condition: Condition): boolean => {
    // Changes are judged together, since many blips can add up to real harm.
    const changed = (): Incident[] => changes?.flatMap(({ incidents }) => incidents) ?? [];
    if (condition === 'new') return compareHealth(healthOfPart(theCase, changed()), 'degraded') <= 0;
    if (condition === 'degraded' || condition === 'down') return compareHealth(health, condition) <= 0;
    return rest.filter(countsBySeverity(diagnosis)).some(({ severity }) => compareSeverity(severity, condition) <= 0);
  };
  const met = failOn.filter(isMet);
  const limit = met.includes('degraded') ? 'degraded' : met.includes('down') ? 'down' : undefined;
  return {
    failOn,
    met,
    health,
    failing: limit ? episodes.filter((episode) => compareHealth(episode.health, limit) <= 0) : [],
    // A lost log can hide something worse than what the others show.
    cannotJudge:
      failOn.length > 0 && met.length === 0 && (health === 'unknown' || notices.some(({ lost }) => lost))
        ? doubt
        : undefined,
    ignored,
    changes,
  };
}

/** What a report lists with a severity. Requests that are merely slow have one only where they do harm. */
function countsBySeverity({ incidents }: Diagnosis): (incident: Incident) => boolean {
  return (incident) => incident.kind !== 'unexplained-requests' || incidents.includes(incident);
}
