// Writes log lines as the apiserver prints them, so that a test states only what matters to it.

const pad = (value, length) => String(value).padStart(length, '0');
export const DAY = Date.UTC(2026, 2, 5, 10, 0, 0);

const clock = (ms) => new Date(ms).toISOString().slice(11, 23);
const date = (ms) => new Date(ms).toUTCString().slice(5, 16).replaceAll(' ', '-');

/** `atMs` counts from 10:00:00 on 5 March 2026. */
export function klog(level, atMs, message, { caller = 'controller.go:10', pid = 1 } = {}) {
  const iso = new Date(DAY + atMs).toISOString();
  return `${level}${iso.slice(5, 7)}${iso.slice(8, 10)} ${clock(DAY + atMs)}000 ${String(pid).padStart(7)} ${caller}] ${message}`;
}

export const version = (atMs, name = 'v1.29.4', options = {}) =>
  klog('I', atMs, `Version: ${name}`, { caller: 'server.go:148', ...options });

export const auditId = (id) => `${pad(id, 8)}-0000-4000-8000-000000000000`;

/** `items` is a function of `at(ms)`, which gives the clock of a time since the start. */
export function block({
  id = 1,
  name = 'Update',
  verb = 'PUT',
  startMs = 0,
  totalMs = 1000,
  url = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler',
  agent = 'kube-scheduler/v1.29.4 (linux/amd64) kubernetes/abc',
  audit = auditId(id),
  fields = `accept:application/json, */*,audit-id:${audit},client:10.0.0.7,protocol:HTTP/2.0,resource:any,scope:resource,url:${url},user-agent:${agent},verb:${verb}`,
  items = (at) => [at].slice(1),
  pid = 1,
} = {}) {
  const at = (ms) => `(${clock(DAY + startMs + ms)})`;
  const header = `Trace[${id}]: "${name}" ${fields} (${date(DAY + startMs)} ${clock(DAY + startMs)}) (total time: ${Math.floor(totalMs)}ms):`;
  const total = totalMs < 1000 ? `${totalMs}ms` : `${totalMs / 1000}s`;
  const lines = [...items(at), `[${total}] [${total}] END`].map((item) => `Trace[${id}]: ${item}`);
  return [klog('I', startMs + Math.floor(totalMs), header, { caller: 'trace.go:236', pid }), ...lines].join('\n');
}

/** An update whose Txn takes `txnMs`, from 1 ms after its start to 1 ms before its end. */
export function write({ txnMs = 1000, step = '"Txn call completed"', ...rest } = {}) {
  return block({
    totalMs: txnMs + 2,
    items: (at) => [
      `["GuaranteedUpdate etcd3" audit-id:${rest.audit ?? auditId(rest.id ?? 1)},key:/leases/a/b,type:*coordination.Lease,resource:leases ${txnMs + 1}ms ${at(0)}`,
      ` ---${step} ${txnMs}ms ${at(txnMs + 1)}]`,
    ],
    ...rest,
  });
}

export function read({ readMs = 1000, ...rest } = {}) {
  return block({
    name: 'Get',
    verb: 'GET',
    totalMs: readMs + 1,
    items: (at) => [`---"About to write a response" ${readMs}ms ${at(readMs)}`],
    ...rest,
  });
}

export const callFields = (webhook) =>
  `configuration:c,webhook:${webhook},resource:/v1, Resource=pods,subresource:,operation:CREATE,UID:u`;

/** A failed call: its W line and, if it fails open, its E twin. */
export function failure(
  atMs,
  {
    webhook = 'a.example.com',
    policy = 'open',
    error = 'dial tcp 10.0.0.9:443: connect: connection refused',
    service = 'hook.shop',
  } = {},
) {
  const call = `failed calling webhook "${webhook}": failed to call webhook: Post "https://${service}.svc:443/admit?timeout=10s": ${error}`;
  const warning = klog('W', atMs, `Failed calling webhook, failing ${policy} ${webhook}: ${call}`, {
    caller: 'dispatcher.go:210',
  });
  return policy === 'open' ? `${warning}\n${klog('E', atMs, call, { caller: 'dispatcher.go:214' })}` : warning;
}

export const allocation = (atMs, service = 'shop/hook') =>
  klog('I', atMs, `"allocated clusterIPs" service="${service}" clusterIPs={"IPv4":"10.0.0.9"}`, {
    caller: 'alloc.go:330',
  });

export const routine = (atMs) => klog('I', atMs, 'Adding GroupVersion example.com v1 to ResourceManager');

export const logOf = (...records) => `${records.flat().join('\n')}\n`;
