// An episode is one root cause, all that it led to, and its repeats.
import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { eachRow, finish, type Work } from '../common/work';
import { formatOf } from '../components/recognize';
import { kindOf } from '../incidents/kinds';
import { compareSeverity } from '../model/finding';
import type { Harm } from '../model/harm';
import type { Incident } from '../model/incident';
import { BACK_OFF_MS, compareHealth, type Health, healthOf, type Impact, WINDOW_MS } from './health';
import { costOf, impactOf, joinHarmfulSpells, measureSpells } from './impact';
import { effectsByRoot, groupRepeats, writerOf } from './links';
import { inTimeOrder, joinSpells, MIN_RECURRENCES, type Spell, type State, stateOf } from './spells';

/** One that goes on will do as much harm again before anybody has mended it. */
const ONGOING_FACTOR = 2;

export interface Episode {
  /** `episode-1` is the worst. */
  id: string;
  /** What this episode alone would give, so a blip is `healthy`. */
  health: Health;
  state: State;
  /** NaN where the log has no times. */
  startMs: number;
  endMs: number;
  /** How many separate spells it had. */
  times: number;
  /** For how long the logs that would show it go on after it. */
  calmMs: number;
  /** The first of `roots`. */
  root: Incident;
  /** The root cause and its repeats, which are of one kind. The most harmful come first, as do those of `effects`. */
  roots: Incident[];
  effects: Incident[];
  impact: Impact;
}

/** The worst first. `incidents` must be linked, and the most harmful first. */
export function* findEpisodes(theCase: Case, incidents: readonly Incident[]): Work<Episode[]> {
  const { roots, effectsOf } = yield* effectsByRoot(incidents.filter(isTold));
  const coverage = yield* coverageOf(theCase);
  const episodes: Episode[] = [];
  const episodeOf = (repeats: Incident[]): Work<Episode> => {
    const effects = effectsOf.size === 0 ? [] : repeats.flatMap(({ id }) => effectsOf.get(id) ?? []);
    return measure(theCase, coverage, withCauseFirst(repeats), effects);
  };
  for (const repeats of yield* groupRepeats(roots))
    for (const part of yield* withoutFarBlips(repeats, episodeOf)) episodes.push(yield* episodeOf(part));
  const weightOf = ({ impact, state, startMs, endMs }: Episode): number =>
    costOf(impact, endMs - startMs || 0) * (state === 'ongoing' ? ONGOING_FACTOR : 1);
  episodes.sort(
    (a, b) =>
      compareHealth(a.health, b.health) ||
      weightOf(b) - weightOf(a) ||
      compareSeverity(a.root.severity, b.root.severity),
  );
  return episodes;
}

/**
 * Blips that lie far from the repeats that did harm are set apart, or a bad minute would seem to last for days. One
 * stays if it alone has evidence for the cause.
 */
function* withoutFarBlips(repeats: Incident[], episodeOf: (part: Incident[]) => Work<Episode>): Work<Incident[][]> {
  if (repeats.length === 1 || kindOf(repeats[0]).isScattered) return [repeats];
  const periods: Incident[][] = [];
  let reachedMs = -Infinity;
  const ordered = yield* inTimeOrder(repeats);
  yield* eachRow(ordered.length, (at) => {
    if (ordered[at].startMs > reachedMs + WINDOW_MS) periods.push([]);
    periods[periods.length - 1].push(ordered[at]);
    reachedMs = Math.max(reachedMs, ordered[at].endMs);
  });
  if (periods.length < 2) return [repeats];
  const [harmful, calm]: Incident[][][] = [[], []];
  for (const period of periods) ((yield* episodeOf(period)).health === 'healthy' ? calm : harmful).push(period);
  const hasCause = (period: Incident[]): boolean => period.some(({ cause }) => cause !== null);
  const blips = new Set((harmful.some(hasCause) ? calm : calm.filter((period) => !hasCause(period))).flat());
  if (harmful.length === 0 || blips.size === 0) return [repeats];
  return [repeats.filter((one) => !blips.has(one)), repeats.filter((one) => blips.has(one))];
}

/** Whether it belongs in an episode. A finding that is the effect of an incident only repeats that incident. */
export function isTold(incident: Incident): boolean {
  return !incident.isBackground && (incident.causedBy === null || !kindOf(incident).listedUnder);
}

