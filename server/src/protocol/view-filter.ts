/** Which records of a log a view shows. */
export type ViewFilter =
  | { kind: 'readable' }
  | { kind: 'without-routine' }
  /** A few megabytes around one place, for a log that is too large to open whole. */
  | { kind: 'around'; line: number; character: number }
  | { kind: 'incident'; key: string; title: string }
  | { kind: 'client'; client: string }
  | { kind: 'webhook'; webhook: string }
  /** On the log's own clock: `HH:MM[:SS[.mmm]]`, optionally after `[YYYY-]MM-DD`. */
  | { kind: 'time'; from: string; to: string };
