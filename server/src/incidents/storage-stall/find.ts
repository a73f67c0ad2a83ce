import type { Case } from '../../case/case';
import { sumOf } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { EvidenceRows } from '../../model/incident';
import { TraceRole } from '../../model/trace';
import { affectedBy, type Leaders } from '../affected';
import type { Found } from '../kind';
import { hasTraffic } from '../traffic/needs';
import { findCause } from './causes';
import { findWindows, hasSeveralLogs, inOrder } from './join';
import { isLeaseRequest, isRenewal, type LeaseConcern, LeaseWatch, recordedLeaseOf, tracedLeaseOf } from './leases';
import { findUndatedStall } from './traced';
import type { StallWindow } from './windows';

const LONG_STALL_MS = 5000;
const STALLS_A_STEP = 128;

interface Victims {
  clients: Leaders;
  leases: string[];
  leaseConcern: LeaseConcern | undefined;
}

export interface StallFacts {
  /** The apiservers that saw it, if the case has several. */
  nodes: readonly string[];
  requests: number;
  /** Work of the apiserver's own. */
  internal: number;
  renewals: number;
  failedTxns: number;
  /** Those that an audit event or an HTTP line shows to have ended in a server error. */
  failedRequests: number;
  /** Looked up only for a stall that is put into words: a gigabyte has 100,000 stalls. */
  victims: Victims | undefined;
  /** What shows it: a slow write, reads that were released together, or only error lines, which give no exact window. */
  shownBy: 'writes' | 'reads' | 'errors';
  /** The longest write of a stall that has no times. Otherwise zero. */
  undatedMs: number;
  isDuringStartUp: boolean;
  /** The case has the log of etcd, or of the database that stands in for it. */
  storageLog: 'etcd' | 'kine' | null;
  /** Nothing in the case tells of slow requests, and its version is not known to log traces. */
  mayHaveTracesOff: boolean;
}

export function* findStalls(theCase: Case): Work<Found<StallFacts>[]> {
  const { components, runs, counts } = theCase;
  const windows = yield* findWindows(theCase);
  const mayHaveTracesOff =
    counts.traces === 0 &&
    !hasTraffic(theCase) &&
    !theCase.messagesOf('process-start').some((row) => theCase.tracesByDefault(row));
  const ownNodes = components.labelOf.map((label) => (label === '' ? [] : [label]));
  const isJoined = hasSeveralLogs(theCase);
  const withoutEtcd = theCase.messagesOf('slow-sql').length > 0 ? 'kine' : null;
  const etcdFromMs = Math.min(...components.writersOf('etcd').map(({ firstMs }) => firstMs));

  const share = sharingEqualFacts();
  const found: Found<StallFacts>[] = [];
  const addStall = (window: StallWindow, undatedMs = 0): void => {
    const { writer, startMs, endMs, txns, failedTxns, isApproximate, messages } = window;
    const shown = components.writersOf('etcd').length > 0 ? findCause(theCase, window) : undefined;
    const evidence = evidenceOfWindow(theCase, window, shown?.rows);
    const { requests, internal, renewals } = countCaught(theCase, evidence);
    const failedRequests = window.requests ? countFailed(theCase, window.requests) : 0;
    const isDuringStartUp = runs.isStarting(writer, startMs);
    const isSerious = (undatedMs || endMs - startMs) >= LONG_STALL_MS || failedTxns + failedRequests > 0;
    found.push({
      severity: isSerious ? 'error' : isDuringStartUp && !isApproximate ? 'info' : 'warning',
      cause: shown?.cause.code,
      subject: null,
      startMs,
      endMs,
      evidence,
      example: shown && theCase.exampleOf({ table: 'messages', row: shown.rows[0] }),
      facts: share({
        nodes: isJoined || window.requests ? nodesOf(theCase, window) : ownNodes[writer],
        requests,
        internal,
        failedTxns,
        failedRequests,
        renewals,
        victims: undefined,
        shownBy: isApproximate ? 'errors' : txns + messages.length === 0 && !window.requests ? 'reads' : 'writes',
        undatedMs,
        isDuringStartUp,
        // etcd is silent while all is well, so only the start of its log says what that covers.
        storageLog: etcdFromMs <= endMs ? 'etcd' : withoutEtcd,
        mayHaveTracesOff,
      }),
    });
  };
  yield* eachRow(windows.length, (at) => addStall(windows[at]), STALLS_A_STEP);
  const undated = yield* findUndatedStall(theCase);
  if (undated) addStall(undated.window, undated.longestMs);
  return found;
}

