// Which incidents are effects of which. Time alone links nothing: the effect must depend on a fault that the cause brings.
import type { Case } from '../case/case';
import { firstEvidence } from '../case/evidence';
import { groupBy, latestBefore } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import type { Dependency, Fault } from '../incidents/kind';
import { kindOf } from '../incidents/kinds';
import type { Incident } from '../model/incident';
import { BACK_OFF_MS } from './health';
import { inTimeOrder, MIN_RECURRENCES, timesOf } from './spells';

/** An effect can be logged a moment before the first line about its cause. */
const LEAD_MS = 1000;
/** What goes on for this much longer than its cause has another. */
const MAX_OVERRUN_MS = 60_000;

/** Clients are back within this after a planned restart. */
const RECONNECT_MS = 5000;

/** Fills in the `causedBy` of `effects`, with one of `candidates`. */
export function* linkEffects(theCase: Case, effects: readonly Incident[], candidates = effects): Work<void> {
  const causes = yield* Causes.of(theCase, candidates);
  const unlinked: Incident[] = [];
  yield* eachRow(effects.length, (at) => {
    const effect = effects[at];
    const kind = kindOf(effect);
    const dependencies = effect.causedBy === null && !effect.isBackground && kind.follows?.(effect);
    if (!dependencies || dependencies.length === 0) return;
    if (!kind.isScattered) causes.link(effect, causes.find(effect, dependencies, effect.startMs, effect.endMs));
    if (effect.causedBy === null && (kind.isScattered || dependencies.some(({ spansRepeats }) => spansRepeats)))
      unlinked.push(effect);
  });
  if (unlinked.length > 0) yield* causes.spanRepeats(candidates);
  // What does not fit as a whole is an effect if most of its records are.
  for (const effect of unlinked) {
    const dependencies = kindOf(effect).follows?.(effect) ?? [];
    const timesMs = yield* timesOf(theCase, effect);
    const found: Incident[] = [];
    yield* eachRow(timesMs.length, (at) => {
      const cause = causes.find(effect, dependencies, timesMs[at], timesMs[at]);
      if (cause) found.push(cause);
    });
    if (2 * found.length > timesMs.length) causes.link(effect, found[0]);
  }
}

interface Gap {
  startMs: number;
  endMs: number;
  after: Incident;
}

class Causes {
  private readonly finders = new Map<string, (timeMs: number) => Incident | undefined>();
  private readonly causeOf = new Map<Incident, Incident>();
  /** By fault: from each repeat of a cause that keeps coming back until the next. */
  private readonly gapFinders = new Map<Fault, (timeMs: number) => Gap | undefined>();

  private constructor(
    private readonly theCase: Case,
    private readonly byFault: Map<Fault, Incident[]>,
  ) {}

  static *of(theCase: Case, incidents: readonly Incident[]): Work<Causes> {
    const byFault = new Map<Fault, Incident[]>();
    yield* eachRow(incidents.length, (at) => {
      const incident = incidents[at];
      const kind = kindOf(incident);
      for (const fault of (incident.severity === 'info' ? kind.excuses?.(incident) : kind.causes?.(incident)) ?? [])
        if (!byFault.get(fault)?.push(incident)) byFault.set(fault, [incident]);
    });
    return new Causes(theCase, byFault);
  }

  *spanRepeats(incidents: readonly Incident[]): Work<void> {
    const serious = incidents.filter(
      (one) => one.causedBy === null && one.severity !== 'info' && 'causes' in kindOf(one),
    );
    const gapsByFault = new Map<Fault, Gap[]>();
    for (const repeats of yield* groupRepeats(serious)) {
      if (repeats.length < MIN_RECURRENCES || !repeats.some(({ severity }) => severity === 'error')) continue;
      const ordered = yield* inTimeOrder(repeats);
      const faults = new Set<Fault>();
      const gaps: Gap[] = [];
      yield* eachRow(ordered.length, (at) => {
        const [after, next] = [ordered[at], ordered.at(at + 1)];
        for (const fault of kindOf(after).causes?.(after) ?? []) faults.add(fault);
        if (next && next.startMs - after.endMs <= BACK_OFF_MS)
          gaps.push({ startMs: after.startMs, endMs: next.startMs, after });
      });
      for (const fault of faults) gapsByFault.set(fault, gaps.concat(gapsByFault.get(fault) ?? []));
    }
    for (const [fault, gaps] of gapsByFault) this.gapFinders.set(fault, latestBefore(gaps));
  }

