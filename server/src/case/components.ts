// Which component each writer of a case is, and which writers share a machine or a process.
import { sumOf } from '../common/rows';
import { type ComponentName, COMPONENTS } from '../components/components';
import { formatOf, identifyWriters } from '../components/recognize';
import type { IndexedFile } from '../index/files';
import type { LogIndex } from '../index/log-index';
import { MAX_WRITERS, type Writer } from '../index/writers';

const POD = /kube-apiserver-(\w[\w.-]*)/;

export interface Components {
  /** By writer. Undefined for a program whose log is not read, such as the kubelet in a journal. */
  componentOf: (ComponentName | undefined)[];
  /** By writer: it is not the apiserver. */
  isForeign: boolean[];
  /** By writer: a number that all writers of one component on one machine share, whatever their pid. */
  hostOf: number[];
  /** By writer: a number that all writers of one process share. */
  processOf: number[];
  /** By writer: its name, or empty if the case has its component only once. */
  labelOf: string[];
  /** By log: the machine that wrote it, as far as a folder, a prefix or a name tells. */
  nodeOfLog: (string | null)[];
  /** Without a name, those of every component. */
  writersOf(name?: ComponentName): Writer[];
}

export function componentsOf({ writers: { list: writers }, files }: LogIndex): Components {
  const logs = Array.from({ length: files[files.length - 1].log + 1 }, (): Writer[] => []);
  for (const writer of writers) logs[writer.log].push(writer);
  const componentOf = logs.flatMap(identifyWriters);
  const active = new Set(writers.filter(({ records }, id) => records > 0 && componentOf[id]));
  const klogWriters = logs.map((all) => all.filter((writer) => active.has(writer) && writer.syntax === 'klog'));
  const namesNobody = klogWriters.map((own, log) => logs[log].length >= MAX_WRITERS || hasVaryingPrefix(own));
  const nameOf = ({ log, syntax, component, source }: Writer): string =>
    syntax === 'klog' && namesNobody[log] ? '' : COMPONENTS[component].hostOf(source);
  const hostKeyOf = (writer: Writer): string => `${writer.log} ${writer.component} ${nameOf(writer)}`;
  // A log needs a name only among those of its own format: an apiserver's log and its audit log are not two servers.
  const logNames = new Map<string, string>();
  const namesSeveral = new Set<string>();
  for (const format of new Set([...active].map(formatOf))) {
    const peers = [...active].filter((writer) => formatOf(writer) === format);
    const logIds = [...new Set(peers.map(({ log }) => log))];
    const names = namesOfLogs(logIds.flatMap((log) => files.findLast((file) => file.log === log) ?? []));
    for (const [at, log] of logIds.entries()) {
      if (logIds.length > 1) logNames.set(`${log} ${format}`, names[at]);
      if (new Set(peers.filter((writer) => writer.log === log).map(nameOf)).size > 1)
        namesSeveral.add(`${log} ${format}`);
    }
  }
  const labelOf = (writer: Writer): string => {
    const key = `${writer.log} ${formatOf(writer)}`;
    return namesSeveral.has(key) ? shortName(nameOf(writer)) : (logNames.get(key) ?? '');
  };
  return {
    componentOf,
    isForeign: componentOf.map((name) => name !== 'apiserver'),
    hostOf: numberBy(writers, hostKeyOf),
    processOf: numberBy(writers, (writer) => `${hostKeyOf(writer)} ${writer.pid}`),
    labelOf: writers.map(labelOf),
    nodeOfLog: logs.map((all, log) => {
      const first = all.find((writer) => active.has(writer));
      const sources = new Set(klogWriters[log].flatMap((one) => (one.component === 'apiserver' ? one.source : [])));
      const pod = sources.size === 1 ? POD.exec([...sources][0])?.[1] : undefined;
      const node = files.find((file) => file.log === log)?.node ?? pod;
      return node ?? logNames.get(`${log} ${first && formatOf(first)}`) ?? null;
    }),
    writersOf: (name) => writers.filter((_, id) => componentOf[id] && (!name || componentOf[id] === name)),
  };
}

/** The prefix holds something that changes with every line, and so names nobody. */
function hasVaryingPrefix(writers: Writer[]): boolean {
  const sources = new Set(writers.map(({ source }) => source)).size;
  return sources > 3 && sources > sumOf(writers, ({ records }) => records) / 2;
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

function shortName(source: string): string {
  return POD.exec(source)?.[0] ?? source.replace(/^\[(.*)\]$/, '$1').slice(0, 80);
}
