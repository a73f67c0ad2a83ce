// Whether raw text is a log of ours. The editor asks this of every file that is opened, so no parser is run.
import { COMPONENTS } from './components';
import { meaningOfPath } from './paths';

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

/** All that a start prints when its command line is wrong. The usage text can come first. */
const MAX_USAGE_CHARS = 256 * 1024;
const LAST_WORDS = /(?:^|[\s"])Error: \S|\] "command failed" err=/;
/** Flags that no program but the apiserver had, and the error that the kubelet and kube-proxy word differently. */
const OWN_LAST_WORDS = new RegExp(
  String.raw`^.{0,200}?(?:${[
    String.raw`Error: unknown flag: --(?:insecure-(?:port|bind-address)|kubelet-https|enable-swagger-ui|service-account-[a-z-]+|basic-auth-file|admission-control|target-ram-mb|(?:audit|oidc|etcd|experimental-encryption)-[a-z-]+)\s*$`,
    String.raw`Error: invalid argument "[^"]*" for "--feature-gates" flag: unrecognized`,
    String.raw`run\.go:\d+\] "command failed" err="\[?unrecognized feature gate`,
  ].join('|')})`,
  'm',
);
const OWN_USAGE = /\skube-apiserver \[flags\]/;

/** The strict test, for claiming a file that nobody asked about: it holds something that only a component writes. */
export function isControlPlaneLog(text: string, path = ''): boolean {
  const head = text.slice(0, RECOGNIZE_CHARS);
  if (SIGNATURE.test(head) || isFailedStart(head.slice(0, MAX_USAGE_CHARS), path)) return true;
  // What `grep END` leaves of a trace could be anyone's, but if nothing points elsewhere it is the apiserver's.
  return (TRACE_LINE.test(head) || (ETCD_CLIENT.test(head) && KLOG_HEADER.test(head))) && !OTHER_COMPONENT.test(head);
}

/** Any Go program could have printed such an error, so the path or the words must point to the apiserver. */
function isFailedStart(head: string, path: string): boolean {
  if (!LAST_WORDS.test(head)) return false;
  const meaning = meaningOfPath(path.replaceAll('\\', '/'));
  if (meaning.kind !== 'unknown' && (meaning.kind !== 'expected' || meaning.format !== 'apiserver')) return false;
  const [firstLine] = head.trimStart().slice(0, 2000).split('\n');
  return OWN_USAGE.test(head) || (meaning.kind === 'expected' ? LAST_WORDS : OWN_LAST_WORDS).test(firstLine);
}
