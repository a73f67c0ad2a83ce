// What a request has to wait for, which is what tells one cause of slowness from another.
import type { Case } from '../../case/case';
import { type RequestShape, Trait } from '../../model/request';

export const Need = {
  /** A watch, a probe, a review, a refusal, or another server's business. */
  Nothing: 0,
  /** One object from the watch cache: nothing but the apiserver itself. */
  Cache: 1,
  /** One object from etcd. */
  Read: 2,
  /** Admission, and then etcd. */
  Write: 3,
  /** It can be slow by its own size. */
  Bulk: 4,
} as const;
export type Need = (typeof Need)[keyof typeof Need];

const WRITES = new Set(['create', 'update', 'patch', 'delete']);
const NOT_STORED = /(?:^|\.)(?:metrics|authentication|authorization)\.k8s\.io$/;

export function needOf({ verb, group, resource, code, traits }: RequestShape): Need {
  const isRefused = code === 401 || code === 403 || code === 429;
  if (traits & Trait.WatchList && !isRefused) return Need.Bulk;
  if (isRefused || traits & Trait.LongRunning || resource.startsWith('/') || NOT_STORED.test(group))
    return Need.Nothing;
  if (verb === 'list' || verb === 'deletecollection') return Need.Bulk;
  if (verb === 'get') return traits & Trait.FromCache ? Need.Cache : Need.Read;
  return WRITES.has(verb) && !(traits & Trait.DryRun) ? Need.Write : Need.Nothing;
}

export function needsEtcd(need: Need): boolean {
  return need === Need.Read || need === Need.Write;
}

/** Whether the case has audit events or HTTP lines. Only slow requests leave a trace. */
export function hasTraffic({ index }: Case): boolean {
  return index.requests.length > 0;
}
