// Programs whose logs are not read. They print klog too, and it parses just as well.

/** Source files of the kubelet, kube-proxy, kubectl, kubeadm and minikube. */
export const OTHER_CALLER = new RegExp(
  `(?:^|[\\s/])(?:${[
    'kubelet\\w*|kuberuntime_\\w+|pod_workers|reconciler_common|operation_generator|remote_runtime|eviction_manager|prober|status_manager|topology_manager|cpu_manager|pod_startup_latency_tracker|scope',
    'nestedpendingoperations|secret|configmap|projected|\\w+_stats_provider|summary_sys_containers|nodelease|probe|container_(?:log_)?manager\\w*|image_gc_manager|pod_container_deletor|remote_image|desired_state_of_world_populator|csi_(?:plugin|attacher|mounter)|driver-call|dns',
    'proxier|server_others|server_linux|conntrack|network_policy_controller',
    'memcache|round_trippers|ssh_runner|out|kubeadm|scraper',
  ].join('|')})\\.go:`,
);
export const OTHER_MESSAGE =
  /^"?(?:Kubelet version|Using \w+ Proxier|Serving securely on \S+:10258\b|No authentication-kubeconfig provided|error retrieving resource lock|Generated self-signed cert in-memory|command failed" err="unable to load configmap based)/;
/** As a journal, a pod or a section of a bundle is named. */
export const OTHER_SOURCE =
  /\b(?:coredns|kubelet|kube-proxy|scheduler|controller-manager|containerd|dockerd|crio|dmesg)\b/;
export const OTHER_FILE = /kubelet|kube-proxy|scheduler|controller|containerd|crio|coredns|dmesg|k3s-agent/i;
/** The paths of servers that write klog, traces or audit events just as the apiserver does. */
export const OTHER_SERVER =
  /(?:openshift|oauth|calico|tigera|metrics|aggregated|extension)-(?:api)?server|oauth-openshift|(?:apiserver|etcd)-(?:operator|guard)|audit_logs\/(?!kube-apiserver\/)/i;
