// The rows of the side bar. Their text can quote a log, so none of it is Markdown.
import { basename } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from 'vscode';
import type {
  CaseSummary,
  SummaryEpisode,
  SummaryGroup,
  SummaryIncident,
  SummaryLink,
} from '../../../../server/src/protocol/case-summary';
import type { Health, Offset, Severity } from '../../../../server/src/protocol/overview';
import { countOf, formatCount } from '../../shared/counts';
import { HEALTH_LABELS } from '../../shared/health';

export const REVEAL_COMMAND = 'apiserverLog.revealPlace';
export const OPEN_EACH_COMMAND = 'apiserverLog.openEach';
const SHOW_OVERVIEW = 'apiserverLog.showOverview';

export interface Row {
  label: string;
  description?: string;
  tooltip?: string;
  icon?: ThemeIcon;
  place?: Offset;
  opensOverview?: boolean;
  /** Paths, each to be opened as a case. */
  parts?: string[];
  children?: Row[];
  isExpanded?: boolean;
}

const SEVERITY_ICONS: Record<Severity, ThemeIcon> = {
  error: new ThemeIcon('error', new ThemeColor('problemsErrorIcon.foreground')),
  warning: new ThemeIcon('warning', new ThemeColor('problemsWarningIcon.foreground')),
  info: new ThemeIcon('info', new ThemeColor('problemsInfoIcon.foreground')),
};
const HEALTH_ICONS: Record<Health, ThemeIcon> = {
  down: SEVERITY_ICONS.error,
  degraded: SEVERITY_ICONS.warning,
  healthy: new ThemeIcon('pass', new ThemeColor('testing.iconPassed')),
  unknown: new ThemeIcon('question'),
};

const STATE_LABELS = { over: 'over', ongoing: 'still going on', unclear: 'perhaps not over' };

/** The answer and what could make it wrong, then each episode that did harm. All else is folded or comes last. */
export function rowsOf({ health, headline, episodes, moreEpisodes, parts, nodes, notices }: CaseSummary): Row[] {
  const files = nodes.flatMap(({ name, files }): Row[] => {
    const children = files.map((file) => ({ ...fileRow(file), tooltip: `${file.path}\n${file.description}` }));
    return name === '' ? children : [{ label: name, icon: new ThemeIcon('server'), children, isExpanded: true }];
  });
  const noticeRows = (icon: ThemeIcon, wanted: boolean): Row[] =>
    notices
      .filter(({ changesMeaning }) => changesMeaning === wanted)
      .map(({ text, place }) => ({ label: text, icon, place }));
  const notes = noticeRows(new ThemeIcon('note'), false);
  const harmful = episodes.filter((episode) => episode.health !== 'healthy');
  const minor = episodes.slice(harmful.length).map((episode) => episodeRow(episode, false));
  const sections: Row[] = [
    {
      label: 'Minor episodes',
      description: formatCount(minor.length),
      children: minor,
      isExpanded: harmful.length === 0,
    },
    { label: 'Files', children: files, isExpanded: true },
    { label: 'Notes', description: formatCount(notes.length), children: notes },
  ];
  return [
    {
      label: HEALTH_LABELS[health],
      description: 'Show overview',
      tooltip: headline,
      icon: HEALTH_ICONS[health],
      opensOverview: true,
    },
    ...noticeRows(SEVERITY_ICONS.warning, true),
    ...(parts.length > 0 ? [partsRow(parts)] : []),
    ...harmful.map((episode, at) => episodeRow(episode, at === 0)),
    ...moreRow(moreEpisodes, 'episode'),
    ...sections.filter(({ children }) => children?.length),
  ];
}

export function itemOf(row: Row, log: unknown): TreeItem {
  const { label, description, children, isExpanded, place } = row;
  const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
  const item = new TreeItem(label, children?.length ? (isExpanded ? Expanded : Collapsed) : None);
  item.description = description;
  item.tooltip = row.tooltip ?? [label, description].filter(Boolean).join('\n');
  item.iconPath = row.icon;
  if (place !== undefined) item.command = { title: 'Show Evidence', command: REVEAL_COMMAND, arguments: [log, place] };
  if (row.opensOverview) item.command = { title: 'Show Overview', command: SHOW_OVERVIEW, arguments: [log] };
  if (row.parts) item.command = { title: 'Open Each', command: OPEN_EACH_COMMAND, arguments: [log, row.parts] };
  return item;
}

function episodeRow(episode: SummaryEpisode, isExpanded: boolean): Row {
  const { title, headline, health, state, when, cause, effects, repeats, checks } = episode;
  return {
    label: title,
    description: [STATE_LABELS[state], when].filter(Boolean).join(' · '),
    tooltip: headline,
    icon: health === 'healthy' ? SEVERITY_ICONS.info : HEALTH_ICONS[health],
    place: cause.place,
    isExpanded,
    children: [
      { label: `State: ${STATE_LABELS[state]}`, description: when, icon: new ThemeIcon('history') },
      incidentRow(cause, 'Cause: '),
      ...effects.map((group) => groupRow(group, 'Effect')),
      ...(repeats ? [groupRow(repeats, 'Repeat')] : []),
      ...checks.map((check) => ({ label: `Next: ${check}`, icon: new ThemeIcon('checklist') })),
    ],
  };
}

function groupRow({ name, incidents, more }: SummaryGroup, role: string): Row {
  if (incidents.length === 1) return incidentRow(incidents[0], `${role}: `);
  const children = [...incidents.map((incident) => incidentRow(incident)), ...moreRow(more, 'incident')];
  return { label: `${role}s: ${name}`, icon: SEVERITY_ICONS[incidents[0].severity], children };
}

function incidentRow({ title, when, severity, place, evidence }: SummaryIncident, role = ''): Row {
  return {
    label: role + title,
    description: when,
    icon: SEVERITY_ICONS[severity],
    place,
    children: evidence.map(fileRow),
  };
}

function partsRow(parts: string[]): Row {
  const description = parts.map((path) => basename(path)).join(', ');
  return { label: 'Open each on its own', description, icon: new ThemeIcon('split-horizontal'), parts };
}

function fileRow(link: SummaryLink): Row {
  return { ...link, icon: new ThemeIcon('output') };
}

function moreRow(count: number, noun: string): Row[] {
  return count > 0 ? [{ label: `${countOf(count, `more ${noun}`)} in the overview`, opensOverview: true }] : [];
}
