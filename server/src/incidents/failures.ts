// What the kinds share that are made of failed calls to one peer.
import type { Case } from '../case/case';
import type { RuleCode } from '../components/components';
import { filterRows, groupBy, joinRows, sortRows } from '../common/rows';
import { clipWords } from '../common/word-count';
import type { Work } from '../common/work';
import { causeByCode, CAUSES } from '../formats/causes';
import { readDetail } from '../formats/etcd/messages/detail';
import { valueOf } from '../formats/etcd/messages/fields';
import type { Incident } from '../model/incident';
import type { Dependency } from './kind';

const REPEAT_WINDOW_MS = 600_000;
/** These follow from many a cause: a peer that rejects our certificate also resets the connection. */
const VAGUE_CAUSES = ['', 'other', 'dropped', 'timeout', 'caller-left'];
/** What a TLS alert adds to the bare refusal of a certificate. */
const REJECTED_AS: Record<string, string> = {
  'certificate-date': ' as expired or not yet valid',
  'certificate-trust': ' as not trusted',
};
/** What a headline has room for beside the failure itself. */
const MAX_ERROR_WORDS = 12;

/** When a node goes down, its etcd can get the signal a moment before the apiserver logs its own. */
export const SHUTDOWN_LEAD_MS = 2000;

export const KUBEADM_CERTIFICATES =
  'With kubeadm, `kubeadm certs check-expiration` shows which to renew with `kubeadm certs renew`.';

export const WHO_STOPPED_IT = 'check for a failed liveness probe, a changed manifest or a reboot.';

/** On a new node, the components start before their configuration and their apiserver are there. */
export const MAX_INSTALL_MS = 600_000;

const OF_EXIT: Dependency[] = [
  { on: ['no-storage', 'full-storage', 'no-kms', 'unreadable-resource'], afterMs: 30_000, isOnSameHost: true },
  { on: ['no-storage', 'stalled-storage'], afterMs: 10_000 },
];

/** A wrong flag or a taken port ends a process whatever else is wrong, and so does a bug. */
export function dependenciesOfExit({ cause, example }: Incident): Dependency[] {
  return cause === 'config' || cause === 'port-in-use' || /runtime error|^fatal error/.test(example ?? '')
    ? []
    : /etcdserver: /.test(example ?? '')
      ? [...OF_EXIT, { on: ['slow-storage'], afterMs: 10_000 }]
      : OF_EXIT;
}

/** The rows of these rules, oldest first, less those that follow a signal to stop, or come at most `leadMs` before it. */
export function* failuresOf(theCase: Case, codes: readonly RuleCode[], leadMs = 0): Work<Uint32Array> {
  const { writer, timeMs } = theCase.index.messages;
  const rows = joinRows(codes.map((code) => theCase.messagesOf(code))).sort();
  const kept = yield* filterRows(rows, (row) => !theCase.runs.isStopping(writer[row], timeMs[row], leadMs));
  return yield* sortRows(kept, timeMs);
}

/** The rows of these lists as one, oldest first. */
export function* inTimeOrder({ index }: Case, lists: ArrayLike<number>[]): Work<number[]> {
  return Array.from(yield* sortRows(joinRows(lists), index.messages.timeMs));
}

/** Whether `count` of these rows, which are oldest first, fall within ten minutes. */
export function isRepeated(rows: number[], timeMs: Float64Array, count: number): boolean {
  return rows.some((row, at) => at >= count - 1 && !(timeMs[row] - timeMs[rows[at - count + 1]] > REPEAT_WINDOW_MS));
}

export interface MainCause {
  /** Null if no row tells one. */
  cause: string | null;
  /** The first row that shows it, or else the first of all. */
  row: number;
}

/** The commonest cause, and a vague one only if there is no other. `word` is its place in a row's detail. */
export function* mainCauseOf(theCase: Case, rows: ArrayLike<number>, word = 0): Work<MainCause> {
  const { detail } = theCase.index.messages;
  const counts = new Map<string, { count: number; row: number }>();
  for (const same of (yield* groupBy(rows, (row) => detail[row])).values()) {
    const cause = theCase.detailOf(same[0]).split(' ')[word] ?? '';
    const known = counts.get(cause) ?? { count: 0, row: same[0] };
    counts.set(cause, { ...known, count: known.count + same.length });
  }
  const clarityOf = (cause: string): number =>
    VAGUE_CAUSES.includes(cause) ? Math.min(2, VAGUE_CAUSES.indexOf(cause)) : 3;
  const [[cause, { row }]] = [...counts].sort(([a, x], [b, y]) => clarityOf(b) - clarityOf(a) || y.count - x.count);
  return { cause: cause === '' || cause === 'other' ? null : cause, row };
}

/** ": connection refused", or nothing where the log does not say. */
export function because(cause: string | null): string {
  return cause === null ? '' : `: ${causeByCode(cause).words}`;
}

/** The words for why these rows' calls failed, or empty if they are of no calls. */
export function* reasonOf(theCase: Case, rows: number[]): Work<string> {
  const { cause, row } = yield* mainCauseOf(theCase, rows);
  const isIncoming = theCase.codeOf(row) === 'etcd-rejected-connection';
  if (readDetail(theCase.detailOf(row)).fault === 'own')
    return `the ${isIncoming ? 'client' : 'peer'} rejected this member's certificate${REJECTED_AS[cause ?? ''] ?? ''}`;
  if (cause === 'certificate-rejected') return "it rejected the apiserver's certificate";
  const words = CAUSES.find(({ code }) => code === cause)?.words ?? '';
  if (!isIncoming) return words;
  // The words of a cause are about the side that was called. A server checks the certificate of the one that calls.
  return words.startsWith('its ') ? words.replace('its', "the client's") : '';
}

/** The error in a line, less gRPC's wrapping, for where no cause says as much. Empty if the line has none. */
export function quoteError(line: string | null | undefined): string {
  const error = valueOf(line ?? '', 'err|error');
  const described = /.*\bdesc = "?((?:[^"\\]|\\.)+)/.exec(error || (line ?? ''))?.[1];
  return clipWords((described ?? error).replace(/\\+(["\\])/g, '$1'), MAX_ERROR_WORDS);
}

/** A host and port from the log, made safe to stand in a command. */
export function shellAddress(address: string | null, placeholder: string): string {
  return address !== null && /^\w[\w.-]{0,252}:\d+$/.test(address) ? address : placeholder;
}

export function showCertificate(address: string): string {
  return `\`openssl s_client -connect ${address} </dev/null | openssl x509 -noout -issuer -dates -ext subjectAltName\``;
}

/** " on cp-1", where the case has several apiservers. */
export function onNode(label: string | null): string {
  return label ? ` on ${label}` : '';
}
