import type { Severity } from './finding';
import type { Level } from './record';

/** A known message. The first rule of its component whose pattern matches takes the record. */
export interface Rule<Code extends string = string> {
  /** The diagnostic code. `npm run reference` gives each a section in docs/diagnostics.md. */
  code: Code;
  /** A `harmless` message raises nothing. A `marker` is no finding either, but incidents are built from it. */
  severity: Severity | 'harmless' | 'marker';
  /** Harmless while the apiserver starts, and a finding only after that. */
  isNormalAtStartUp?: boolean;
  /** Only information if there are a few of them, all while the apiserver starts. */
  isMildAtStartUp?: boolean;
  /** Information that the verdict mentions, though it does no harm. */
  isWorthTelling?: boolean;
  /** During a fault of storage, or in a run that never became ready, it only passes that on. */
  isEcho?: boolean;
  /** Logged less often than this within ten minutes, it is information, or nothing if it is normal at start-up. */
  minCount?: number;
  /** It takes only records of these levels. */
  levels?: Level[];
  /** Callers whose record with the same words is another component's, in a process that holds several. */
  notFrom?: RegExp;
  /** Other components print it too, so it does not show that a log is an apiserver's. */
  isCommon?: boolean;
  title: string;
  explanation: string;
  /** By subject: what is to be said beyond the explanation. */
  meanings?: Record<string, string>;
  checks: string[];
  /**
   * Tried on the whole message, after `"Unhandled Error"` is unwrapped. The named groups `subject`, `detail` and
   * `duration` (Go's) are kept, also with a digit after the name, and findings are grouped by subject.
   */
  pattern: RegExp;
  /** For what a pattern cannot pick out. */
  read?: (
    groups: Record<string, string | undefined>,
    message: string,
  ) => { subject?: string; detail?: string; durationMs?: number };
  /** For a message that is logged as information: how it starts. Other I records are not offered to the rule. */
  infoStart?: RegExp;
  /** Text that the message must hold, where the pattern alone would be slow to fail. */
  needle?: string;
  /** Whole messages that it must take, with their severity letter. A test runs them. */
  samples: string[];
}

/** Keeps their codes as a type, so that a misspelt one does not compile. */
export function defineRules<Code extends string>(rules: Rule<Code>[]): Rule<Code>[] {
  return rules;
}
