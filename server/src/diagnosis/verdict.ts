import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { wordCount } from '../common/word-count';
import { capitalize, countOf, formatDuration, listOf } from '../common/words';
import type { Sentence } from '../model/incident';
import type { Candidate } from './candidate';
import type { Limits } from './limits';

const MAX_SENTENCES = 7;
const MAX_WORDS = 80;
const MAX_HARMFUL_WORDS = 36;
/** Past this, even what does harm is cut to its gist. */
const CROWDED_WORDS = 100;

/**
 * At most seven sentences: each root cause, the worst first, with its effects after it. To keep to about 80 words,
 * the later and longer ones are cut to their gist, and then the harmless ones to a list. What does harm keeps a sentence.
 */
export function writeVerdict(theCase: Case, candidates: Candidate[], limits: Limits): Sentence[] {
  const isQuiet = candidates.every(({ harm, incident }) => harm === 'healthy' && !incident);
  const closing = [...(isQuiet ? [describeQuiet(theCase, limits)] : []), ...describeLimits(limits, isQuiet)];
  const shown = [...candidates];
  const listed: Candidate[] = [];
  const sentences = (): Sentence[] => [
    ...shown.flatMap((candidate) => [candidate, ...candidate.effects]),
    ...summarize(listed),
    ...closing,
  ];
  const isLong = (maxWords = MAX_WORDS): boolean => sumOf(sentences(), ({ text }) => wordCount(text)) > maxWords;

  while (sentences().length > MAX_SENTENCES) {
    // A side remark is the first to go.
    const remark = shown.findLastIndex(({ brief, severity }) => brief === '' && severity !== 'error');
    listed.unshift(...shown.splice(remark, 1));
  }
  for (let at = shown.length - 1; at > 0 && isLong(); at--) {
    const { gist, text, harm } = shown[at];
    // Where there was harm, its time is worth the words.
    const isKept = harm === 'unknown' || (harm !== 'healthy' && wordCount(text) <= MAX_HARMFUL_WORDS);
    if (gist !== '' && gist.length < text.length && !isKept) shown[at] = { ...shown[at], text: `${gist}.` };
  }
  while (isLong() && shown.length > 1 && shown[shown.length - 1].harm === 'healthy')
    listed.unshift(...shown.splice(-1));
  for (let at = shown.length - 1; at > 0 && isLong(CROWDED_WORDS); at--) {
    const { gist, text, harm } = shown[at];
    if (gist !== '' && gist.length < text.length && harm !== 'unknown') shown[at] = { ...shown[at], text: `${gist}.` };
  }
  return sentences().map(({ text, severity, evidence, incident }) => ({ text, severity, evidence, incident }));
}

function summarize(rest: Candidate[]): Sentence[] {
  const named = rest.filter(({ brief }) => brief !== '');
  if (named.length === 0) return [];
  return [
    {
      ...named[0],
      text: `The log also shows ${listOf(
        named.map(({ brief }) => brief),
        8,
      )}.`,
    },
  ];
}

function describeLimits({ traces, lacksLatency, isPartial, isOriginUncertain }: Limits, isQuiet: boolean): Sentence[] {
  const clauses = [
    isOriginUncertain && !isQuiet && "this may not be an apiserver's log",
    traces !== undefined &&
      `${traces.toLowerCase()}, or nothing took 500 ms, so stalls cannot be ruled out without --vmodule=trace=2`,
    lacksLatency && 'the audit log gives no latency, so slowness cannot be ruled out',
    isPartial && 'part of the log was cut off or could not be read',
  ].filter((clause) => clause !== false);
  return clauses.length === 0 ? [] : [plain(`${capitalize(clauses.join(', and '))}.`)];
}

function describeQuiet(theCase: Case, limits: Limits): Sentence {
  const { doubt, traces, isPartial } = limits;
  const { components, runs, calendar, firstMs, lastMs } = theCase;
  if (theCase.counts.records === 0) return plain('No apiserver record was found, so nothing can be said of this log.');
  if (doubt !== undefined) return plain(`Nothing here shows trouble, but ${doubt}.`);
  if (limits.period !== '') return plain(`No incident or serious error was found${limits.period}.`);
  const period = lastMs > firstMs ? `${calendar.during(firstMs, lastMs)} (${formatDuration(lastMs - firstMs)})` : '';
  const [own, etcds] = [components.own, components.etcd].map((writers) => sumOf(writers, ({ records }) => records));
  if (etcds > 0 && etcds === theCase.counts.records)
    return plain(`etcd's log shows no slow sync, election, alarm or restart in ${countOf(etcds, 'record')}${period}.`);
  if (runs.all.length === 0)
    return plain(
      `No ${limits.lacksLatency ? '' : 'storage stall, overload, '}throttling or run of server errors was found in the ${countOf(theCase.counts.records, 'record')} read${period}.`,
    );
  // Two processes that nothing ties to one host can be a restart as well as two apiservers.
  const processes = theCase.messagesOf('process-start').length;
  const sought = [
    ...(traces === undefined && !isPartial
      ? ['storage stall', 'failing or slow webhook']
      : ['etcd timeout', 'failing webhook']),
    ...(processes > 1 ? [] : ['restart']),
    'request timeout',
  ];
  return plain(
    `No ${sought.join(', ')} or serious error was found in the ${countOf(own, 'record')} read${processes > 1 ? ` from ${processes} apiserver processes` : ''}${period}.`,
  );
}

function plain(text: string): Sentence {
  return { text, severity: 'info', evidence: undefined, incident: undefined };
}
