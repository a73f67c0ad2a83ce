import type { NoticeCode } from './notices';

/** Most serious first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Negative when `a` is the more serious. */
export function compareSeverity(a: Severity, b: Severity): number {
  return a === b ? 0 : SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b);
}

/** A row of one of the index's tables, and so a place in the log. */
export interface Evidence {
  table: 'traces' | 'webhookLines' | 'messages' | 'requests';
  row: number;
}

/** Something that limits what can be said of a log. */
export interface Notice {
  code: NoticeCode;
  message: string;
  /** Set if a log that matters was lost: which and why, as a clause. The case then cannot be called healthy. */
  lost?: string;
  /** Set if records of a log that was read were lost: which, as a clause. A large gap rules out `healthy` too. */
  gap?: { clause: string; isLarge: boolean };
  /** The first place that it is about, if it is about any. */
  at?: { offset: number; line: number };
}

/** Whether a reader who overlooked the notice would misread the whole result. */
export function changesMeaning({ code, lost }: Notice): boolean {
  return lost !== undefined || code === 'several-runs' || code === 'origin-uncertain';
}
