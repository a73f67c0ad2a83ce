// Which writers are the apiserver's, and which belong together. Only the whole log can tell.
import { sumOf } from '../common/rows';
import type { IndexedFile } from '../index/files';
import type { LogIndex } from '../index/log-index';
import { MAX_WRITERS, type Writer } from '../index/writers';
import type { LogFormat } from '../model/record';

const APISERVER = /kube-apiserver|(?:^|[\s[/_])apiserver/;
const POD = /kube-apiserver-(\w[\w.-]*)/;
const OTHER_COMPONENT =
  /\b(?:etcd|coredns|kubelet|kube-proxy|scheduler|controller-manager|containerd|dockerd|crio|dmesg)\b/;

/** As `cluster-info dump`, `kubectl logs --prefix` and stern name a container of the apiserver's pod. */
const CONTAINER = /\[([\w-]+) of pod \S*kube-apiserver-|kube-apiserver-[\w.-]+[/ ]([\w-]+)$/;
const APISERVER_CONTAINER = /^(?:kube-)?apiserver$/;
const ETCD_RECORDS_A_STRAY = 20;

export interface Components {
  /** By writer: written by another component than the apiserver, be it etcd or one in a bundle or a journal. */
  isForeign: boolean[];
  /** By writer: a number that all writers of one machine or pod share, whatever their pid. */
  hostOf: number[];
  /** By writer: a number that all writers of one process share. */
  processOf: number[];
  /** The apiserver's writers. */
  own: Writer[];
  /** The writers of etcd's own log. */
  etcd: Writer[];
  /** By writer: its name, or empty if the case has only one apiserver, or only one etcd. */
  labelOf: string[];
  /** By log: the machine that wrote it, as far as a folder, a prefix or a name tells. */
  nodeOfLog: (string | null)[];
  /** etcd's own lines on slow requests are in the log too. */
  hasSlowEtcd: boolean;
}

export function componentsOf({ writers: { list: writers }, files, componentHints }: LogIndex): Components {
  const sure = new Set(writers.filter((_, id) => componentHints[id]?.isSure));
  const logs = Array.from({ length: files[files.length - 1].log + 1 }, (_, log) =>
    describeLog(
      writers.filter((writer) => writer.log === log),
      sure,
    ),
  );
  const isForeign = writers.map((writer) => logs[writer.log].isForeign(writer));
  const active = writers.filter((writer, id) => writer.records > 0 && (writer.format === 'etcd' || !isForeign[id]));
  const nameOf = ({ log, format, source }: Writer): string => {
    if (format === 'apiserver') return logs[log].namesNobody ? '' : source;
    return format === 'etcd' ? memberOf(source) : auditedServerOf(source);
  };
  const hostKeyOf = (writer: Writer): string => `${writer.log} ${writer.format === 'etcd'} ${nameOf(writer)}`;
  // A log is told only from the others of its format: an apiserver's log and its audit log are not two servers.
  const logNames = new Map<string, string>();
  const namesSeveral = new Set<string>();
  for (const format of new Set(active.map((writer) => writer.format))) {
    const peers = active.filter((writer) => writer.format === format);
    const logIds = [...new Set(peers.map(({ log }) => log))];
    const names = namesOfLogs(logIds.flatMap((log) => files.findLast((file) => file.log === log) ?? []));
    for (const [at, log] of logIds.entries()) {
      if (logIds.length > 1) logNames.set(`${log} ${format}`, names[at]);
      if (new Set(peers.filter((writer) => writer.log === log).map(nameOf)).size > 1)
        namesSeveral.add(`${log} ${format}`);
    }
  }
  const labelOf = (writer: Writer): string => {
    const key = `${writer.log} ${writer.format}`;
    return namesSeveral.has(key) ? shortName(nameOf(writer)) : (logNames.get(key) ?? '');
  };
  return {
    isForeign,
    hostOf: numberBy(writers, hostKeyOf),
    processOf: numberBy(writers, (writer) => `${hostKeyOf(writer)} ${writer.pid}`),
    own: writers.filter((_, id) => !isForeign[id]),
    etcd: writers.filter(({ format }) => format === 'etcd'),
    labelOf: writers.map(labelOf),
    nodeOfLog: logs.map(({ onlySource }, log) => {
      const format = active.find((writer) => writer.log === log)?.format;
      const node = files.find((file) => file.log === log)?.node ?? POD.exec(onlySource)?.[1];
      return node ?? logNames.get(`${log} ${format}`) ?? null;
    }),
    hasSlowEtcd: writers.some((writer) => writer.isSlowEtcd),
  };
}

/** Of one log, without the lines that only look like the apiserver's. */
export function formatsOf({ writers: { list: writers }, componentHints }: LogIndex): LogFormat[] {
  const log = describeLog(writers, new Set(writers.filter((_, id) => componentHints[id]?.isSure)));
  const active = writers.filter(
    (writer) => writer.records > 0 && (writer.format !== 'apiserver' || !log.isForeign(writer)),
  );
  return [...new Set(active.map(({ format }) => format))];
}

interface LogWriters {
  isForeign(writer: Writer): boolean;
  /** The prefix holds something that changes with every line. */
  namesNobody: boolean;
  onlySource: string;
}

/** `sure` are the writers that printed something that only an apiserver does. */
function describeLog(all: Writer[], sure: Set<Writer>): LogWriters {
  const writers = all.filter(({ format }) => format === 'apiserver');
  const etcdRecords = sumOf(all, ({ format, records }) => (format === 'etcd' ? records : 0));
  const namesApiserver = writers.some((writer) => writer.records > 0 && APISERVER.test(writer.source));
  const hasOwnContainer = writers.some(({ source }) => APISERVER_CONTAINER.test(containerOf(source) ?? ''));
  const hasOwnSection = writers.some(
    ({ source, records }) => records > 0 && source.startsWith('[') && APISERVER.test(source),
  );
  const hasUnnamed = writers.some((writer) => writer.records > 0 && !OTHER_COMPONENT.test(writer.source));
  const isForeign = (writer: Writer): boolean => {
    const { format, source, pid, records, lastTraceMs } = writer;
    if (format !== 'apiserver') return format === 'etcd';
    // etcd holds a client too, and its container can run etcdctl. Their lines are just like the apiserver's client's.
    if (pid === 0 && records > 0 && lastTraceMs === -Infinity && records * ETCD_RECORDS_A_STRAY < etcdRecords)
      return true;
    if (hasOwnContainer && !APISERVER_CONTAINER.test(containerOf(source) ?? 'apiserver')) return true;
    if (APISERVER.test(source)) return false;
    // A host can be called etcd-1, so a name only counts against a writer when nothing speaks for it.
    if (!namesApiserver) return OTHER_COMPONENT.test(source) && lastTraceMs === -Infinity && hasUnnamed;
    // What stands outside the sections of `minikube logs` is minikube's own.
    if (source === '' && hasOwnSection) return !sure.has(writer);
    return source.startsWith('[') || OTHER_COMPONENT.test(source);
  };
  const active = writers.filter((writer) => writer.records > 0 && !isForeign(writer));
  const sources = new Set(active.map((writer) => writer.source));
  const records = active.reduce((sum, writer) => sum + writer.records, 0);
  const namesNobody = writers.length >= MAX_WRITERS || (sources.size > 3 && sources.size > records / 2);
  const onlySource = sources.size === 1 ? active[0].source : '';
  return { isForeign, namesNobody, onlySource };
}

/** Given each log's newest file: its node, or else the least of that path that tells it from the others. */
function namesOfLogs(newest: readonly IndexedFile[]): string[] {
  const areDistinct = (names: (string | undefined)[]): names is string[] =>
    names.every(Boolean) && new Set(names).size === names.length;
  const [fileNames, folders] = [-1, -2].map((at) => newest.map(({ path }) => path.split(/[\\/]/).at(at)));
  const names = [newest.map(({ node }) => node), fileNames, folders].find(areDistinct);
  return newest.map(({ node, path }, at) => (names ?? [])[at] ?? node ?? path);
}

function numberBy(writers: Writer[], keyOf: (writer: Writer) => string): number[] {
  const numbers = new Map<string, number>();
  return writers.map((writer, id) => {
    const key = keyOf(writer);
    if (!numbers.has(key)) numbers.set(key, id);
    return numbers.get(key) ?? id;
  });
}

function containerOf(source: string): string | undefined {
  return CONTAINER.exec(source)?.slice(1).join('');
}

/** AKS adds a category to the pod's name, and EKS has a stream of its own beside the apiserver's. */
function auditedServerOf(source: string): string {
  return source.replace(/ ?\bkube-audit(?:-admin)?\b/, '').replace('kube-apiserver-audit-', 'kube-apiserver-');
}

/** Sections of `minikube logs` are one member's containers, which differ only in their IDs. */
function memberOf(source: string): string {
  return (
    /\betcd-(\w[\w.-]*)/.exec(source)?.[1] ??
    source
      .replace(/\[?\betcd(?: \[\w+\])?\]?/g, '')
      .trim()
      .slice(0, 80)
  );
}

function shortName(source: string): string {
  return POD.exec(source)?.[0] ?? source.replace(/^\[(.*)\]$/, '$1').slice(0, 80);
}
