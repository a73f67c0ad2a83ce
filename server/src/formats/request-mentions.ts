// The requests that error lines mention. From 1.31 a default cluster has no traces, and these are all that is known.
import { readGoDurationMs } from '../common/duration';
import { targetOfUri } from '../common/request-uri';
import { type LoggedRequest, newRequest, Trait } from '../model/request';
import { targetOfKey } from './klog/traces/request';

/** From kubernetes/apiserver's pkg/server/filters/wrap.go and timeout.go, as text and with fields. */
const TIMED_OUT =
  /^"?(?:timeout or abort while handling|post-timeout activity).{0,120}?[ ="](GET|HEAD|PUT|POST|PATCH|DELETE)"? (?:URI=|path=)?"(\/[^"]*)/i;
const SINCE_TIMEOUT = /time-?elapsed(?:: |=")([^\s,"]+)/i;
const AUDIT_ID = /audit-?ID="([^"]+)/;
/** etcd quotes a call as a Go string, so that the quotes around its key are escaped. */
const KEY = /key:\\"(\/[^\\"]+)/;

/** A request that timed out or lost its client, and how long before the line that was. The lines give no latency. */
export function readTimeoutLine(message: string): { request: LoggedRequest; agoMs: number } | undefined {
  const line = TIMED_OUT.exec(message);
  if (!line) return undefined;
  const request = newRequest('timeout', targetOfUri(line[1], line[2]));
  // A watch is cut off whenever its client leaves.
  if (request.traits & Trait.LongRunning) return undefined;
  request.traits = Trait.QueryUnknown;
  request.code = 504;
  request.auditId = AUDIT_ID.exec(message)?.[1] ?? '';
  return { request, agoMs: readGoDurationMs(SINCE_TIMEOUT.exec(message)?.[1] ?? '') || 0 };
}

/**
 * A slow call in etcd's log, as the request that makes such a call. etcd logs each twice: a read is taken from "apply
 * request took too long", and a write from "request stats", as every member applies it and only one serves it.
 */
export function readEtcdCall(message: string, durationMs: number): LoggedRequest | undefined {
  const key = KEY.exec(message);
  const isWrite = message.includes('/etcdserverpb.KV/Txn');
  if (!key || !(isWrite || message.slice(0, key.index).includes('read-only range'))) return undefined;
  const isCreate = /mod_revision:0\b/.test(message);
  const write = message.includes('request_delete_range') ? 'delete' : isCreate ? 'create' : 'update';
  const verb = isWrite ? write : message.includes('range_end:') ? 'list' : 'get';
  const target = { ...targetOfKey(key[1], verb === 'list'), group: '', version: '', subresource: '' };
  const request = newRequest('etcd', { ...target, verb, traits: Trait.QueryUnknown });
  request.elapsedMs = durationMs;
  return request;
}
