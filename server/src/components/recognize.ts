// Which component wrote a record. Its syntax can settle that. For klog it takes the writer's name, its messages and,
// where those leave a doubt, the other writers of the same log.
import { sumOf } from '../common/rows';
import type { RuleMatch } from '../common/rule-match';
import { callerOf } from '../formats/klog/messages/message';
import type { LogRecord, Syntax } from '../model/record';
import type { Trace } from '../model/trace';
import { COMPONENT_NAMES, type ComponentName, COMPONENTS, type LogFormat } from './components';
import { hasOtherCaller, OTHER_MESSAGE, OTHER_SOURCE } from './others';

/** As `cluster-info dump`, `kubectl logs --prefix` and stern name a container of the apiserver's pod. */
const CONTAINER = /\[([\w-]+) of pod \S*kube-apiserver-|kube-apiserver-[\w.-]+[/ ]([\w-]+)$/;
const APISERVER_CONTAINER = /^(?:kube-)?apiserver$/;
/** A few klog records beside this many times more of etcd's are those of its own client, or of etcdctl. */
const ETCD_RECORDS_PER_STRAY = 20;
const MAX_MARK_CHARS = 3000;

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
  /** It printed something that only that component does. The counts stop then. */
  isSure: boolean;
  /** How many of its records speak for that component, and how many for another program. */
  likely: number;
  unlikely: number;
}

export type Proof = 'sure' | 'likely';

export function componentOfSyntax(syntax: Syntax): ComponentName {
  return COMPONENT_NAMES.find((name) => COMPONENTS[name].syntaxes.includes(syntax)) ?? 'apiserver';
}

export function formatOf({ syntax, component }: Recognition): LogFormat {
  return syntax === 'audit' ? syntax : component;
}

/** For a record that stands alone, such as the one under the cursor. */
export function matchRecord(record: LogRecord): RuleMatch | undefined {
  return COMPONENTS[componentOfSyntax(record.syntax ?? 'klog')].match(record);
}

export function proofOf(record: LogRecord, { rule, detail }: RuleMatch): Proof | undefined {
  if (rule.code === 'process-start' && /server\.go:1\d\d\b/.test(callerOf(record))) return 'sure';
  // A failed start can be a line or two in all, and is worth reading though any Go program could have printed it.
  return !rule.isCommon || detail === 'command' || detail === 'hook' ? 'likely' : undefined;
}

/** `proof` is that of the rule that took the record. */
export function noteRecord(writer: Recognition, record: LogRecord, proof: Proof | undefined): void {
  const { marks } = COMPONENTS[writer.component];
  const message = record.text.slice(record.messageStart, record.messageStart + MAX_MARK_CHARS);
  const hasOwnFrame = record.continuation?.some(({ text }) => marks?.frame?.test(text)) ?? false;
  if (proof === 'sure' || hasOwnFrame || marks?.message.test(message)) writer.isSure = true;
  // etcdctl's last words. An apiserver has said much more before it prints the same.
  else if (record.text === 'Error: context deadline exceeded' && record.pid === 0) writer.unlikely = Infinity;
  else if (hasOtherCaller(record) || OTHER_MESSAGE.test(message) || OTHER_SOURCE.test(record.source)) writer.unlikely++;
  else if (proof ?? marks?.caller.test(callerOf(record))) writer.likely++;
}

export function noteTrace(writer: Recognition, { name }: Trace): void {
  if (name === null) writer.likely++;
  else writer.isSure = COMPONENTS[writer.component].marks?.trace?.test(name) ?? false;
}

/** Whether a log is the control plane's. One that the user named is read unless it is plainly another program's. */
export function judgeOrigin(writers: readonly Recognition[]): 'sure' | 'likely' | 'doubtful' | 'other' {
  if (writers.some(({ isSure, records }) => isSure && records > 0)) return 'sure';
  const [likely, unlikely] = [sumOf(writers, (one) => one.likely), sumOf(writers, (one) => one.unlikely)];
  return unlikely > likely ? 'other' : likely > 0 && unlikely === 0 ? 'likely' : 'doubtful';
}

/** The component of each writer of one log, or undefined for a program whose log is not read. */
export function identifyWriters(all: readonly Recognition[]): (ComponentName | undefined)[] {
  const writers = all.filter(({ syntax, component }) => syntax === 'klog' && component === 'apiserver');
  const active = writers.filter(({ records }) => records > 0);
  const zapRecords = sumOf(all, ({ syntax, records }) => (syntax === 'zap' ? records : 0));
  const isNamed = ({ source }: Recognition): boolean => COMPONENTS.apiserver.marks?.source.test(source) ?? false;
  const isNamedOther = ({ source }: Recognition): boolean => OTHER_SOURCE.test(source) || /\betcd\b/.test(source);
  const isSidecar = ({ source }: Recognition): boolean => !APISERVER_CONTAINER.test(containerOf(source) ?? 'apiserver');
  const hasNamed = active.some(isNamed);
  const hasOwnContainer = writers.some(({ source }) => APISERVER_CONTAINER.test(containerOf(source) ?? ''));
  const hasOwnSection = active.some((writer) => writer.source.startsWith('[') && isNamed(writer));
  const hasUnnamed = !active.every(isNamedOther);
  const isForeign = (writer: Recognition): boolean => {
    const { source, pid, records } = writer;
    const hasTraces = writer.lastTraceMs > -Infinity;
    if (pid === 0 && records > 0 && !hasTraces && records * ETCD_RECORDS_PER_STRAY < zapRecords) return true;
    if (hasOwnContainer && isSidecar(writer)) return true;
    if (isNamed(writer)) return false;
    // A host can be called etcd-1, so a name only counts against a writer when nothing speaks for it.
    if (!hasNamed) return isNamedOther(writer) && !hasTraces && hasUnnamed;
    // What stands outside the sections of `minikube logs` is minikube's own.
    if (source === '' && hasOwnSection) return !writer.isSure;
    return source.startsWith('[') || isNamedOther(writer);
  };
  const foreign = new Set(writers.filter(isForeign));
  return all.map((writer) => (foreign.has(writer) ? undefined : writer.component));
}

/** What one log holds, without the lines that only look like the apiserver's. */
export function formatsOf(writers: readonly Recognition[]): LogFormat[] {
  const components = identifyWriters(writers);
  return [...new Set(writers.filter(({ records }, id) => records > 0 && components[id]).map(formatOf))];
}

function containerOf(source: string): string | undefined {
  return CONTAINER.exec(source)?.slice(1).join('');
}
