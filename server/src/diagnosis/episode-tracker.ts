// Tells what has changed between the diagnoses of one growing log.
import { firstEvidence } from '../case/evidence';
import type { Evidence } from '../model/finding';
import type { Diagnosis } from './diagnose';
import { type Episode, healthOfPart, incidentsOf } from './episodes';
import { BACK_OFF_MS, compareHealth, type Health } from './health';
import { costOf } from './impact';

/** Harm is told again when it has grown by this factor, so an outage of an hour takes a handful of lines. */
const WORSENING_FACTOR = 3;

export type EpisodeEvent =
  | {
      /** `revised`: it has another root cause than was told. */
      event: 'began' | 'worsened' | 'revised' | 'ended';
      id: string;
      /** It was told before. */
      update: boolean;
      episode: Episode;
      /** Set if it ended only in that the log fell silent: for how long it has been. */
      silentMs?: number;
    }
  /** Later lines show that it was no fault, or part of another episode. */
  | { event: 'withdrawn'; id: string };

/** What was last told of an episode. */
interface Told {
  /** An episode's own ID is its rank, which changes. This one counts in the order in which they were told. */
  id: string;
  /** Rows stay where they are as a log grows, so the episode that holds this record is the same one. */
  record: Evidence;
  kind: string;
  cause: string | null;
  health: Health;
  cost: number;
  isOpen: boolean;
  /** Where it ended on the log's clock, and the real time at which that was first seen. */
  endMs: number;
  seenAtMs: number;
  /** How long it must be calm. One that came back after a pause must outlast that pause. */
  patienceMs: number;
}

export class EpisodeTracker {
  private told = new Map<Told, Episode>();
  private latest: Diagnosis | undefined;

  constructor(
    private readonly latenessMs: number,
    private readonly includesMinor: boolean,
    private readonly nextId: () => string,
  ) {}

  /** Oldest first. `nowMs` is the real time, or NaN where silence proves nothing, as in a file that was rotated away. */
  eventsOf(diagnosis: Diagnosis, nowMs: number): EpisodeEvent[] {
    const events = diagnosis === this.latest ? [] : this.compare(diagnosis, nowMs);
    this.latest = diagnosis;
    for (const [told, episode] of this.told) {
      const silentMs = nowMs - told.seenAtMs;
      if (!told.isOpen || episode.impact.isOngoing || episode.impact.isDown) continue;
      if (!(silentMs >= told.patienceMs)) continue;
      told.isOpen = false;
      const isSure = episode.state === 'over';
      const ending = isSure ? { episode } : { episode: { ...episode, state: 'unclear' as const }, silentMs };
      events.push({ event: 'ended', id: told.id, update: true, ...ending });
    }
    return events;
  }

  private compare(diagnosis: Diagnosis, nowMs: number): EpisodeEvent[] {
    const events: EpisodeEvent[] = [];
    const earlier = new Map<Episode, Told>();
    const holders = holdersOf([...this.told.keys()], diagnosis.episodes);
    for (const told of this.told.keys()) {
      const episode = holders.get(told);
      if (episode && !earlier.has(episode)) earlier.set(episode, told);
      else events.push({ event: 'withdrawn', id: told.id });
    }
    this.told = new Map();
    for (const episode of diagnosis.episodes.toSorted((a, b) => a.startMs - b.startMs)) {
      const before = earlier.get(episode);
      if (!before && episode.health === 'healthy' && !this.includesMinor) continue;
      const told = before ?? {
        ...factsOf(episode),
        id: this.nextId(),
        isOpen: false,
        endMs: NaN,
        seenAtMs: nowMs,
        patienceMs: this.latenessMs,
      };
      const event = before ? this.changeOf(diagnosis, episode, told) : isOver(episode, told) ? 'ended' : 'began';
      if (!Object.is(told.endMs, episode.endMs)) Object.assign(told, { endMs: episode.endMs, seenAtMs: nowMs });
      this.told.set(told, episode);
      if (!event) continue;
      if (event === 'began' || event === 'ended') told.isOpen = event === 'began';
      Object.assign(told, factsOf(episode));
      events.push({ event, id: told.id, update: before !== undefined, episode });
    }
    return events;
  }

  private changeOf(
    { theCase }: Diagnosis,
    episode: Episode,
    told: Told,
  ): Exclude<EpisodeEvent['event'], 'withdrawn'> | undefined {
    if (told.isOpen && isOver(episode, told)) return 'ended';
    if (!told.isOpen && episode.endMs > told.endMs) {
      // A blip of the same kind joins the episode, and is still no reason to call anybody back.
      const recent = incidentsOf(episode).filter(({ endMs }) => endMs > told.endMs);
      if (this.includesMinor || healthOfPart(theCase, recent) !== 'healthy') {
        told.patienceMs = Math.max(told.patienceMs, 2 * Math.min(episode.endMs - told.endMs, BACK_OFF_MS));
        return isOver(episode, told) ? 'ended' : 'began';
      }
    }
    const { kind, cause, health, cost } = factsOf(episode);
    if (compareHealth(health, told.health) < 0) return 'worsened';
    if (kind !== told.kind || cause !== told.cause) return 'revised';
    return told.isOpen && cost > WORSENING_FACTOR * told.cost ? 'worsened' : undefined;
  }
}

function isOver({ state, calmMs }: Episode, { patienceMs }: Told): boolean {
  return state === 'over' && calmMs >= patienceMs;
}

function factsOf({ root, health, impact }: Episode): Pick<Told, 'record' | 'kind' | 'cause' | 'health' | 'cost'> {
  return { record: firstEvidence(root), kind: root.kind, cause: root.cause, health, cost: costOf(impact) };
}

/** One record can be evidence for several incidents. Then the one of the kind that was told counts. */
function holdersOf(all: Told[], episodes: readonly Episode[]): Map<Told, Episode> {
  const holders = new Map<Told, Episode>();
  for (const table of new Set(all.map(({ record }) => record.table))) {
    const byRow = new Map<number, Told[]>();
    for (const told of all)
      if (told.record.table === table) byRow.set(told.record.row, [...(byRow.get(told.record.row) ?? []), told]);
    for (const episode of episodes)
      for (const { kind, evidence, anchor } of incidentsOf(episode))
        for (const rows of [evidence[table] ?? [], anchor?.table === table ? [anchor.row] : []])
          for (const row of rows)
            for (const told of byRow.get(row) ?? [])
              if (kind === told.kind || !holders.has(told)) holders.set(told, episode);
  }
  return holders;
}
