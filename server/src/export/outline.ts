// What the text and the Markdown report say, and in which order, as plain data.
import type { Case } from '../case/case';
import { countOf, listOf, printable } from '../common/words';
import { finish } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import {
  describeGroup,
  describeHarm,
  describeState,
  effectsByKind,
  episodeChecks,
  headlineOf,
  nameBlips,
  nameGroup,
  remarkOnGroup,
} from '../diagnosis/episode-words';
import { type Episode, incidentsOf } from '../diagnosis/episodes';
import { noticeOnTraces } from '../diagnosis/notices';
import { describeIncident, incidentChecks, incidentTitle, withNames } from '../incidents/kinds';
import type { Notice } from '../model/finding';
import type { Incident } from '../model/incident';
import { describeAffected, describeEvidence, findingTable, oldestFirst, webhookTable } from './facts';

/** `brief` is the verdict alone, `usual` fits one screen, and `all` leaves nothing out. */
export type Length = 'brief' | 'usual' | 'all';

const USUAL = { episodes: 3, checks: 2, notices: 3, exampleChars: 200, clients: 3 };
/** The headline of a lesser episode gives its state. */
const ONLY_OF_WORST = ['Clients', 'State', 'Example'];

/** A check is the project's own words, and holds a name from the log only if that is a plain one. */
export type Row = [label: string, text: string, isCheck?: true];

export interface Section {
  title: string;
  rows: Row[];
}

export type IncidentSection = Section & Pick<Incident, 'severity'>;

export interface Outline {
  verdict: string[];
  notices: Notice[];
  episodes: (Section & { incidents: IncidentSection[] })[];
  /** One line for what is not shown, or empty. */
  rest: string;
  tables: { title: string; rows: string[][] }[];
}

export function outlineOf(diagnosis: Diagnosis, length: Length): Outline {
  const { theCase, episodes, notices, findings, health, isInTimeOrder } = diagnosis;
  const verdict = diagnosis.verdict.map(({ text }) => text);
  if (length === 'brief') return { verdict, notices, episodes: [], rest: '', tables: [] };
  const arrange = <Item extends { startMs: number }>(items: Item[]): Item[] =>
    isInTimeOrder ? oldestFirst(items) : items;
  if (length === 'all') {
    const tables = [
      { title: 'Failed webhook calls', rows: webhookTable(diagnosis) },
      { title: 'Findings', rows: findingTable(diagnosis) },
    ];
    const sections = arrange(episodes).map((episode) => ({
      ...episodeSection(theCase, episode, Infinity),
      incidents: arrange(incidentsOf(episode)).map((incident) => incidentSection(theCase, incident)),
    }));
    return { verdict, notices, episodes: sections, rest: '', tables: tables.filter(({ rows }) => rows.length > 1) };
  }
  const shown = episodes.filter((episode) => episode.health !== 'healthy').slice(0, USUAL.episodes);
  const left = episodes.slice(shown.length);
  const harmful = left.filter((episode) => episode.health !== 'healthy');
  const minor = left.slice(harmful.length);
  // What other logs or traces might have shown adds nothing to a case that is degraded anyway.
  const caveats = notices.filter(
    (notice) =>
      health === 'healthy' || health === 'unknown' || !(noticeOnTraces([notice]) || notice.code === 'logs-missing'),
  );
  const rest = [
    harmful.length > 0 && `${countOf(harmful.length, 'more episode')} that did harm (${listOf(nameBlips(harmful), 6)})`,
    minor.length > 0 &&
      `${countOf(minor.length, 'minor episode')}${shown.length > 0 ? ` (${listOf(nameBlips(minor), 3)})` : ''}`,
    findings.length > 0 && countOf(findings.length, 'finding'),
    caveats.length > USUAL.notices && countOf(caveats.length - USUAL.notices, 'more notice'),
  ].filter((part) => part !== false);
  return {
    verdict: shown.length > 0 ? [] : verdict,
    notices: caveats.toSorted((a, b) => Number(!a.lost) - Number(!b.lost)).slice(0, USUAL.notices),
    episodes: arrange(shown).map((episode) => {
      const isWorst = episode === shown[0];
      const { title, rows } = episodeSection(theCase, episode, isWorst ? USUAL.checks : 1);
      return { title, rows: rows.filter(([label]) => isWorst || !ONLY_OF_WORST.includes(label)), incidents: [] };
    }),
    rest: rest.length > 0 ? `--all also lists ${listOf(rest)}.` : '',
    tables: [],
  };
}

export function episodeSection(theCase: Case, episode: Episode, mostChecks: number): Section {
  const { root, roots } = episode;
  const effects = effectsByKind(episode, theCase);
  const lease = finish(remarkOnGroup(roots, theCase));
  const rows: Row[] = [
    ['Cause', finish(describeGroup(roots, theCase)).text],
    ['Effects', listOf(effects.map(nameGroup))],
    ['Harm', [describeHarm(episode), lease?.severity === 'info' ? '' : lease?.text].filter(Boolean).join('. ')],
    ['Clients', describeAffected(theCase, incidentsOf(episode), USUAL.clients).clients],
    ['State', describeState(episode, theCase)],
    ['Evidence', describeEvidence(theCase, root)],
    // The start of an audit event says nothing.
    ['Example', root.example?.startsWith('{') ? '' : printable(root.example ?? '', USUAL.exampleChars)],
    ...checkRows(episodeChecks(episode, theCase).slice(0, mostChecks)),
  ];
  return { title: headlineOf(episode, theCase), rows: rows.filter(([, text]) => text !== '') };
}

export function incidentSection(theCase: Case, found: Incident): IncidentSection {
  const incident = withNames(found, theCase);
  const { clients, resources } = describeAffected(theCase, [incident], 5);
  const rows: Row[] = [
    ['', describeIncident(incident, theCase.calendar).join(' ')],
    ['Clients', clients],
    ['Resources', resources],
    ['Evidence', describeEvidence(theCase, incident)],
    ['Example', incident.example ?? ''],
    ['Caused by', incident.causedBy ?? ''],
    ...checkRows(incidentChecks(incident, theCase.calendar)),
  ];
  const title = `${incidentTitle(incident)} [${incident.id}]`;
  return { title, severity: incident.severity, rows: rows.filter(([, text]) => text !== '') };
}

function checkRows(checks: string[]): Row[] {
  return checks.map((check) => ['Next', check, true]);
}
