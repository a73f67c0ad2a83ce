import type { Span } from '../../model/source';
import type { RowCounts } from '../index/tables';
import { ruleIdOf } from '../rules/match';
import type { Work } from '../work';
import type { Journal } from './journal';

/** The rows between two lulls. They are later than all rows before them, and need none of those after. */
export class Chapter {
  /** Both oldest first. The context fills them in before any finder reads the chapter. */
  messagesByRule = new Map<number, number[]>();
  failuresByWebhook = new Map<string, number[]>();
  /** By trace, counted from the chapter's first: it belongs to an incident. */
  readonly isExplained: Uint8Array;

  constructor(
    readonly from: RowCounts,
    readonly to: RowCounts,
    /** Whatever outlives the chapter is changed through this. */
    readonly journal: Journal,
  ) {
    this.isExplained = new Uint8Array(to.traces - from.traces);
  }

  rowsOf(table: keyof RowCounts): Span {
    return { start: this.from[table], end: this.to[table] };
  }

  /** The apiserver's records that a rule took, oldest first. */
  messagesOf(code: string): readonly number[] {
    return this.messagesByRule.get(ruleIdOf(code)) ?? [];
  }

  explain(traceRows: ArrayLike<number>): void {
    const first = this.from.traces;
    for (let at = 0; at < traceRows.length; at++) this.isExplained[traceRows[at] - first] = 1;
  }
}

/** Is given a log's chapters in order. After each, it can say what they show, at a cost that does not grow with their rows. */
export interface Finder<Found> {
  read(chapter: Chapter): Work<void>;
  found(): Work<Found[]>;
}

/** What a finder makes of each subject that it keeps something for, where it makes anything. */
export function* describeEach<State, Found>(
  bySubject: Map<string, State>,
  describe: (subject: string, state: State) => Found | undefined,
): Work<Found[]> {
  const all: Found[] = [];
  for (const [subject, state] of bySubject) {
    const found = describe(subject, state);
    if (found) all.push(found);
    yield;
  }
  return all;
}
