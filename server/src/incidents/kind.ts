import type { Calendar } from '../case/calendar';
import type { Case } from '../case/case';
import { listOf } from '../common/words';
import type { Work } from '../common/work';
import type { Harm } from '../model/harm';
import type { ChosenPeriod, Incident, KindName, Sentence } from '../model/incident';

/** What an incident can bring about, and another can follow from. Kinds are linked by these, and name no other kind. */
export type Fault =
  | 'slow-disk'
  | 'etcd-member-away'
  /** Calls to storage were late, however briefly. */
  | 'slow-storage'
  /** Late enough to run out a client's patience. */
  | 'stalled-storage'
  /** Calls to storage got no answer. */
  | 'no-storage'
  /** Storage answered, but refused writes. */
  | 'full-storage'
  /** The apiserver was short of CPU, or stood still. */
  | 'busy-apiserver'
  /** An apiserver was not running, or not ready. */
  | 'no-apiserver'
  /** The control plane's own clients could not use the apiserver. */
  | 'failed-calls'
  /** A process ended on an error. */
  | 'exit'
  | 'no-kms'
  /** A resource could not be read from storage and decoded. */
  | 'unreadable-resource'
  /** Requests failed for a reason of which the incident itself tells. */
  | 'server-errors'
  | 'rejected-credentials';

/** One way in which an incident can be an effect. */
export interface Dependency {
  on: readonly Fault[];
  /** For how long after the end of the cause the effect can still begin. */
  afterMs: number;
  /** For how much longer than that it can go on. A minute, unless given. */
  overrunMs?: number;
  /** For how long before the first line about its cause it can begin. A second, unless given. */
  leadMs?: number;
  isOnSameHost?: boolean;
  /** It is also an effect where it falls between two repeats of a cause that keeps coming back. */
  spansRepeats?: boolean;
}

/** What docs/diagnostics.md says of a kind in general, as Markdown. `npm run reference` writes that page. */
export interface KindReference {
  explanation: string;
  /** What to do first. */
  check: string;
  /** By cause, beside those of a connection: what it means. */
  causes?: Record<string, string>;
  /** For a kind whose incidents have a `code` that no rule has: what each means, and what to do. */
  codes?: Record<string, string>;
}

/** All that is particular to one kind of incident. Its words depend on nothing but the incident and the calendar. */
export interface IncidentKind<Facts = unknown> {
  name: KindName;
  reference: KindReference;
  /** `others` and `period` are given only to a kind that has `listedUnder`. */
  find(theCase: Case, others: readonly Incident[], period: ChosenPeriod): Work<Found<Facts>[]>;
  /**
   * Set for a kind that takes what the others leave. A report lists it under this name, and among the incidents only
   * where it does harm.
   */
  listedUnder?: 'findings' | 'unexplained';
  /** One incident holds all records about its subject, however far apart, so its start and end say little. */
  isScattered?: boolean;
  /** It tells of the start or the end of a process, and so is never the mere aftermath of a stop. */
  isOfRun?: boolean;
  /** Its subject is a node or an endpoint, which the next cluster names differently. A baseline ignores it. */
  isSubjectLocal?: boolean;

  /** What it can cause. Information causes nothing. */
  causes?(incident: Incident<Facts>): readonly Fault[];
  /** What it brings about as information, such as a planned restart. An effect that ends with it is information too. */
  excuses?(incident: Incident<Facts>): readonly Fault[];
  /** What it can be an effect of. The first that fits wins. */
  follows?(incident: Incident<Facts>): readonly Dependency[];
  /** Only a rare call shows it, and it does not pass by itself, so a calm log does not say that it is over. */
  isLatent?(incident: Incident<Facts>): boolean;
  harm(incident: Incident<Facts>, theCase: Case): Partial<Harm>;
  /** Divides incidents that nothing caused into the repeats of one fault each. Without it, by cause and subject. */
  groupRepeats?(roots: Incident<Facts>[]): Work<Map<unknown, Incident<Facts>[]>>;

  /** For a kind that can number 100,000, whose finder leaves out the names that its words give. */
  withNames?(incident: Incident<Facts>, theCase: Case): Incident<Facts>;
  /** One line, such as "Storage stall, 1.09 s: 5 requests, 2 lease renewals". */
  title(incident: Incident<Facts>): string;
  /** What the log shows, in whole sentences. The first can stand alone in a verdict. */
  describe(incident: Incident<Facts>, calendar: Calendar): string[];
  /** One sentence for two or more, which come most harmful first. Without it, their subjects are listed. */
  describeGroup?(group: Incident<Facts>[], theCase: Case): string | Work<string>;
  /** In a few words, such as "3 slow webhooks". */
  nameGroup(count: number, worst: Incident<Facts>): string;
  /** For a headline: one clause of about 20 words, with no time and no full stop. `worst` is the first of `group`. */
  headline?(worst: Incident<Facts>, group: Incident<Facts>[], theCase: Case): string;
  /** What a headline adds where these are effects, after "so": "12 requests timed out". Of several wordings, the first that fits. */
  consequence?(group: Incident<Facts>[]): string | string[] | undefined;
  /** A further sentence for the verdict, given the incidents of this kind in one episode. */
  remarkOn?(group: Incident<Facts>[], theCase: Case): Work<Sentence | undefined>;
  /** What to do next, the most useful first. */
  checks(incident: Incident<Facts>, calendar: Calendar): string[];
  /** What it adds to the JSON report. */
  details(incident: Incident<Facts>, calendar: Calendar): Record<string, unknown>;
}

/** What a finder says of an incident. The diagnosis adds what only all incidents together can tell. */
export type Found<Facts> = Omit<Incident<Facts>, 'id' | 'kind' | 'cause' | 'causedBy' | 'example'> &
  Partial<Pick<Incident, 'cause' | 'example'>>;

export function isOfKind<Facts>(incident: Incident, kind: IncidentKind<Facts>): incident is Incident<Facts> {
  return incident.kind === kind.name;
}

/** The part of an incident that follows from its records, which must be oldest first. */
export function windowOf(theCase: Case, rows: readonly number[]): Pick<Incident, 'startMs' | 'endMs' | 'evidence'> {
  const { timeMs } = theCase.index.messages;
  return { startMs: timeMs[rows[0]], endMs: timeMs[rows[rows.length - 1]], evidence: { traces: [], messages: rows } };
}

/** Zero where the log has no times. */
export function lengthOf({ startMs, endMs }: Incident): number {
  return endMs - startMs || 0;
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
  const subjects = [...new Set(group.map(({ subject }) => subject ?? 'unnamed'))];
  return listOf(subjects, subjects.length > 4 ? 3 : 4);
}
