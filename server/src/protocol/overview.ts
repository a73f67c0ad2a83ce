// What the overview panel asks and is told. Every answer is a page or a grid of buckets, so its size has a bound.
import { RequestType } from 'vscode-languageserver-protocol';
import type { FACETS } from './facets';

export type Severity = 'error' | 'warning' | 'info';
export type Health = 'down' | 'degraded' | 'healthy' | 'unknown';
export type Category =
  | 'storage-write'
  | 'storage-read'
  | 'webhook'
  | 'encode'
  | 'cache-wait'
  | 'response'
  | 'handler'
  | 'mixed'
  | 'unattributed';

/** The offset at which a trace or a record starts. It stays valid while the log grows. */
export type Offset = number;

/** On the log's timeline, which modulo a day is the log's own time of day. */
export interface Period {
  fromMs: number;
  toMs: number;
}

export type Facet = (typeof FACETS)[number];

export interface TraceFilter extends Partial<Record<Facet, string>> {
  /** Keeps what overlaps it. */
  period?: Period;
  /** Words that must all stand in a block or in its row, in any case. */
  text?: string;
  minDurationMs?: number;
  category?: Category;
  /** An incident's key. */
  incident?: string;
}

export interface Sort {
  /** `resource` is the column of titles. */
  column: Facet | 'start' | 'duration' | 'category';
  isDescending: boolean;
}

/** A name to filter by, and the same made fit to show. */
export interface Choice {
  value: string;
  label: string;
}

export interface Statement {
  text: string;
  severity: Severity;
  place?: Offset;
  incident?: string;
}

export interface Headline {
  health: Health;
  /** The health, the state and the root cause of the worst episode, in one sentence. */
  text: string;
  scope: string;
  records: number;
  traces: number;
  /** An audit log or HTTP lines tell of every request. */
  hasTraffic: boolean;
  /** Undefined if the log has no times. */
  period?: Period;
  /** The part of a long log to show first. */
  focus?: Period;
  /** The worst first. */
  episodes: EpisodeItem[];
  moreEpisodes: number;
  /** What the episodes do not say, if none did harm. */
  verdict: Statement[];
  /** One that changes the meaning of the result is a warning. */
  notices: Statement[];
  /** What the logs know requests by. */
  topKeys: TopKey[];
  /** The log cannot show slow requests, so their absence proves nothing. */
  mayHaveTracesOff: boolean;
  /** The most frequent values in the whole log. */
  facets: Record<Facet, Choice[]>;
  /** Those that caught a trace, by their keys. */
  incidents: Choice[];
}

/** The slowest of `count` traces that would be drawn at one spot. Named fields would double the cost of a zoom. */
export type Point = [startMs: number, durationMs: number, category: Category, place: Offset, count: number];

/** `count` events that would be drawn at one spot. The other fields are those of the most serious. */
export interface Mark extends Period {
  count: number;
  severity: Severity;
  label: string;
  place?: Offset;
  incident?: string;
  /** For a bar of a node's requests: its height, up to 1. Its place is that of a request. */
  level?: number;
}

export interface Lane {
  kind:
    | 'stalls'
    | 'incidents'
    | 'webhook'
    | 'other-webhooks'
    | 'errors'
    | 'restarts'
    | 'node'
    | 'rate'
    | 'latency'
    | 'failures'
    | 'etcd';
  label: string;
  count: number;
  /** Shown in place of the count. */
  figure?: string;
  marks: Mark[];
}

export interface Timeline {
  period: Period;
  /** The period's ends as the log prints them. */
  from: string;
  to: string;
  /** `MM-DD` for each day of the period. Empty if the log stays within one. */
  dates: string[];
  points: Point[];
  /** Traces that pass the filter but have no time or no total. */
  undrawn: number;
  legend: { category: Category; label: string; count: number }[];
  lanes: Lane[];
}

export interface Page<Item> {
  items: Item[];
  /** Of the first item, among `total`. */
  start: number;
  size: number;
  total: number;
}

export interface TraceItem {
  place: Offset;
  start: string;
  duration: string;
  title: string;
  verb: string;
  resource: string;
  namespace: string;
  client: string;
  category: Category;
  categoryLabel: string;
}

export interface Total extends Choice {
  count: number;
  slowest: string;
}

