// Whether a run passes. A gate leaves the diagnosis as it is: what it sets aside is still reported.
import { compareSeverity, type Severity } from '../../model/finding';
import type { Diagnosis } from '../diagnose';
import { compareHealth, type Health, worstOf } from '../health';
import { limitsOf } from '../limits';
import { type Change, findChanges } from './changes';
import { type Ignored, type IgnoreRule, setAside } from './ignore';
import { healthOf, itemsOf, joinParts, type Part, wholeOf } from './part';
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
  /** Set if no condition is met, but only for want of logs: what is missing, as a clause. */
  cannotJudge: string | undefined;
  ignored: Ignored[];
  /** Undefined without a baseline. */
  changes: Change[] | undefined;
}

export function judge(diagnosis: Diagnosis, { failOn, ignore, baseline }: Gate): Judgement {
  const { ignored, rest } = setAside(wholeOf(diagnosis), ignore);
  const isAnyIgnored = itemsOf(joinParts(ignored)).length > 0;
  const health = isAnyIgnored ? healthWithout(diagnosis, rest) : diagnosis.health;
  const changes = baseline && findChanges(diagnosis, rest, baseline);
  const isMet = (condition: Condition): boolean => {
    // Changes are judged together, as many blips are no blip.
    if (condition === 'new') return compareHealth(healthOf(diagnosis, joinParts(changes ?? [])), 'degraded') <= 0;
    if (condition === 'degraded' || condition === 'down') return compareHealth(health, condition) <= 0;
    return severitiesOf(diagnosis, rest, isAnyIgnored).some((severity) => compareSeverity(severity, condition) <= 0);
  };
  const met = failOn.filter(isMet);
  const { doubt } = limitsOf(diagnosis.theCase, diagnosis.notices, diagnosis.span);
  return {
    failOn,
    met,
    health,
    cannotJudge: failOn.length > 0 && met.length === 0 ? doubt : undefined,
    ignored,
    changes,
  };
}

/** Setting trouble aside makes a case no worse, and one that could not be read whole no healthier than `unknown`. */
function healthWithout(diagnosis: Diagnosis, rest: Part): Health {
  const isInDoubt = limitsOf(diagnosis.theCase, diagnosis.notices, diagnosis.span).doubt !== undefined;
  const health = worstOf([healthOf(diagnosis, rest), isInDoubt ? 'unknown' : 'healthy']);
  return compareHealth(health, diagnosis.health) > 0 ? health : diagnosis.health;
}

/** A sentence of the verdict can be graver than any one incident, but may sum up ignored ones. */
function severitiesOf({ verdict }: Diagnosis, rest: Part, isAnyIgnored: boolean): Severity[] {
  return [...itemsOf(rest), ...(isAnyIgnored ? [] : verdict)].map(({ severity }) => severity);
}
