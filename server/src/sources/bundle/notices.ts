// What a bundle's report must say beside its findings: what was read, what was passed over and what is missing.
import type { Case } from '../../case/case';
import { type Source, sourcesOf } from '../../case/sources';
import { groupBy } from '../../common/rows';
import { countOf, listOf } from '../../common/words';
import { finish } from '../../common/work';
import type { Notice } from '../../model/finding';
import { COMPONENT_NAMES, type LogFormat } from '../../components/components';
import type { Bundle } from './bundle';
import type { PassedOver } from './search';

const MOST_NAMED = 3;
/** The logs whose absence limits every diagnosis. */
const WANTED: LogFormat[] = ['apiserver', 'audit', 'etcd'];
const WHY_PASSED_OVER: Record<Exclude<PassedOver['reason'], 'unreadable'>, [string, string]> = {
  copy: ['copy of a log that was read', 'copies of logs that were read'],
  'other-server': ["other program's log", 'logs of other programs'],
  'no-log': ['file that is empty or holds no such log', 'files that are empty or hold no such log'],
  link: ['link that leads out of the folder or to nothing', 'links that lead out of the folder or to nothing'],
};

type Findings = Pick<Bundle, 'passedOver' | 'notLookedInto' | 'runs' | 'isOneFile'>;

export function findBundleNotices(theCase: Case, bundle: Findings): Notice[] {
  const sources = sourcesOf(theCase);
  const lost = bundle.passedOver.filter(({ isLost }) => isLost);
  const unreadable: Notice | false = lost.length > 0 && {
    code: 'files-unreadable',
    message: describeUnreadable(lost),
    lost: describeLoss(lost),
  };
  const all: Notice[] = [
    { code: 'several-runs', message: describeRuns(theCase, sources, bundle.runs) },
    { code: 'files-read', message: describeRead(sources) },
    { code: 'files-passed-over', message: describePassedOver(bundle) },
    { code: 'logs-missing', message: describeMissing(sources) },
  ];
  const others = all.filter(({ message }) => message !== '' && !bundle.isOneFile);
  return unreadable ? [unreadable, ...others] : others;
}

function describeLoss([{ path, why = '' }, ...others]: PassedOver[]): string {
  const clause = /^(?:is|holds) /.test(why) ? why : `cannot be read (${why})`;
  const more = others.length > 0 ? `, among ${countOf(others.length + 1, 'lost file')}` : '';
  return `${shortPath(path, 2)} ${clause}${more}`;
}

/** Empty if nothing was, as are the other descriptions. */
export function describePassedOver({ passedOver, notLookedInto }: Findings): string {
  const groups = Object.entries(WHY_PASSED_OVER).flatMap(([reason, words]) => {
    const paths = passedOver
      .filter((file) => file.reason === reason && !file.isLost)
      .map(({ path }) => shortPath(path));
    return paths.length === 0 ? [] : `${countOf(paths.length, ...words)} (${listOf(paths, 2)})`;
  });
  if (notLookedInto > 0) groups.push(`${countOf(notLookedInto, 'further file')}, unopened, as no name suggests a log`);
  return groups.length === 0 ? '' : `Passed over: ${groups.join('; ')}.`;
}

export function describeUnreadable(passedOver: PassedOver[]): string {
  const files = passedOver.flatMap(({ path, why, isLost }) =>
    isLost ? `${path} (${why?.replace(/^(?=is |holds )/, 'it ')})` : [],
  );
  return files.length === 0 ? '' : `Not read, or only in part: ${listOf(files, MOST_NAMED)}.`;
}

/** A tool's paths are long, and end alike. */
function shortPath(path: string, mostNames = 4): string {
  const names = path.split('/');
  return names.length > mostNames ? `…/${names.slice(-mostNames).join('/')}` : path;
}

function nodesWith(sources: Source[], format?: LogFormat): string[] {
  return [
    ...new Set(sources.flatMap((source) => (!format || source.format === format ? (source.node ?? []) : []))),
  ].sort();
}

function describeRead(sources: Source[]): string {
  const formats = [...new Set([...WANTED, ...COMPONENT_NAMES])].filter((format) =>
    sources.some((source) => source.format === format),
  );
  const byNodes = finish(groupBy(formats, (format) => nodesWith(sources, format).join()));
  const groups = Array.from(byNodes.values(), (alike) => {
    const files = new Set(sources.flatMap(({ format, path }) => (alike.includes(format) ? path : [])));
    const nodes = nodesWith(sources, alike[0]);
    const whose = nodes.length > 0 ? ` of ${listOf(nodes, MOST_NAMED)}` : '';
    return `the ${listOf(alike)} log${nodes.length > 1 || alike.length > 1 ? 's' : ''}${whose} (${countOf(files.size, 'file')})`;
  });
  return `Read: ${groups.join('; ')}.`;
}

/** A node may run etcd alone, or an apiserver whose etcd is elsewhere, so only a gap beside the others' logs is named. */
function describeMissing(sources: Source[]): string {
  const apiservers = [...new Set([...nodesWith(sources, 'apiserver'), ...nodesWith(sources, 'audit')])];
  const missing = WANTED.flatMap((format) => {
    if (!sources.some((source) => source.format === format)) return `the ${format} log`;
    const has = nodesWith(sources, format);
    const lacking = apiservers.filter((node) => !has.includes(node));
    const isBesideThem = has.some((node) => apiservers.includes(node));
    return lacking.length > 0 && isBesideThem ? `the ${format} log of ${listOf(lacking, MOST_NAMED)}` : [];
  });
  return missing.length === 0 ? '' : `Missing: ${missing.join('; ')}.`;
}

function describeRuns(theCase: Case, sources: Source[], runs: string[]): string {
  const advice =
    'They were read as one case, which can join what does not belong together. Analyse each on its own to compare them.';
  if (runs.length > 0)
    return `This holds ${runs.length} clusters or runs, not one: ${listOf(runs, MOST_NAMED)}. ${advice}`;
  const why = areVersionsApart(theCase)
    ? 'versions that cannot run side by side'
    : arePeriodsApart(theCase, sources)
      ? 'periods that do not overlap'
      : undefined;
  return why ? `This seems to hold several clusters or runs, as its apiservers' logs are of ${why}. ${advice}` : '';
}

/** The apiservers of one cluster are at most one minor version apart, though a log can span several upgrades. */
function areVersionsApart(theCase: Case): boolean {
  const { messages, writers } = theCase.index;
  const latestByLog = new Map(
    theCase
      .messagesOf('process-start')
      .map((row) => [writers.list[messages.writer[row]].log, Number(theCase.subjectOf(row).split('.')[1])]),
  );
  return Math.max(...latestByLog.values()) - Math.min(...latestByLog.values()) > 1;
}

function arePeriodsApart({ index }: Case, sources: Source[]): boolean {
  const periods = new Map<number | undefined, { firstMs: number; lastMs: number }>();
  for (const { path, format, firstMs, lastMs } of sources) {
    if (format !== 'apiserver' || !(firstMs <= lastMs)) continue;
    const log = index.files.find((file) => file.path === path)?.log;
    periods.set(log, { firstMs: periods.get(log)?.firstMs ?? firstMs, lastMs });
  }
  const inOrder = [...periods.values()].sort((a, b) => a.firstMs - b.firstMs);
  return inOrder.some(({ firstMs }, at) => at > 0 && inOrder.slice(0, at).every(({ lastMs }) => lastMs < firstMs));
}
