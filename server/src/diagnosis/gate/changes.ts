// What a run has that others lack, or has clearly more of. No two runs are alike, so small differences do not count.
import type { Case } from '../../case/case';
import { firstEvidence } from '../../case/evidence';
import { groupBy } from '../../common/rows';
import { countOf, formatCount, formatDuration } from '../../common/words';
import { finish } from '../../common/work';
import { incidentTitle } from '../../incidents/kinds';
import { compareSeverity, type Evidence } from '../../model/finding';
import type { Incident } from '../../model/incident';
import type { Diagnosis } from '../diagnose';
import { compareHealth, type Health } from '../health';
import { wordsOf } from './baseline';
import { healthOf, messagesOf, NOTHING, type Part } from './part';
import { keyOfClient, keyOfIncident, keyOfMessage, type Run, runOf, type Trouble, UNEXPLAINED } from './troubles';

/** The smaller is for what has crossed the line from healthy to degraded. */
const WORSE_FACTOR = { usual: 3, nowHarmful: 2 };
/** Three times next to nothing is still little, so each measure must also grow by this much. */
const MIN_GROWTH = { count: 5, incidents: 2, longestMs: 500, waitedMs: 3000 };
/** A shorter run counts as this long. */
const MIN_PERIOD_MS = 60_000;
/** A backend that is not up gives any of these, depending on the moment. */
const CAUSES_OF_ABSENCE = /^(?:service-.*|no-endpoints|dns|refused|unreachable|timeout|caller-left|dropped)$/;
/** Version 0.1 could find these, so one that its report lacks is new. */
const KINDS_OF_FIRST_VERSION =
  /^(?:storage-stall|.*webhook.*|apiservice-unavailable|restart|slow-response|request-timeout)$/;
/** Version 0.1 called the last words of any such process `fatal`. */
const KINDS_OF_AN_EXIT = ['startup-failure', 'crash'];
const MIN_WORDS_OF_WORDING = 2;
const SAMPLED_ROWS = 10;

export interface Change extends Part {
  change: 'new' | 'worse';
  /** A kind of incident, or the code of a message. */
  kind: string;
  subject: string | null;
  title: string;
  /** In what it is worse. Empty for a new one. */
  reason: string;
  /** What it alone would mean for health. */
  harm: Health;
  evidence: Evidence | undefined;
}

type Subject = Omit<Change, 'change' | 'reason' | 'harm'> & { key: string };

/** The most harmful first. What any one of the others had as badly is no change. */
export function findChanges(diagnosis: Diagnosis, part: Part, others: readonly Run[]): Change[] {
  const run = runOf(diagnosis.theCase, diagnosis.health, part);
  const changes = subjectsOf(diagnosis, part).flatMap(({ key, ...subject }): Change[] => {
    const trouble = run.troubles.get(key);
    const harm = healthOf(diagnosis, subject);
    const reasons = others.flatMap((other) => {
      const before = other.troubles.get(key);
      if (!trouble || !before) return wasUnnamed(diagnosis.theCase, subject, other) ? [''] : [];
      if (harm === 'down' && other.health !== undefined && other.health !== 'down')
        return ['the apiserver is now down'];
      const factor = other.health === 'healthy' && harm !== 'healthy' ? WORSE_FACTOR.nowHarmful : WORSE_FACTOR.usual;
      return [describeGrowth(trouble, before, factor, stretchOf(run, other)) || describeTurn(trouble, before, other)];
    });
    if (reasons.includes('')) return [];
    return [{ ...subject, harm, change: reasons.length === 0 ? 'new' : 'worse', reason: reasons[0] ?? '' }];
  });
  return changes.sort((a, b) => compareHealth(a.harm, b.harm));
}

function subjectsOf(diagnosis: Diagnosis, { incidents, findings, clientFindings, unexplained }: Part): Subject[] {
  const none = { ...NOTHING, subject: null };
  const ofIncidents = Array.from(finish(groupBy(incidents, keyOfIncident)), ([key, group]): Subject => {
    const [{ kind, subject }] = group;
    const more = group.length > 1 ? `, and ${formatCount(group.length - 1)} more like it` : '';
    const title = incidentTitle(group[0]) + more;
    return { ...none, key, kind, subject, title, evidence: firstEvidence(group[0]), incidents: group };
  });
  const ofMessages = Array.from(messagesOf(diagnosis, findings), ([kind, { gist, evidence }]): Subject => {
    const ofCode = findings.filter(({ code }) => code === kind);
    return { ...none, key: keyOfMessage(kind), kind, title: gist, evidence, findings: ofCode };
  });
  const notable = clientFindings.filter(({ isExplained }) => !isExplained);
  const byClient = finish(groupBy(notable, ({ code, subject }) => keyOfClient(code, subject)));
  const ofClients = Array.from(byClient, ([key, group]): Subject => {
    const [{ code: kind, subject, title, evidence }] = group;
    return { ...none, key, kind, subject, title, evidence, clientFindings: group };
  });
  const ofRequests = unexplained.map((candidate): Subject => {
    const { gist: title, evidence } = candidate;
    return { ...none, key: UNEXPLAINED, kind: UNEXPLAINED, title, evidence, unexplained: [candidate] };
  });
  return [...ofIncidents, ...ofMessages, ...ofClients, ...ofRequests];
}