  find(effect: Incident, dependencies: readonly Dependency[], startMs: number, endMs: number): Incident | undefined {
    for (const { on, afterMs, overrunMs = MAX_OVERRUN_MS, leadMs = 0, isOnSameHost } of dependencies) {
      for (const fault of on) {
        if (!this.byFault.has(fault)) continue;
        const cause = this.finderOf(
          fault,
          isOnSameHost ? hostOf(this.theCase, effect) : undefined,
        )(startMs + Math.max(LEAD_MS, leadMs));
        const untilMs = (cause?.endMs ?? NaN) + afterMs;
        if (cause?.severity === 'info' && (kindOf(effect).isOfRun || endMs > cause.endMs + RECONNECT_MS)) continue;
        if (startMs <= untilMs && endMs <= untilMs + overrunMs && !this.leadsTo(effect, cause)) return cause;
      }
    }
    for (const fault of dependencies.flatMap(({ on, spansRepeats }) => (spansRepeats ? on : []))) {
      const gap = this.gapFinders.get(fault)?.(startMs + LEAD_MS);
      if (gap && startMs <= gap.endMs && !this.leadsTo(effect, gap.after)) return gap.after;
    }
    return undefined;
  }

  link(effect: Incident, cause: Incident | undefined): void {
    if (!cause) return;
    effect.causedBy = cause.id;
    if (cause.severity === 'info') effect.severity = 'info';
    this.causeOf.set(effect, cause);
  }

  private leadsTo(root: Incident, effect: Incident | undefined): boolean {
    return effect !== undefined && (effect === root || this.leadsTo(root, this.causeOf.get(effect)));
  }

  private finderOf(fault: Fault, host: number | undefined): (timeMs: number) => Incident | undefined {
    const key = `${fault} ${host}`;
    let finder = this.finders.get(key);
    if (!finder) {
      const all = this.byFault.get(fault) ?? [];
      finder = latestBefore(host === undefined ? all : all.filter((cause) => hostOf(this.theCase, cause) === host));
      this.finders.set(key, finder);
    }
    return finder;
  }
}

/** Divides incidents that nothing caused into the repeats of one fault each. A harmless one is no repeat of a fault. */
export function* groupRepeats(roots: readonly Incident[]): Work<Incident[][]> {
  const groups: Incident[][] = [];
  for (const [kind, ofKind] of yield* groupBy(roots, kindOf))
    for (const all of (yield* groupBy(ofKind, ({ severity }) => severity === 'info')).values()) {
      const repeats = yield* kind.groupRepeats?.(all) ?? groupBy(all, ({ cause, subject }) => `${cause} ${subject}`);
      for (const group of repeats.values()) groups.push(group);
    }
  return groups;
}

/** The incidents whose cause is not among these, and by the id of each its effects and theirs, in the order given. */
export function* effectsByRoot(
  incidents: readonly Incident[],
): Work<{ roots: Incident[]; effectsOf: Map<string, Incident[]> }> {
  const causeIds = new Set(incidents.map(({ causedBy }) => causedBy));
  const causes = new Map<string | null, Incident>();
  if (causeIds.size > 1)
    for (const incident of incidents) if (causeIds.has(incident.id)) causes.set(incident.id, incident);
  const rootOf = (incident: Incident): Incident => {
    const cause = causes.get(incident.causedBy);
    return cause ? rootOf(cause) : incident;
  };
  const effects = incidents.filter(({ causedBy }) => causes.has(causedBy));
  return {
    roots: incidents.filter(({ causedBy }) => !causes.has(causedBy)),
    effectsOf: yield* groupBy(effects, (effect) => rootOf(effect).id),
  };
}

/** What begins after a signal to stop is part of the shutdown. */
export function* excuseAftermath(theCase: Case, incidents: readonly Incident[]): Work<void> {
  const { runs } = theCase;
  if (runs.of('apiserver').every((run) => run.rows.signal === undefined)) return;
  const stopOfRow = new Map<number | undefined, Incident>();
  for (const incident of incidents)
    if (kindOf(incident).isOfRun)
      for (const row of incident.evidence.messages ?? []) if (!stopOfRow.has(row)) stopOfRow.set(row, incident);
  yield* eachRow(incidents.length, (at) => {
    const incident = incidents[at];
    const writer = writerOf(theCase, incident);
    if (kindOf(incident).isOfRun || !runs.isStopping(writer, incident.startMs)) return;
    const run = runs.at(writer, incident.startMs);
    if (!run || incident.endMs > run.endMs + LEAD_MS) return;
    incident.severity = 'info';
    incident.causedBy = stopOfRow.get(run.rows.signal)?.id ?? null;
  });
}

export function writerOf({ index }: Case, incident: Incident): number {
  const { table, row } = firstEvidence(incident);
  return index[table].writer[row];
}

function hostOf(theCase: Case, incident: Incident): number {
  return theCase.components.hostOf[writerOf(theCase, incident)] ?? -1;
}
