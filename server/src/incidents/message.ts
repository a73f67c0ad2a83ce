import type { Case } from '../case/case';
import { withMemberName } from '../case/etcd/members';
import { filterRows, groupBy, partitionPoint, sumOf } from '../common/rows';
import { countOf, formatCount, listOf, printable } from '../common/words';
import { eachRow, type Work } from '../common/work';
import type { ChosenPeriod, Finding, Incident } from '../model/incident';
import type { Rule } from '../model/rule';
import { isRepeated, reasonOf, SHUTDOWN_LEAD_MS } from './failures';
import { type Dependency, duringAll, type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    message: true;
  }
}

/** Controllers that lost a race at start-up retry for a while. */
const START_UP_GRACE_MS = 30_000;
const MAX_MILD_LINES = 5;
const SAME_REQUEST_MS = 50;
const MAX_QUOTED_CHARS = 300;
/** A rule gives one of these as the detail of a line that never matters. */
const HARMLESS_DETAIL = /^(?:mild|caller-left)\b/;
const OF_STORAGE: Dependency[] = [
  { on: ['no-storage', 'stalled-storage'], afterMs: 10_000, spansRepeats: true },
  { on: ['full-storage', 'no-kms', 'unreadable-resource'], afterMs: 10_000 },
];
const OF_ETCD: Dependency[] = [{ on: ['slow-disk', 'etcd-member-away'], afterMs: 10_000 }, ...OF_STORAGE];
/** How the apiserver's calls to storage end when it is in trouble. */
const STORAGE_ERROR = /deadline exceeded|etcdserver: |Handler timeout|Timeout: request did not complete/;

export interface Lines {
  rule: Pick<Rule, 'code' | 'checks' | 'isEcho'>;
  title: string;
  /** Of the table of messages, oldest first. */
  rows: number[];
  count: number;
  /** Of those, the ones that can matter. */
  errors: number;
  /** Why the calls that they are about failed, in words, or empty. */
  reason: string;
  isOfEtcd: boolean;
}

export const MESSAGE: IncidentKind<Lines> = {
  name: 'message',
  reference: {
    explanation:
      'All lines that one rule matched about one subject. A report lists them under `findings`, and as an incident only where they do harm that no other incident tells of.',
    check: 'Look up its `code` on this page.',
  },
  find: findMessages,
  listedUnder: 'findings',
  isScattered: true,
  isSubjectLocal: true,
  follows: ({ example, facts: { rule, isOfEtcd } }) =>
    isOfEtcd ? OF_ETCD : rule.isEcho || isUnknown(rule) || STORAGE_ERROR.test(example ?? '') ? OF_STORAGE : [],
  harm: ({ severity, facts: { rule, errors } }) => ({
    errors: severity === 'info' && !isUnknown(rule) ? 0 : errors,
    failures: severity === 'error' ? errors : 0,
    isUnexplained: isUnknown(rule),
  }),
  groupRepeats: (roots) => groupBy(roots, ({ code }) => code),
  title: (lines) => headline(lines, [lines]),
  describe: (lines, calendar) => [describeGroup([lines], { calendar })],
  describeGroup,
  nameGroup: (_, { facts }) =>
    isUnknown(facts.rule) ? 'warnings or errors that no rule knows' : `the warning "${facts.title}"`,
  headline,
  checks: ({ facts }) => facts.rule.checks,
  details: ({ code, facts }) => ({ code, errors: facts.count }),
};

export type MessageFinding = Finding & Incident<Lines>;

export function isMessage(finding: Finding): finding is MessageFinding {
  return finding.kind === 'message';
}

function isUnknown({ code }: Pick<Rule, 'code'>): boolean {
  return code.endsWith('unknown-message');
}

function headline(worst: Incident<Lines>, group: Incident<Lines>[]): string {
  if (isUnknown(worst.facts.rule)) return `Errors that no rule knows keep coming: ${worst.subject}`;
  const subjects = nameSubjects(group);
  return `${worst.facts.title}${subjects && ` (${subjects})`}${why(worst, subjects)}`;
}

function describeGroup(group: Incident<Lines>[], { calendar }: Pick<Case, 'calendar'>): string {
  const [{ facts, example, subject }] = group;
  const count = sumOf(group, (lines) => lines.facts.count);
  if (isUnknown(facts.rule)) {
    const which = count === 1 ? '' : facts.count > 1 ? `, ${formatCount(facts.count)} of them like this` : ', such as';
    const quote = printable(example ?? subject ?? '', MAX_QUOTED_CHARS);
    return `The log holds ${countOf(count, 'warning or error', 'warnings or errors')} that no rule knows${which}: ${quote}`;
  }
  const subjects = nameSubjects(group);
  return `${facts.title}${duringAll(group, calendar)} (${countOf(count, 'line')}${subjects && `: ${subjects}`})${why(group[0], subjects)}.`;
}

