import type { Evidence, Severity } from './finding';

export type IncidentKind =
  | 'storage-stall'
  | 'webhook-outage'
  | 'slow-webhook'
  | 'conversion-webhook-outage'
  | 'apiservice-unavailable'
  | 'restart'
  | 'slow-response'
  | 'request-timeout';

/** Findings that share a cause and a time. Its words are made on demand: a large log has tens of thousands. */
export interface Incident {
  kind: IncidentKind;
  severity: Severity;
  /** Orders incidents of one severity: the higher comes first. */
  weight: number;
  /** On the log's timeline. NaN where the log has no times. */
  startMs: number;
  endMs: number;
  /** The webhook, CRD, APIService or client that it is about. */
  subject: string | null;
  /** Every trace block that belongs to it, in file order. */
  traceRows: readonly number[];
  /** Every other record that belongs to it. */
  records: RecordRows;
  /** One line, such as "Storage stall, 1.09 s: 5 requests, 2 lease renewals". */
  title(): string;
  /** What the log shows, in whole sentences. The first can stand alone in a verdict. */
  account(): string[];
  checks(): string[];
  /** What this kind adds to the JSON report. */
  details(): Record<string, unknown>;
}

export interface RecordRows {
  webhookLines?: readonly number[];
  messages?: readonly number[];
}

export interface Sentence {
  text: string;
  severity: Severity;
  evidence: Evidence | undefined;
  incident: Incident | undefined;
}