/** Without their names, most stalls have the same few counts as an earlier one. */
function sharingEqualFacts(): (facts: StallFacts) => StallFacts {
  const latestByCounts = new Map<number, StallFacts>();
  return (facts) => {
    const counts = (facts.requests * 64 + facts.internal) * 64 + facts.renewals;
    const known = latestByCounts.get(counts);
    if (known && areEqual(facts, known)) return known;
    latestByCounts.set(counts, facts);
    return facts;
  };
}

function areEqual(a: StallFacts, b: StallFacts): boolean {
  for (const key in a) if (a[key as keyof StallFacts] !== b[key as keyof StallFacts]) return false;
  return true;
}

/** Each request once: by its trace, which says more, or else by its audit event or HTTP line. */
function evidenceOfWindow(theCase: Case, window: StallWindow, causeRows: number[] | undefined): EvidenceRows {
  const { timeMs } = theCase.index.messages;
  const { traces } = window;
  const messages = causeRows
    ? [...new Set([...window.messages, ...causeRows])].sort((a, b) => timeMs[a] - timeMs[b])
    : window.messages;
  const evidence: EvidenceRows = messages.length > 0 ? { traces, messages } : { traces };
  if (!window.requests) return evidence;
  const { trace, record } = theCase.requests.rows;
  const traced = window.requests.map((row) => trace[row]).filter((row) => row >= 0);
  const requests = window.requests.filter((row) => trace[row] < 0).map((row) => record[row]);
  return { ...evidence, traces: inOrder(traces.concat(traced)), requests };
}

function countCaught(
  theCase: Case,
  { traces, requests }: EvidenceRows,
): Pick<StallFacts, 'requests' | 'internal' | 'renewals'> {
  const { role } = theCase.index.traces;
  const counts = { requests: requests?.length ?? 0, internal: 0, renewals: 0 };
  if (requests) counts.renewals = sumOf(requests, (record) => Number(recordedLeaseOf(theCase, record)?.isRenewal ?? 0));
  for (const row of traces) {
    if (theCase.requestOf(row) !== row) continue;
    if (role[row] === TraceRole.Internal) counts.internal++;
    else counts.requests++;
    if (isLeaseRequest(theCase, row) && isRenewal(theCase, row)) counts.renewals++;
  }
  return counts;
}

function countFailed({ requests: { rows, shapes } }: Case, caught: number[]): number {
  return sumOf(caught, (row) => Number(shapes[rows.shape[row]].code >= 500));
}

export function victimsOf(theCase: Case, { traces, requests = [] }: EvidenceRows): Victims {
  const watch = new LeaseWatch(theCase);
  for (const row of traces) watch.addTrace(row);
  for (const record of requests) watch.addRecord(record);
  const leases = [
    ...traces.filter((row) => isLeaseRequest(theCase, row)).map((row) => tracedLeaseOf(theCase, row)),
    ...requests.flatMap((record) => recordedLeaseOf(theCase, record)?.lease ?? []),
  ];
  return {
    clients: affectedBy(theCase, traces, requests).clients.leaders(),
    leases: [...new Set(leases)].sort(),
    leaseConcern: watch.worst(),
  };
}

function nodesOf(theCase: Case, { traces, messages, requests }: StallWindow): string[] {
  const { index, components } = theCase;
  const writers = new Set([
    ...traces.map((row) => index.traces.writer[row]),
    ...messages.map((row) => index.messages.writer[row]),
  ]);
  let labels = [...writers].map((writer) => (components.isForeign[writer] ? '' : components.labelOf[writer]));
  if (requests) {
    const { servers, rows } = theCase.requests;
    labels = servers.length > 1 ? requests.map((row) => servers[rows.server[row]].node) : [];
  }
  return [...new Set(labels)].filter(Boolean).sort();
}
