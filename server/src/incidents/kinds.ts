import type { Calendar } from '../case/calendar';
import type { Case } from '../case/case';
import type { Harm } from '../model/harm';
import type { Incident } from '../model/incident';
import { APISERVER_UNREACHABLE } from './apiserver-unreachable/kind';
import { APISERVICE_UNAVAILABLE } from './apiservice-unavailable';
import { AUTHENTICATION_FAILURE } from './authentication-failure';
import { CLIENT_HABIT } from './client-habit';
import { COMPONENT_FAILURE } from './component-failure/kind';
import { CONVERSION_WEBHOOK_OUTAGE } from './conversion-webhook-outage';
import { CRASH } from './crash';
import { ENCRYPTION_FAILURE } from './encryption-failure';
import { ETCD_MEMBER_FAILURE } from './etcd-member-failure/kind';
import { ETCD_RESTART } from './etcd-restart';
import { FAILED_REQUESTS } from './failed-requests';
import type { IncidentKind } from './kind';
import { KUBELET_UNREACHABLE } from './kubelet-unreachable';
import { LEASE_LOST } from './lease-lost';
import { MESSAGE } from './message';
import { OVERLOAD } from './overload';
import { REQUEST_TIMEOUT } from './request-timeout';
import { RESTART } from './restart';
import { SHUTDOWN } from './shutdown';
import { SERVER_PAUSE } from './server-pause';
import { SIDECAR_EXIT } from './sidecar-exit';
import { SLOW_RESPONSE } from './slow-response';
import { SLOW_WEBHOOK } from './slow-webhook';
import { STARTUP_FAILURE } from './startup-failure/kind';
import { STORAGE_OUTAGE } from './storage-outage/kind';
import { STORAGE_STALL } from './storage-stall/kind';
import { THROTTLING } from './throttling';
import { UNEXPLAINED_REQUESTS } from './unexplained-requests';
import { WEBHOOK_OUTAGE } from './webhook-outage/kind';

/** Of two that did equal harm, the earlier in this list is told first. */
export const KINDS: readonly IncidentKind[] = [
  STARTUP_FAILURE,
  CRASH,
  COMPONENT_FAILURE,
  SHUTDOWN,
  ETCD_MEMBER_FAILURE,
  STORAGE_OUTAGE,
  ENCRYPTION_FAILURE,
  AUTHENTICATION_FAILURE,
  KUBELET_UNREACHABLE,
  STORAGE_STALL,
  OVERLOAD,
  SERVER_PAUSE,
  THROTTLING,
  WEBHOOK_OUTAGE,
  SLOW_WEBHOOK,
  CONVERSION_WEBHOOK_OUTAGE,
  APISERVICE_UNAVAILABLE,
  APISERVER_UNREACHABLE,
  LEASE_LOST,
  RESTART,
  ETCD_RESTART,
  SLOW_RESPONSE,
  REQUEST_TIMEOUT,
  SIDECAR_EXIT,
  MESSAGE,
  FAILED_REQUESTS,
  CLIENT_HABIT,
  UNEXPLAINED_REQUESTS,
];

const BY_NAME = new Map(KINDS.map((kind) => [kind.name, kind]));

export function kindOf({ kind }: Incident): IncidentKind {
  const known = BY_NAME.get(kind);
  if (!known) throw new Error(`No kind of incident is called ${kind}.`);
  return known;
}

export function withNames(incident: Incident, theCase: Case): Incident {
  return kindOf(incident).withNames?.(incident, theCase) ?? incident;
}

export function incidentTitle(incident: Incident): string {
  return kindOf(incident).title(incident);
}

export function describeIncident(incident: Incident, calendar: Calendar): string[] {
  return kindOf(incident).describe(incident, calendar);
}

export function incidentChecks(incident: Incident, calendar: Calendar): string[] {
  return kindOf(incident).checks(incident, calendar);
}

export function harmOf(incident: Incident, theCase: Case): Harm {
  // Written out, since spreading takes ten times as long, and there can be 100,000 incidents.
  const harm = kindOf(incident).harm(incident, theCase);
  return {
    outageMs: harm.outageMs ?? 0,
    failures: harm.failures ?? 0,
    longestWaitMs: harm.longestWaitMs ?? 0,
    waitingMs: harm.waitingMs ?? 0,
    lostLeases: harm.lostLeases ?? 0,
    endedProcesses: harm.endedProcesses ?? 0,
    errors: harm.errors ?? 0,
    isOngoing: harm.isOngoing ?? false,
    isDown: harm.isDown ?? false,
    isUnexplained: harm.isUnexplained ?? false,
  };
}
