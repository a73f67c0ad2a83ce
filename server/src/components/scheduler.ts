import { defineComponent } from './component';
import { LEADER_ELECTED } from './leader-elected';

export const SCHEDULER = defineComponent({
  ...LEADER_ELECTED,
  title: 'the scheduler',
  paths: {
    pod: /^(?:kube-system\/|openshift-kube-scheduler\/openshift-)kube-scheduler-(?!operator|guard)(.+)/,
    container: /^kube-scheduler$/,
    file: /kube-scheduler(?!-operator)|^scheduler/i,
    folder: /^kube-scheduler$/,
  },
  marks: {
    source: /kube-scheduler(?!-(?:operator|guard|recovery|cert))/,
    message:
      /^.{0,60}(?:lock|lease)[ ."=]+[\w-]+\/kube-scheduler\b|^(?:Serving securely|.{0,60}failed to listen) on \S+:10259\b|^"?Starting Kubernetes Scheduler/,
    frame: /^\s+kube-scheduler \[flags\]|\/cmd\/kube-scheduler\//,
    caller: /(?:^|[\s/])(?:schedule_one|scheduler|scheduling_queue)\.go:|^kube-scheduler$/,
  },
});
