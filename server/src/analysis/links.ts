// Before 1.26 nothing nests: one slow request prints a block each for its handler, its store call and its webhooks.
import type { Span } from '../model/source';
import { TRUNCATION_MS } from '../model/trace';
import type { LogIndex } from './index/log-index';
import { TraceRole } from './index/tables';
import { partitionPoint, selectByTime } from './rows';
import { eachRow, type Work } from './work';
import type { Writers } from './writers';

/** How many requests that started before a part are tried as its owner. */
const MAX_CANDIDATES = 512;
const PARTS_A_STEP = 256;

/** Sets `request` for the parts among these traces, and returns how many of them have one. */
export function* linkParts(index: LogIndex, writers: Writers, rows: Span): Work<number> {
  const { traces } = index;
  if (!traces.role.subarray(rows.start, rows.end).includes(TraceRole.Part)) return 0;
  const withRole = (role: TraceRole): Work<Uint32Array> =>
    selectByTime(rows, traces.timeMs, (row) => traces.role[row] === role && !Number.isNaN(traces.timeMs[row]));
  const parts = yield* withRole(TraceRole.Part);
  const requests = yield* withRole(TraceRole.Request);

  let linked = 0;
  /** A request makes one store call of a kind, so the first part to start takes it. */
  const storeCallOf = new Uint16Array(rows.end - rows.start);
  const link = (part: number): void => {
    const isStoreCall = index.nameOf(part, 'name').endsWith(' etcd3');
    const after = partitionPoint(
      requests.length,
      (position) => traces.timeMs[requests[position]] <= traces.timeMs[part] + TRUNCATION_MS,
    );
    let best = part;
    let bestGapMs = Infinity;
    for (let position = after - 1; position >= Math.max(0, after - MAX_CANDIDATES); position--) {
      const request = requests[position];
      const startGapMs = traces.timeMs[part] - traces.timeMs[request];
      if (startGapMs > bestGapMs && traces.auditHash[part] === 0) break;
      const gapMs = traces.totalMs[request] - traces.totalMs[part];
      if (
        (traces.totalMs[request] || 0) - (traces.totalMs[part] || 0) - startGapMs < -TRUNCATION_MS ||
        writers.processOf[traces.stream[request]] !== writers.processOf[traces.stream[part]]
      )
        continue;
      if (traces.auditHash[part] !== 0) {
        if (traces.auditHash[part] !== traces.auditHash[request]) continue;
        best = request;
        break;
      }
      if (
        gapMs < bestGapMs &&
        !(isStoreCall && storeCallOf[request - rows.start] === index.idOf(part, 'name')) &&
        couldOwn(index, request, part)
      ) {
        best = request;
        bestGapMs = gapMs;
      }
    }
    traces.request[part] = best;
    linked += Number(best !== part);
    if (isStoreCall) storeCallOf[best - rows.start] = index.idOf(part, 'name');
  };
  yield* eachRow(parts.length, (at) => link(parts[at]), PARTS_A_STEP);
  return linked;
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
