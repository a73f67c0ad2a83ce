import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { clipWords, wordCount } from '../common/word-count';
import { countOf, listOf } from '../common/words';
import { kindOf } from '../incidents/kinds';
import { gistOf, headlineOf, MAX_HEADLINE_WORDS, nameBlips, uncapitalize } from './episode-words';
import type { Episode } from './episodes';
import { type Health, worstOf } from './health';
import { costOf } from './impact';
import type { Limits } from './limits';

/** The worst episode's, unless too little could be read to call that healthy. */
export function judgeHealth(episodes: readonly Episode[], { doubt, isOriginUncertain }: Limits): Health {
  if (isOriginUncertain) return 'unknown';
  return worstOf([episodes[0]?.health ?? 'healthy', doubt === undefined ? 'healthy' : 'unknown']);
}

/** The worst episode, or that there was none and what could not be seen. */
export function writeHeadline(theCase: Case, episodes: readonly Episode[], limits: Limits): string {
  const [worst] = episodes;
  const isTold = worst?.health === 'unknown' ? limits.doubt === undefined : worst?.health !== 'healthy';
  if (worst && isTold && !limits.isOriginUncertain) return headlineOf(worst, theCase);
  if (limits.doubt !== undefined)
    return `${clipWords(`Unknown: ${limits.doubt}`, MAX_HEADLINE_WORDS)}.`.replace(/([.…])\.$/, '$1');

  const blindSpot = blindSpotOf(theCase, limits);
  const stop = episodes.find(({ root, state }) => root.kind === 'shutdown' && state !== 'over')?.root;
  if (stop) {
    const [told] = kindOf(stop).describe(stop, theCase.calendar);
    return `Healthy: ${uncapitalize(told).replace(/\.$/, '')}; nothing serious was found before that.`;
  }
  const blip = episodes.find(({ root, impact }) => root.kind !== 'message' && costOf(impact) > 0) ?? false;
  const blips = nameBlips(episodes.filter(({ root }) => root.kind !== 'message'));
  const read = sumOf(theCase.components.writersOf(), ({ records }) => records);
  const forms = [
    blip && `; at worst, ${uncapitalize(gistOf(blip, theCase))}`,
    blips.length === 0 && (limits.period || ` in ${countOf(read, 'record')}`),
    blips.length <= 3 && `, only ${listOf(blips)}`,
    `, only blips such as ${listOf(blips.slice(0, 2))}`,
    '',
  ].flatMap((rest) => (rest === false ? [] : `Healthy: nothing serious was found${rest}${blindSpot}.`));
  return forms.find((form) => wordCount(form) <= MAX_HEADLINE_WORDS) ?? forms[forms.length - 1];
}

function blindSpotOf({ index, components }: Case, { traces, lacksLatency }: Limits): string {
  if (
    index.writers.list.every(({ component, records }) => component === 'etcd' || records === 0) &&
    components.writersOf('etcd').length > 0
  )
    return "; etcd's log cannot show the apiserver";
  if (lacksLatency) return '; the audit log gives no latency, so slow requests cannot be seen';
  return traces === undefined ? '' : `; ${traces.toLowerCase()}, so slow requests cannot be seen`;
}
