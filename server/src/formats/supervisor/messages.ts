import { withoutCredentials } from '../../common/credentials/mask';
import { defineRules } from '../../model/rule';

const MAX_ERROR_CHARS = 320;
const marker = { severity: 'marker', checks: [] as string[] } as const;

/** systemd's own words for these are its src/core/unit.c and service.c. */
function describeUnitExit({ signal, status, result, result2 }: Record<string, string | undefined>): string {
  if (signal !== undefined) return `it was killed by SIG${signal}`;
  if (status !== undefined) return `it exited with status ${status}`;
  return (result ?? result2) === undefined
    ? 'it did not become ready in time, and systemd ended it'
    : 'the kernel killed it for lack of memory';
}

/** The first sentence of an error, or what a failed dial came to. */
function reasonIn(error: string): string {
  const reason = /connection refused|context deadline exceeded/.exec(error)?.[0] ?? error.split('. ')[0];
  return withoutCredentials(reason).slice(0, MAX_ERROR_CHARS);
}

export const SUPERVISOR_RULES = defineRules([
  {
    ...marker,
    code: 'supervisor-start',
    title: 'The service starts',
    explanation: 'k3s and RKE2 print their version as they start, and systemd counts each restart of a unit.',
    pattern: /^Starting (?<subject>(?:k3s|rke2) v1\.\S+)|^\S+\.service: Scheduled restart job/,
    samples: [
      'I Starting k3s v1.31.2+k3s1 (6da20424)',
      'I k3s.service: Scheduled restart job, restart counter is at 2.',
    ],
  },
  {
    ...marker,
    code: 'supervisor-ready',
    title: 'The service is up',
    explanation: 'Its apiserver has answered.',
    pattern: /^(?:k3s|rke2) is up and running/,
    samples: ['I k3s is up and running'],
  },
  {
    ...marker,
    code: 'apiserver-awaited',
    title: 'The service waits for its apiserver',
    explanation: 'That is normal for the first minutes of a start. The line is repeated until the apiserver is ready.',
    pattern:
      /^(?:Waiting for API server to become available|Polling for API server readiness|Waiting to retrieve [\w-]+ configuration; server is not ready: \S+readyz: 5)/,
    read: () => ({ detail: 'not-ready' }),
    samples: ['I Waiting for API server to become available'],
  },
  {
    ...marker,
    code: 'datastore-awaited',
    title: 'The service waits for its datastore',
    explanation: 'It starts no apiserver until etcd answers. The line is repeated, and says why the last try failed.',
    pattern: /^Failed to test (?:data store|etcd) connection: (?<error>.*)/,
    read: ({ error = '' }) => ({ subject: reasonIn(error), detail: 'not-ready' }),
    samples: ['I Failed to test data store connection: context deadline exceeded'],
  },
  {
    ...marker,
    code: 'supervisor-stop',
    title: 'The service was told to stop',
    explanation: 'Errors after this line are part of the shutdown.',
    pattern:
      /^Stopping (?:\S+\.service|Lightweight|Rancher|Kubernetes|Service for|k3s|k0s)|^Shutdown request received|^\S+ exited: context canceled|^\S+\.service: (?:Deactivated successfully|Succeeded|[Mm]ain process exited, code=\w+, status=(?:0|15|143)\b)/,
    samples: ['I Stopping Lightweight Kubernetes...', 'I k3s.service: Deactivated successfully.'],
  },
  {
    ...marker,
    code: 'unit-failed',
    title: 'systemd or the kernel saw the process end',
    explanation: 'The line says how the process ended. Why is in its own last lines, unless it was killed.',
    pattern:
      /^\S+\.service: (?:[Mm]ain process exited, code=(?:exited, status=(?<status>\d+)|\w+, status=\d+\/(?<signal>\w+))|[Ss]tart operation timed out|(?<result>A process of this unit has been killed by the OOM|Failed with result 'oom-kill'))|^(?:Memory cgroup o|O)ut of memory: (?<result2>Killed) process/,
    read: (groups) => ({ subject: describeUnitExit(groups), detail: 'reported' }),
    samples: [
      'I k3s.service: Main process exited, code=killed, status=9/KILL',
      'I k3s.service: start operation timed out. Terminating.',
      'I Out of memory: Killed process 500 (kube-apiserver) total-vm:404820kB',
    ],
  },
  {
    ...marker,
    code: 'supervisor-fatal',
    levels: ['F'],
    title: 'The service exited on an error',
    explanation: 'The process ends after this line. In k3s, the apiserver and etcd end with it.',
    pattern: /^.*/,
    read: (_, message) => ({ subject: withoutCredentials(message).slice(0, MAX_ERROR_CHARS) }),
    samples: [
      'F starting kubernetes: preparing server: bootstrap data already found and encrypted with different token',
    ],
  },
  {
    ...marker,
    code: 'container-state',
    title: 'The state of a container',
    explanation: 'This is how the container runtime listed it when the logs were collected. The newest comes first.',
    pattern:
      /^[\s*]*[\da-f]{12,} .*? ago +(?<detail>Up|Running|Created|Exited(?: \(\d+\))?|Unknown) .*?(?<=\s|k8s_)kube-(?<subject>apiserver|controller-manager|scheduler)[\s_]/,
    samples: ['I 82299792d87c7   90550c43ad2bc   2 minutes ago   Exited   kube-apiserver   7   364b5b28cfaf1'],
  },
  {
    ...marker,
    code: 'kubectl-failed',
    title: 'kubectl could not reach the apiserver',
    explanation: 'minikube ran kubectl on the node as it collected the logs, so this is the latest that they tell.',
    pattern:
      /^[\s*]*(?:The connection to the server (?<subject>\S+) was (?<detail>refused)|Unable to connect to the server)/,
    samples: ['I The connection to the server localhost:8443 was refused - did you specify the right host or port?'],
  },
  {
    ...marker,
    code: 'minikube-gave-up',
    title: 'minikube gave up waiting for the apiserver',
    explanation: 'Its last start ended here, before an apiserver answered.',
    pattern: /Exiting due to (?:K8S_APISERVER|.*(?:apiserver|API server))/,
    read: () => ({ detail: 'not-ready' }),
    samples: ['W X Exiting due to K8S_APISERVER_MISSING: wait 6m0s for node: apiserver process never appeared'],
  },
  {
    ...marker,
    code: 'runtime-unreachable',
    title: 'The container runtime does not answer',
    explanation: "minikube could not fetch the apiserver's log, as Docker was not running on the node.",
    pattern: /^[\s*]*(?:Cannot connect to the Docker daemon|failed to connect to the docker API)/,
    samples: ['I Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?'],
  },
]);
