// Known trouble, which a gate is not to judge.
import { sumOf } from '../../common/rows';
import { kindOf, KINDS } from '../../incidents/kinds';
import { RULES } from '../../components/components';
import type { Incident } from '../../model/incident';
import type { Diagnosis } from '../diagnose';
import { incidentsOf } from '../episodes';

export interface IgnoreRule {
  /** A kind of incident, or the code of a finding. */
  kind: string;
  /** As the user wrote it. */
  subject: string | undefined;
  isSubject(subject: string): boolean;
}

export interface Ignored {
  rule: IgnoreRule;
  incidents: Incident[];
}

/** A misspelt rule would quietly do nothing. Of the findings about clients, only bursts can fail a gate. */
export function canBeIgnored(kind: string): boolean {
  return KINDS.some(({ name }) => name === kind) || RULES.some(({ code }) => code === kind) || kind.endsWith('-burst');
}

/** What each rule takes, with its effects and its lines, and what is left. */
export function setAside(diagnosis: Diagnosis, rules: readonly IgnoreRule[]): { ignored: Ignored[]; rest: Incident[] } {
  const ignored = rules.map((rule) => ({ rule, incidents: takenBy(rule, diagnosis) }));
  const taken = new Set(ignored.flatMap(({ incidents }) => incidents));
  const takenRows = new Set([...taken].flatMap(({ evidence }) => evidence.messages ?? []));
  const hasOnlyTheirLines = (incident: Incident): boolean => {
    const rows = incident.evidence.messages ?? [];
    return !!kindOf(incident).listedUnder && 2 * sumOf(rows, (row) => Number(takenRows.has(row))) > rows.length;
  };
  return { ignored, rest: diagnosis.found.filter((incident) => !taken.has(incident) && !hasOnlyTheirLines(incident)) };
}

/** A root takes its whole episode along. Any other incident takes its effects. */
function takenBy(rule: IgnoreRule, { found, episodes }: Diagnosis): Incident[] {
  const matches = ({ kind, code, subject }: Incident): boolean =>
    (kind === rule.kind || code === rule.kind) && rule.isSubject(subject ?? '');
  const ofEpisodes = new Set(episodes.filter(({ root }) => matches(root)).flatMap(incidentsOf));
  const byId = new Map<string | null, Incident>(found.map((incident) => [incident.id, incident]));
  const isTaken = (incident: Incident | undefined): boolean =>
    incident !== undefined && (matches(incident) || ofEpisodes.has(incident) || isTaken(byId.get(incident.causedBy)));
  return found.filter(isTaken);
}
