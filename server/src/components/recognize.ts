// Which component wrote a record. Its syntax can settle that. For klog it takes the writer's name, its messages and,
// where those leave a doubt, the other writers of the same log.
import { sumOf } from '../common/rows';
import type { RuleMatch } from '../common/rule-match';
import { callerOf } from '../formats/klog/messages/message';
import type { LogRecord, Syntax } from '../model/record';
import type { Trace } from '../model/trace';
import { COMPONENT_NAMES, type ComponentName, COMPONENTS, type LogFormat } from './components';
import { OTHER_CALLER, OTHER_MESSAGE, OTHER_SOURCE } from './others';

/** As `cluster-info dump`, `kubectl logs --prefix` and stern name a container of a control plane's pod. */
const CONTAINER = /\[([\w-]+) of pod \S*kube-|kube-(?:apiserver|controller-manager|scheduler)-[\w.-]+[/ ]([\w-]+)$/;
/** A section of `minikube logs` or of `cluster-info dump`, where each heading names its program. */
const SECTION_OF_DUMP = /^\[(?:kube-apiserver|container status|Last Start|\S+ \["?[\da-f]{8,}"?\]|\S+ of pod )/;
const APISERVER_CONTAINER = /^(?:kube-)?apiserver$/;
/** These run the apiserver and its neighbours in one process. */
const SHARED_SOURCE = /\b(?:k3s|k0s)$|kubelite/;
/** A few klog records beside this many times more of etcd's are those of its own client, or of etcdctl. */
const ETCD_RECORDS_PER_STRAY = 20;
const MAX_MARK_CHARS = 3000;
/** The components that write klog beside the apiserver. */
const NEIGHBOURS = COMPONENT_NAMES.filter((name) => name !== 'apiserver' && COMPONENTS[name].syntaxes.includes('klog'));

/** What is known of a writer, as far as it tells which program that is. */
export interface Recognition {
  syntax: Syntax;
  source: string;
  pid: number;
  records: number;
  /** Start of its latest trace; -Infinity if it printed none. */
  lastTraceMs: number;
  /** Whose rules its records are read by. `identifyWriters` has the last word on whose they are. */
  component: ComponentName;
  /** Its name, or something that it printed, settles that. The counts stop then. */
  isSure: boolean;
  /** It holds several components, as k3s does, and is read as the apiserver. */
  isShared: boolean;
  /** How many of its records speak for that component, and how many for another program. */
  likely: number;
  unlikely: number;
}

export type Proof = 'sure' | 'likely';

/** What can be told of a writer before its first record. `expected` is what the path of its file suggests. A supervisor
 * whose lines have the same prefix is the same process. */
export function recognizeWriter(
  syntax: Syntax,
  source: string,
  expected?: LogFormat,
  isBesideSupervisor = false,
): Pick<Recognition, 'component' | 'isSure' | 'isShared' | 'likely' | 'unlikely'> {
  const component = COMPONENT_NAMES.find((name) => COMPONENTS[name].syntaxes.includes(syntax)) ?? 'apiserver';
  const blank = { component, isShared: false, likely: 0, unlikely: 0 };
  if (syntax !== 'klog')
    return { ...blank, isSure: syntax !== 'logfmt' || isNamedFor(component, source) || expected === component };
  // RKE2's components are pods, so klog in its own journal is that of its own controllers and clients.
  if (isNamedFor('supervisor', source) && !SHARED_SOURCE.test(source))
    return { ...blank, component: 'supervisor', isSure: true };
  const name = containerOf(source) ?? source;
  const isNamedApart = containerOf(source) !== undefined || isNamedFor('apiserver', name) || OTHER_SOURCE.test(name);
  const neighbour =
    NEIGHBOURS.find((one) => isNamedFor(one, name)) ?? NEIGHBOURS.find((one) => one === expected && !isNamedApart);
  if (neighbour) return { ...blank, component: neighbour, isSure: true };
  return { ...blank, isSure: false, isShared: isBesideSupervisor || SHARED_SOURCE.test(source) };
}

export function formatOf({ syntax, component }: Recognition): LogFormat {
  return syntax === 'audit' ? syntax : component;
}

/** Without `component`, for a record that stands alone, such as the one under the cursor. */
export function matchRecord(
  record: LogRecord,
  component = recognizeWriter(record.syntax ?? 'klog', record.source).component,
  isShared = false,
): RuleMatch | undefined {
  const match = COMPONENTS[component].match(record, hasOtherCaller);
  if (match?.rule.code !== 'unknown-message') return match;
  // In a process that holds several components, the others' errors say nothing of the apiserver's health.
  return (isShared ? !hasCallerOf('apiserver', record) : hasOtherCaller(record)) ? { ...match, detail: 'mild' } : match;
}

export function proofOf(record: LogRecord, { rule, detail }: RuleMatch): Proof | undefined {
  if (rule.code === 'process-start' && /server\.go:1\d\d\b/.test(callerOf(record))) return 'sure';
  // A failed start can be a line or two in all, and is worth reading though any Go program could have printed it.
  return !rule.isCommon || detail === 'command' || detail === 'hook' ? 'likely' : undefined;
}

/** For a writer that is not yet sure. `proofOfApiserver` tries the apiserver's rules on the record. */
export function noteRecord(writer: Recognition, record: LogRecord, proofOfApiserver: () => Proof | undefined): void {
  const message = record.text.slice(record.messageStart, record.messageStart + MAX_MARK_CHARS);
  const isSaidBy = (name: ComponentName): boolean => {
    const { marks } = COMPONENTS[name];
    return Boolean(marks?.message.test(message) || record.continuation?.some(({ text }) => marks?.frame?.test(text)));
  };
  if (writer.syntax !== 'klog') return void (writer.isSure = isSaidBy(writer.component));
  const proof = proofOfApiserver();
  if (proof === 'sure' || isSaidBy('apiserver')) return settle(writer);
  const neighbour = NEIGHBOURS.find((name) => isSaidBy(name) || hasCallerOf(name, record));
  if (writer.component !== 'apiserver') {
    if (neighbour === writer.component) writer.likely++;
    else if (neighbour !== undefined || /\bkubelet\w*\.go:/.test(callerOf(record))) share(writer);
    else if (hasCallerOf('apiserver', record) && ++writer.unlikely > writer.likely) share(writer);
  } else if (neighbour && !writer.isShared && writer.likely === 0 && !isNamedOtherThan(writer.source))
    Object.assign(writer, { component: neighbour, likely: 1, unlikely: 0 });
  // etcdctl's last words. An apiserver has said much more before it prints the same.
  else if (record.text === 'Error: context deadline exceeded' && record.pid === 0) writer.unlikely = Infinity;
  else if (neighbour || hasOtherCaller(record) || OTHER_MESSAGE.test(message) || OTHER_SOURCE.test(record.source))
    writer.unlikely++;
  else if (proof ?? hasCallerOf('apiserver', record)) writer.likely++;
}

export function noteTrace(writer: Recognition, { name }: Trace): void {
  if (name === null) writer.likely++;
  else if (COMPONENTS.apiserver.marks?.trace?.test(name)) settle(writer);
}

function settle(writer: Recognition): void {
  Object.assign(writer, { component: 'apiserver', isSure: true });
}

/** What spoke for one neighbour speaks against the apiserver, and the reverse. */
function share(writer: Recognition): void {
  Object.assign(writer, { component: 'apiserver', isShared: true, likely: writer.unlikely, unlikely: writer.likely });
}

/** Whether a log is the control plane's. One that the user named is read unless it is plainly another program's. */
export function judgeOrigin(all: readonly Recognition[]): 'sure' | 'likely' | 'doubtful' | 'other' {
  const active = all.filter(({ records }) => records > 0);
  if (active.some(({ isSure }) => isSure)) return 'sure';
  const writers = active.filter(({ syntax }) => syntax === 'klog');
  if (writers.length === 0 && active.length > 0) return 'other';
  if (writers.some(({ component }) => component !== 'apiserver')) return 'likely';
  const [likely, unlikely] = [sumOf(writers, (one) => one.likely), sumOf(writers, (one) => one.unlikely)];
  return unlikely > likely ? 'other' : likely > 0 && unlikely === 0 ? 'likely' : 'doubtful';
}

/** The component of each writer of one log, or undefined for a program whose log is not read. */
export function identifyWriters(all: readonly Recognition[]): (ComponentName | undefined)[] {
  const writers = all.filter(({ syntax, component }) => syntax === 'klog' && component === 'apiserver');
  const active = writers.filter(({ records }) => records > 0);
  const zapRecords = sumOf(all, ({ syntax, records }) => (syntax === 'zap' ? records : 0));
  const isNamed = ({ source }: Recognition): boolean => isNamedFor('apiserver', source);
  const isNamedOther = ({ source }: Recognition): boolean => OTHER_SOURCE.test(source) || /\betcd\b/.test(source);
  const isSidecar = ({ source }: Recognition): boolean => !APISERVER_CONTAINER.test(containerOf(source) ?? 'apiserver');
  const hasNamed = active.some(isNamed);
  const hasOwnContainer = writers.some(({ source }) => APISERVER_CONTAINER.test(containerOf(source) ?? ''));
  const hasSections = all.some(({ source }) => SECTION_OF_DUMP.test(source));
  const neighbours = all.filter(({ component, records }) => records > 0 && NEIGHBOURS.includes(component));
  const hasUnnamed = !active.every(isNamedOther) || neighbours.length > 0;
  const isForeign = (writer: Recognition): boolean => {
    const { source, pid, records } = writer;
    const hasTraces = writer.lastTraceMs > -Infinity;
    if (pid === 0 && records > 0 && !hasTraces && records * ETCD_RECORDS_PER_STRAY < zapRecords) return true;
    if (hasOwnContainer && isSidecar(writer)) return true;
    if (isNamed(writer)) return false;
    // What stands outside the sections of `minikube logs` is minikube's own, and the other sections are other programs'.
    if (source === '' && (hasSections || active.some((one) => one.source.startsWith('[') && isNamed(one))))
      return !writer.isSure;
    if (source.startsWith('[') && hasSections) return true;
    // An earlier run of a neighbour can have printed nothing that names it.
    if (!writer.isSure && neighbours.some((other) => other.source === source)) return true;
    // A host can be called etcd-1, so a name only counts against a writer when nothing speaks for it.
    if (!hasNamed) return isNamedOther(writer) && !hasTraces && hasUnnamed;
    return source.startsWith('[') || isNamedOther(writer);
  };
  const foreign = new Set(writers.filter(isForeign));
  return all.map((writer) =>
    foreign.has(writer) || (writer.syntax === 'logfmt' && !writer.isSure) ? undefined : writer.component,
  );
}

/** What one log holds, without the lines that only look like the apiserver's. */
export function formatsOf(writers: readonly Recognition[]): LogFormat[] {
  const components = identifyWriters(writers);
  return [...new Set(writers.filter(({ records }, id) => records > 0 && components[id]).map(formatOf))];
}

function isNamedFor(component: ComponentName, source: string): boolean {
  return COMPONENTS[component].marks?.source.test(source) ?? false;
}

/** A section or a container is one program's, so one that no component is named for stays another program's. */
function isNamedOtherThan(source: string): boolean {
  return /^\[[^/.]*\]/.test(source) || containerOf(source) !== undefined || OTHER_SOURCE.test(source);
}

function hasCallerOf(component: ComponentName, record: LogRecord): boolean {
  return COMPONENTS[component].marks?.caller?.test(callerOf(record)) ?? false;
}

function hasOtherCaller(record: LogRecord): boolean {
  return OTHER_CALLER.test(callerOf(record)) || NEIGHBOURS.some((name) => hasCallerOf(name, record));
}

function containerOf(source: string): string | undefined {
  return CONTAINER.exec(source)?.slice(1).join('');
}
