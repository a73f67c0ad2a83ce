// What the controller manager and the scheduler print alike. Their controllers' own business has no rule.
import { defineRules } from '../../../model/rule';
import { causeOf } from '../../causes';
import { FATAL_RULE } from './exits';

/** client-go's tools/leaderelection/leaderelection.go. From 1.35 these are structured, and begin with a capital. */
const LEASE_CALL =
  '"?(?:[Ee]rror (?:retrieving (?:resource|lease) lock|initially creating)|Failed to update (?:lock|lease))';
/** The apiserver's answer can quote a call of its own. */
const CALL = String.raw`^(?!.*(?:webhook|an error on the server|trying to reach service)).*?(?:Get|Put|Post|Patch|Delete) \\*"?https://(?<subject>[\w.:[\]-]+)/(?:api|healthz|version)[^\s"]*"?: (?<error>.*)`;

const REFUSALS: Record<string, string> = { Unauthorized: 'unauthorized', 'is forbidden': 'forbidden' };

const marker = { severity: 'marker', checks: [] as string[], isCommon: true } as const;

export const LEADER_ELECTION_RULES = defineRules([
  {
    ...marker,
    code: 'component-start',
    title: 'A new process',
    explanation: 'The controller manager and the scheduler print their version once, as they start.',
    infoStart: /"Starting" version=|"?Starting Kubernetes Scheduler/,
    pattern: /^(?:"Starting" |"?Starting Kubernetes Scheduler.*?|Version: )(?:version[= ]"?)?(?<subject>v1\.[^\s"]+)/,
    samples: [
      'I "Starting" version="v1.33.4"',
      'I "Starting Kubernetes Scheduler" version="v1.33.4"',
      'I Version: v1.22.1',
    ],
  },
  {
    ...marker,
    code: 'component-serving',
    title: 'It listens',
    explanation: 'Its flags and its kubeconfig were accepted.',
    infoStart: /Serving securely on/,
    pattern: /^Serving securely on/,
    samples: ['I Serving securely on 127.0.0.1:10257'],
  },
  {
    ...marker,
    code: 'lease-sought',
    title: 'It waits for its lease',
    explanation: 'Start-up is done. Only the instance that holds the lease does any work.',
    infoStart: /"?[Aa]ttempting to acquire leader lease/,
    pattern: /^"?[Aa]ttempting to acquire leader lease/,
    samples: ['I attempting to acquire leader lease kube-system/kube-scheduler...'],
  },
  {
    ...marker,
    code: 'lease-acquired',
    title: 'It became the leader',
    explanation: 'This instance does the work from here on, for as long as it can renew its lease.',
    infoStart: /"?[Ss]uccessfully acquired lease/,
    pattern: /^"?[Ss]uccessfully acquired lease/,
    samples: ['I successfully acquired lease kube-system/kube-scheduler'],
  },
  {
    ...marker,
    code: 'component-stop',
    title: 'An orderly shutdown',
    explanation: 'It was asked to stop. Without leader election the scheduler says so as an error.',
    infoStart: /"?Requested to terminate/,
    pattern:
      /^"?(?:Requested to terminate|Stopped listening on|leaderelection lost\/stopped|[Ff]ailed to renew lease.*context canceled|(?:command failed" err="|Error: )?finished without leader elect)/,
    samples: ['I "Requested to terminate, exiting"', 'E "command failed" err="finished without leader elect"'],
  },
  {
    ...marker,
    code: 'lease-expired',
    title: 'It could not renew its lease',
    explanation: 'No renewal went through before the deadline, 10 s by default. The process exits next.',
    infoStart: /"?[Ff]ailed to renew lease/,
    pattern: /^"?[Ff]ailed to renew lease(?: |" lock=")(?<subject>[\w/-]+)?/,
    samples: ['I failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition'],
  },
  {
    ...marker,
    code: 'component-exit',
    title: 'It exited on an error',
    explanation: 'The process ends after this line. The apiserver is another process, and goes on.',
    pattern: /^(?:"command failed"|"?[Ll]eader ?election lost|"?[Ee]rror (?:starting|building) controller|panic: ).*/,
    read: FATAL_RULE.read,
    samples: [
      'E "leaderelection lost"',
      'E "command failed" err="stat /etc/kubernetes/scheduler.conf: no such file or directory"',
    ],
  },
  {
    ...marker,
    code: 'apiserver-call-failed',
    title: 'A call to the apiserver failed',
    explanation: "It shows the apiserver from outside, also for a time of which the apiserver's own log says nothing.",
    levels: ['W', 'E'],
    pattern: new RegExp(
      `${CALL}|^${LEASE_CALL}.*?(?<answer>Unauthorized|is forbidden|etcdserver: |[Tt]ime(?:d )?out|deadline)|[Ff]ailed to list .*etcdserver: request timed out`,
    ),
    read: ({ error, answer = '' }) => ({
      detail: error === undefined ? (REFUSALS[answer] ?? 'timeout') : causeOf(error).code,
    }),
    samples: [
      'E error retrieving resource lock kube-system/kube-scheduler: Get "https://10.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler?timeout=5s": dial tcp 10.0.0.1:6443: connect: connection refused',
      'E error retrieving resource lock kube-system/kube-scheduler: Unauthorized',
    ],
  },
]);
