// What a gate decided, and why.
import type { Case } from '../case/case';
import { countOf, escapeMarkdown, listOf } from '../common/words';
import type { Change } from '../diagnosis/gate/changes';
import type { Ignored } from '../diagnosis/gate/ignore';
import type { Judgement } from '../diagnosis/gate/judge';
import type { Incident } from '../model/incident';
import { cite, formatLine } from './facts';
import type { Terminal } from './terminal';

/** Even a brief report says what failed it. */
const BRIEF_MOST = 5;

export interface GateWords {
  heading: string;
  items: string[];
}

/** `most` caps the list of changes. */
export function describeGate(theCase: Case, judgement: Judgement, most: number): GateWords {
  const { failOn, met, health, cannotJudge, ignored, changes } = judgement;
  const unmet = cannotJudge === undefined ? 'passed' : 'cannot judge';
  const outcome = met.length > 0 ? `failed (--fail-on ${met.join(',')})` : `${unmet} (--fail-on ${failOn.join(',')})`;
  const shown = changes?.slice(0, most || BRIEF_MOST) ?? [];
  const hidden = (changes?.length ?? 0) - shown.length;
  const items = [
    `Health is ${health}${ignored.length > 0 ? ' without what is ignored' : ''}${cannotJudge === undefined ? '' : `, and ${cannotJudge}`}.`,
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
  const citation = evidence && cite(theCase, evidence);
  const place = citation && `${theCase.index.files.length > 1 ? `${citation.file}:` : 'line '}${formatLine(citation)}`;
  const label = `${change === 'new' ? 'New' : 'Worse'}${harm === 'healthy' ? ', but minor' : ''}`;
  return `${label}: ${title} (${[reason, place].filter(Boolean).join('; ')}).`;
}

function ruleText({ rule: { kind, subject } }: Ignored): string {
  return subject === undefined ? kind : `${kind}:${subject}`;
}

function describeIgnored(ignored: Ignored): string {
  const { rule, incidents, unexplained } = ignored;
  const findings = ignored.findings.length + ignored.clientFindings.length;
  const own = incidents.filter(({ kind }) => kind === rule.kind);
  const subjects = listOf([...new Set(own.flatMap(({ subject }) => subject ?? []))], 5);
  const parts = [
    own.length > 0 && `${countOf(own.length, 'incident')}${subjects && ` (${subjects})`}`,
    incidents.length > own.length && countOf(incidents.length - own.length, 'effect'),
    findings > 0 && countOf(findings, 'finding'),
    ...unexplained.map(({ brief }) => brief),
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
      incidents: idsOf(part.incidents),
      findings: part.findings.length + part.clientFindings.length,
    })),
    changes: changes?.map((change) => changeFacts(theCase, change)) ?? null,
  };
}

export function changeFacts(theCase: Case, found: Change): object {
  const { change, kind, subject, title, reason, harm, incidents, evidence } = found;
  const place = evidence && cite(theCase, evidence);
  return {
    change,
    kind,
    subject,
    title,
    reason: reason || null,
    harm,
    incidents: incidents.map(({ id }) => id),
    ...place,
  };
}

/** What the JSON report adds to each incident. */
export function incidentMarks({ ignored, changes }: Judgement): (incident: Incident) => object {
  const setAside = new Set(ignored.flatMap(({ incidents }) => incidents));
  const changeOf = new Map(changes?.flatMap(({ incidents, change }) => incidents.map((one) => [one, change] as const)));
  return (incident) => ({ ignored: setAside.has(incident), change: changeOf.get(incident) ?? null });
}