/** A longer run has more of everything. A shorter one is held to the same numbers, as trouble comes in bursts. */
function stretchOf(run: Run, other: Run): number {
  return Math.max(1, run.periodMs / Math.max(MIN_PERIOD_MS, other.periodMs) || 1);
}

/** Empty unless it is clearly worse. */
function describeGrowth(now: Trouble, before: Trouble, factor: number, stretch: number): string {
  const hasGrown = (measure: keyof typeof MIN_GROWTH): boolean => {
    const expected = before[measure] * (measure === 'longestMs' ? 1 : stretch);
    return before[measure] > 0 && now[measure] >= Math.max(factor * expected, expected + MIN_GROWTH[measure]);
  };
  if (hasGrown('longestMs'))
    return `up to ${formatDuration(now.longestMs)}, against ${formatDuration(before.longestMs)}`;
  if (hasGrown('waitedMs')) return `${formatDuration(now.waitedMs)} in all, against ${formatDuration(before.waitedMs)}`;
  if (hasGrown('count')) return `${formatCount(now.count)} times, against ${formatCount(before.count)}`;
  if (now.count + now.waitedMs === 0 && hasGrown('incidents'))
    return `${countOf(now.incidents, 'incident')}, against ${formatCount(before.incidents)}`;
  return '';
}

/** Empty unless it has become another sort of trouble. */
function describeTurn(now: Trouble, before: Trouble, other: Run): string {
  const isOfWait = now.waitedMs > 0;
  const cause = [...now.causes].find((code) => !before.causes.has(code) && !areAbsences([code, ...before.causes]));
  if (cause && before.causes.size > 0 && !isOfWait) return `its cause is now ${cause}`;
  // Version 0.1 graded some things more mildly, though not webhooks.
  if (other.health === undefined && before.causes.size === 0) return '';
  if (before.isInstallRace && !now.isInstallRace && now.count > before.count) return 'it is no longer an install race';
  // Where a length is known, that has decided: the line between a warning and an error is crossed by a millisecond.
  const isGraver =
    compareSeverity(now.severity, before.severity) < 0 && (now.longestMs === 0 || before.severity === 'info');
  return isGraver ? `its severity was ${before.severity}, and is now ${now.severity}` : '';
}

function areAbsences([cause, ...earlier]: string[]): boolean {
  return CAUSES_OF_ABSENCE.test(cause) && earlier.some((code) => CAUSES_OF_ABSENCE.test(code));
}

/** Whether a report of version 0.1 has these lines as mere messages, for want of the kind or the rule that takes them now. */
function wasUnnamed(theCase: Case, { kind, incidents, findings }: Part & { kind: string }, other: Run): boolean {
  if (other.health !== undefined || (incidents.length > 0 && KINDS_OF_FIRST_VERSION.test(kind))) return false;
  if (KINDS_OF_AN_EXIT.includes(kind) && other.troubles.has(keyOfMessage('fatal'))) return true;
  const isListed = (row: number): boolean => {
    if (other.troubles.has(keyOfMessage(theCase.codeOf(row)))) return true;
    const words = new Set(wordsOf(theCase.exampleOf({ table: 'messages', row }) ?? ''));
    return other.unknownWordings.some(
      (wording) => wording.length >= MIN_WORDS_OF_WORDING && wording.every((word) => words.has(word)),
    );
  };
  const rowsOf = (incident: Incident): readonly number[] => incident.evidence.messages ?? [];
  const groups = [...incidents.map(rowsOf), ...findings.map(({ rows }) => rows)].filter((rows) => rows.length > 0);
  const sampleOf = (rows: readonly number[]): number[] => [
    ...rows.slice(0, SAMPLED_ROWS),
    ...rows.slice(-SAMPLED_ROWS),
  ];
  return groups.length > 0 && groups.every((rows) => sampleOf(rows).some(isListed));
}
