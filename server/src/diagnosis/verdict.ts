import type { Case } from '../case/case';
import { groupBy, sumOf } from '../common/rows';
import { wordCount } from '../common/word-count';
import { capitalize, countOf, formatDuration, listOf } from '../common/words';
import type { Work } from '../common/work';
import { kindOf } from '../incidents/kinds';
import type { Sentence } from '../model/incident';
import {
  describeGroup,
  describeState,
  effectsByKind,
  gistOf,
  nameBlips,
  nameGroup,
  remarkOnGroup,
  uncapitalize,
} from './episode-words';
import { type Episode, incidentsOf } from './episodes';
import type { Limits } from './limits';

const MAX_SENTENCES = 7;
const MAX_WORDS = 80;
/** About what the list of the remaining episodes takes. */
const LIST_WORDS = 15;
const MAX_LISTED = 8;

/**
 * At most seven sentences. The worst episode is told in full. The others get one sentence each, which is cut to its gist
 * past 80 words; there the harmless ones become a list.
 */
export function* writeVerdict(theCase: Case, episodes: readonly Episode[], limits: Limits): Work<Sentence[]> {
  const isQuiet = episodes.every(({ health, root }) => health === 'healthy' && kindOf(root).listedUnder);
  const isHealthy = episodes.every(({ health }) => health === 'healthy');
  const closing = [...(isQuiet ? [describeQuiet(theCase, limits)] : []), ...describeLimits(limits, isQuiet, isHealthy)];
  const told: Sentence[] = [];
  let count = 0;
  for (const episode of episodes) {
    const room = MAX_SENTENCES - closing.length - told.length - Number(count < episodes.length - 1);
    if (room < 1) break;
    const [cause, ...more] = yield* tell(episode, theCase, count === 0);
    const words = sumOf([...told, cause, ...more, ...closing], ({ text }) => wordCount(text));
    const isLong = count > 0 && words > MAX_WORDS - (count < episodes.length - 1 ? LIST_WORDS : 0);
    if (isLong && episode.health === 'healthy') break;
    const gist = `${gistOf(episode, theCase)}.`;
    const isCut = isLong && episode.health !== 'unknown' && gist.length < cause.text.length;
    told.push(isCut ? { ...cause, text: gist } : cause, ...more.slice(0, Math.min(room - 1, 3)));
    count++;
  }
  const rest = episodes.slice(count);
  if (rest.length === 0) return [...told, ...closing];
  const text = `The log also shows ${listOf(nameBlips(rest), MAX_LISTED)}.`;
  return [...told, { ...(yield* describeGroup([rest[0].root], theCase)), text }, ...closing];
}

function* tell(episode: Episode, theCase: Case, isInFull: boolean): Work<Sentence[]> {
  const cause = yield* describeGroup(episode.roots, theCase);
  const isMinor = episode.health === 'healthy';
  const sentences = [cause];
  // A failure on which the log ends may be the first of many.
  if (isMinor && episode.state === 'ongoing' && kindOf(episode.root).isScattered && !kindOf(episode.root).listedUnder)
    sentences.push({ ...cause, severity: 'info', text: 'The log ends on that, so recovery is unknown.' });
  if (!isInFull) return sentences;
  const effects = effectsByKind(episode, theCase);
  // The last words of a process say what it was waiting for.
  const ending = effects.find(([effect]) => kindOf(effect).causes?.(effect).includes('exit'));
  if (ending) {
    const sentence = yield* describeGroup(ending, theCase);
    sentences.push({ ...sentence, text: `As a result, ${uncapitalize(sentence.text)}` });
  }
  // A crash loop is told once, by its exits, and not again by its restarts.
  const rest = effects.filter((group) => group !== ending && group[0].kind !== 'restart');
  if (rest.length > 0)
    sentences.push({
      ...(yield* describeGroup([rest[0][0]], theCase)),
      text: `That led to ${listOf(rest.map(nameGroup))}.`,
    });
  if (!isMinor && episode.health !== 'down')
    sentences.push({ ...cause, severity: 'info', text: describeState(episode, theCase) });
  for (const group of (yield* groupBy(incidentsOf(episode), kindOf)).values()) {
    const isRoots = group[0] === episode.root && group.length === episode.roots.length;
    const remark = yield* remarkOnGroup(isRoots ? episode.roots : group, theCase);
    // A lease that was renewed in time is worth a word only where one might fear otherwise, and none was lost.
    if (remark && !(remark.severity === 'info' && (isMinor || episode.impact.lostLeases > 0))) sentences.push(remark);
  }
  return sentences;
}

/** Only what could change the answer: requests that may have been slow unseen add nothing to a case that is degraded. */
function describeLimits(limits: Limits, isQuiet: boolean, isHealthy: boolean): Sentence[] {
  const { traces, lacksLatency, losses, doubt, isOriginUncertain } = limits;
  const clauses = [
    isOriginUncertain && !isQuiet && "this may not be an apiserver's log",
    isHealthy &&
      traces !== undefined &&
      `${traces.toLowerCase()}, or nothing took 500 ms, so stalls cannot be ruled out without --vmodule=trace=2`,
    isHealthy && lacksLatency && 'the audit log gives no latency, so slowness cannot be ruled out',
    ...losses.filter((loss) => !isQuiet || loss !== doubt).slice(0, 2),
  ].filter((clause) => clause !== false);
  return clauses.length === 0 ? [] : [plain(`${capitalize(clauses.join(', and '))}.`)];
}

function describeQuiet(theCase: Case, limits: Limits): Sentence {
  const { doubt, traces, losses } = limits;
  const { components, runs, calendar, firstMs, lastMs } = theCase;
  if (theCase.counts.records === 0) return plain('No apiserver record was found, so nothing can be said of this log.');
  const calls = theCase.messagesOf('apiserver-call-failed').length;
  const seen =
    calls > 0
      ? `${countOf(calls, 'call')} to the apiserver failed, which a start or a stop can explain`
      : 'No incident was found';
  if (doubt !== undefined) return plain(`${seen}, but ${doubt}.`);
  if (limits.period !== '') return plain(`No incident or serious error was found${limits.period}.`);
  const period = lastMs > firstMs ? `${calendar.during(firstMs, lastMs)} (${formatDuration(lastMs - firstMs)})` : '';
  const [own, etcds] = [components.writersOf('apiserver'), components.writersOf('etcd')].map((writers) =>
    sumOf(writers, ({ records }) => records),
  );
  if (etcds > 0 && etcds === theCase.counts.records)
    return plain(`etcd's log shows no slow sync, election, alarm or restart in ${countOf(etcds, 'record')}${period}.`);
  if (runs.of('apiserver').length === 0)
    return plain(
      `No ${limits.lacksLatency ? '' : 'storage stall, overload, '}throttling or run of server errors was found in the ${countOf(theCase.counts.records, 'record')} read${period}.`,
    );
  // Two processes that nothing ties to one host can be a restart as well as two apiservers.
  const processes = runs.of('apiserver').length;
  const sought = [
    ...(traces === undefined && losses.length === 0
      ? ['storage stall', 'failing or slow webhook']
      : ['etcd timeout', 'failing webhook']),
    ...(processes > 1 ? [] : ['restart']),
    'request timeout',
  ];
  return plain(
    `No ${sought.join(', ')} or serious error was found in the ${countOf(own, components.writersOf().every(({ component }) => component === 'apiserver') ? 'record' : 'apiserver record')} read${processes > 1 ? ` from ${processes} apiserver processes` : ''}${period}.`,
  );
}

function plain(text: string): Sentence {
  return { text, severity: 'info', evidence: undefined, incident: undefined };
}
