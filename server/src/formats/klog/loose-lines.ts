// Lines without an anchor: the rest of a record, the frame of a bundle, or somebody else's log.

import { bareRecord, type LogRecord } from '../../model/record';
import type { Skipped } from '../../model/sink';
import type { Line } from '../../model/source';
import { FILE_MAP } from '../../text/source-map';

const SECTION_START = /^(?:\* )?==> (.{1,300}) <==\s*$|^==== START logs for (?:container )?(.{1,300}) ====\s*$/;
const SECTION_END = /^==== END logs for /;

/** The section that a heading of `minikube logs`, `tail` or `cluster-info dump` starts; empty if it ends one. */
export function readSectionHeading(text: string): string | undefined {
  if (!text.includes('==')) return undefined;
  const heading = SECTION_START.exec(text);
  return heading ? `[${heading[1] ?? heading[2]}]` : SECTION_END.test(text) ? '' : undefined;
}

export type LooseRole = 'filler' | 'crash' | 'continuation' | 'foreign' | 'unknown';

/** Blank lines, grep's and journalctl's separators, Markdown fences, a wrapper script's `set -x`, and pflag's warnings before klog is set up. */
const FILLER =
  /^(?:[\s*]*|--|-- .* --|(?:```|~~~)\w*|(?:[^[]{0,200}\[\d+\]: )?\++ \S.*|Flag --[\w-]+ has been deprecated.*)$/;
/** As bash, zsh and PowerShell print it, with any command after it. */
const PROMPT = /^(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[: ][^$#%]{0,100}[$#%]|[$#%❯➜]|PS [A-Z]:\\[^>]*>)(?: |$)/;
/** What Go's own packages print through its standard logger, which the apiserver does not lead into klog. None of it is a fault. */
const GO_LOG =
  /^(?:\[restful\] |\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d (?:(?:httputil|http2?|proto): (?!panic|Accept error)|Unsolicited response received))/;
const CSV_HEADING = /^\ufeff?"?@?[\w. ]+"?(?:[,;\t]"?@?[\w. [\]]+"?)*$/;
/** The Go runtime's last words, and the ones that old versions print when they cannot start. */
const CRASH =
  /^(?:panic: |fatal error: |[Ee]rror: failed to create listener|Error: (?:context deadline exceeded$|\[?(?:en|dis)able-admission-plugins |"kube-apiserver" |error creating |unable to load |unknown (?:shorthand )?flag|invalid (?:argument|auth\w+ config)|open \S+: |\[?--[a-z-]+ |\[?service-account-issuer |unrecognized feature gate))/;
/** Before 1.25 the controller manager prints why it cannot start with nothing before it. */
const CLIENT_ERROR = String.raw`stat \S+: no such file|invalid configuration: |unable to load configmap based|failed to create listener`;
/** Any other error is the apiserver's last only if it follows the first lines of a start. A paste can hold another program's. */
const ERROR = new RegExp(`^(?:[Ee]rror: |${CLIENT_ERROR})`);
const EARLY_IN_START =
  /Version: v1\.|external host was not|admission controller\(s\)|sync for node_authorizer|FLAG: --|Generated self-signed cert|Loaded a new cert|error creating inClusterConfig/;
/** Indented values, health check lists, the end of a gRPC address and Go's stack dumps. */
const CONTINUATION =
  /^(?:[\s,>})\]]|\[[-+]\]|[-+] |Usage:$|[A-Z][\w ]+ flags:$|\[signal |goroutine \d|created by |panic\(|logging error output|\w+z check (?:failed|passed)|[\w.-]+[./][\w./@%*()[\]{}-]+\(.*\)$)/;
/** Starts with a time or a level, as a record of another format does. */
const FOREIGN =
  /^(?:\[?\d{4}[-/]\d\d[-/]\d\d|\[?\d\d:\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d |time=|level=|\[[A-Z]{4,7}\] |\{")/;

/** A wrong flag's error behind any prefix, and any last words behind one that names a component, as a journal's tag does. */
const LAST_WORDS =
  /(?<=\s)Error: (?:unknown (?:shorthand )?flag: |invalid argument "[^"]*" for "--)|(?<=(?:^|[\s[/])(?:(?:kube-|microk8s\.daemon-)?apiserver|kube-controller-manager|kube-scheduler)[\w./-]*(?:\[\d+\]:|:|\]) )(?:Error|error|panic|fatal error): (?!\S+ from server)/;
/** A piece of a klog header, or of one of zap's. */
const HEADER_REMAINS = /[IWEF][01]\d[0-3]\d \d\d:\d\d|:\d\d\.\d{6} +\d+ \w|"(?:ts|caller)":/;
/** A date or a time, other than the one that `kubectl logs --timestamps` puts before any line, or a word for trouble. */
const MAY_BE_RECORD =
  /(?<!^\d{4}-\d\d-\d\dT)\d\d:\d\d:\d\d|^\d{4}-\d\d-\d\d |error|fail|fatal|panic|warn|time(?:d )?out|refused|unable/i;
/** One test for the lines that are none of these, as most of another program's are. */
const ANY_ROLE = new RegExp(
  [FILLER, PROMPT, GO_LOG, CRASH, ERROR, CONTINUATION, FOREIGN].map(({ source }) => source).join('|'),
);

/** Where last words start behind a prefix. They can be all that a process prints, so no record need have shown that prefix. */
export function findLastWords(text: string): number {
  return text.includes('rror: ') || text.includes('panic: ') ? text.slice(0, 400).search(LAST_WORDS) : -1;
}

/** For a line of the file that is known to be a record, and is read without the first lines of the start before it. */
export function asLastWords(line: Omit<Line, 'map'>): LogRecord | undefined {
  return ERROR.test(line.text) ? { ...bareRecord({ ...line, map: FILE_MAP }, '', NaN, 'klog'), level: 'F' } : undefined;
}

/** The program that a usage text is of. With a wrong flag, nothing else tells whose the error after it is. */
export function programOfUsage(text: string): string | undefined {
  if (text.endsWith(' [flags]')) return /(?:^|\s)(kube-[a-z-]+) \[flags\]$/.exec(text)?.[1];
  // A tail has only its end.
  return text.includes('--help ') ? /help for (kube-[a-z-]+)$/.exec(text)?.[1] : undefined;
}

/** Only what may have been a record is a loss. A tail that is cut by size starts in the middle of one. */
export function reasonToSkip(text: string, line: number): Skipped['reason'] {
  const start = text.slice(0, 1000);
  if (line > 0 && HEADER_REMAINS.test(start)) return 'damaged-record';
  return line > 0 && MAY_BE_RECORD.test(start) ? 'not-understood' : 'other-text';
}

/** `previous` is the first line of the record before it. */
export function roleOfLooseLine(text: string, line: number, previous = ''): LooseRole {
  const start = text.slice(0, 1000);
  if (line > 0 && !ANY_ROLE.test(start)) return 'unknown';
  if (
    FILLER.test(start) ||
    PROMPT.test(start) ||
    GO_LOG.test(start) ||
    (line === 0 && /message|log/i.test(start) && CSV_HEADING.test(start))
  )
    return 'filler';
  if (CRASH.test(start) || (ERROR.test(start) && EARLY_IN_START.test(previous))) return 'crash';
  return CONTINUATION.test(start) ? 'continuation' : FOREIGN.test(start) ? 'foreign' : 'unknown';
}