/** What the case's health would be with only these. */
export function healthOfPart(theCase: Case, incidents: readonly Incident[]): Health {
  return finish(findEpisodes(theCase, incidents)).at(0)?.health ?? 'healthy';
}

export function incidentsOf({ roots, effects }: Episode): Incident[] {
  return roots.concat(effects);
}

/** Of repeats that were put together, one that has evidence for the cause stands for the rest. */
function withCauseFirst(repeats: Incident[]): Incident[] {
  const at = repeats.findIndex(({ cause }) => cause !== null);
  return at <= 0 ? repeats : [repeats[at], ...repeats.toSpliced(at, 1)];
}

interface Coverage {
  /** One for each process whose log was read. */
  logs: (Spell & { format: string; takenAtMs: number })[];
  coveredMs: number;
}

function* coverageOf({ components, index }: Case): Work<Coverage> {
  const writers = components.writersOf().filter(({ firstMs, lastMs }) => firstMs <= lastMs);
  // The sections of a dump were taken together, so one that ends earlier than another had nothing more to say.
  const pathOfLog = new Map(index.files.map(({ log, path }) => [log, path]));
  const takenAtMs = new Map<string | undefined, number>();
  for (const { log, lastMs } of writers)
    takenAtMs.set(pathOfLog.get(log), Math.max(lastMs, takenAtMs.get(pathOfLog.get(log)) ?? -Infinity));
  const logs = yield* inTimeOrder(
    writers.map((writer) => ({
      format: formatOf(writer),
      startMs: writer.firstMs,
      endMs: writer.lastMs,
      pauseMs: 0,
      takenAtMs: takenAtMs.get(pathOfLog.get(writer.log)) ?? writer.lastMs,
    })),
  );
  const coveredMs = sumOf(joinSpells(logs, 0), ({ startMs, endMs }) => endMs - startMs);
  return { logs, coveredMs };
}

function* measure(theCase: Case, coverage: Coverage, roots: Incident[], effects: Incident[]): Work<Episode> {
  const [root] = roots;
  const all = roots.concat(effects);
  const measured = yield* measureSpells(theCase, all);
  const spells = yield* joinHarmfulSpells(measured);
  const [startMs, endMs] = [spells.at(0)?.startMs ?? NaN, spells.at(-1)?.endMs ?? NaN];
  const calmMs = Math.max(0, seenUntil(theCase, coverage, root, measured.total, endMs) - endMs);
  const restMs = theCase.lastMs - endMs;
  const isEndLogged = spells.length === 1 && roots.every((one) => kindOf(one).harm(one, theCase).isOngoing === false);
  const seeming = measured.total.isOngoing ? 'ongoing' : stateOf(spells, calmMs, isEndLogged ? Infinity : restMs);
  const state = seeming === 'over' && kindOf(root).isLatent?.(root) ? 'unclear' : seeming;
  // A healthy apiserver can be silent for hours. Errors at the end of its log have ended if other logs go on long after.
  const hasEnded = seeming === 'over' || (state === 'unclear' && restMs > BACK_OFF_MS);
  // Where spell after spell passed by itself, as expired tokens do each time a laptop wakes, the last one will too.
  const willPass = kindOf(root).isScattered && !measured.total.isOngoing && spells.length >= MIN_RECURRENCES;
  const impact = yield* impactOf(
    theCase,
    all,
    measured,
    coverage.coveredMs,
    hasEnded || willPass ? Infinity : (spells.at(-1)?.startMs ?? -Infinity),
  );
  const times = Math.max(1, spells.length);
  return { id: '', health: healthOf(impact), state, startMs, endMs, times, calmMs, root, roots, effects, impact };
}

/**
 * The end of the logs that would show the episode if it came back. Those are the ones of its own format; and any that
 * covers its end, if it held up the whole control plane.
 */
function seenUntil(theCase: Case, { logs }: Coverage, root: Incident, harm: Harm, endMs: number): number {
  const format = formatOf(theCase.index.writers.list[writerOf(theCase, root)]);
  const isOfAll = harm.outageMs + harm.waitingMs + harm.endedProcesses > 0;
  return logs.reduce(
    (untilMs, log) =>
      log.format === format || (isOfAll && log.startMs <= endMs) ? Math.max(untilMs, log.takenAtMs) : untilMs,
    -Infinity,
  );
}