function nameSubjects(group: Incident<Lines>[]): string {
  const first = group.slice(0, 3).flatMap(({ subject }) => subject ?? []);
  return group.length > 3 && first.length > 0 ? `${first.join(', ')} and others` : listOf(first);
}

function why({ facts, example }: Incident<Lines>, said: string): string {
  const reason = facts.reason || errorIn(example ?? '', said);
  return reason && `: ${reason}`;
}

/** Go wraps errors from the inside out, so the reason is what follows the last colon. */
function errorIn(line: string, said: string): string {
  const error =
    / err(?:or)?="((?:[^"\\]|\\.)*)"/.exec(line)?.[1] ?? (line.startsWith('"') ? '' : /: .*/.exec(line)?.[0]) ?? '';
  // The dates of a certificate follow its reason.
  const reason =
    /x509: ([^:]+)/.exec(error)?.[1] ??
    error
      .replace(/; reinitializing\.*$/, '')
      .split(': ')
      .at(-1) ??
    '';
  return said.includes(reason) || !reason.includes(' ') || reason.length > 100
    ? ''
    : reason.replaceAll('\\"', '"').replace(/\.$/, '');
}

function* findMessages(theCase: Case, others: readonly Incident[], period: ChosenPeriod): Work<Found<Lines>[]> {
  const { runs, index } = theCase;
  const { writer, timeMs, length } = index.messages;
  const isCited = new Uint8Array(length);
  yield* eachRow(others.length, (at) => others[at].evidence.messages?.forEach((row) => (isCited[row] = 1)));
  // etcd being down is not part of any start-up.
  const isOfStartUp = (row: number): boolean =>
    !theCase.subjectOf(row).includes('etcd') && runs.isStarting(writer[row], timeMs[row], START_UP_GRACE_MS);
  const found: Found<Lines>[] = [];
  for (const rule of theCase.rules) {
    const { code, severity, title, isNormalAtStartUp, isMildAtStartUp, isEcho, minCount = 1 } = rule;
    if (severity === 'harmless' || severity === 'marker') continue;
    // A failed start is one incident, whatever else the process complained of.
    const isTold = (row: number): boolean => {
      if (isCited[row] === 1) return true;
      const run = runs.at(writer[row], timeMs[row]);
      // Each layer of a program repeats the error on which it ends.
      if (code === 'fatal' && isCited[run?.rows.exit ?? row] === 1) return true;
      return run?.wasNeverReady === true && (isEcho === true || run.ended !== null);
    };
    const all = yield* filterRows(theCase.messagesOf(code), (row) => !isAftermath(theCase, code, row));
    const counted = isNormalAtStartUp ? yield* filterRows(all, (row) => !isOfStartUp(row)) : all;
    for (const [subject, whole] of yield* groupBy(counted, (row) => theCase.subjectOf(row))) {
      const isFrequent = isRepeated(whole, timeMs, minCount);
      const isMild =
        isMildAtStartUp &&
        whole.length <= MAX_MILD_LINES &&
        whole.every((row) => runs.isStarting(writer[row], timeMs[row]));
      const rows = period.words === '' ? whole : whole.filter((row) => period.includes(timeMs[row], 0));
      if (rows.length === 0 || (!isFrequent && isNormalAtStartUp)) continue;
      const isInformation = isMild || !isFrequent || severity === 'info';
      const isBackground =
        (isInformation && !isUnknown(rule) && !rule.isWorthTelling) ||
        2 * sumOf(rows, (row) => +isTold(row)) > rows.length;
      const errors = isBackground ? 0 : sumOf(rows, (row) => +!HARMLESS_DETAIL.test(theCase.detailOf(row)));
      found.push({
        ...windowOf(theCase, rows),
        code,
        severity: isInformation ? 'info' : severity,
        subject: withMemberName(theCase, subject) || null,
        isBackground: errors === 0,
        facts: {
          rule: { code, checks: rule.checks, isEcho },
          title,
          rows,
          count: rows.length,
          errors,
          reason: yield* reasonOf(theCase, rows),
          isOfEtcd: theCase.components.componentOf[writer[rows[0]]] === 'etcd',
        },
      });
    }
  }
  return found;
}

/** Whether a line only follows from something that is no fault of its rule's. */
function isAftermath(theCase: Case, code: string, row: number): boolean {
  const { writer, timeMs } = theCase.index.messages;
  if (code === 'panic' && theCase.detailOf(row) === 'echo') {
    const timeouts = theCase.messagesOf('request-timeout');
    const next = partitionPoint(timeouts.length, (at) => timeMs[timeouts[at]] < timeMs[row] - SAME_REQUEST_MS);
    if (timeMs[timeouts[next]] <= timeMs[row] + SAME_REQUEST_MS) return true;
  }
  if (!theCase.runs.isStopping(writer[row], timeMs[row], code === 'etcd-unreachable' ? SHUTDOWN_LEAD_MS : 0))
    return false;
  return code !== 'fatal' || !theCase.runs.at(writer[row], timeMs[row])?.wasNeverReady;
}
