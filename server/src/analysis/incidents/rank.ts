// The order of incidents: the most serious first, and among equals the earliest.
import { compareSeverity, SEVERITIES, type Severity } from '../../model/finding';
import type { Incident } from '../../model/incident';
import { allRows, orLast, partitionPoint, sortRows } from '../rows';
import { eachRow, type Work } from '../work';

export function compareRank(a: Incident, b: Incident): number {
  return compareSeverity(a.severity, b.severity) || b.weight - a.weight || a.startMs - b.startMs;
}

export function* rank<Ranked extends Incident>(incidents: readonly Ranked[]): Work<Ranked[]> {
  const startsMs = new Float64Array(incidents.length);
  const lightness = new Float64Array(incidents.length);
  yield* eachRow(incidents.length, (at) => {
    startsMs[at] = orLast(incidents[at].startMs);
    lightness[at] = -incidents[at].weight;
  });
  const order = yield* sortRows(yield* sortRows(allRows(incidents.length), startsMs), lightness);
  const bySeverity = SEVERITIES.map((): Ranked[] => []);
  yield* eachRow(order.length, (at) => {
    const incident = incidents[order[at]];
    bySeverity[SEVERITIES.indexOf(incident.severity)].push(incident);
  });
  return ([] as Ranked[]).concat(...bySeverity);
}

/** Two ranked lists as one. Only the incidents of `few` are compared, so a long `many` costs no more than a copy. */
export function* mergeRanked<Ranked extends Incident>(many: Ranked[], few: Ranked[]): Work<Ranked[]> {
  if (many.length === 0 || few.length === 0) return many.length === 0 ? few : many;
  const merged = new Array<Ranked>(many.length + few.length);
  let taken = 0;
  yield* eachRow(few.length, (at) => {
    const before = partitionPoint(many.length, (position) => compareRank(many[position], few[at]) <= 0);
    for (; taken < before; taken++) merged[taken + at] = many[taken];
    merged[taken + at] = few[at];
  });
  for (; taken < many.length; taken++) merged[taken + few.length] = many[taken];
  return merged;
}

export function countBySeverity(...rankedLists: Incident[][]): Record<Severity, number> {
  const atLeast = (severity: Severity): number =>
    rankedLists.reduce(
      (sum, ranked) => sum + partitionPoint(ranked.length, (at) => compareSeverity(ranked[at].severity, severity) <= 0),
      0,
    );
  return {
    error: atLeast('error'),
    warning: atLeast('warning') - atLeast('error'),
    info: atLeast('info') - atLeast('warning'),
  };
}
