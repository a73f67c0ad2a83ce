// What is kept of requests. Most are only counted: a busy cluster serves a million in an hour.
import { BASES, type Basis, latencyOf, type LoggedRequest } from '../../model/request';
import { AUDIT_ID } from '../audit-ids';
import type { Table } from '../../common/table';
import { mixIn } from './shapes';

/** One writer's records of one basis: an apiserver's audit events, its HTTP lines or its traces. */
export interface RequestSource {
  writer: number;
  basis: Basis;
  /** How many requests it told of, and when it wrote the first and the last of those. */
  requests: number;
  firstMs: number;
  lastMs: number;
  /** How many of them do not say how long they took. */
  untimed: number;
  /** Events that only announce a request. */
  arrivals: number;
  /** It tells of long-running requests when they open, and not only when they end. */
  hasOpenings: boolean;
  hasPhases: boolean;
}

/** One record's account of a request, with just enough to find the other accounts of it. */
export const ACCOUNT = {
  ...AUDIT_ID,
  /** When the request arrived. */
  timeMs: Float64Array,
  /** NaN for a long-running request, and where the record does not say. */
  totalMs: Float64Array,
  source: Uint16Array,
  /** Whether the record is that of a long-running request's opening. */
  isOpening: Uint8Array,
  /** A hash of what was asked, for records that have no audit ID. */
  likeness: Uint32Array,
};
export type Accounts = Table<typeof ACCOUNT>;

export const NAME_COLUMNS = [
  'user',
  'userAgent',
  'address',
  'namespace',
  'name',
  'priorityLevel',
  'mutators',
  'message',
] as const;

/** A shape, numbers for names, and phases that are zero where the log does not give them. */
export const DETAILS = {
  shape: Uint32Array,
  user: Uint32Array,
  userAgent: Uint32Array,
  address: Uint32Array,
  namespace: Uint32Array,
  name: Uint32Array,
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

/** Every account, for a query that must be exact. Nothing else asks for it. */
export const LEDGER = { ...ACCOUNT, tag: Uint32Array };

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

/** All but its audit ID. */
export function writeAccount(
  table: Accounts,
  row: number,
  request: LoggedRequest,
  startMs: number,
  source: number,
): void {
  table.timeMs[row] = startMs;
  table.totalMs[row] = latencyOf(request);
  table.source[row] = source;
  table.isOpening[row] = Number(request.stage === 'opened');
  table.likeness[row] = likenessOf(request);
}

export function likenessOf({ verb, resource, namespace }: Record<'verb' | 'resource' | 'namespace', string>): number {
  return mixIn(mixIn(mixIn(1, verb), resource), resource === 'namespaces' ? '' : namespace);
}

/** Lower is more telling. */
export function rankOf({ basis }: RequestSource): number {
  return BASES.indexOf(basis);
}

/** GKE's entries and the legacy text have none. */
export function hasLatency({ requests, untimed }: RequestSource): boolean {
  return untimed <= requests / 2;
}
