// Adds up the harm of an episode's incidents, and sets it against time.
import type { Case } from '../case/case';
import { evidenceCount } from '../case/evidence';
import { allRows, groupBy, joinRows, selectRows, sortRows, sortRowsBy, sumOf } from '../common/rows';
import { createTable, type Table } from '../common/table';
import { eachRow, type Work } from '../common/work';
import { harmOf, kindOf } from '../incidents/kinds';
import { SEVERITIES } from '../model/finding';
import { type Harm, NO_HARM, OBJECTIVE_MS } from '../model/harm';
import type { Incident } from '../model/incident';
import { BACK_OFF_MS, type Impact, WINDOW_MS } from './health';
import { joinSpell, type Spell, spellsOf } from './spells';

/** The default duration of a lease: for so long nobody leads after one is lost. A process takes about as long to return. */
const TAKE_OVER_MS = 15_000;
/** What lasts without failing a client's call weighs little beside what does. */
const ERROR_MS = 10;

/** With the part of its incident's harm that falls in it. There can be 100,000. */
const SPELL = {
  startMs: Float64Array,
  endMs: Float64Array,
  pauseMs: Float64Array,
  outageMs: Float64Array,
  failures: Float64Array,
  waitingMs: Float64Array,
  errors: Float64Array,
  isHarmful: Uint8Array,
};

export interface Measurement {
  total: Harm;
  spells: Table<typeof SPELL>;
  /** The rows of the spells that have times, oldest first. */
  dated: Uint32Array;
}

/**
 * One measure by which harms rank: about the time for which clients went without the control plane. A failed call counts
 * like one that missed its objective. There can be thousands a second, so those count by their square root, and for no
 * longer than they went on.
 */
export function costOf(harm: Harm, lengthMs = Infinity): number {
  return (
    harm.outageMs +
    Math.max(harm.waitingMs, harm.longestWaitMs) +
    Math.min(Math.sqrt(harm.failures) * OBJECTIVE_MS.request, lengthMs + OBJECTIVE_MS.request) +
    (harm.lostLeases + harm.endedProcesses) * TAKE_OVER_MS +
    harm.errors * ERROR_MS
  );
}

/** By severity, and then by what each cost. Equals keep their order. */
export function* mostSeriousFirst(theCase: Case, incidents: readonly Incident[]): Work<Incident[]> {
  const byCost = yield* sortRowsBy(allRows(incidents.length), (at) => {
    const harm = harmOf(incidents[at], theCase);
    return harm.isDown ? -Infinity : -costOf(harm);
  });
  const bySeverity = yield* groupBy(byCost, (at) => incidents[at].severity);
  const order = joinRows(SEVERITIES.map((severity) => bySeverity.get(severity) ?? []));
  const sorted = incidents.slice();
  yield* eachRow(order.length, (at) => (sorted[at] = incidents[order[at]]));
  return sorted;
}

export function* measureSpells(theCase: Case, incidents: readonly Incident[]): Work<Measurement> {
  const total: Harm = { ...NO_HARM, isUnexplained: harmOf(incidents[0], theCase).isUnexplained };
  const spells = createTable(SPELL);
  const addHarmOf = (incident: Incident): Harm => {
    const harm = harmOf(incident, theCase);
    if (incident.severity === 'info' && !(harm.isUnexplained && incident.causedBy === null)) return NO_HARM;
    total.outageMs += harm.outageMs;
    total.failures += harm.failures;
    total.longestWaitMs = Math.max(total.longestWaitMs, harm.longestWaitMs);
    total.waitingMs += harm.waitingMs;
    total.lostLeases += harm.lostLeases;
    total.endedProcesses += harm.endedProcesses;
    total.errors += harm.errors;
    total.isOngoing ||= harm.isOngoing;
    total.isDown ||= harm.isDown;
    return harm;
  };
  const addSpell = (harm: Harm, startMs: number, endMs: number, pauseMs: number, share: number): void => {
    const row = spells.addRow();
    spells.startMs[row] = startMs;
    spells.endMs[row] = endMs;
    spells.pauseMs[row] = pauseMs;
    spells.outageMs[row] = harm.outageMs * share;
    spells.failures[row] = harm.failures * share;
    spells.waitingMs[row] = harm.waitingMs * share;
    spells.errors[row] = harm.errors * share;
    spells.isHarmful[row] = Number(costOf(harm) > 0);
  };
  const scattered: Incident[] = [];
  yield* eachRow(incidents.length, (at) => {
    const incident = incidents[at];
    if (kindOf(incident).isScattered) scattered.push(incident);
    else addSpell(addHarmOf(incident), incident.startMs, incident.endMs, 0, 1);
  });
  for (const incident of scattered) {
    const harm = addHarmOf(incident);
    for (const { startMs, endMs, pauseMs, share } of yield* spellsOf(theCase, incident))
      addSpell(harm, startMs, endMs, pauseMs, share);
  }
  const { startMs, endMs, length } = spells;
  const dated = yield* sortRows(yield* selectRows(length, (row) => !Number.isNaN(startMs[row] + endMs[row])), startMs);
  return { total, spells, dated };
}

