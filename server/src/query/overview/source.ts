// What the zoom and the filters work on. A log offers it over its index, and an HTML report over what it holds.
import type { Work } from '../../common/work';
import type { Incident } from '../../model/incident';
import type { Facet, IncidentLink, Offset, Period, Severity, TraceItem } from '../../protocol/overview';

type Column = ArrayLike<number>;

export interface OverviewSource {
  /** Undefined if the log has no times. */
  period?: Period;
  stampOf(timeMs: number): string;
  traces: TraceSource;
  /** Most serious first. */
  incidents: readonly Pick<Incident, 'kind' | 'severity' | 'startMs' | 'endMs'>[];
  linkOf(at: number): IncidentLink;
  checksOf(at: number): string[];
  events: EventSeries[];
  /** Unless the logs have only traces, or nothing, of requests. */
  traffic?: Traffic;
}

export interface Labels {
  size: number;
  nameOf: (id: number) => string;
  idOf: (row: number) => number;
}

export interface TraceSource {
  /** A request stands once, however many blocks it printed. */
  listed: Uint32Array;
  length: number;
  place: Column;
  timeMs: Column;
  totalMs: Column;
  role: Column;
  /** An index into CATEGORIES. */
  category: Column;
  /** The clients that overloaded the apiserver. Their requests are slow, and yet they were not hit. */
  culprits: string[];
  labelsOf(facet: Facet): Labels;
  titlesOf(rows: Uint32Array): Work<Labels>;
  wordsOf(row: number): Pick<TraceItem, 'start' | 'duration' | 'title'>;
  caughtBy(incident: string): number[];
  /** By row: 1 if it has every word of `text`. */
  findText(text: string, rows: Uint32Array): Work<Uint8Array>;
}

/** The failed calls of one webhook, the lines of one finding, or what one etcd member logged. */
export interface EventSeries {
  lane: 'webhook' | 'errors' | 'etcd';
  /** The webhook or the node. */
  name: string;
  rows: Column;
  timeMs: Column;
  /** How many events a row stands for, if not one. */
  counts?: Column;
  severityOf(row: number): Severity;
  describe(row: number): { label: string; place: Offset };
}

export interface TrafficShape {
  user: string;
  client: string;
  verb: string;
  resource: string;
  code: number;
}

/** Requests by the step in which they ended, earliest first. */
export interface Sums extends Record<'second' | 'server' | 'shape' | 'count' | 'totalMs' | 'maxMs', Column> {
  length: number;
}

export interface Traffic {
  /** Only the slow and the failed are known, from error lines. */
  isPartial: boolean;
  servers: { node: string; isCounted: boolean; hasLatency: boolean }[];
  shapes: readonly TrafficShape[];
  /** The lanes need fine times and the table fine shapes, so a report keeps the sums twice. */
  forLanes: { sums: Sums; stepMs: number };
  forTable: { sums: Sums; stepMs: number };
  /** The requests that can be shown in detail. */
  examples: Record<'timeMs' | 'totalMs' | 'shape' | 'listed', Column> & {
    serverOf(row: number): number;
    offsetOf(row: number): Offset;
  };
}
