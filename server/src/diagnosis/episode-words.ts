// An episode in words, at every length that a front needs.
import type { Case } from '../case/case';
import { firstEvidence } from '../case/evidence';
import { groupBy } from '../common/rows';
import { clipWords, wordCount } from '../common/word-count';
import { capitalize, countOf, formatDuration, formatPercent, listOf } from '../common/words';
import { finish, oncePer, resultOf, type Work } from '../common/work';
import { duringAll, listSubjects } from '../incidents/kind';
import { harmOf, incidentChecks, kindOf, withNames } from '../incidents/kinds';
import type { Incident, Sentence } from '../model/incident';
import type { Episode } from './episodes';
import { WINDOW_MS } from './health';
import { costOf } from './impact';

export const MAX_HEADLINE_WORDS = 30;
/** A cause is cut short only to say what brought the control plane down, and then keeps this many words. */
const MIN_CAUSE_WORDS = 16;
const STATE_WORDS = { over: ', now over', ongoing: ', still going on', unclear: ', perhaps not over' };

/** Health, state, cause, effects and time, as an engineer would paste them into the channel. */
export function headlineOf(episode: Episode, theCase: Case): string {
  const { health, state, startMs, endMs } = episode;
  const { calendar } = theCase;
  const isPlain = health === 'down' || health === 'unknown' || Number.isNaN(startMs);
  const opening = `${health === 'healthy' ? 'Minor' : capitalize(health)}${isPlain || (health === 'healthy' && state !== 'ongoing') ? '' : STATE_WORDS[state]}:`;
  const [start, end] = [calendar.timeOf(startMs, 's'), calendar.timeOf(endMs, 's')];
  const when = Number.isNaN(startMs)
    ? ''
    : ` (${state === 'ongoing' ? `since ${start}` : start === end ? `at ${start}` : `${start} to ${end}`})`;
  const cause = uncapitalize(gistOf(episode, theCase));
  const room = MAX_HEADLINE_WORDS - wordCount(opening + when);
  const consequences = effectsByKind(episode, theCase)
    .map((group) => [kindOf(group[0]).consequence?.(group) ?? []].flat())
    .filter((wordings) => wordings.length > 0);
  const both = consequences.length > 1 ? [listOf([consequences[0][0], consequences[1][0]])] : [];
  const forms = [...both, ...consequences.flat()].map((words) => `, so ${words}`);
  const effects =
    forms.find((form) => wordCount(cause + form) <= room) ??
    forms.find((form) => health === 'down' && MIN_CAUSE_WORDS + wordCount(form) <= room) ??
    '';
  const clause = `${clipWords(cause, room - wordCount(effects.slice(1)))}${effects}${when}`;
  return `${opening} ${clause}${/[.…?!]$/.test(clause) ? '' : '.'}`;
}

