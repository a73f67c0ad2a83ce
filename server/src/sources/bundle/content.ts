// What a file is, by its first text. The parser decides, so whatever wrapper it reads is found in a bundle too.
import { isControlPlaneLog } from '../../components/claim';
import { COMPONENTS, type LogFormat } from '../../components/components';
import { formatOf, formatsOf, judgeOrigin } from '../../components/recognize';
import type { Writer } from '../../index/writers';
import { LogFeed } from '../feed';

/** `klog` could be any component's. A file that holds an apiserver's log beside others is `apiserver`. */
export type Content = LogFormat | 'klog' | 'other';

/** A saved report quotes the log. */
const REPORT = /^\{"schemaVersion":|^Verdict\r?\n {2}- /m;

/** The log of any component but the apiserver has one of these early on. */
const HINT =
  /audit|etcd|raft|wal\b|mvcc|k8s_cluster|kube-(?:controller-manager|scheduler)|controllermanager\.go|k3s|rke2/i;

/** For a file whose name says nothing. It spares most of them the parser, which takes milliseconds to set up. */
export function mayBeOfControlPlane(head: string): boolean {
  return HINT.test(head) || isControlPlaneLog(head);
}

export function contentOf(head: string, path: string): Content {
  if (REPORT.test(head.slice(0, 2000))) return 'other';
  const writers = writersOf(head, path);
  const formats = formatsOf(writers);
  const other = formats.find((format) => format !== 'apiserver');
  // k3s starts its apiserver only after many lines of its own and of etcd's.
  if (formats.includes('supervisor') && COMPONENTS.apiserver.signature?.test(head)) return 'apiserver';
  if (!formats.includes('apiserver')) return other ?? 'other';
  const isSure = writers.some((writer) => writer.isSure && formatOf(writer) === 'apiserver');
  return isSure || isControlPlaneLog(head) ? 'apiserver' : (other ?? 'klog');
}

/** Whether it is a log that adds to an apiserver's, such as its audit log or etcd's. */
export function isCompanionLog(head: string, path: string): boolean {
  return !['apiserver', 'klog', 'other'].includes(contentOf(head, path));
}

/** Whether klog text is more likely another program's than an apiserver's. */
export function isOfOtherComponent(head: string): boolean {
  return judgeOrigin(writersOf(head)) === 'other';
}

function writersOf(head: string, path = ''): Writer[] {
  const feed = new LogFeed({ forEditor: false });
  feed.beginFile({ path });
  feed.push(head);
  return feed.endForNow().writers.list;
}
