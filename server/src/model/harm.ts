/** What an incident did to those who use the cluster, as far as the logs measure it. */
export interface Harm {
  /** For how long no client could be served. */
  outageMs: number;
  /** Calls, or attempts to start, that failed. */
  failures: number;
  longestWaitMs: number;
  /** The clock time in which slow calls waited. */
  waitingMs: number;
  lostLeases: number;
  endedProcesses: number;
  /** Errors that clients need not notice, but that an operator must mend if they keep coming. */
  errors: number;
  /** It is known to last to the end of the logs, whenever its last line was written. A kind that says false knows that it ended. */
  isOngoing: boolean;
  /** When the logs end, the control plane cannot serve because of it. */
  isDown: boolean;
  /** The logs do not say that these are failures of the control plane, so they can only put its health in doubt. */
  isUnexplained: boolean;
}

export const NO_HARM: Readonly<Harm> = {
  outageMs: 0,
  failures: 0,
  longestWaitMs: 0,
  waitingMs: 0,
  lostLeases: 0,
  endedProcesses: 0,
  errors: 0,
  isOngoing: false,
  isDown: false,
  isUnexplained: false,
};

/** Kubernetes' objectives for the latency of a request for one object, and of a list. */
export const OBJECTIVE_MS = { request: 1000, list: 30_000 };
