// What a file is, by its first text. The parser decides, so whatever wrapper it reads is found in a bundle too.
import { formatsOf } from '../../case/components';
import type { LogFormat } from '../../model/record';
import { isApiserverLog } from '../../protocol/recognize';
import { LogFeed } from '../feed';

/** `klog` could be any component's. A file that holds an apiserver's log beside others is `apiserver`. */
export type Content = LogFormat | 'klog' | 'other';

/** A saved report quotes the log. */
const REPORT = /^\{"schemaVersion":|^Verdict\r?\n {2}- /m;

/** Any audit or etcd log has one of these early on. */
const HINT = /audit|etcd|raft|wal\b|mvcc|k8s_cluster/i;

/** For a file whose name says nothing. It spares most of them the parser, which takes milliseconds to set up. */
export function mayBeOfControlPlane(head: string): boolean {
  return HINT.test(head) || isApiserverLog(head);
}

export function contentOf(head: string): Content {
  if (REPORT.test(head.slice(0, 2000))) return 'other';
  const feed = new LogFeed({ forEditor: false });
  feed.push(head);
  const index = feed.endForNow();
  const formats = formatsOf(index);
  const other = formats.find((format) => format !== 'apiserver');
  if (!formats.includes('apiserver')) return other ?? 'other';
  return index.componentHints.some(({ isSure }) => isSure) || isApiserverLog(head) ? 'apiserver' : (other ?? 'klog');
}

/** Whether klog text is more likely another component's than an apiserver's. */
export function isOfOtherComponent(head: string): boolean {
  const feed = new LogFeed({ forEditor: false });
  feed.push(head);
  return feed.endForNow().componentHints.reduce((sum, { other, likely }) => sum + other - likely, 0) > 0;
}
