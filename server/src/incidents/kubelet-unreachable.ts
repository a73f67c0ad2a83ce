import type { Case } from '../case/case';
import { groupBy, sumOf } from '../common/rows';
import { countOf } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { because, failuresOf, mainCauseOf, shellAddress, showCertificate } from './failures';
import { duringAll, type Found, type IncidentKind, listSubjects, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'kubelet-unreachable': true;
  }
}

type Failure = Incident<{ requests: number }>;

export const KUBELET_UNREACHABLE: IncidentKind<Failure['facts']> = {
  name: 'kubelet-unreachable',
  reference: {
    explanation:
      'Requests to one kubelet failed, so `kubectl logs`, `exec`, `attach` and `port-forward` fail for the pods on its node. Up to 1.20 a request for logs does not print why, unless it was a certificate.',
    check: 'Check that the kubelet runs, and that the control plane reaches its port, through any tunnel.',
  },
  find: findUnreachable,
  isScattered: true,
  isSubjectLocal: true,
  causes: () => ['server-errors'],
  isLatent: ({ cause }) => cause?.startsWith('certificate') === true,
  harm: ({ facts }) => ({ failures: facts.requests, errors: facts.requests }),
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  title: (failure) => describe(failure, ''),
  describe: (failure, calendar) => [
    `${describe(failure, calendar.during(failure.startMs, failure.endMs))}.`,
    '`kubectl logs`, `exec` and `port-forward` fail for the pods on that node.',
  ],
  headline: (failure) => describe(failure, ''),
  checks,
  details: ({ facts }) => ({ requests: facts.requests }),
  nameGroup: (count) => countOf(count, 'unreachable kubelet'),
  describeGroup: (group, { calendar }) =>
    `${countOf(
      sumOf(group, ({ facts }) => facts.requests),
      'request',
    )} to ${countOf(group.length, 'kubelet')} (${listSubjects(group)}) failed` +
    `${duringAll(group, calendar)}${because(group[0].cause)}.`,
};

function describe({ subject, cause, facts }: Failure, when: string): string {
  return `${countOf(facts.requests, 'request')} to ${subject === null ? 'a kubelet' : `the kubelet at ${subject}`} failed${when}${because(cause)}`;
}

function checks({ subject, cause }: Failure): string[] {
  const address = shellAddress(subject, 'NODE:10250');
  if (cause === 'tunnel')
    return [
      'Check that the tunnel agents are running and connected: `kubectl -n kube-system get pods -l k8s-app=konnectivity-agent`.',
    ];
  if (cause === 'dns')
    return ["Put InternalIP first in --kubelet-preferred-address-types, or make the node's name resolve."];
  if (cause === 'certificate-trust')
    return [
      `Check that the CA in --kubelet-certificate-authority signed the kubelet's serving certificate: ${showCertificate(address)}.`,
      'A kubelet signs its own by default. Set `serverTLSBootstrap: true` in its configuration, and approve its request: `kubectl get csr`.',
    ];
  if (cause === 'certificate-date')
    return [
      `Read the dates of the kubelet's serving certificate, with ${showCertificate(address)}, and compare the node's clock.`,
      'With serverTLSBootstrap, each renewal waits for approval: `kubectl get csr`.',
    ];
  if (cause === 'certificate-name')
    return [
      `Compare the names in ${showCertificate(address)} with the address that --kubelet-preferred-address-types picks.`,
    ];
  if (cause === 'tls' || cause?.startsWith('certificate'))
    return [
      `Compare ${showCertificate(address)} with --kubelet-certificate-authority.`,
      'A kubelet with serverTLSBootstrap has no certificate until its request is approved: `kubectl get csr`.',
    ];
  return [
    'Find the node with `kubectl get nodes -o wide`, and run `systemctl status kubelet` on it.',
    `Check that the control plane may reach that port: \`curl -k https://${address}/healthz\` should answer 401.`,
  ];
}

function* findUnreachable(theCase: Case): Work<Found<Failure['facts']>[]> {
  const all = yield* failuresOf(theCase, ['kubelet-unreachable']);
  const found: Found<Failure['facts']>[] = [];
  for (const [subject, rows] of yield* groupBy(all, (row) => theCase.subjectOf(row))) {
    const { cause, row } = yield* mainCauseOf(theCase, rows);
    found.push({
      ...windowOf(theCase, rows),
      // A node that has just left fails one request in any cluster.
      severity: all.length > 1 ? 'warning' : 'info',
      cause,
      subject: subject || null,
      example: theCase.exampleOf({ table: 'messages', row }),
      facts: { requests: rows.length },
    });
  }
  return found;
}
