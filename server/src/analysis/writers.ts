// Which streams are the apiserver's, and which belong together. Only the whole log can tell.
import type { LogIndex } from './index/log-index';
import { MAX_STREAMS, type Stream } from './index/streams';

const APISERVER = /kube-apiserver|(?:^|[\s[/_])apiserver/;
const OTHER_COMPONENT =
  /\b(?:etcd|coredns|kubelet|kube-proxy|scheduler|controller-manager|containerd|dockerd|crio|dmesg)\b/;

export interface Writers {
  /** By stream: written by another component, in a bundle or a journal. */
  isForeign: boolean[];
  /** By stream: a number that all streams of one machine or pod share, whatever their pid. */
  hostOf: number[];
  /** By stream: a number that all streams of one process share. */
  processOf: number[];
  /** The apiserver's streams. */
  own: Stream[];
  /** By stream: its name, or empty if the log has only one apiserver. */
  labelOf: string[];
  /** etcd's own lines on slow requests are in the log too. */
  hasSlowEtcd: boolean;
}

export function identifyWriters(index: LogIndex): Writers {
  const streams = index.streams.list;
  const namesApiserver = streams.some((stream) => stream.records > 0 && APISERVER.test(stream.source));
  const isForeign = streams.map(({ source, lastTraceMs }) => {
    if (APISERVER.test(source)) return false;
    // A host can be called etcd-1, so a name only counts against a stream when nothing speaks for it.
    if (!namesApiserver)
      return (
        OTHER_COMPONENT.test(source) &&
        lastTraceMs === -Infinity &&
        streams.some((other) => !OTHER_COMPONENT.test(other.source) && other.records > 0)
      );
    return source.startsWith('[') || OTHER_COMPONENT.test(source);
  });

  const own = streams.filter((_, id) => !isForeign[id]);
  const active = own.filter((stream) => stream.records > 0);
  const sources = new Set(active.map((stream) => stream.source));
  const records = active.reduce((sum, stream) => sum + stream.records, 0);
  // Nearly as many names as records: the prefix holds something that changes with every line, and names nobody.
  const namesNobody = streams.length >= MAX_STREAMS || (sources.size > 3 && sources.size > records / 2);
  const hostOf = numberBy(streams, (stream) => (namesNobody ? '' : stream.source));
  const processOf = numberBy(streams, (stream) => `${namesNobody ? '' : stream.source} ${stream.pid}`);
  const labelOf = streams.map((stream) => (namesNobody || sources.size < 2 ? '' : shortName(stream.source)));
  return { isForeign, hostOf, processOf, own, labelOf, hasSlowEtcd: streams.some((stream) => stream.isSlowEtcd) };
}

/** Whether what was worked out with `before` still stands. New streams do no harm, unless they show the old ones in another light. */
export function agreeOnKnownStreams(before: Writers, now: Writers): boolean {
  const agreeOn = (aspect: 'isForeign' | 'hostOf' | 'processOf'): boolean =>
    before[aspect].every((value, stream) => value === (now[aspect][stream] ?? value));
  return before.hasSlowEtcd === now.hasSlowEtcd && agreeOn('isForeign') && agreeOn('hostOf') && agreeOn('processOf');
}

function numberBy(streams: Stream[], keyOf: (stream: Stream) => string): number[] {
  const numbers = new Map<string, number>();
  return streams.map((stream, id) => {
    const key = keyOf(stream);
    if (!numbers.has(key)) numbers.set(key, id);
    return numbers.get(key) ?? id;
  });
}

function shortName(source: string): string {
  return /kube-apiserver-[\w.-]+/.exec(source)?.[0] ?? source.replace(/^\[(.*)\]$/, '$1').slice(0, 80);
}