export interface TraceTable extends Page<TraceItem> {
  /** Such as "49 slow requests and 46 internal operations". */
  caption: string;
  /** Of API requests alone. `more` counts the names that are left out. */
  totals: Record<'client' | 'resource', { top: Total[]; more: number }>;
}

export type TopKey = 'user' | 'client' | 'verb' | 'resource' | 'code';

export interface TopChoice {
  keys: TopKey[];
  order: 'requests' | 'errors' | 'totalMs' | 'maxMs';
  start: number;
}

export interface TopItem {
  /** One for each key. */
  values: string[];
  requests: number;
  errors: number;
  totalMs: string;
  maxMs: string;
  /** Of the slowest of its requests that was kept. */
  place?: Offset;
  /** Set if that is not the slowest of them all. */
  caveat?: string;
}

export interface TopTable extends Page<TopItem> {
  caption: string;
}

export interface Quote {
  place: Offset;
  /** Its file and line. */
  label: string;
  text: string;
}

export interface IncidentLink {
  key: string;
  severity: Severity;
  title: string;
  when: string;
  place: Offset;
}

/** Incidents of one kind, the most harmful first. */
export interface IncidentGroup {
  name: string;
  incidents: IncidentLink[];
  more: number;
}

export interface EpisodeItem {
  health: Health;
  headline: string;
  cause: string;
  root: IncidentLink;
  /** The root and those like it. */
  repeats?: IncidentGroup;
  effects: IncidentGroup[];
  facts: { name: string; value: string }[];
  checks: string[];
}

/** A row of a waterfall. Its intervals count from the start of the axis. */
export interface Bar {
  label: string;
  note: string;
  explanation: string;
  depth: number;
  category: Category;
  intervals: Period[];
  duration: string;
  /** The log only gives a time by which it had ended. */
  isUpperBound: boolean;
  /** It only holds other bars, and says nothing of where the time went. */
  isFrame?: boolean;
  place?: Offset;
}

export interface Waterfall {
  /** When the axis starts, as the log prints it. */
  start: string;
  lengthMs: number;
  bars: Bar[];
  /** How many bars did not fit. */
  omitted: number;
}

export interface TraceDetail {
  /** Of the request, if the trace that was asked for is a part of one. */
  place: Offset;
  title: string;
  duration: string;
  client: Choice;
  period?: Period;
  facts: { name: string; value: string }[];
  shares: { category: Category; label: string; duration: string; percent: string; fraction: number }[];
  remarks: string[];
  /** Without bars if no trace tells of the request. */
  waterfall: Waterfall;
  evidence: Quote[];
  incidents: IncidentLink[];
}

export interface IncidentDetail extends IncidentLink {
  checks: string[];
  /** The most serious of what it caused. */
  effects: IncidentLink[];
  moreEffects: number;
  period?: Period;
  cause?: IncidentLink;
  summary: string[];
  /** One line of its evidence, as the log has it. */
  example?: string;
  webhook?: string;
  /** `request` says in a few words which request a record is of. */
  evidence: (Quote & { request?: string })[];
  /** Some of the requests that suffered, where the evidence is of their cause. */
  victims: IncidentDetail['evidence'];
  /** Its requests on one axis. */
  waterfall: Waterfall;
  /** Where on that axis storage stalled. */
  stall?: Period;
}

export interface Topics {
  headline: { params: object; answer: Headline };
  timeline: { params: { filter: TraceFilter; showsAllWebhooks: boolean }; answer: Timeline };
  traces: { params: { filter: TraceFilter; sort: Sort; start: number }; answer: TraceTable };
  top: { params: TopChoice & { period?: Period }; answer: TopTable };
  trace: { params: { place: Offset }; answer: TraceDetail };
  incident: { params: { key: string }; answer: IncidentDetail };
}
export type Topic = keyof Topics;
export type Query<T extends Topic = Topic> = { [Each in T]: { topic: Each } & Topics[Each]['params'] }[T];
export type Answer<T extends Topic = Topic> = Topics[T]['answer'];

/** Client to server. Null if the log is not analysed, or no longer has what was asked for. */
export const OverviewRequest = new RequestType<{ uri: string; query: Query }, Answer | null, void>(
  'apiserverLog/overview',
);
