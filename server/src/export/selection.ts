// Which incidents a report of limited length shows.
import { countOf, listOf } from '../common/words';
import { finish } from '../common/work';
import { append, groupBy, orLast, partitionPoint } from '../common/rows';
import type { Diagnosis } from '../diagnosis/diagnose';
import { effectsByRoot } from '../diagnosis/links';
import { incidentTitle, kindOf } from '../incidents/kinds';
import type { Incident } from '../model/incident';

export interface ShownIncident {
  incident: Incident;
  /** Says which incidents like it are not shown, or is empty. */
  alike: string;
  /** One line for each kind of its effects, and of those of the incidents like it. */
  effects: { incident: Incident; text: string }[];
}

/**
 * The causes, most serious first. Every kind has a place, even past `most`, and every variant one before any is
 * repeated. The rest are counted under the last that is like them. With no limit, effects follow their cause in full.
 */
export function selectIncidents({ incidents, isInTimeOrder }: Diagnosis, most: number): ShownIncident[] {
  if (most === 0) return [];
  const effectsOf = finish(effectsByRoot(incidents));
  const roots = incidents.filter(({ causedBy }) => causedBy === null);
  const arrange = (some: Incident[]): Incident[] => (isInTimeOrder ? oldestFirst(some) : some);
  if (most === Infinity)
    return arrange(roots)
      .flatMap((root) => [root, ...(effectsOf.get(root.id) ?? [])])
      .map((incident) => ({ incident, alike: '', effects: [] }));

  const sortsByKind = Array.from(finish(groupBy(roots, ({ kind }) => kind)).values(), (all) => [
    ...finish(groupBy(all, (root) => kindOf(root).variantOf?.(root))).values(),
  ]);
  const sorts = sortsByKind.flat().sort(([a], [b]) => roots.indexOf(a) - roots.indexOf(b));
  const shown = new Set(sortsByKind.map(([[worst]]) => worst));
  for (let turn = 0; turn < most; turn++)
    for (const sort of sorts) if (turn < sort.length && shown.size < most) shown.add(sort[turn]);

  const ordered = roots.filter((root) => shown.has(root));
  const leftOut = new Map(ordered.map((root): [Incident | undefined, Incident[]] => [root, []]));
  for (const sort of sorts) {
    const shownCount = partitionPoint(sort.length, (at) => shown.has(sort[at]));
    const like = shownCount > 0 ? sort[shownCount - 1] : ordered.findLast(({ kind }) => kind === sort[0].kind);
    append(leftOut.get(like) ?? [], sort.slice(shownCount));
  }
  return arrange(ordered).map((incident) => {
    const rest = leftOut.get(incident) ?? [];
    const effects = effectsOf.size === 0 ? [] : [incident, ...rest].flatMap(({ id }) => effectsOf.get(id) ?? []);
    return {
      incident,
      alike: describeRest(rest),
      effects: Array.from(finish(groupBy(effects, ({ kind }) => kind)).values(), (group) => ({
        incident: group[0],
        text: `${incidentTitle(group[0])}${group.length > 1 ? `, and ${countOf(group.length - 1, 'more', 'more')} like it` : ''}`,
      })),
    };
  });
}

export function oldestFirst(incidents: readonly Incident[]): Incident[] {
  return incidents.toSorted((a, b) => orLast(a.startMs) - orLast(b.startMs) || 0);
}

function describeRest(rest: Incident[]): string {
  if (rest.length === 0) return '';
  const subjects = [...new Set(rest.map(({ subject }) => subject))].filter((subject) => subject !== null);
  return `${countOf(rest.length, 'more', 'more')} like it${subjects.length > 0 ? `: ${listOf(subjects, 5)}` : ''}`;
}
