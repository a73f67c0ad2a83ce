import { OBJECTIVE_MS } from './harm';
import type { Stamp } from './time';

/**
 * The sorts of record that a request can leave. The one that says most of it comes first. The last two only mention it: the
 * apiserver's line on its timeout, and etcd's on a slow call.
 */
export const BASES = ['audit', 'http', 'trace', 'timeout', 'etcd'] as const;
export type Basis = (typeof BASES)[number];

/** From here on a request is worth a row of its own. Half of what the apiserver calls slow, to see trouble coming. */
export const SLOW_REQUEST_MS = 250;

export const Trait = {
  /** A watch or a stream. How long it stayed open is no latency. */
  LongRunning: 1,
  /** A read that names a resource version, so that the watch cache may answer it without etcd. */
  FromCache: 2,
  Limited: 4,
  /** A later page of a list. */
  Continued: 8,
  /** It has a label or field selector. */
  Selected: 16,
  DryRun: 32,
  /** A 429 from priority and fairness or from the in-flight limit, and not from a cache, an eviction or a webhook. */
  Throttled: 64,
  Deprecated: 128,
  StaleToken: 256,
  LegacyToken: 512,
  Panicked: 1024,
  /** The handler wrote nothing, and the 200 is made up. */
  ClosedEarly: 2048,
  /** The log drops the query string, so the absence of the traits that come from it means nothing. */
  QueryUnknown: 4096,
  /** A WatchList: a watch that first sends every object. client-go lists that way from 1.35, so its verb is `list`. */
  WatchList: 8192,
} as const;

/** What a request asked for. */
export interface RequestTarget {
  /** The API verb in lower case. For a path that is no resource, the HTTP method. */
  verb: string;
  group: string;
  version: string;
  /** `pods`. For a path that is no resource, its first segment with the slash: `/readyz`. */
  resource: string;
  subresource: string;
  namespace: string;
  name: string;
  /** Bits of `Trait`. */
  traits: number;
}

/** Parts of a request's time that do not overlap. They need not reach its total. */
export const REQUEST_PHASES = [
  'authenticationMs',
  'queueMs',
  'authorizationMs',
  'mutatingMs',
  'validatingMs',
  'etcdMs',
  'encodeMs',
  'writeMs',
] as const;
export type RequestPhases = Partial<Record<(typeof REQUEST_PHASES)[number], number>>;

/** A request as one record gives it. Whatever it does not say is empty. */
export interface LoggedRequest extends RequestTarget {
  basis: Basis;
  /** An audit log can tell of a request when it has `arrived`, and of a long-running one when it has `opened`. */
  stage: 'arrived' | 'opened' | 'ended';
  auditId: string;
  /** When it reached that stage. */
  stamp: Stamp;
  /** How long after its arrival that was. NaN if the record does not say. */
  elapsedMs: number;
  /** For a WatchList, how long after its arrival the last object was sent. NaN if the record does not say. */
  listedMs: number;
  /** Whom authorization acted on: the impersonated user, if there is one. */
  user: string;
  userAgent: string;
  address: string;
  /** Zero if the record has none. */
  code: number;
  priorityLevel: string;
  /** The release that removes a deprecated API. */
  removedIn: string;
  /** Names of webhooks, joined by spaces: those that failed and were ignored, and the mutating ones that were called. */
  failedOpen: string;
  mutators: string;
  /** Of a refusal or a server error. Other messages can quote the request's body. */
  message: string;
  phases: RequestPhases | undefined;
}

/** What requests are counted by, as the labels of `apiserver_request_total` are. */
export interface RequestShape extends Omit<RequestTarget, 'name'> {
  basis: Basis;
  /** All kubelets are `system:node:*`. */
  user: string;
  client: string;
  /** Only a list has one here. */
  namespace: string;
  code: number;
  priorityLevel: string;
  removedIn: string;
  failedOpen: string;
}

/** What requests can be filtered and grouped by. */
export type RequestField =
  | 'user'
  | 'client'
  | 'userAgent'
  | 'address'
  | 'verb'
  | 'resource'
  | 'subresource'
  | 'namespace'
  | 'code'
  | 'node'
  | 'auditId';

export function newRequest(basis: Basis, target: RequestTarget): LoggedRequest {
  return {
    basis,
    stage: 'ended',
    auditId: '',
    stamp: NaN,
    elapsedMs: NaN,
    listedMs: NaN,
    verb: target.traits & Trait.WatchList ? 'list' : target.verb,
    group: target.group,
    version: target.version,
    resource: target.resource,
    subresource: target.subresource,
    namespace: target.namespace,
    name: target.name,
    traits: target.traits,
    user: '',
    userAgent: '',
    address: '',
    code: 0,
    priorityLevel: '',
    removedIn: '',
    failedOpen: '',
    mutators: '',
    message: '',
    phases: undefined,
  };
}

/** NaN for a long-running request, and where the record does not say. */
export function latencyOf({ traits, elapsedMs, listedMs }: LoggedRequest): number {
  if (!(traits & Trait.LongRunning)) return elapsedMs;
  // A client that wanted only the list hangs up when it has it. An informer stays, for minutes.
  return traits & Trait.WatchList ? listedMs || (elapsedMs <= OBJECTIVE_MS.list ? elapsedMs : NaN) : NaN;
}

/** Whether its source has every request, and not only the slow or the failed. */
export function hasEveryRequest({ basis }: { basis: Basis }): boolean {
  return basis === 'audit' || basis === 'http';
}

/** Whether it is of an error line, which counts only in a case that has no other record of requests. */
export function isMention({ basis }: { basis: Basis }): boolean {
  return basis === 'timeout' || basis === 'etcd';
}

/** Whether they are the same verb on the same resource, in the same namespace. */
export function isSameCall(a: Call, b: Call): boolean {
  return a.verb === b.verb && a.resource === b.resource && a.namespace === b.namespace;
}
type Call = Pick<RequestTarget, 'verb' | 'resource' | 'namespace'>;

/** The program that a user agent names. */
export function programOf(userAgent: string): string {
  if (userAgent.startsWith('Mozilla/')) return 'browser';
  const end = userAgent.search(/\/|\s\(/);
  return end > 0 ? userAgent.slice(0, end) : userAgent;
}
