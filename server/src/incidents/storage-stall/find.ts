import type { Case } from '../../case/case';
import { findMembers } from '../../case/etcd/members';
import { requestsIn } from '../../case/evidence';
import { sumOf } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { EvidenceRows } from '../../model/incident';
import { affectedBy, isInternal, type Leaders } from '../affected';
import type { SlowDisks } from '../etcd/slow-disks';
import { isLogged } from '../etcd/times';
import type { Found } from '../kind';
import { hasTraffic } from '../traffic/needs';
import { findCause } from './causes';
import { findWindows, hasSeveralLogs, inOrder } from './join';
import { isRenewal, type LeaseConcern, leaseOf, LeaseWatch } from './leases';
import { findUndatedStall } from './traced';
import type { StallWindow } from './windows';

const LONG_STALL_MS = 5000;
const STALLS_A_STEP = 128;

interface Victims {
  clients: Leaders;
  resources: Leaders;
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
  slowDisks?: SlowDisks;
  /** Going by its lines. NaN if a call got no answer. */
  slowestAnswerMs?: number;
  /** What shows it: a slow write, reads that were released together, or only error lines, which give no exact window. */
  shownBy: 'writes' | 'reads' | 'errors';
  /** The longest write of a stall that has no times. Otherwise zero. */
  undatedMs: number;
  isDuringStartUp: boolean;
  /** The case has the log of that time from each member of etcd that has any, or of the database that stands in for it. */
  storageLog: 'etcd' | 'kine' | null;
  /** Nothing in the case shows slow requests, and its version is not known to log traces. */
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
  const logged = (yield* findMembers(theCase)).all.filter(({ firstMs }) => !Number.isNaN(firstMs));

  const share = sharingEqualFacts();
  const found: Found<StallFacts>[] = [];
  const addStall = (window: StallWindow, undatedMs = 0): void => {
    const { writer, startMs, endMs, txns, failedTxns, isApproximate, messages } = window;
    const shown = components.writersOf('etcd').length > 0 ? findCause(theCase, window) : undefined;
    const evidence = evidenceOfWindow(theCase, window, shown?.rows);
    const caught = requestsIn(theCase, evidence);
    const internal = sumOf(caught, (row) => Number(isInternal(theCase, row)));
    const failedRequests = sumOf(caught, (row) => Number(theCase.requests.shapeOf(row).code >= 500));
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
        requests: caught.length - internal,
        internal,
        failedTxns,
        failedRequests,
        renewals: sumOf(caught, (row) => Number(isRenewal(theCase, row))),
        victims: undefined,
        shownBy: isApproximate ? 'errors' : txns + messages.length === 0 && !window.requests ? 'reads' : 'writes',
        undatedMs,
        isDuringStartUp,
        storageLog: logged.length > 0 && logged.every((member) => isLogged(member, endMs)) ? 'etcd' : withoutEtcd,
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
  const { requests: table } = theCase;
  const traced = window.requests.map((row) => table.traceOf(row)).filter((row) => row >= 0);
  const requests = window.requests.filter((row) => table.traceOf(row) < 0);
  return { ...evidence, traces: inOrder(traces.concat(traced)), requests };
}

export function victimsOf(theCase: Case, evidence: EvidenceRows): Victims {
  const caught = requestsIn(theCase, evidence);
  const watch = new LeaseWatch(theCase);
  for (const row of caught) watch.add(row);
  const { clients, resources } = affectedBy(theCase, evidence);
  return {
    clients: clients.leaders(),
    resources: resources.leaders(),
    leases: [...new Set(caught.map((row) => leaseOf(theCase, row)))].filter(Boolean).sort(),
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
    const { servers } = theCase.requests;
    labels = servers.length > 1 ? requests.map((row) => theCase.requests.valueOf(row, 'node')) : [];
  }
  return [...new Set(labels)].filter(Boolean).sort();
}
