// Whether raw text is a log of ours. The editor asks this of every file that is opened, so no parser is run.
import { COMPONENTS } from './components';

/** How much of a file is searched. In a bundle, the apiserver's part can begin megabytes in. */
export const RECOGNIZE_CHARS = 16 * 1024 * 1024;

const SIGNATURES = Object.values(COMPONENTS).flatMap(({ signature }) => signature?.source ?? []);
const SIGNATURE = new RegExp(SIGNATURES.join('|'));
/** etcdctl prints these too, but never beside a klog header. */
const ETCD_CLIENT = /retrying of unary invoker failed/;
const KLOG_HEADER = /[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ \w+\.go:|"v":\d/;
const TRACE_LINE = /Trace\[\d+\]:\s+(?:---|\[)/;
const OTHER_COMPONENT =
  /Reflector|DeltaFIFO|Objects listed|\b(?:kubelet\w*|pod_workers|reconciler\w*|replica_set|garbagecollector|controllermanager|leaderelection|schedule_one|scheduler|proxier)\.go:/;

/** The strict test, for claiming a file that nobody asked about: it holds something that only a component writes. */
export function isControlPlaneLog(text: string): boolean {
  const head = text.slice(0, RECOGNIZE_CHARS);
  if (SIGNATURE.test(head)) return true;
  // What `grep END` leaves of a trace could be anyone's, but if nothing points elsewhere it is the apiserver's.
  return (TRACE_LINE.test(head) || (ETCD_CLIENT.test(head) && KLOG_HEADER.test(head))) && !OTHER_COMPONENT.test(head);
}
