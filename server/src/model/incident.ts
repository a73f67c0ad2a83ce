import type { Evidence, Severity } from './finding';

/** Rows of the case's tables: traces in file order, and the others oldest first. */
export type EvidenceRows = { traces: readonly number[] } & Partial<Record<Evidence['table'], readonly number[]>>;

/** Each kind's file adds its name here, so that a misspelt one does not compile. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface KindNames {}
export type KindName = keyof KindNames;

/** Records that share a cause and a time. It is plain data: its words are a function of it, in the file of its kind. */
export interface Incident<Facts = unknown> {
  /** Its kind and its number among those, oldest first: `restart-2`. */
  id: string;
  kind: KindName;
  /** Set where one kind has many codes, as the rules for messages do. */
  code?: string;
  severity: Severity;
  /** A code, where the log gives evidence for one. */
  cause: string | null;
  /** The `id` of the incident that this one is an effect of. */
  causedBy: string | null;
  /** The webhook, CRD, APIService, client or node that it is about. */
  subject: string | null;
  /** On the case's timeline. NaN where the log has no times. */
  startMs: number;
  endMs: number;
  evidence: EvidenceRows;
  /** The part of its evidence that suffered, if the rest is the cause or only marks its time. */
  victims?: EvidenceRows;
  /** Where it shows best, if that is not its first failed call, its first trace or else its first record. */
  anchor?: Evidence;
  /** One line of its evidence, clipped. It is the log's own text. Null if it has only traces. */
  example: string | null;
  /** It belongs to no episode: another incident tells of the same records, or every cluster has it. */
  isBackground?: boolean;
  /** The counts and names that only its kind has. */
  facts: Facts;
}

/** The lines of one rule about one subject, or what one client's requests show. Reports list these in a table. */
export interface Finding extends Incident<{ title: string; count: number }> {
  code: string;
}

/** The part of a case that a report is about. */
export interface ChosenPeriod {
  /** Whether something that began then ran at some time in it. */
  includes(startMs: number, durationMs: number): boolean;
  /** " from T until U", or empty for the whole case. */
  words: string;
}

export interface Sentence {
  text: string;
  severity: Severity;
  evidence: Evidence | undefined;
  incident: Incident | undefined;
}
