// What a gate decided, and why.
import type { Case } from '../case/case';
import { countOf, escapeMarkdown, listOf } from '../common/words';
import { headlineOf } from '../diagnosis/episode-words';
import type { Change } from '../diagnosis/gate/changes';
import type { Ignored } from '../diagnosis/gate/ignore';
import type { Judgement } from '../diagnosis/gate/judge';
import { kindOf } from '../incidents/kinds';
import type { Incident } from '../model/incident';
import { cite, formatLine } from './facts';
import type { Length } from './outline';
import type { Terminal } from './terminal';

/** Even a brief report says what failed it. */
const MOST_LISTED = 5;

export interface GateWords {
  heading: string;
  items: string[];
}

export function describeGate(theCase: Case, judgement: Judgement, length: Length): GateWords {
  const most = length === 'all' ? Infinity : MOST_LISTED;
  const { failOn, met, health, failing, cannotJudge, ignored, changes } = judgement;
  const unmet = cannotJudge === undefined ? 'passed' : 'cannot judge';
  const outcome = met.length > 0 ? `failed (--fail-on ${met.join(',')})` : `${unmet} (--fail-on ${failOn.join(',')})`;
  const shown = changes?.slice(0, most) ?? [];
  const hidden = (changes?.length ?? 0) - shown.length;
  const items = [
    `Health is ${health}${ignored.length > 0 ? ' without what is ignored' : ''}${cannotJudge === undefined ? '' : `, and ${cannotJudge}`}.`,
    ...failing.slice(0, most).map((episode) => headlineOf(episode, theCase)),
    changes?.length === 0 && 'Nothing is new or clearly worse than in the baseline.',
    ...shown.map((change) => describeChange(theCase, change)),
    hidden > 0 && `And ${countOf(hidden, 'more change')}; --all lists them.`,
    ...ignored.map(describeIgnored),
  ];
  return { heading: failOn.length > 0 ? `Gate ${outcome}` : 'Gate', items: items.filter((item) => item !== false) };
}

export function gateText({ heading, items }: GateWords, terminal: Terminal): string {
  return `\n${terminal.heading(heading)}\n${items.map((item) => `${terminal.paragraph(item, 4, '  - ')}\n`).join('')}`;
}

export function gateMarkdown({ heading, items }: GateWords): string {
  return `### ${heading}\n\n${items.map((item) => `- ${escapeMarkdown(item)}`).join('\n')}`;
}

function describeChange(theCase: Case, { change, title, reason, harm, evidence }: Change): string {
  const citation = cite(theCase, evidence);
  const place = `${theCase.index.files.length > 1 ? `${citation.file}:` : 'line '}${formatLine(citation)}`;
  const label = `${change === 'new' ? 'New' : 'Worse'}${harm === 'healthy' ? ', but minor' : ''}`;
  return `${label}: ${title} (${[reason, place].filter(Boolean).join('; ')}).`;
}

function withoutFindings(incidents: Incident[]): Incident[] {
  return incidents.filter(({ code }) => code === undefined);
}

function ruleText({ rule: { kind, subject } }: Ignored): string {
  return subject === undefined ? kind : `${kind}:${subject}`;
}

function describeIgnored(ignored: Ignored): string {
  const { rule } = ignored;
  const incidents = withoutFindings(ignored.incidents);
  const findings = ignored.incidents.length - incidents.length;
  const own = incidents.filter(({ kind }) => kind === rule.kind);
  const subjects = listOf([...new Set(own.flatMap(({ subject }) => subject ?? []))], 5);
  const parts = [
    own.length > 0 && `${countOf(own.length, 'incident')}${subjects && ` (${subjects})`}`,
    incidents.length > own.length && countOf(incidents.length - own.length, 'effect'),
    findings > 0 && countOf(findings, 'finding'),
  ].filter((part) => part !== false);
  return `Ignored ${ruleText(ignored)}: ${listOf(parts) || 'nothing in this run matches'}.`;
}

/** For the JSON report. */
export function gateFacts(theCase: Case, { failOn, met, health, ignored, changes }: Judgement): object {
  const idsOf = (incidents: Incident[]): string[] => incidents.map(({ id }) => id);
  return {
    failOn,
    failed: met,
    health,
    ignored: ignored.map((part) => ({
      rule: ruleText(part),
      incidents: idsOf(withoutFindings(part.incidents)),
      findings: part.incidents.length - withoutFindings(part.incidents).length,
    })),
    changes: changes?.map((change) => changeFacts(theCase, change)) ?? null,
  };
}

export function changeFacts(theCase: Case, found: Change): object {
  const { change, kind, subject, title, reason, harm, incidents, evidence } = found;
  const place = cite(theCase, evidence);
  return {
    change,
    kind,
    subject,
    title,
    reason: reason || null,
    harm,
    incidents: incidents.filter((incident) => !kindOf(incident).listedUnder).map(({ id }) => id),
    ...place,
  };
}

/** What the JSON report adds to each incident. */
export function incidentMarks({ ignored, changes }: Judgement): (incident: Incident) => object {
  const setAside = new Set(ignored.flatMap(({ incidents }) => incidents));
  const changeOf = new Map(changes?.flatMap(({ incidents, change }) => incidents.map((one) => [one, change] as const)));
  return (incident) => ({ ignored: setAside.has(incident), change: changeOf.get(incident) ?? null });
}