/** An orderly restart at its end, or a blip on the way, is part of the story and yet no further spell of it. */
export function* joinHarmfulSpells({ spells, dated }: Measurement): Work<Spell[]> {
  const { startMs, endMs, pauseMs, isHarmful } = spells;
  const hasHarmful = dated.some((row) => isHarmful[row]);
  const joined: Spell[] = [];
  yield* eachRow(dated.length, (at) => {
    const row = dated[at];
    if (isHarmful[row] || !hasHarmful)
      joinSpell(joined, { startMs: startMs[row], endMs: endMs[row], pauseMs: pauseMs[row] });
  });
  return joined;
}

/** A spell that reaches `openFromMs` is not known to be over. */
export function* impactOf(
  theCase: Case,
  incidents: readonly Incident[],
  measured: Measurement,
  coveredMs: number,
  openFromMs: number,
): Work<Impact> {
  const { total, spells } = measured;
  const { startMs, endMs, errors, length } = spells;
  const windowMs = Math.min(coveredMs, WINDOW_MS);
  let lastingErrors = 0;
  yield* eachRow(total.errors > 0 ? length : 0, (row) => {
    const hasPassed = endMs[row] - startMs[row] < BACK_OFF_MS && endMs[row] < openFromMs;
    if (!hasPassed) lastingErrors = Math.max(lastingErrors, Math.round(errors[row]));
  });
  return {
    ...total,
    outageMs: yield* clockTimeOf(measured, 'outageMs'),
    failures: Math.round(total.failures),
    waitingMs: yield* clockTimeOf(measured, 'waitingMs'),
    errors: Math.round(total.errors),
    coveredMs,
    windowMs,
    peakFailures: Math.round(yield* peakOf(measured, 'failures', windowMs)),
    peakWaitingMs: yield* peakOf(measured, 'waitingMs', windowMs),
    lastingErrors: isSubjectOfPaste(theCase, incidents) ? Infinity : lastingErrors,
  };
}

/** Several logs can tell of the same seconds, which count once. */
function* clockTimeOf({ total, spells, dated }: Measurement, measure: 'outageMs' | 'waitingMs'): Work<number> {
  const { startMs, endMs, [measure]: amounts } = spells;
  let [spannedMs, reachedMs] = [0, -Infinity];
  yield* eachRow(total[measure] > 0 ? dated.length : 0, (at) => {
    const row = dated[at];
    if (!(amounts[row] > 0) || endMs[row] <= reachedMs) return;
    spannedMs += endMs[row] - Math.max(startMs[row], reachedMs);
    reachedMs = endMs[row];
  });
  return Math.min(total[measure], spannedMs || Infinity);
}

/** The most within any `windowMs`, by a sliding window. A spell that is longer than that is taken to be even. */
function* peakOf(
  { total, spells, dated }: Measurement,
  measure: 'failures' | 'waitingMs',
  windowMs: number,
): Work<number> {
  if (dated.length === 0 || total[measure] === 0) return total[measure];
  const { startMs, endMs, [measure]: amounts } = spells;
  const amountOf = (row: number): number =>
    amounts[row] * (endMs[row] - startMs[row] > windowMs ? windowMs / (endMs[row] - startMs[row]) : 1);
  let [from, sum, peak] = [0, 0, 0];
  yield* eachRow(dated.length, (at) => {
    sum += amountOf(dated[at]);
    while (startMs[dated[at]] - startMs[dated[from]] > windowMs) sum -= amountOf(dated[from++]);
    peak = Math.max(peak, sum);
  });
  return peak;
}

/** Whoever pastes a few lines has picked them, so a failure that makes up most of them is no blip. */
function isSubjectOfPaste(theCase: Case, incidents: readonly Incident[]): boolean {
  const harm = harmOf(incidents[0], theCase);
  return harm.errors + harm.failures > 0 && 2 * sumOf(incidents, evidenceCount) > theCase.counts.records;
}
