// Before 1.26 nothing nests: one slow request prints a block each for its handler, its store call and its webhooks.
import { partitionPoint, selectByTime } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { hasAuditId } from '../index/audit-ids';
import type { LogIndex } from '../index/log-index';
import { TraceRole, TRUNCATION_MS } from '../model/trace';
import { AuditIdLookup } from './audit-id-lookup';
import type { Components } from './components';

/** How many requests that started before a part are tried as its owner. */
const MAX_CANDIDATES = 512;
const PARTS_A_STEP = 256;

/** By trace. All are zero throughout a log without parts, and then take no memory. */
export interface RequestParts {
  /** How many rows further on its request is. */
  toRequest: Int32Array;
  /** A request's parts as a chain. Both hold one more than a row, so that zero ends it. */
  firstPart: Uint32Array;
  nextPart: Uint32Array;
  /** How many parts have a request. */
  linked: number;
}

export function* linkParts(index: LogIndex, components: Components): Work<RequestParts> {
  const { traces } = index;
  const { length } = traces;
  const links = {
    toRequest: new Int32Array(length),
    firstPart: new Uint32Array(length),
    nextPart: new Uint32Array(length),
    linked: 0,
  };
  const roles = traces.role.subarray(0, length);
  if (!roles.includes(TraceRole.Part) || !roles.includes(TraceRole.Request)) return links;
  const withRole = (role: TraceRole): Work<Uint32Array> =>
    selectByTime(length, traces.timeMs, (row) => traces.role[row] === role && !Number.isNaN(traces.timeMs[row]));
  const parts = yield* withRole(TraceRole.Part);
  const requests = yield* withRole(TraceRole.Request);

  const byAuditId = parts.some((part) => hasAuditId(traces, part)) ? yield* AuditIdLookup.of(traces) : undefined;
  const mayHold = (request: number, part: number): boolean =>
    (traces.totalMs[request] || 0) - (traces.totalMs[part] || 0) - (traces.timeMs[part] - traces.timeMs[request]) >=
      -TRUNCATION_MS && components.processOf[traces.writer[request]] === components.processOf[traces.writer[part]];

  /** A request makes one store call of a kind, so the first part to start takes it. */
  const storeCallOf = new Uint16Array(length);
  const link = (part: number): void => {
    const isStoreCall = index.nameOf(part, 'name').endsWith(' etcd3');
    const startedBefore = (request: number): boolean => traces.timeMs[request] <= traces.timeMs[part] + TRUNCATION_MS;
    let best = part;
    if (byAuditId && hasAuditId(traces, part)) {
      // A client can send one ID with many requests.
      const isOwner = (row: number): boolean =>
        traces.role[row] === TraceRole.Request && startedBefore(row) && mayHold(row, part);
      best = byAuditId.rowsLike(traces, part, MAX_CANDIDATES).findLast(isOwner) ?? part;
    } else {
      const after = partitionPoint(requests.length, (position) => startedBefore(requests[position]));
      let bestGapMs = Infinity;
      for (let position = after - 1; position >= Math.max(0, after - MAX_CANDIDATES); position--) {
        const request = requests[position];
        if (traces.timeMs[part] - traces.timeMs[request] > bestGapMs) break;
        const gapMs = traces.totalMs[request] - traces.totalMs[part];
        const isTaken = isStoreCall && storeCallOf[request] === index.idOf(part, 'name');
        if (gapMs < bestGapMs && !isTaken && mayHold(request, part) && couldOwn(index, request, part))
          [best, bestGapMs] = [request, gapMs];
      }
    }
    if (best === part) return;
    links.toRequest[part] = best - part;
    links.nextPart[part] = links.firstPart[best];
    links.firstPart[best] = part + 1;
    links.linked++;
    if (isStoreCall) storeCallOf[best] = index.idOf(part, 'name');
  };
  yield* eachRow(parts.length, (at) => link(parts[at]), PARTS_A_STEP);
  return links;
}

/** Whether a request of this verb and resource does such work at all. */
function couldOwn(index: LogIndex, request: number, part: number): boolean {
  const action = index.nameOf(request, 'name');
  const name = index.nameOf(part, 'name');
  const isRead = action === 'Get' || action === 'List';
  if (/List|cacher/.test(name) ? action !== 'List' && action !== 'Delete' : isRead && name !== 'SerializeObject')
    return false;
  if (name.startsWith('GuaranteedUpdate') && action === 'Create') return false;
  const namespace = index.idOf(part, 'namespace');
  if (namespace !== 0 && name.endsWith(' etcd3') && namespace !== index.idOf(request, 'namespace')) return false;

  // An old store trace gives only the Go type, and for any custom resource that is Unstructured.
  const kind = index.nameOf(part, 'resource').toLowerCase();
  return kind === '' || kind === 'unstructured' || index.nameOf(request, 'resource').startsWith(kind.slice(0, -1));
}
