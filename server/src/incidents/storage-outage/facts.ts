import type { Commands } from '../etcd/commands';

export interface OutageFacts {
  lines: number;
  /** A further word on the cause: `expired` for our own certificate, `disk` where the disk is full and not the quota. */
  nuance: string;
  /** The log's own words, where they fit no cause. Otherwise empty. */
  error: string;
  /** Calls failed, or had no other endpoint to go to. Dials to one member of several prove neither. */
  isBlocking: boolean;
  /** It lasts to the end of the last run's log. */
  isOngoing: boolean;
  /** While it lasts, another apiserver or another member serves. */
  isPartial: boolean;
  /** It was over before the apiserver listened, or its supervisor was ready. */
  wasWaitedOut: boolean;
  /** The member at that endpoint had been told to stop. */
  wasStopped: boolean;
  /** etcd's log shows what became of the member at that endpoint. */
  isOfMember: boolean;
  isKine: boolean;
  /** The case has etcd's own log of that time. */
  hasEtcdLog: boolean;
  /** When that shows an etcd starting, during the outage or just after it. NaN if it does not. */
  etcdStartedMs: number;
  /** The members that a quorum lacked. `connection` is the cause of the failed calls to one. */
  missing: { name: string; connection: string; readLog: string }[];
  /** The members that had no leader, where the logs leave open whether the rest had one. A name can be empty. */
  onlyOf: string[] | null;
  /** How long after its start the first line about its cause can come, as calls wait before a member complains. */
  leadMs: number;
  commands: Commands;
}
