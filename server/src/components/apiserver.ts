import { describeMatch, MAX_MATCHED_CHARS, type RuleMatch } from '../common/rule-match';
import { AUTHENTICATION_RULES } from '../formats/klog/messages/authentication';
import { BACKEND_RULES } from '../formats/klog/messages/backends';
import { CACHE_RULES } from '../formats/klog/messages/caches';
import { CONTROLLER_RULES } from '../formats/klog/messages/controllers';
import { ENCRYPTION_RULES } from '../formats/klog/messages/encryption';
import { FATAL_RULE, NEIGHBOUR_FATAL_RULE, neighbourOf } from '../formats/klog/messages/exits';
import { HARMLESS_RULES } from '../formats/klog/messages/harmless';
import { LEFTOVER_RULES } from '../formats/klog/messages/leftovers';
import { MARKER_RULES } from '../formats/klog/messages/markers';
import { callerOf, plainMessageOf } from '../formats/klog/messages/message';
import { REMARK_RULES } from '../formats/klog/messages/remarks';
import { REQUEST_RULES } from '../formats/klog/messages/requests';
import { SERVER_RULES, UNKNOWN_RULE } from '../formats/klog/messages/server';
import { STORAGE_RULES } from '../formats/klog/messages/storage';
import type { LogRecord } from '../model/record';
import { defineComponent } from './component';
import { matcherOf } from './match';

/** A quote, however a wrapper has escaped it. */
const QUOTE = String.raw`(?:\\*"){1,2}`;

const CONTROLLERS = [
  '(?:APIServiceRegistration|AvailableCondition|Discovery|Establishing|NamingCondition)Controller',
  '(?:NonStructuralSchema|KubernetesAPIApprovalPolicyConformant)ConditionController',
  '(?:autoregister|crd-autoregister|(?:Local|Remote)Availability|OpenAPI(?: V3)?) controller',
  'OpenAPI (?:V3 )?AggregationController',
  'CRDFinalizer|cluster_authentication_trust_controller|kubernetes service endpoint reconciler',
].join('|');

/** Messages that no other component prints. Controllers only quote them, further into a line. */
const MESSAGES = [
  'Failed calling webhook, failing ',
  `(?:Unhandled Error${QUOTE}(?: err=|,"err":)${QUOTE})?failed calling (?:admission )?webhook `,
  'rejected by webhook ',
  'Context canceled when calling webhook',
  'quota admission added evaluator',
  'Adding GroupVersion ',
  'Skipping API \\S+ because',
  'external host was not specified',
  'Loaded \\d+ \\w+ admission controller',
  'allocated clusterIPs',
  'all system priority classes are created',
  'oidc authenticator: ',
  'Resetting endpoints for master service',
  'OpenAPI AggregationController',
  'Terminating all watchers from cacher',
  'cacher \\(',
  'watch chan error',
  'Update CurrentCL',
  'apiserver (?:exited|panic): ',
  // Every component serves securely, each on a port of its own.
  'Serving securely on \\S+:6443\\b',
  `(?:Starting|Shutting down) (?:${CONTROLLERS})`,
  `HTTP${QUOTE}.{0,2000}?apf_pl`,
  `(?:Unhandled Error${QUOTE}(?: err=|,"err":)${QUOTE})?(?:apiserver (?:received an error|was unable|panic)|loading OpenAPI spec|[Pp]ost-timeout activity|[Tt]imeout or abort while)`,
  '\\[core\\] .{0,200}createTransport failed to connect to[^]{0,40}:2379',
];
const TRACE_WORDS = [
  'Get|List|Create|Update|Patch|Delete|GuaranteedUpdate|SerializeObject|cacher|WatchList|WatchServer|Call \\w+ webhook',
  'Txn call|Transaction committed|About to |Object stored in|Write to database|Writing http response',
].join('|');

/** An error that can quote another comes before it, and a cause before its echo. */
const RULES = [
  ...MARKER_RULES,
  NEIGHBOUR_FATAL_RULE,
  FATAL_RULE,
  ...REQUEST_RULES,
  ...HARMLESS_RULES,
  ...SERVER_RULES,
  ...AUTHENTICATION_RULES,
  ...BACKEND_RULES,
  ...ENCRYPTION_RULES,
  ...STORAGE_RULES,
  ...CACHE_RULES,
  ...CONTROLLER_RULES,
  ...REMARK_RULES,
  ...LEFTOVER_RULES,
  UNKNOWN_RULE,
];
const matchRule = matcherOf(RULES);

