import { groupBy } from '../../common/rows';
import { countOf, formatDuration, listOf } from '../../common/words';
import { causeByCode } from '../../formats/causes';
import type { Incident } from '../../model/incident';
import { shellAddress, showCertificate } from '../failures';
import { type IncidentKind, lengthOf } from '../kind';
import { nameInSentence } from '../last-words';
import { onHost, showState } from '../platform';
import { findUnreachable, OF_CREDENTIALS, type Unreachable } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'apiserver-unreachable': true;
  }
}

/** The kubelet waits for up to five minutes before it starts a container again. */
const BACK_OFF_MS = 360_000;

type Outage = Incident<Unreachable>;

export const APISERVER_UNREACHABLE: IncidentKind<Unreachable> = {
  name: 'apiserver-unreachable',
  reference: {
    explanation:
      "The controller manager, the scheduler, a supervisor or minikube could not use the apiserver. That shows an outage also where the apiserver's own log is missing. Calls that only met an orderly stop or a node's boot are left out.",
    check:
      'See whether the apiserver runs and how it last ended, with `crictl ps -a --name kube-apiserver` on its node.',
    causes: {
      'not-ready': 'It answered that it was not ready.',
      forbidden: 'It did not allow the caller to use its own lease.',
      unauthorized: "It rejected the caller's credentials, as it does an expired client certificate.",
    },
  },
  find: findUnreachable,
  isSubjectLocal: true,
  causes: () => ['failed-calls'],
  follows: (outage) => {
    if (isOfCredentials(outage)) return [{ on: ['rejected-credentials'], afterMs: 60_000, leadMs: 60_000 }];
    if (outage.facts.callers.length === 0) return [{ on: ['no-apiserver', 'no-storage'], afterMs: BACK_OFF_MS }];
    return [
      // A killed apiserver logs nothing until its next start.
      { on: ['no-apiserver'], afterMs: 30_000, leadMs: lengthOf(outage), overrunMs: Infinity },
      { on: ['no-storage', 'stalled-storage', 'busy-apiserver'], afterMs: 30_000, leadMs: 10_000, spansRepeats: true },
    ];
  },
  harm: (outage) => {
    const { calls, isSilent, isOngoing } = outage.facts;
    const isAway = isSilent && !isOfCredentials(outage);
    return { failures: calls, outageMs: isAway ? lengthOf(outage) : 0, isOngoing, isDown: isAway && isOngoing };
  },
  groupRepeats: (roots) => groupBy(roots, isOfCredentials),
  title: (outage) => `Calls to the apiserver failed: ${reasonOf(outage)}`,
  describe: (outage, calendar) => {
    const { calls, callers, isOngoing } = outage.facts;
    if (callers.length === 0) return [`${headline(outage)}.`];
    return [
      `${countOf(calls, 'call')} of ${callersOf(outage)} to the apiserver${at(outage)} failed${calendar.during(outage.startMs, outage.endMs)}: ${reasonOf(outage)}.`,
      ...(isOngoing ? ['They still fail when the logs end.'] : []),
    ];
  },
  headline,
  consequence: ([{ cause, facts }]) => {
    if (facts.callers.length === 0) return 'the apiserver does not serve';
    return cause === 'not-ready' ? 'no apiserver was ready' : 'calls to the apiserver failed';
  },
  checks: (outage) => {
    const { cause, subject, facts } = outage;
    const { platform } = facts;
    if (facts.isRuntimeDown)
      return [
        `See why Docker stopped: ${onHost(platform, 'journalctl -u docker -n 50')}.`,
        'Then run `minikube start`.',
      ];
    if (cause === 'unauthorized')
      return [
        `Its client certificate has probably expired. With kubeadm, run ${onHost(platform, 'kubeadm certs check-expiration')}.`,
      ];
    if (cause === 'forbidden')
      return [
        "Check that the user in the line is the component's own, as its kubeconfig should make it, and that user's ClusterRoleBinding.",
      ];
    if (facts.datastoreError !== '')
      return ["Read etcd's own log on that node, and compare the node's name and address with `etcdctl member list`."];
    if (isOfCredentials(outage))
      return [`Look at the apiserver's certificate: ${showCertificate(shellAddress(subject, 'HOST:6443'))}.`];
    return [
      facts.isSilent
        ? `See whether the apiserver runs, and how it last ended: ${showState(platform, 'kube-apiserver')}.`
        : `The apiserver ran meanwhile. Try it from the client's node: \`curl -k https://${shellAddress(subject, 'HOST:6443')}/readyz?verbose\`.`,
    ];
  },
  details: ({ facts }) => ({ calls: facts.calls, callers: facts.callers, container: facts.container || null }),
  nameGroup: (count) =>
    count === 1 ? 'failed calls to the apiserver' : `${count} spells of failed calls to the apiserver`,
};

function isOfCredentials({ cause }: Outage): boolean {
  return OF_CREDENTIALS.test(cause ?? '');
}

function at({ subject }: Outage): string {
  return subject === null ? '' : ` at ${subject}`;
}

function callersOf({ facts }: Outage): string {
  return listOf(facts.callers.map(nameInSentence));
}

function reasonOf({ cause, facts }: Outage): string {
  if (facts.datastoreError !== '') return `its datastore was not ready: ${facts.datastoreError}`;
  if (cause === 'forbidden') return 'it forbade them their lease';
  if (cause === 'not-ready') return 'it was not ready';
  if (cause === 'unauthorized') return 'it rejected their credentials';
  return cause === null
    ? 'it could not be reached'
    : cause === 'timeout'
      ? 'it did not answer in time'
      : causeByCode(cause).words;
}

function headline(outage: Outage): string {
  const { callers, container, isRuntimeDown } = outage.facts;
  if (outage.cause === 'not-ready' && callers.length > 0)
    return `The apiserver was not ready for ${formatDuration(lengthOf(outage))}${outage.facts.datastoreError && `, for want of its datastore: ${outage.facts.datastoreError}`}`;
  if (callers.length > 0)
    return `Calls of ${callersOf(outage)} to the apiserver${at(outage)} failed for ${formatDuration(lengthOf(outage))}: ${reasonOf(outage)}`;
  const signs = [
    reasonOf(outage),
    container && `its container is "${container}"`,
    isRuntimeDown && 'Docker is not running',
  ];
  return `The apiserver${at(outage)} did not serve when the logs were collected: ${listOf(signs.flatMap((sign) => sign || []))}`;
}
