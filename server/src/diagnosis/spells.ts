// When an episode was going on, and whether it is over.
import type { Case } from '../case/case';
import { requestsIn } from '../case/evidence';
import { allRows, selectRows, sortRows, sortRowsBy, splitAtGaps, sumOf } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { kindOf } from '../incidents/kinds';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import { BACK_OFF_MS } from './health';

export type State = 'over' | 'ongoing' | 'unclear';

/** Incidents that follow each other within this time are one spell: the backlog of one stall makes the next. */
const SAME_SPELL_MS = 5000;
/** No calm is shorter than a lease's renew deadline, or the period of a liveness probe. */
const MIN_CALM_MS = 10_000;
/** What ends this near to the last line is at the end of the log. */
const LAST_LINE_MS = 1000;
/** A calm must be this many times the episode's own pauses. */
const CALM_FACTOR = 2;
/** What has come this often is taken to come again, however long its pauses. */
export const MIN_RECURRENCES = 4;

/** A time in which an incident, or an episode, went on without a break. */
export interface Spell {
  startMs: number;
  endMs: number;
  /** The longest pause between two of its records. */
  pauseMs: number;
}

/** The times of its records, oldest first, without those that have none. */
export function* timesOf({ index }: Case, { evidence }: Incident): Work<Float64Array> {
  // A webhook's other evidence, such as the creation of its Service, is no failure.
  const lists = (evidence.webhookLines ? [['webhookLines', evidence.webhookLines]] : Object.entries(evidence)) as [
    Evidence['table'],
    readonly number[],
  ][];
  const timesMs = new Float64Array(sumOf(lists, ([, rows]) => rows.length));
  let [length, isSorted] = [0, true];
  for (const [table, rows] of lists) {
    const { timeMs } = index[table];
    yield* eachRow(rows.length, (at) => {
      const atMs = timeMs[rows[at]];
      if (length > 0 && atMs < timesMs[length - 1]) isSorted = false;
      if (!Number.isNaN(atMs)) timesMs[length++] = atMs;
    });
  }
  if (isSorted) return timesMs.subarray(0, length);
  const order = yield* sortRows(allRows(length), timesMs);
  return new Float64Array(length).map((_, at) => timesMs[order[at]]);
}

/** With the share of the incident's records that each holds. */
export function* spellsOf(theCase: Case, incident: Incident): Work<(Spell & { share: number })[]> {
  const timesMs = kindOf(incident).isScattered ? yield* timesOf(theCase, incident) : new Float64Array();
  if (timesMs.length === 0) return [{ startMs: incident.startMs, endMs: incident.endMs, pauseMs: 0, share: 1 }];
  return (yield* splitAtGaps(allRows(timesMs.length), timesMs, BACK_OFF_MS)).map((rows) => ({
    startMs: timesMs[rows[0]],
    // A slow request's time is that of its arrival.
    endMs:
      rows.at(-1) === timesMs.length - 1 &&
      requestsIn(theCase, incident.evidence).length > 0 &&
      !incident.evidence.webhookLines
        ? incident.endMs
        : timesMs[rows[rows.length - 1]],
    pauseMs: rows.reduce((max, row, at) => (at === 0 ? 0 : Math.max(max, timesMs[row] - timesMs[row - 1])), 0),
    share: rows.length / timesMs.length,
  }));
}

/** Oldest first, without those that have no times. */
export function* inTimeOrder<Item extends Omit<Spell, 'pauseMs'>>(spells: Item[]): Work<Item[]> {
  const dated = yield* selectRows(spells.length, (at) => !Number.isNaN(spells[at].startMs + spells[at].endMs));
  const order = yield* sortRowsBy(dated, (at) => spells[at].startMs);
  const sorted = spells.slice(0, order.length);
  yield* eachRow(order.length, (at) => (sorted[at] = spells[order[at]]));
  return sorted;
}

/** `spells` must be oldest first. */
export function joinSpells(spells: readonly Spell[], withinMs: number): Spell[] {
  const joined: Spell[] = [];
  for (const { startMs, endMs, pauseMs } of spells) joinSpell(joined, { startMs, endMs, pauseMs }, withinMs);
  return joined;
}

/** Adds the next spell to those that are joined, which may change it later. */
export function joinSpell(joined: Spell[], spell: Spell, withinMs = SAME_SPELL_MS): void {
  const last = joined.at(-1);
  if (!last || spell.startMs > last.endMs + withinMs) return void joined.push(spell);
  last.endMs = Math.max(last.endMs, spell.endMs);
  last.pauseMs = Math.max(last.pauseMs, spell.pauseMs);
}

/** `calmMs` is for how long the logs that would show it go on after its last spell, and `restMs` the same for any log. */
export function stateOf(spells: readonly Spell[], calmMs: number, restMs: number): State {
  const last = spells.at(-1);
  if (!last) return 'unclear';
  const gapsMs = new Float64Array(spells.length - 1).map((_, at) => spells[at + 1].startMs - spells[at].endMs);
  const usualGapMs = gapsMs.sort()[Math.floor((gapsMs.length - 1) * 0.75)] ?? 0;
  const pauseMs = Math.max(last.pauseMs, usualGapMs);
  if (calmMs >= Math.max(MIN_CALM_MS, CALM_FACTOR * pauseMs)) return 'over';
  const dueMs = Math.min(1.5 * pauseMs, spells.length >= MIN_RECURRENCES ? Infinity : BACK_OFF_MS);
  // A few calm seconds mean little after minutes of trouble, and much after a moment of it.
  const slackMs = Math.min(MIN_CALM_MS / CALM_FACTOR, Math.max(LAST_LINE_MS, (last.endMs - last.startMs) / 4));
  const lastsToEnd = restMs <= Math.max(slackMs, dueMs);
  return lastsToEnd ? 'ongoing' : 'unclear';
}
