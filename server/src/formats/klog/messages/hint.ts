// Whose a record is. Other programs print klog too, and it parses just as well.
import type { LogRecord } from '../../../model/record';
import { isApiserverMessage, isApiserverTrace } from '../../../protocol/recognize';

/** Source files of the kubelet, kube-proxy, the controller manager, the scheduler, kubectl, kubeadm and minikube. */
const OTHER_CALLER = new RegExp(
  `(?:^|[\\s/])(?:${[
    'kubelet\\w*|kuberuntime_\\w+|pod_workers|reconciler_common|operation_generator|remote_runtime|eviction_manager|prober|status_manager|topology_manager|cpu_manager|pod_startup_latency_tracker|scope',
    'proxier|server_others|server_linux|conntrack|network_policy_controller',
    'controllermanager|replica_set|garbagecollector|graph_builder|(?:deployment|job|node_lifecycle|resource_quota|namespace|endpoints|endpointslice|daemon|pv|attach_detach)_controller|range_allocator|stateful_set|horizontal|cronjob_controllerv2|taint_manager',
    'schedule_one|scheduler|scheduling_queue',
    'memcache|round_trippers|ssh_runner|out|kubeadm|scraper',
  ].join('|')})\\.go:`,
);
const OTHER_MESSAGE =
  /^"?(?:Starting (?:Kubernetes Scheduler|kube-controller-manager)|Kubelet version|Using \w+ Proxier|Serving securely on \S+:1025[789]\b|No authentication-kubeconfig provided|error retrieving resource lock|attempting to acquire leader lease +kube-system\/kube-)/;
/** As a journal or a pod's name gives them. */
const OTHER_SOURCE = /\b(?:kubelet|kube-proxy|kube-scheduler|kube-controller-manager)\b/;
/** Source files of the apiserver, and of the libraries that an aggregated API server shares with it. */
const OWN_CALLER =
  /(?:^|[\s/])(?:status|writers|wrap|timeout|finisher|dispatcher|cacher|watcher|oidc|httplog|hooks|handler_proxy|upgradeaware|repair\w*|storage_\w+|\w*available_controller|customresource_\w+|apf_\w+|genericapiserver|instance|master|transformer|compact|cidrallocator|ipallocator|lease)\.go:/;

/** Stands for the caller of a line in which k3s, or the like, says why it ends for a reason of its own. */
export const SUPERVISOR = 'supervisor';

export function callerOf(record: LogRecord): string {
  return record.caller ?? record.text.slice(0, record.messageStart);
}

export function isOtherComponents(record: LogRecord): boolean {
  return record.caller === SUPERVISOR || OTHER_CALLER.test(callerOf(record));
}

/** `sure` if only an apiserver prints it. Undefined if its words and its caller could be anyone's. */
export function hintsOf(record: LogRecord): 'sure' | 'likely' | 'other' | undefined {
  const message = record.text.slice(record.messageStart, record.messageStart + 3000);
  if (isApiserverMessage(message) || (/^Version: v1\./.test(message) && /server\.go:1\d\d\b/.test(callerOf(record))))
    return 'sure';
  if (isOtherComponents(record) || OTHER_MESSAGE.test(message) || OTHER_SOURCE.test(record.source)) return 'other';
  return OWN_CALLER.test(callerOf(record)) ? 'likely' : undefined;
}

export function isOwnTrace(name: string): boolean {
  return isApiserverTrace(name);
}
