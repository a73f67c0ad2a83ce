import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { clipWords, wordCount } from '../common/word-count';
import { countOf, listOf } from '../common/words';
import type { Candidate } from './candidate';
import { type Health, worstOf } from './health';
import type { Limits } from './limits';

const MAX_WORDS = 30;

export function judgeHealth(candidates: Candidate[], { doubt, isOriginUncertain }: Limits): Health {
  if (isOriginUncertain) return 'unknown';
  return worstOf([candidates[0]?.harm ?? 'healthy', doubt === undefined ? 'healthy' : 'unknown']);
}

/** The root cause of the worst trouble, or that there was none and what could not be seen. */
export function writeHeadline(theCase: Case, candidates: Candidate[], limits: Limits): string {
  const told = candidates.filter(({ gist }) => gist !== '');
  const [worst] = told;
  if (worst && worst.harm !== 'healthy' && !limits.isOriginUncertain) {
    const ending = worst.consequence === undefined ? '' : `, ${worst.consequence}`;
    return sentence(`${clipWords(worst.gist, MAX_WORDS - wordCount(ending))}${ending}`);
  }
  if (limits.doubt !== undefined) return sentence(`Health cannot be judged, as ${limits.doubt}`);

  const blindSpot = blindSpotOf(theCase, limits);
  const stop = told.find(({ incident }) => incident?.kind === 'shutdown');
  if (stop) return sentence(`${stop.gist}; nothing serious was found before that`);
  const blips = told
    .filter(({ incident, evidence }) => incident ?? evidence?.table !== 'messages')
    .map(({ brief }) => brief);
  const read = sumOf([...theCase.components.own, ...theCase.components.etcd], ({ records }) => records);
  const forms = [
    `Nothing serious was found${blips.length > 0 ? `, only ${listOf(blips, 3)}` : limits.period || ` in ${countOf(read, 'record')}`}${blindSpot}`,
    `Nothing serious was found${blindSpot}`,
  ];
  return sentence(forms.find((form) => wordCount(form) <= MAX_WORDS) ?? forms[1]);
}

function blindSpotOf({ index, components }: Case, { traces, lacksLatency }: Limits): string {
  if (
    index.writers.list.every(({ format, records }) => format === 'etcd' || records === 0) &&
    components.etcd.length > 0
  )
    return "; etcd's log cannot show the apiserver";
  if (lacksLatency) return '; the audit log gives no latency, so slow requests cannot be seen';
  return traces === undefined ? '' : `; ${traces.toLowerCase()}, so slow requests cannot be seen`;
}

function sentence(clause: string): string {
  return /[.…]$/.test(clause) ? clause : `${clause}.`;
}
