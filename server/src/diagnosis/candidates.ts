// Everything that a verdict could say of a case, with each cause's effects beneath it.
import type { Case } from '../case/case';
import { firstEvidence } from '../case/evidence';
import { groupBy } from '../common/rows';
import { listOf } from '../common/words';
import { resultOf, type Work } from '../common/work';
import { duringAll, type IncidentKind, listSubjects } from '../incidents/kind';
import { kindOf, withNames } from '../incidents/kinds';
import type { ClientFinding } from '../model/client-finding';
import type { Finding } from '../model/finding';
import type { Incident, Sentence } from '../model/incident';
import type { Candidate } from './candidate';
import { describeClientFindings } from './clients/find';
import { describeFindings } from './finding-words';
import { compareHealth, harmOfIncidents, worstOf } from './health';
import { effectsByRoot } from './links';
import { findLooseEnds } from './loose-ends';
import type { ReportedPeriod } from './period';
import { rankOf, rankOfIncident } from './rank';

/** The effects that are worth the headline's words, and what it says of them. */
const ENDINGS: Record<string, string> = { 'startup-failure': 'failed to start', crash: 'exited' };

/** The most harmful first, and among those the most serious. `incidents` and `findings` must be most serious first. */
export function* findCandidates(
  theCase: Case,
  incidents: Incident[],
  findings: Finding[],
  clientFindings: ClientFinding[],
  span: ReportedPeriod,
): Work<Candidate[]> {
  const effectsOf = yield* effectsByRoot(incidents);
  const candidates: Candidate[] = [];
  for (const [kind, all] of yield* groupBy(incidents, kindOf)) {
    const roots = all.filter((incident) => incident.causedBy === null);
    for (const group of (yield* groupBy(roots, (incident) => kind.variantOf?.(incident))).values()) {
      const effects = effectsOf.size === 0 ? [] : group.flatMap((root) => effectsOf.get(root.id) ?? []);
      candidates.push(yield* withEffects(theCase, yield* describeGroup(theCase, kind, group), effects));
    }
    const remark = yield* resultOf(kind.remarkOn?.(all, theCase));
    if (!remark) continue;
    // A remark adds to what is said of its kind, and so stands with that.
    const harm = remark.severity === 'info' ? 'healthy' : harmOfIncidents(theCase, all);
    const rank = rankOf(remark.severity, remark.topic);
    candidates.push({ ...remark, rank, harm: harm === 'down' ? 'degraded' : harm, gist: '', brief: '', effects: [] });
  }
  const others = [
    ...(yield* describeFindings(theCase, findings, incidents)),
    ...(yield* describeClientFindings(theCase, clientFindings)),
    ...(yield* findLooseEnds(theCase, incidents, span)),
  ];
  return candidates.concat(others).sort((a, b) => compareHealth(a.harm, b.harm) || a.rank - b.rank);
}

function* describeGroup(theCase: Case, kind: IncidentKind, group: Incident[]): Work<Candidate> {
  const worst = withNames(group[0], theCase);
  const brief = kind.nameGroup(group.length, worst);
  const text =
    group.length === 1
      ? kind.account(worst, theCase.calendar)[0]
      : ((yield* resultOf(kind.describeGroup?.(group, theCase))) ??
        `The log shows ${brief}${duringAll(group, theCase.calendar)}: ${listSubjects(group)}.`);
  return {
    text,
    gist: kind.headline?.(worst, group) ?? gistOf(text, kind.title(worst), group.length),
    brief,
    severity: worst.severity,
    harm: harmOfIncidents(theCase, group),
    rank: rankOfIncident(worst),
    evidence: firstEvidence(worst),
    incident: group[0],
    effects: [],
  };
}

/** For a kind that has no words of its own for a headline. */
function gistOf(sentence: string, title: string, count: number): string {
  if (sentence.split(' ').length <= 25) return sentence.replace(/\.$/, '');
  return count === 1 ? title : `${title}, and ${count - 1} more like it`;
}

function* withEffects(theCase: Case, root: Candidate, incidents: Incident[]): Work<Candidate> {
  const effects: Candidate[] = [];
  const worthTelling = incidents.filter(
    ({ kind, severity }) => severity !== 'info' || (kind !== 'restart' && root.severity !== 'info'),
  );
  for (const [kind, group] of yield* groupBy(worthTelling, kindOf))
    effects.push(yield* describeGroup(theCase, kind, group));
  const ending = effects.find(({ incident }) => incident && incident.kind in ENDINGS);
  // A crash loop is told once, by its failed starts, and not again by its restarts.
  const restart = effects.find(({ incident }) => incident?.kind === 'restart');
  const rest = effects.filter((effect) => effect !== ending && effect !== restart);
  const sentences: Sentence[] = [];
  if (ending) sentences.push({ ...ending, text: `As a result, ${ending.text.replace(/^The /, 'the ')}` });
  if (rest.length > 0) sentences.push({ ...rest[0], text: `That led to ${listOf(rest.map(({ brief }) => brief))}.` });
  const hasRecovered = restart !== undefined && (ending ?? root).harm !== 'down';
  if (hasRecovered) {
    const lastMs = incidents.reduce(
      (max, { kind, endMs }) => (kind === 'restart' ? Math.max(max, endMs) : max),
      -Infinity,
    );
    sentences.push({ ...restart, text: `It started again${theCase.calendar.during(lastMs, lastMs)}.` });
  }
  const consequences = [
    ending?.incident &&
      `so the apiserver ${ENDINGS[ending.incident.kind]}${/ \S+ (?:times )?in a row/.exec(ending.gist)?.[0] ?? ''}`,
    hasRecovered && 'but it started later',
  ].filter(Boolean);
  return {
    ...root,
    consequence: consequences.join(', ') || undefined,
    harm: worstOf([root, ...effects].map(({ harm }) => harm)),
    effects: sentences,
  };
}
