// What those who run the control plane say of it: k3s, RKE2 and kine in logfmt, systemd in the journal, and minikube.
import { readGoDurationMs } from '../../common/duration';
import { bareRecord, type Level, type LogRecord } from '../../model/record';
import type { GuestFormat } from '../../model/sink';
import type { Line } from '../../model/source';
import { readIsoStamp } from '../../text/numbers';
import { readJournalPrefix, sourceOfPrefix } from '../../text/prefix';
import { sliceLine } from '../../text/source-map';
import { joinSources } from '../../text/wrappers/wrapper';

const LOGFMT = /time="([^"]{19,40})" level=(\w+) msg="?/;
/** The same logger, when it writes to a terminal. */
const ON_TERMINAL = /^(INFO|WARN|ERRO|FATA|PANI)\[\d{4,}\] /;
/** k0s and others wrap each line that their children print. */
const RELAYED_OUTPUT = / msg="\{|" (?:component|stream)=/;
const LEVELS: Record<string, Level> = { panic: 'F', fatal: 'F', error: 'E', warning: 'W' };
const SQL_STARTED = /^Slow SQL.*?started(?:: |=")(\d{4}-\d\d-\d\d)[ T]([\d:.]+)/;
const SQL_TOOK = /(?:total time: |" duration=)([\d.a-zµ]+)/;
/** k3s passes on the error that its apiserver returned. Those are the apiserver's own last words. */
const RELAYED_EXIT = /^apiserver (?:exited|panic): (?!context canceled)/;

/** Only the kernel tells of a static pod that ran out of memory. It cuts a process's name to 15 characters. */
const SYSTEMD = /\bsystemd(?:\[1\])?: |\bkernel: (?:\[[ \d.]+\] )?(?=(?:Memory cgroup o|O)ut of memory: Killed)/;
/** systemd names a unit in some lines, and in others gives only its description. */
const UNITS: [program: string, unit: RegExp][] = [
  ['k3s', /\bk3s\.service|Lightweight Kubernetes|\bk3s service|\(k3s-server\)/],
  ['rke2', /rke2-server|Kubernetes Engine v2 \(server\)/],
  ['k0s', /k0scontroller/],
  ['kubelite', /daemon-kubelite|\(kubelite\)/],
  ['kube-apiserver', /kube-apiserver\.(?:service|daemon)|Kubernetes API Serv|\(kube-apiserver\)/],
  [
    'kube-controller-manager',
    /kube-controller-manager\.(?:service|daemon)|Kubernetes Controller Manager|\(kube-controller\)/,
  ],
  ['kube-scheduler', /kube-scheduler\.(?:service|daemon)|Kubernetes Scheduler|\(kube-scheduler\)/],
];

/** By the section of `minikube logs`: the lines that tell what ran when the logs were collected. */
const MINIKUBE: [section: RegExp, line: RegExp][] = [
  [/^\[container status\]/, /^[\s*]*[\da-f]{12,} .*(?:\s|k8s_)kube-(?:apiserver|controller-manager|scheduler)[\s_]/],
  [/^\[describe nodes\]/, /^[\s*]*(?:The connection to the server|Unable to connect to the server)/],
  [/^\[kube-apiserver /, /^[\s*]*(?:Cannot connect to the Docker daemon|failed to connect to the docker API)/],
];

export const SUPERVISOR_FORMAT: GuestFormat = {
  unwrappedRecordOf: readLogfmt,
  recordsOf: (line, source, section) => {
    const record =
      readUnitLine(line, source) ?? readTerminalLine(line, source) ?? readMinikubeLine(line, source, section);
    return record ? [record] : [];
  },
};

/** minikube writes klog, on the clock of another machine than its node. Only its last words tell of the control plane. */
export function asMinikubesLastWords(record: LogRecord): LogRecord | undefined {
  const isLast =
    record.level === 'W' &&
    record.source === '[Last Start]' &&
    /Exiting due to .*api ?server/i.test(record.text.slice(0, 1000));
  return isLast ? { ...record, syntax: 'plain', stamp: NaN } : undefined;
}

function readLogfmt(line: Line, outerSource: string): LogRecord | undefined {
  const match = line.text.includes('" level=') ? LOGFMT.exec(line.text) : null;
  if (!match || RELAYED_OUTPUT.test(line.text)) return undefined;
  const message = line.text.slice(match.index + match[0].length);
  // The line's own time is in whole seconds.
  const [started, took] = [SQL_STARTED.exec(message), SQL_TOOK.exec(message)];
  const endStamp = started && took ? readIsoStamp(`${started[1]}T${started[2]}`, 0) + readGoDurationMs(took[1]) : NaN;
  const source = joinSources(outerSource, sourceOfPrefix(line.text.slice(0, match.index)));
  const record = bareRecord(sliceLine(line, match.index), source, endStamp || readIsoStamp(match[1], 0), 'logfmt');
  const level = LEVELS[match[2]] ?? 'I';
  const syntax = level === 'F' && RELAYED_EXIT.test(message) ? undefined : record.syntax;
  return { ...record, messageStart: match[0].length, prefixLength: match.index, level, syntax };
}

/** It has only the seconds since the start, which fit no other line's clock. */
function readTerminalLine(line: Line, source: string): LogRecord | undefined {
  const match = ON_TERMINAL.exec(line.text);
  if (!match) return undefined;
  const level = match[1] === 'PANI' ? 'F' : (match[1][0] as Level);
  return { ...bareRecord(line, source, NaN, 'logfmt'), messageStart: match[0].length, level };
}

function readUnitLine(line: Line, outerSource: string): LogRecord | undefined {
  const match = line.text.includes(' systemd') || line.text.includes(' kernel: ') ? SYSTEMD.exec(line.text) : null;
  if (!match) return undefined;
  const start = match.index + match[0].length;
  const program = UNITS.find(([, unit]) => unit.test(line.text.slice(start, start + 200)))?.[0];
  if (program === undefined) return undefined;
  const prefix = line.text.slice(0, match.index);
  // With the unit's own tag in place of systemd's, both are one writer.
  const source = joinSources(outerSource, sourceOfPrefix(prefix + program));
  return {
    ...bareRecord(sliceLine(line, start), source, readJournalPrefix(`${prefix}systemd[1]: `)?.stamp ?? NaN, 'plain'),
    prefixLength: start,
  };
}

function readMinikubeLine(line: Line, source: string, section: string): LogRecord | undefined {
  const isTelling =
    section !== '' && MINIKUBE.some(([heading, words]) => heading.test(section) && words.test(line.text));
  return isTelling ? bareRecord(line, source, NaN, 'plain') : undefined;
}
