// Whom the apiserver spent its time on, second by second: from all requests where the case has them, or else from traces.
import type { Case } from '../../case/case';
import { type CaseRequests, evidenceOfRequest } from '../../case/requests/case-requests';
import { selectRows, sortRowsBy } from '../../common/rows';
import type { Work } from '../../common/work';
import { Names } from '../../index/names';
import { secondOf } from '../../index/requests/tally';
import type { Evidence } from '../../model/finding';
import { type RequestShape, SLOW_REQUEST_MS, Trait } from '../../model/request';
import { CATEGORIES, TraceRole } from '../../model/trace';
import { Need, needOf } from './needs';
import { positionsBetween, rowsBetween } from './periods';
import { isLoopback, senderOf } from './senders';

export type Ask = Pick<RequestShape, 'user' | 'client' | 'verb' | 'resource' | 'namespace' | 'traits'>;

/** Entries in the order of their seconds. Each is some requests of one shape that ended in that second. */
export interface Spending {
  length: number;
  isOfTraces: boolean;
  secondOf(at: number): number;
  /** Empty for the apiserver itself, and for requests that it turned away. */
  senders: readonly string[];
  /** An index into `senders`. */
  senderOf(at: number): number;
  askOf(at: number): Ask;
  countOf(at: number): number;
  totalMsOf(at: number): number;
  /** How many of them were small and yet slow, or were throttled. */
  harmedOf(at: number): number;
  /** The slow requests that ended in a period. None began more than `longestMs` before it. */
  slowBetween(fromMs: number, toMs: number, longestMs: number): SlowRequest[];
}

export interface SlowRequest {
  sender: string;
  userAgent: string;
  isBulk: boolean;
  startMs: number;
  totalMs: number;
  /** The log shows that much of its time went to making and sending its own response. */
  isCostly: boolean;
  evidence: Evidence;
  /** Its row in `traces`, or -1. */
  trace: number;
}

const IS_OWN_WORK = CATEGORIES.map((category) => ['response', 'encode', 'handler'].includes(category));

export function spendingOfRequests({ index }: Case, requests: CaseRequests): Spending {
  const { sums, rows, shapes, names } = requests;
  const needs = shapes.map(needOf);
  const senders = new Names(Infinity);
  const senderIds = shapes.map((shape) => senders.idOf(isLoopback(shape) || shape.code === 429 ? '' : senderOf(shape)));
  const isSmall = (shape: number): boolean => needs[shape] !== Need.Bulk && needs[shape] !== Need.Nothing;
  return {
    length: sums.length,
    isOfTraces: false,
    secondOf: (at) => sums.second[at],
    senders: senders.all,
    senderOf: (at) => senderIds[sums.shape[at]],
    askOf: (at) => shapes[sums.shape[at]],
    countOf: (at) => sums.count[at],
    totalMsOf: (at) => (shapes[sums.shape[at]].code === 429 ? 0 : sums.totalMs[at]),
    harmedOf: (at) =>
      shapes[sums.shape[at]].traits & Trait.Throttled ? sums.count[at] : isSmall(sums.shape[at]) ? sums.slow[at] : 0,
    slowBetween: (fromMs, toMs, longestMs) =>
      rowsBetween(requests, fromMs - longestMs, toMs).flatMap((row) => {
        const [startMs, totalMs, shape] = [rows.timeMs[row], rows.totalMs[row], rows.shape[row]];
        if (!(totalMs >= SLOW_REQUEST_MS) || startMs + totalMs < fromMs || startMs + totalMs > toMs) return [];
        return {
          sender: senders.nameOf(senderIds[shape]),
          userAgent: names.nameOf(rows.userAgent[row]),
          isBulk: needs[shape] === Need.Bulk,
          startMs,
          totalMs,
          isCostly:
            3 * (rows.encodeMs[row] + rows.writeMs[row]) >= totalMs ||
            IS_OWN_WORK[index.traces.dominant[rows.trace[row]]] === true,
          evidence: evidenceOfRequest(requests, row),
          trace: rows.trace[row],
        };
      }),
  };
}

/** Undefined with fewer than `minLists` slow lists, which spares most logs the sorting. */
export function* spendingOfTraces(theCase: Case, minLists: number): Work<Spending | undefined> {
  const { index } = theCase;
  const { role, timeMs, totalMs, dominant, name, client, length } = index.traces;
  const endOf = (row: number): number => timeMs[row] + totalMs[row];
  const isCounted = (row: number): boolean =>
    role[row] === TraceRole.Request && theCase.isSlowRequest(row) && !Number.isNaN(timeMs[row]);
  const list = index.words.find('List');
  const isList = (row: number): boolean => name[row] === list;
  const senders = index.clients.all.map((client) => (isLoopback({ user: '', client }) ? '' : client));
  let lists = 0;
  const counted = yield* selectRows(length, (row) => {
    if (isList(row) && senders[client[row]] !== '') lists++;
    return isCounted(row);
  });
  if (lists < minLists) return undefined;
  const rows = yield* sortRowsBy(counted, endOf);
  return {
    length: rows.length,
    isOfTraces: true,
    secondOf: (at) => secondOf(endOf(rows[at])),
    senders,
    senderOf: (at) => client[rows[at]],
    askOf: (at) => ({
      user: '',
      client: index.nameOf(rows[at], 'client'),
      verb: index.nameOf(rows[at], 'name').toLowerCase(),
      resource: index.nameOf(rows[at], 'resource'),
      namespace: index.nameOf(rows[at], 'namespace'),
      traits: Trait.QueryUnknown,
    }),
    countOf: () => 1,
    totalMsOf: (at) => totalMs[rows[at]],
    harmedOf: (at) => Number(!isList(rows[at])),
    slowBetween: (fromMs, toMs) =>
      positionsBetween(rows.length, (at) => endOf(rows[at]), fromMs, toMs).map((at) => ({
        sender: senders[client[rows[at]]],
        userAgent: '',
        isBulk: isList(rows[at]),
        startMs: timeMs[rows[at]],
        totalMs: totalMs[rows[at]],
        isCostly: IS_OWN_WORK[dominant[rows[at]]],
        evidence: { table: 'traces', row: rows[at] },
        trace: rows[at],
      })),
  };
}
