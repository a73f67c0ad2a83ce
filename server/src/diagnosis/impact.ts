// Adds up the harm of an episode's incidents, and sets it against time.
import type { Case } from '../case/case';
import { evidenceCount } from '../case/evidence';
import { allRows, groupBy, sortRowsBy, sumOf } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { harmOf, kindOf } from '../incidents/kinds';
import { SEVERITIES } from '../model/finding';
import { type Harm, NO_HARM, OBJECTIVE_MS } from '../model/harm';
import type { Incident } from '../model/incident';
import { BACK_OFF_MS, type Impact, WINDOW_MS } from './health';
import { joinSpells, type Spell, spellsOf } from './spells';

/** The default duration of a lease: for so long nobody leads after one is lost. A process takes about as long to return. */
const TAKE_OVER_MS = 15_000;
/** What lasts without failing a client's call weighs little beside what does. */
const ERROR_MS = 10;

export interface MeasuredSpell extends Spell {
  /** Of the whole incident. */
  harm: Harm;
  /** The part of that which falls in this spell. */
  share: number;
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
  return SEVERITIES.flatMap((severity) => (bySeverity.get(severity) ?? []).map((at) => incidents[at]));
}

export function* measureSpells(theCase: Case, incidents: readonly Incident[]): Work<MeasuredSpell[]> {
  const spells: MeasuredSpell[] = [];
  const countedHarmOf = (incident: Incident): Harm => {
    const harm = harmOf(incident, theCase);
    return incident.severity !== 'info' || (harm.isUnexplained && incident.causedBy === null) ? harm : NO_HARM;
  };
  const scattered: Incident[] = [];
  yield* eachRow(incidents.length, (at) => {
    const { startMs, endMs } = incidents[at];
    if (kindOf(incidents[at]).isScattered) scattered.push(incidents[at]);
    else spells.push({ startMs, endMs, pauseMs: 0, harm: countedHarmOf(incidents[at]), share: 1 });
  });
  for (const incident of scattered) {
    const harm = countedHarmOf(incident);
    for (const spell of yield* spellsOf(theCase, incident)) spells.push({ ...spell, harm });
  }
  return spells;
}

/** `dated` are those of `spells` that have times, oldest first. A spell that reaches `openFromMs` is not known to be over. */
export function impactOf(
  theCase: Case,
  incidents: readonly Incident[],
  spells: MeasuredSpell[],
  dated: MeasuredSpell[],
  coveredMs: number,
  openFromMs: number,
): Impact {
  const windowMs = Math.min(coveredMs, WINDOW_MS);
  const total = (measure: keyof Harm, of = spells): number =>
    sumOf(of, ({ harm, share }) => Number(harm[measure]) * share);
  // Several logs can tell of the same seconds.
  const clockTime = (measure: 'outageMs' | 'waitingMs'): number => {
    const spannedMs = sumOf(
      joinSpells(
        dated.filter(({ harm }) => harm[measure] > 0),
        0,
      ),
      ({ startMs, endMs }) => endMs - startMs,
    );
    return Math.min(total(measure), spannedMs || Infinity);
  };
  const peakOf = (measure: 'failures' | 'waitingMs'): number =>
    dated.length === 0 ? total(measure) : peakIn(dated, measure, windowMs);
  const lasting = spells.filter(
    ({ startMs, endMs, harm }) => harm.errors > 0 && !(endMs - startMs < BACK_OFF_MS && endMs < openFromMs),
  );
  const isSubject = isSubjectOfPaste(theCase, incidents);
  return {
    outageMs: clockTime('outageMs'),
    failures: Math.round(total('failures')),
    longestWaitMs: spells.reduce((max, { harm }) => Math.max(max, harm.longestWaitMs), 0),
    waitingMs: clockTime('waitingMs'),
    lostLeases: Math.round(total('lostLeases')),
    endedProcesses: Math.round(total('endedProcesses')),
    errors: Math.round(total('errors')),
    isOngoing: total('isOngoing') > 0,
    isDown: total('isDown') > 0,
    isUnexplained: harmOf(incidents[0], theCase).isUnexplained,
    coveredMs,
    windowMs,
    peakFailures: Math.round(peakOf('failures')),
    peakWaitingMs: peakOf('waitingMs'),
    lastingErrors: isSubject
      ? Infinity
      : lasting.reduce((max, spell) => Math.max(max, Math.round(total('errors', [spell]))), 0),
  };
}

/** The most within any `windowMs`, by a sliding window. A spell that is longer than that is taken to be even. */
function peakIn(spells: MeasuredSpell[], measure: 'failures' | 'waitingMs', windowMs: number): number {
  const amountOf = ({ startMs, endMs, harm, share }: MeasuredSpell): number =>
    harm[measure] * share * (endMs - startMs > windowMs ? windowMs / (endMs - startMs) : 1);
  let [from, sum, peak] = [0, 0, 0];
  for (const spell of spells) {
    sum += amountOf(spell);
    while (spell.startMs - spells[from].startMs > windowMs) sum -= amountOf(spells[from++]);
    peak = Math.max(peak, sum);
  }
  return peak;
}

/** Whoever pastes a few lines has picked them, so a failure that makes up most of them is no blip. */
function isSubjectOfPaste(theCase: Case, incidents: readonly Incident[]): boolean {
  if (2 * sumOf(incidents, evidenceCount) <= theCase.counts.records) return false;
  const harm = harmOf(incidents[0], theCase);
  return harm.errors + harm.failures > 0;
}
