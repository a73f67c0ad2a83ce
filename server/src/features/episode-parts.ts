// A problem's part in its episode: the root is the error, and all else ranks below it.
import type { Case } from '../case/case';
import { firstEvidence } from '../case/evidence';
import { eachRow, type Work } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { Episode } from '../diagnosis/episodes';
import { kindOf } from '../incidents/kinds';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import { rowsOf } from './incidents-at';

type Table = Exclude<Evidence['table'], 'traces'>;
const TABLES: Table[] = ['messages', 'webhookLines', 'requests'];

export interface Part {
  episode: Episode;
  isEffect: boolean;
}

/** Which episode each record is part of. Of several, the worst. */
export class EpisodeParts {
  /** Those that did harm, until a problem stands for their root. */
  readonly rootless: Set<Episode>;
  private readonly parts: (Part | undefined)[] = [undefined];
  private readonly partOfRow: Record<Table, Uint32Array>;

  private constructor(
    private readonly theCase: Case,
    episodes: readonly Episode[],
  ) {
    this.rootless = new Set(episodes.filter(({ health }) => health === 'down' || health === 'degraded'));
    const [messages, webhookLines, requests] = TABLES.map((table) => new Uint32Array(theCase.index[table].length));
    this.partOfRow = { messages, webhookLines, requests };
  }

  static *of(diagnosis: Diagnosis): Work<EpisodeParts> {
    const all = new EpisodeParts(diagnosis.theCase, diagnosis.episodes);
    const causeIds = new Set(diagnosis.findings.map(({ causedBy }) => causedBy));
    const effectsOf = new Map<string, number>();
    // A finding takes only the records that no other kind explains.
    for (const takesRest of [false, true])
      for (const episode of diagnosis.episodes) {
        if (!kindOf(episode.root).listedUnder === takesRest) continue;
        yield* all.mark(episode.roots, all.parts.push({ episode, isEffect: false }) - 1);
        const part = all.parts.push({ episode, isEffect: true }) - 1;
        yield* all.mark(episode.effects, part);
        for (const { id } of episode.roots.concat(episode.effects)) if (causeIds.has(id)) effectsOf.set(id, part);
      }
    // Lines that only echo an incident are not listed in its episode.
    for (const finding of diagnosis.findings) yield* all.mark([finding], effectsOf.get(finding.causedBy ?? '') ?? 0);
    return all;
  }

  at(table: Table, row: number): Part | undefined {
    return this.parts[this.partOfRow[table][row]];
  }

  /** The one of these rows at which the root of an episode that did harm shows best. That root then has its problem. */
  claimRoot(table: Table, rows: readonly number[]): number | undefined {
    const episode = this.at(table, rows[0])?.episode;
    const anchor = episode && this.rootless.has(episode) ? firstEvidence(episode.root) : undefined;
    if (!episode || anchor?.table !== table || !rows.includes(anchor.row)) return undefined;
    this.rootless.delete(episode);
    return anchor.row;
  }

  private mark(incidents: readonly Incident[], part: number): Work<void> {
    return eachRow(incidents.length, (at) => {
      for (const table of TABLES)
        for (const row of rowsOf(this.theCase, incidents[at], table)) this.partOfRow[table][row] ||= part;
    });
  }
}
