import { defineComponent } from './component';
import { LEADER_ELECTED } from './leader-elected';

export const CONTROLLER_MANAGER = defineComponent({
  ...LEADER_ELECTED,
  title: 'the controller manager',
  paths: {
    pod: /^(?:kube-system|openshift-kube-controller-manager)\/kube-controller-manager-(?!operator|guard)(.+)/,
    container: /^kube-controller-manager$/,
    file: /kube-controller-manager(?!-operator)|^controller-manager/i,
    folder: /^(?:kube-)?controller-manager$/,
  },
  marks: {
    source: /kube-controller-manager(?!-(?:operator|guard|recovery|cert))/,
    message:
      /^.{0,60}(?:lock|lease)[ ."=]+kube-system\/kube-controller-manager\b|^(?:Serving securely|.{0,60}failed to listen) on \S+:10257\b/,
    frame: /^\s+kube-controller-manager \[flags\]|\/cmd\/kube-controller-manager\//,
    caller:
      /(?:^|[\s/])(?:controllermanager|replica_set|garbagecollector|graph_builder|(?:deployment|job|node_lifecycle|resource_quota|namespace|endpoints|endpointslice|daemon|pv|attach_detach)_controller|range_allocator|stateful_set|horizontal|cronjob_controllerv2|taint_manager)\.go:|^kube-controller-manager$/,
  },
});
