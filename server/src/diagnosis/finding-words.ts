// What the verdict says of the findings that no incident speaks for.
import type { Case } from '../case/case';
import { groupBy, sumOf } from '../common/rows';
import { countOf, formatCount, listOf, printable } from '../common/words';
import { eachRow, type Work } from '../common/work';
import type { Finding } from '../model/finding';
import type { Incident } from '../model/incident';
import type { Candidate } from './candidate';
import { harmOfFindings } from './health';
import { latestBefore } from './links';
import { rankOf } from './rank';

/** Incidents are built from these, so what is left over of them says nothing more. */
const ALWAYS_COVERED = new Set(['request-timeout', 'conversion-webhook-failure', 'etcd-deadline', 'etcd-slow']);
/** These only pass on another fault, if one of the kinds below is going on. */
const ECHOES = new Set([
  'watch-cache-reset',
  'watch-trouble',
  'own-write-failed',
  'informer-failure',
  'health-check-failed',
  'cache-sync-failed',
  'admission-not-ready',
  'compaction-failed',
  'etcd-call-failed',
  'etcd-error',
]);
const ECHOED_KINDS = new Set(['storage-outage', 'storage-stall', 'encryption-failure', 'conversion-webhook-outage']);
const ECHO_MS = { before: 1000, after: 10_000 };
const MAX_QUOTED_CHARS = 400;

export function* describeFindings(theCase: Case, findings: Finding[], incidents: Incident[]): Work<Candidate[]> {
  const notable = findings.filter(
    ({ severity, code }) => (severity !== 'info' || isUnknown(code)) && !ALWAYS_COVERED.has(code),
  );
  const byCode = yield* groupBy(yield* withoutExplained(theCase, notable, incidents), (finding) => finding.code);
  return Array.from(byCode.values(), (group) => describeGroup(theCase, group));
}

function isUnknown(code: string): boolean {
  return code.endsWith('unknown-message');
}

function* withoutExplained(theCase: Case, findings: Finding[], incidents: Incident[]): Work<Finding[]> {
  if (findings.length === 0) return findings;
  const { timeMs, writer, length } = theCase.index.messages;
  const isEvidence = new Uint8Array(length);
  yield* eachRow(incidents.length, (at) => {
    for (const row of incidents[at].evidence.messages ?? []) isEvidence[row] = 1;
  });
  const faults = findings.some(({ code }) => ECHOES.has(code))
    ? incidents.filter(({ kind, severity }) => severity === 'error' && ECHOED_KINDS.has(kind))
    : [];
  const faultAt = latestBefore(faults.sort((a, b) => a.startMs - b.startMs));
  const isEcho = (row: number): boolean =>
    timeMs[row] <= (faultAt(timeMs[row] + ECHO_MS.before)?.endMs ?? NaN) + ECHO_MS.after ||
    theCase.runs.at(writer[row], timeMs[row])?.wasNeverReady === true;
  const left: Finding[] = [];
  yield* eachRow(
    findings.length,
    (at) => {
      const { code, rows } = findings[at];
      const explained = sumOf(rows, (row) => Number(isEvidence[row] === 1 || (ECHOES.has(code) && isEcho(row))));
      if (2 * explained <= rows.length) left.push(findings[at]);
    },
    16,
  );
  return left;
}

function describeGroup(theCase: Case, group: Finding[]): Candidate {
  const { timeMs } = theCase.index.messages;
  const { code, title, severity, rows, reason } = group[0];
  const count = sumOf(group, (finding) => finding.rows.length);
  const harm = harmOfFindings(theCase, group);
  const evidence = { table: 'messages', row: rows[0] } as const;
  const common = { severity, harm, rank: rankOf(severity, code), evidence, incident: undefined, effects: [] };
  if (isUnknown(code)) {
    const brief = `${countOf(count, 'warning or error', 'warnings or errors')} that no rule knows`;
    const example = printable(theCase.exampleOf(evidence) ?? group[0].subject, MAX_QUOTED_CHARS);
    const text =
      harm === 'healthy'
        ? `The log also holds ${brief}, which may or may not matter.`
        : `The log holds ${brief}, ${rows.length > 1 ? `${formatCount(rows.length)} of them like` : 'among them'} this: ${example}`;
    return { ...common, text, brief, gist: `Errors that no rule knows keep repeating: ${group[0].subject}` };
  }
  const when = theCase.calendar.during(
    group.reduce((min, finding) => Math.min(min, timeMs[finding.rows[0]]), Infinity),
    group.reduce((max, finding) => Math.max(max, timeMs[finding.rows[finding.rows.length - 1]]), -Infinity),
  );
  const subjects = listOf(
    group
      .slice(0, 3)
      .map((finding) => finding.subject)
      .filter(Boolean),
    3,
    group.length > 3 ? group.length : undefined,
  );
  const why = reason || errorIn(theCase.exampleOf(evidence) ?? '', subjects);
  return {
    ...common,
    text: `${title}${when} (${countOf(count, 'line')}${subjects && `: ${subjects}`})${why && `: ${why}`}.`,
    gist: `${title}${subjects && ` (${subjects})`}${why && `: ${why}`}`,
    brief: countOf(count, `${code} line`),
  };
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
