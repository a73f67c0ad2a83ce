// Why the logs do not say where a request's time went, and how to make them.
import type { Case } from '../../case/case';
import { SLOW_REQUEST_MS, Trait } from '../../model/request';
import { TRACE_THRESHOLD_MS } from '../../model/trace';

const GET_TRACES = 'Start kube-apiserver with `--vmodule=trace=2` to get a trace of each request over 500 ms.';
const GET_AUDIT_LOG = 'The audit log has its time in authentication, the queue, webhooks and etcd.';

/** For a row of the case's requests, most of whose time no record accounts for. */
export function explainMissingTime({ requests }: Case, row: number): string | undefined {
  const { basis, traits } = requests.shapeOf(row);
  const totalMs = requests.totalMs[row];
  if (basis === 'timeout') return `A timeout line says only that the request was given up. ${GET_TRACES}`;
  if (basis === 'etcd') return 'This is the time of one call inside etcd. Its log does not name the client.';
  if (traits & Trait.WatchList) return 'This is a WatchList, whose time is not divided into steps.';
  if (!(totalMs >= SLOW_REQUEST_MS) || requests.serverOf(row) < 0) return undefined;
  if (totalMs <= TRACE_THRESHOLD_MS)
    return 'The apiserver says where the time went only for a request that took over 500 ms.';
  const { hasPhases, hasAudit } = requests.servers[requests.serverOf(row)];
  if (requests.traceOf(row) >= 0)
    return hasAudit
      ? 'Its trace and its audit event cover only some steps. The rest can be a wait for etcd or for the CPU: look for an incident at the same time.'
      : `A trace prints only the steps that ended. ${GET_AUDIT_LOG}`;
  if (basis === 'http') return `An HTTP line gives only the total. ${GET_AUDIT_LOG} ${GET_TRACES}`;
  return hasPhases
    ? `The audit event's latency annotations do not cover most of this time. They can miss a write's call to etcd, and never show a wait for the CPU. ${GET_TRACES}`
    : `The audit event has no latency annotations. They came with 1.24, and a bug drops them in 1.34.0 to 1.34.6 and 1.35.0 to 1.35.3. ${GET_TRACES}`;
}
