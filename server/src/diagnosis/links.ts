// Which incidents are effects of which. Time alone links nothing: the effect must depend on a fault that the cause brings.
import type { Case } from '../case/case';
import { firstEvidence } from '../case/evidence';
import { groupBy, latestBefore } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import type { Dependency, Fault } from '../incidents/kind';
import { kindOf } from '../incidents/kinds';
import type { Incident } from '../model/incident';
import { timesOf } from './spells';

/** An effect can be logged a moment before the first line about its cause. */
const LEAD_MS = 1000;
/** What goes on for this much longer than its cause has another. */
const MAX_OVERRUN_MS = 60_000;

/** Fills in the `causedBy` of `effects`, with one of `candidates`. */
export function* linkEffects(theCase: Case, effects: readonly Incident[], candidates = effects): Work<void> {
  const causes = yield* Causes.of(theCase, candidates);
  const scattered: Incident[] = [];
  yield* eachRow(effects.length, (at) => {
    const effect = effects[at];
    const kind = kindOf(effect);
    const dependencies = effect.causedBy === null && !effect.isBackground && kind.follows?.(effect);
    if (!dependencies || dependencies.length === 0) return;
    if (kind.isScattered) scattered.push(effect);
    else causes.link(effect, causes.find(effect, dependencies, effect.startMs, effect.endMs));
  });
  // One whose records are scattered is an effect if most of them are.
  for (const effect of scattered) {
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

class Causes {
  private readonly finders = new Map<string, (timeMs: number) => Incident | undefined>();
  private readonly causeOf = new Map<Incident, Incident>();

  private constructor(
    private readonly theCase: Case,
    private readonly byFault: Map<Fault, Incident[]>,
  ) {}

  static *of(theCase: Case, incidents: readonly Incident[]): Work<Causes> {
    const byFault = new Map<Fault, Incident[]>();
    yield* eachRow(incidents.length, (at) => {
      const incident = incidents[at];
      if (incident.severity === 'info') return;
      for (const fault of kindOf(incident).causes?.(incident) ?? [])
        if (!byFault.get(fault)?.push(incident)) byFault.set(fault, [incident]);
    });
    return new Causes(theCase, byFault);
  }

  find(effect: Incident, dependencies: readonly Dependency[], startMs: number, endMs: number): Incident | undefined {
    for (const { on, afterMs, overrunMs = MAX_OVERRUN_MS, isOnSameHost } of dependencies) {
      for (const fault of on) {
        if (!this.byFault.has(fault)) continue;
        const cause = this.finderOf(fault, isOnSameHost ? hostOf(this.theCase, effect) : undefined)(startMs + LEAD_MS);
        const untilMs = (cause?.endMs ?? NaN) + afterMs;
        if (startMs <= untilMs && endMs <= untilMs + overrunMs && !this.leadsTo(effect, cause)) return cause;
      }
    }
    return undefined;
  }

  link(effect: Incident, cause: Incident | undefined): void {
    if (!cause) return;
    effect.causedBy = cause.id;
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