export const APISERVER = defineComponent({
  title: 'the apiserver',
  syntaxes: ['klog', 'audit'],
  paths: {
    pod: /^(?:kube-system|openshift-kube-apiserver)\/kube-apiserver-(?!operator|guard)(.+)/,
    container: /^kube-apiserver$/,
    file: /apiserver|kubelite|(?:^|[/_.-])k3s(?!-agent)[^/]*$|k0scontroller/i,
    folder: /^(?:kube-apiserver|apiserver$)/,
  },
  marks: {
    source: /kube-apiserver|(?:^|[\s[/_])apiserver/,
    message: new RegExp(`^"?(?:${MESSAGES.join('|')})`),
    trace: new RegExp(`^(?:${TRACE_WORDS})`),
    frame:
      /^k8s\.io\/kubernetes\/(?:cmd\/kube-apiserver|pkg\/(?:registry|controlplane|kubeapiserver)|plugin\/pkg\/(?:admission|auth))\b/,
    // An aggregated API server shares most of these.
    caller:
      /(?:^|[\s/])(?:status|writers|wrap|timeout|finisher|dispatcher|cacher|watcher|oidc|httplog|hooks|handler_proxy|upgradeaware|repair\w*|storage_\w+|\w*available_controller|customresource_\w+|apf_\w+|genericapiserver|instance|master|transformer|compact|cidrallocator|ipallocator|lease)\.go:|^kube-apiserver$/,
  },
  signature: new RegExp(
    [
      String.raw`(?:\.go:\d+\] |(?:msg|message)${QUOTE}: ?${QUOTE})(?:${QUOTE})?(?:${MESSAGES.join('|')})`,
      String.raw`Trace\[\d+\]:\s+(?:\[|---|\[\S+\] \[\S+\] )?(?:${QUOTE})?(?:${TRACE_WORDS})`,
      String.raw`Failed calling webhook, failing (?:open|closed) \S+ failed calling`,
      String.raw`msg=${QUOTE}(?:Starting k3s v1\.|apiserver exited)`,
      // Old kubelets print their version from a server.go too, but several hundred lines down.
      String.raw`server\.go:1\d\d\] Version: v1\.`,
      String.raw`authentication\.go:\d+\] (?:${QUOTE})?Unable to authenticate`,
    ].join('|'),
  ),
  rules: RULES,
  match,
  runMarks: {
    'process-start': 'start',
    'process-serving': 'serving',
    'process-ready': 'ready',
    shutdown: 'signal',
    fatal: 'exit',
    'component-fatal': 'exit',
  },
  // For its audit events, AKS adds a category to the pod's name, and EKS has a stream of its own.
  hostOf: (source) =>
    source.replace(/ ?\bkube-audit(?:-admin)?\b/, '').replace('kube-apiserver-audit-', 'kube-apiserver-'),
});

function match(record: LogRecord, isOfNeighbour: (record: LogRecord) => boolean): RuleMatch | undefined {
  const message = plainMessageOf(record).slice(0, MAX_MATCHED_CHARS);
  const found = record.level === 'F' ? undefined : matchRule(record, message);
  if (record.level === 'F' || found?.rule === FATAL_RULE || found?.rule === NEIGHBOUR_FATAL_RULE)
    return describeExit(record, message, isOfNeighbour(record));
  return found;
}

/** Last words are the exit, whatever error they quote. */
function describeExit(record: LogRecord, message: string, isOfNeighbour: boolean): RuleMatch {
  const firstLine = /.{0,200}/.exec(message) as RegExpExecArray;
  if (!isOfNeighbour && !NEIGHBOUR_FATAL_RULE.pattern.test(message))
    return describeMatch(FATAL_RULE, FATAL_RULE.pattern.exec(message) ?? firstLine, message);
  return {
    ...describeMatch(NEIGHBOUR_FATAL_RULE, firstLine, message),
    subject: neighbourOf(callerOf(record) + message),
  };
}
