// Logs whose contents a test knows, because it wrote them.

/** Times count from here. The log prints them as 29 May 2026, 10:00:00. */
const ORIGIN_MS = Date.UTC(2026, 4, 29, 10);
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

const isoOf = (timeMs) => new Date(ORIGIN_MS + timeMs).toISOString();
/** `HH:MM:SS.mmm`. */
export const clockOf = (timeMs) => isoOf(timeMs).slice(11, 23);

export function record(level, timeMs, source, message) {
  const iso = isoOf(timeMs);
  return `${level}${iso.slice(5, 7)}${iso.slice(8, 10)} ${clockOf(timeMs)}000       1 ${source}] ${message}\n`;
}

export const startLine = (timeMs, version = 'v1.29.4') => record('I', timeMs, 'server.go:150', `Version: ${version}`);

export function block(id, name, fields, startMs, durationMs, steps) {
  const iso = isoOf(startMs);
  const date = `${iso.slice(8, 10)}-${MONTHS[Number(iso.slice(5, 7)) - 1]}-${iso.slice(0, 4)} ${clockOf(startMs)}`;
  const header = `Trace[${id}]: "${name}" ${fields} (${date}) (total time: ${durationMs}ms):`;
  const rest = [...steps, `[${durationMs}ms] [${durationMs}ms] END`].map((line) => `Trace[${id}]: ${line}\n`);
  return record('I', startMs + durationMs, 'trace.go:236', header) + rest.join('');
}

/** A PUT whose etcd transaction starts `idleMs` in and lasts to its end. Four lines. */
export function update({
  id,
  startMs,
  durationMs,
  idleMs = 0,
  client = 'kubelet/v1.29.4',
  resource = 'configmaps',
  namespace = 'default',
  name = `object-${id}`,
}) {
  const url = `/api/v1/namespaces/${namespace}/${resource}/${name}`;
  const fields = `audit-id:audit-${id},client:10.0.0.4,url:${url},user-agent:${client},verb:PUT`;
  const txnMs = durationMs - idleMs;
  return block(id, 'Update', fields, startMs, durationMs, [
    `["GuaranteedUpdate etcd3" audit-id:audit-${id},key:/${resource}/${namespace}/${name},resource:${resource} ${txnMs}ms (${clockOf(startMs + idleMs)})`,
    ` ---"Txn call completed" ${txnMs}ms (${clockOf(startMs + durationMs)})]`,
  ]);
}

/** A GET that waits for storage throughout. Three lines. */
export function get({ id, startMs, durationMs, client = 'kubectl/v1.29.4' }) {
  const fields = `audit-id:audit-${id},url:/api/v1/namespaces/shop/pods/pod-${id},user-agent:${client},verb:GET`;
  return block(id, 'Get', fields, startMs, durationMs, [
    `---"About to write a response" ${durationMs}ms (${clockOf(startMs + durationMs)})`,
  ]);
}

export function webhookFailure(timeMs, webhook) {
  const cause = `failed to call webhook: Post "https://hook.demo.svc:443/v?timeout=10s": dial tcp 10.0.0.9:443: connect: connection refused`;
  const message = `Failed calling webhook, failing closed ${webhook}: failed calling webhook "${webhook}": ${cause}`;
  return record('W', timeMs, 'dispatcher.go:225', message);
}
