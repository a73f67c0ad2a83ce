// What the last words of a process say of why it ended, and what to do about that. They are alike in every component.
import type { Case } from '../case/case';
import { isCommandError, type Run } from '../case/run';
import { programOf } from '../case/supervised';
import { shellWord } from '../common/words';
import { causeOf } from '../formats/causes';
import { findFlag, onHost, type Platform, showListener, showState } from './platform';

export const STORAGE_ERROR = /etcd(?:server)?: |etcd client|storage (?:backend|factory)|^context deadline exceeded$/;
export const OF_LOST_LEASE = /lead(?:er ?)election lost/i;
const PORT_IN_USE = /listen (?:tcp[46]? |on )(\S+?):? .*address already in use/;
const CONFIG_PANIC = /feature gate|\bflag\b|no such file or directory|permission denied/;
const OF_CONNECTION = ['refused', 'socket-missing', 'timeout', 'unreachable', 'dns', 'caller-left', 'dropped'];

/** `row` is the exit of a run. */
export function lastWordsOf(theCase: Case, row: number): string {
  return theCase.codeOf(row) === 'component-fatal' ? theCase.detailOf(row) : theCase.subjectOf(row);
}

/** The program whose end a supervisor's line tells. Undefined where the log does not say. */
export function programOfExit({ index, runs }: Case, row: number): string | undefined {
  const run = runs.at(index.messages.writer[row], index.messages.timeMs[row]);
  return run && programOf(index, run);
}

/** For the exit of an apiserver's run: neither a neighbour in its process nor k3s ended it. */
export function isOwnExit(theCase: Case, row: number): boolean {
  const code = theCase.codeOf(row);
  return code === 'fatal' || (code === 'unit-failed' && programOfExit(theCase, row) === 'apiserver');
}

export function causeOfEnd(theCase: Case, { rows: { exit, serving } }: Run): string | null {
  if (exit === undefined) return 'stopped';
  const [error, how] = [lastWordsOf(theCase, exit), theCase.detailOf(exit)];
  if (error.includes('address already in use')) return 'port-in-use';
  if (how === 'hook') return 'hook';
  if (STORAGE_ERROR.test(error)) return null;
  const isConnection = OF_CONNECTION.includes(causeOf(error).code) || /wait for apiserver|\bGet "http/.test(error);
  return CONFIG_PANIC.test(error) || (isCommandError(how) && serving === undefined && !isConnection) ? 'config' : null;
}

export function inPlainWords(error: string): string {
  const address = PORT_IN_USE.exec(error)?.[1];
  return address === undefined ? error : `the address ${address} is already in use`;
}

function checkMemory(platform: Platform): string {
  return `See whether memory ran out: run ${onHost(platform, "journalctl -k --grep 'Out of memory|oom-kill'")}.`;
}

/** For a process that ended without a word. */
export function checksOfKill(program: string, platform: Platform): string[] {
  return [`See how it last ended: run ${showState(platform, program)}.`, checkMemory(platform)];
}

/** `program` is such as `kube-scheduler`. Empty where the words point at nothing on the machine. */
export function checksOfLastWords(error: string, cause: string | null, program: string, platform: Platform): string[] {
  const find = (word: string): string => findFlag(platform, program, word);
  if (cause === 'port-in-use') {
    const port = /:(\d+)$/.exec(PORT_IN_USE.exec(error)?.[1] ?? '')?.[1] ?? 'PORT';
    return [
      `Find who holds port ${port}: run ${showListener(platform, port)}. It is often an earlier ${program} that still runs.`,
    ];
  }
  const flag = /unknown flag: --(\w[\w-]*)/.exec(error)?.[1];
  if (flag) return [`Remove --${flag}, which this version does not know. To find it, run ${find(flag)}.`];
  const gate = /(?:unrecognized feature gate:|cannot set feature gate) (\w+)/.exec(error)?.[1];
  if (gate)
    return [`Remove ${gate} from --feature-gates, as this version does not accept it. To find it, run ${find(gate)}.`];
  if (/inotify/.test(error))
    return [
      `The host's inotify limit is used up. Raise it with ${onHost(platform, 'sysctl -w fs.inotify.max_user_instances=8192 fs.inotify.max_user_watches=524288')}, or on the host of its container.`,
    ];
  if (/nf_conntrack/.test(error))
    return [`Load the missing kernel module: run ${onHost(platform, 'modprobe nf_conntrack')}.`];
  if (/SIGKILL|lack of memory|out of memory|cannot allocate memory/.test(error)) return [checkMemory(platform)];
  if (/no space left on device/.test(error)) return [`Find the full disk: run ${onHost(platform, 'df -h')}.`];
  if (cause !== 'config') return [];
  if (/does not match public key/.test(error))
    return [
      'Compare `openssl x509 -noout -pubkey -in CERT` with `openssl pkey -pubout -in KEY` for --tls-cert-file and the other pairs.',
      `To see which files they are, run ${find('tls-')}.`,
    ];
  const path = /(?<=[\s"])([\w/][\w./-]+)"?: (?:no such file|permission denied)/.exec(error)?.[1];
  if (path)
    return [
      `Check that the file exists and is readable: run ${onHost(platform, `ls -l ${path}`)}.`,
      `If it does, it is not mounted into the container. To find where it is named, run ${find(shellWord(path.slice(path.lastIndexOf('/') + 1), program))}.`,
    ];
  const option =
    /--([a-z][\w-]+)/.exec(error)?.[1] ??
    (/service IP/.test(error) ? 'service-c' : /audit|encryption|admission|kubeconfig/.exec(error)?.[0]);
  return [
    option === undefined
      ? `Mend the option or file that the error names. To see the flags, run ${findFlag(platform, program)}.`
      : `Mend the option or file that the error names. To find it, run ${find(option)}.`,
  ];
}

/** `controller-manager` as a sentence has it. A product's name takes no article. */
export function nameInSentence(name: string): string {
  return /^(?:k3s|k0s|rke2|kine|kubelite|kube-proxy)$/.test(name) ? name : `the ${name.replaceAll('-', ' ')}`;
}

/** The same to begin a sentence with. */
export function nameAtStart(name: string): string {
  return nameInSentence(name).replace(/^the /, 'The ');
}

/** The name of its binary, its container and its manifest. */
export function programNamed(name: string): string {
  return /^(?:apiserver|controller-manager|scheduler)$/.test(name) ? `kube-${name}` : shellWord(name, 'kube-apiserver');
}