/** An acronym or a name with a capital inside stays as it is. */
export function uncapitalize(text: string): string {
  return text.replace(/^[A-Z](?=[a-z]*[ ,:'])/, (letter) => letter.toLowerCase());
}

/** Its cause in one clause, with no time and no full stop. */
export function gistOf({ root, roots }: Episode, theCase: Case): string {
  const [kind, worst] = [kindOf(root), withNames(root, theCase)];
  if (kind.headline) return kind.headline(worst, roots, theCase);
  return roots.length === 1
    ? kind.title(worst)
    : `${capitalize(kind.nameGroup(roots.length, worst))}: ${listSubjects(roots)}`;
}

/** One sentence for incidents of one kind, which come most harmful first. */
export const describeGroup = oncePer(function* (group: Incident[], theCase: Case): Work<Sentence> {
  const [kind, worst] = [kindOf(group[0]), withNames(group[0], theCase)];
  const text =
    group.length === 1
      ? kind.describe(worst, theCase.calendar)[0]
      : ((yield* resultOf(kind.describeGroup?.(group, theCase))) ??
        `The log shows ${kind.nameGroup(group.length, worst)}${duringAll(group, theCase.calendar)}: ${listSubjects(group)}.`);
  return { text, severity: worst.severity, evidence: firstEvidence(worst), incident: group[0] };
});

/** What else is worth saying of incidents of one kind. */
export const remarkOnGroup = oncePer(function* (group: Incident[], theCase: Case): Work<Sentence | undefined> {
  const remark = kindOf(group[0]).remarkOn?.(group, theCase);
  return remark && (yield* remark);
});

/** "3 storage stalls". */
export function nameGroup(group: Incident[]): string {
  return kindOf(group[0]).nameGroup(group.length, group[0]);
}

/** Those worth telling, the most harmful kind first. */
export function effectsByKind({ root, effects }: Episode, theCase: Case): Incident[][] {
  const told = effects.filter(
    ({ kind, severity }) => kind !== root.kind && (severity !== 'info' || root.severity !== 'info'),
  );
  const costs = new Map<Incident[], number>();
  for (const group of finish(groupBy(told, kindOf)).values()) {
    // Whether a process ended matters more than how many calls failed on the way.
    const harm = harmOf(group[0], theCase);
    costs.set(group, harm.isDown ? Infinity : costOf({ ...harm, outageMs: 0, waitingMs: 0, longestWaitMs: 0 }));
  }
  return [...costs.keys()].sort((a, b) => (costs.get(b) ?? 0) - (costs.get(a) ?? 0) || 0);
}

/** "12 calls failed; calls waited for up to 18.0 s". Empty if it did no harm that can be measured. */
export function describeHarm({ impact }: Episode): string {
  const { outageMs, failures, longestWaitMs, waitingMs, peakWaitingMs, windowMs, lostLeases, endedProcesses } = impact;
  const whole = windowMs < WINDOW_MS ? 'the time' : `the worst ${WINDOW_MS / 60_000} minutes`;
  const share = windowMs > 0 && `${formatPercent(peakWaitingMs, windowMs)} of ${whole}`;
  const parts = [
    outageMs >= 1000 && `no service for ${formatDuration(outageMs)}`,
    failures > 0 && countOf(failures, 'failure'),
    longestWaitMs > 0 && `waits of up to ${formatDuration(longestWaitMs)}`,
    waitingMs > 0 && `${formatDuration(waitingMs)} of waiting in all${share ? ` (${share})` : ''}`,
    lostLeases > 0 && `${countOf(lostLeases, 'lease')} lost`,
    endedProcesses > 0 && `${countOf(endedProcesses, 'process', 'processes')} ended`,
    failures === 0 && impact.errors > 0 && countOf(impact.errors, 'error'),
  ].filter((part) => part !== false);
  return capitalize(parts.join(', '));
}

export function describeState({ root, state, calmMs, endMs, times, impact }: Episode, { calendar }: Case): string {
  if (Number.isNaN(endMs))
    return state === 'ongoing'
      ? 'It lasts to the end of the log.'
      : 'The log has no times, so it cannot say whether it is over.';
  const end = calendar.timeOf(endMs, 's');
  if (state === 'over') return `It is over: the logs go on for ${formatDuration(calmMs)} without it after ${end}.`;
  if (state === 'ongoing')
    return `It ${impact.isOngoing ? 'lasts' : times > 1 ? 'keeps coming back' : 'goes on'} to the end of the logs${times > 1 && !impact.isOngoing ? `, last at ${end}` : ''}.`;
  if (kindOf(root).isLatent?.(root))
    return `It may not be over: it was last seen at ${end}, but only a further call would show it.`;
  const why = calmMs >= 1000 ? `go on for only ${formatDuration(calmMs)} after ${end}` : `end with it at ${end}`;
  return `It may not be over: the logs that would show it ${why}.`;
}

/** What to do next: for its root cause, and for no effect, which passes with that. */
export function episodeChecks({ root }: Episode, theCase: Case): string[] {
  return incidentChecks(withNames(root, theCase), theCase.calendar);
}

/** For a list of what is not told in full: one name for each kind, such as "3 slow webhooks". */
export function nameBlips(episodes: readonly Episode[]): string[] {
  const groups = finish(groupBy(episodes, ({ root }) => `${root.kind} ${nameGroup([root]).replace(/[\d,]+/g, '')}`));
  return [...new Set(Array.from(groups.values(), (alike) => nameGroup(alike.flatMap(({ roots }) => roots))))];
}
