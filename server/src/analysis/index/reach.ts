// How far from a record the finders look for what belongs with it. No chapter may end within that reach.

/** Clients with the usual timeouts of 5 to 10 s give up about this far apart while one stall lasts. */
export const ERROR_GAP_MS = 10_000;
/** An error this near to a stall that traces show is evidence of that one. */
export const NEAR_STALL_MS = 1000;
/** "error resolving" names only the Service. It is filed under the APIService that failed this near to it. */
export const SAME_ATTEMPT_MS = 2000;
/** No finder ties a trace to anything that starts this long after its end. */
export const AFTER_TRACE_MS = 200;

const OF_ETCD_ERROR = { beforeMs: NEAR_STALL_MS, afterMs: ERROR_GAP_MS };

/** Only for the records whose finder cannot carry what is open over from one chapter to the next. */
export const REACH_BY_CODE: Record<string, { beforeMs: number; afterMs: number } | undefined> = {
  'etcd-deadline': OF_ETCD_ERROR,
  'etcd-error': OF_ETCD_ERROR,
  'etcd-slow': OF_ETCD_ERROR,
  'apiservice-failure': { beforeMs: 0, afterMs: SAME_ATTEMPT_MS },
};
