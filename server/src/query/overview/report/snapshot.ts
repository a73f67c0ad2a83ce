// What an HTML report holds of a case: plain data, on which its page runs the overview's own queries.
import type {
  Headline,
  IncidentDetail,
  IncidentLink,
  Offset,
  Period,
  Quote,
  Severity,
  TraceDetail,
} from '../../../protocol/overview';
import type { EventSeries, OverviewSource, Sums, Traffic } from '../source';

/** JSON has no NaN. */
export type Measure = number | null;

/** `names` has the number of each facet's value. */
export type HeldTrace = [
  place: Offset,
  timeMs: Measure,
  totalMs: Measure,
  role: number,
  category: number,
  names: number[],
  start: string,
  duration: string,
  title: string,
];
export type HeldEvent = [timeMs: number, count: number, severity: Severity, label: number, place: Offset];
export type HeldIncident = Pick<OverviewSource['incidents'][number], 'kind'> & {
  startMs: Measure;
  endMs: Measure;
  link: IncidentLink;
  checks: string[];
  /** Rows of the held traces. */
  caught: number[];
};
/** `second` counts steps, so that it takes few digits. */
export interface HeldSums {
  originMs: number;
  stepMs: number;
  sums: Record<Exclude<keyof Sums, 'length'>, number[]>;
}

export interface Snapshot {
  name: string;
  headline: Headline;
  period?: Period;
  /** By day of the timeline: what the log prints before the time of day. */
  dates: Record<number, string>;
  traces: { names: string[]; culprits: string[]; rows: HeldTrace[] };
  incidents: HeldIncident[];
  events: { labels: string[]; series: (Pick<EventSeries, 'lane' | 'name'> & { rows: HeldEvent[] })[] };
  traffic?: Pick<Traffic, 'isPartial' | 'servers' | 'shapes'> & {
    forLanes: HeldSums;
    forTable: HeldSums;
    examples: [timeMs: number, totalMs: Measure, server: number, shape: number, place: Offset][];
  };
  incidentDetails: IncidentDetail[];
  requestDetails: [Offset, TraceDetail][];
  quotes: Quote[];
}
