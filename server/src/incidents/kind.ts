import type { Calendar } from '../case/calendar';
import type { Case } from '../case/case';
import { listOf } from '../common/words';
import type { Work } from '../common/work';
import type { Incident, Sentence } from '../model/incident';

/** All that is particular to one kind of incident. Its words depend on nothing but the incident and the calendar. */
export interface IncidentKind<Facts = unknown> {
  name: string;
  find(theCase: Case): Work<Found<Facts>[]>;
  /** For a kind that can number 100,000, whose finder leaves out the names that its account, checks and details give. */
  withNames?(incident: Incident<Facts>, theCase: Case): Incident<Facts>;
  /** One line, such as "Storage stall, 1.09 s: 5 requests, 2 lease renewals". */
  title(incident: Incident<Facts>): string;
  /** What the log shows, in whole sentences. The first can stand alone in a verdict. */
  account(incident: Incident<Facts>, calendar: Calendar): string[];
  /** For a headline: one clause of under 30 words, with no time and no full stop. `worst` is the first of `group`. */
  headline?(worst: Incident<Facts>, group: Incident<Facts>[]): string;
  checks(incident: Incident<Facts>, calendar: Calendar): string[];
  /** What it adds to the JSON report. */
  details(incident: Incident<Facts>, calendar: Calendar): Record<string, unknown>;
  /** Incidents of one variant share a sentence in the verdict, and can have a rank of their own. */
  variantOf?(incident: Incident<Facts>): string;
  /** Orders incidents of one severity and rank: the larger comes first. */
  sizeOf?(incident: Incident<Facts>): number;
  /** In a few words, such as "3 slow webhooks". */
  nameGroup(count: number, worst: Incident<Facts>): string;
  /** One sentence for two or more of a variant, which come most serious first. Without it, their subjects are listed. */
  describeGroup?(group: Incident<Facts>[], theCase: Case): string | Work<string>;
  /** A further sentence for the verdict, given all incidents of the kind, most serious first. */
  remarkOn?(incidents: Incident<Facts>[], theCase: Case): Remark | undefined | Work<Remark | undefined>;
}

/** What a finder says of an incident. The diagnosis adds what only all incidents together can tell. */
export type Found<Facts> = Omit<Incident<Facts>, 'id' | 'kind' | 'cause' | 'causedBy' | 'example'> &
  Partial<Pick<Incident, 'cause' | 'example'>>;

export interface Remark extends Sentence {
  /** Its entry in the ranking. */
  topic: string;
}

export function isOfKind<Facts>(incident: Incident, kind: IncidentKind<Facts>): incident is Incident<Facts> {
  return incident.kind === kind.name;
}

/** The part of an incident that follows from its records, which must be oldest first. */
export function windowOf(theCase: Case, rows: readonly number[]): Pick<Incident, 'startMs' | 'endMs' | 'evidence'> {
  const { timeMs } = theCase.index.messages;
  return { startMs: timeMs[rows[0]], endMs: timeMs[rows[rows.length - 1]], evidence: { traces: [], messages: rows } };
}

/** " between T and U", for all of these. */
export function duringAll(group: readonly Incident[], calendar: Calendar): string {
  return calendar.during(
    group.reduce((min, { startMs }) => Math.min(min, startMs), Infinity),
    group.reduce((max, { endMs }) => Math.max(max, endMs), -Infinity),
  );
}

/** "a, b, c and 2 more". */
export function listSubjects(group: readonly Incident[]): string {
  return listOf(
    group.slice(0, 3).map((incident) => incident.subject ?? 'unnamed'),
    3,
    group.length,
  );
}
