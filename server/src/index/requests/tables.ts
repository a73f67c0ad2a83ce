// What is kept of requests. Most are only counted: a busy cluster serves a million in an hour.
import { BASES, type Basis } from '../../model/request';
import { AUDIT_ID } from '../audit-ids';

/** One process's request records of one sort: an apiserver's audit events, its HTTP lines or its traces. */
export interface RequestSource {
  writer: number;
  basis: Basis;
  /** How many requests it logged, and when it wrote the first and the last of those. Traces are not counted. */
  requests: number;
  firstMs: number;
  lastMs: number;
  /** How many of them do not say how long they took. */
  untimed: number;
  /** Events that only announce a request. */
  arrivals: number;
  /** It logs long-running requests when they open, and not only when they end. */
  hasOpenings: boolean;
  hasPhases: boolean;
}

/** The columns that traces share with audit events and HTTP lines. Names are numbers in `Traffic.names`. */
export const REQUEST_RECORD = {
  ...AUDIT_ID,
  /** NaN for a long-running request, and where the record does not say. */
  totalMs: Float64Array,
  source: Uint16Array,
  shape: Uint32Array,
  userAgent: Uint32Array,
  address: Uint32Array,
  objectName: Uint32Array,
};

/** What only an audit event or an HTTP line has. A phase that the log does not give is zero. */
export const REQUEST_DETAILS = {
  /** Whether the record is that of a long-running request's opening. */
  isOpening: Uint8Array,
  user: Uint32Array,
  namespace: Uint32Array,
  priorityLevel: Uint32Array,
  mutators: Uint32Array,
  message: Uint32Array,
  authenticationMs: Float32Array,
  queueMs: Float32Array,
  authorizationMs: Float32Array,
  mutatingMs: Float32Array,
  validatingMs: Float32Array,
  etcdMs: Float32Array,
  encodeMs: Float32Array,
  writeMs: Float32Array,
};

export const SHARED_NAMES = ['userAgent', 'address', 'objectName'] as const;
export const DETAIL_NAMES = ['user', 'namespace', 'priorityLevel', 'mutators', 'message'] as const;

/** Where the time of requests' traces went, in the order of the traces. `category` is an index into CATEGORIES. */
export const TRACE_SHARES = { trace: Uint32Array, label: Uint32Array, category: Uint8Array, durationMs: Float64Array };

/** The requests of one shape that ended in one second. There can be several rows for the same, which add up. */
export const TOTALS = {
  /** Where that second starts. A long-running request counts in the second of its arrival. */
  second: Float64Array,
  shape: Uint32Array,
  count: Uint32Array,
  slow: Uint32Array,
  totalMs: Float64Array,
  maxMs: Float32Array,
};
/** `isClosing` marks the ends of long-running requests, whose openings may have been counted already. */
export const SUMS = { ...TOTALS, source: Uint16Array, isClosing: Uint8Array };

/** A second in which a request arrived or ended, with the first and the last such moment. */
export const ACTIVITY = {
  second: Float64Array,
  arrived: Uint32Array,
  ended: Uint32Array,
  /** How many arrived right at its first moment, as those do that had to wait for a frozen server. */
  rush: Uint32Array,
  firstMs: Float64Array,
  lastMs: Float64Array,
};
export const SOURCE_ACTIVITY = { ...ACTIVITY, source: Uint16Array };

/** The lower, the more a record of this source says about its request. An audit event says most. */
export function rankOf({ basis }: RequestSource): number {
  return BASES.indexOf(basis);
}

/** GKE's entries and the legacy text have none. */
export function hasLatency({ requests, untimed }: RequestSource): boolean {
  return untimed <= requests / 2;
}
