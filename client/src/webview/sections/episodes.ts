// Each episode under its headline: cause, repeats, effects, harm, state and what to check.
import type { EpisodeItem, IncidentGroup, IncidentLink } from '../../../../server/src/protocol/overview';
import { countOf, formatCount } from '../../shared/counts';
import { button, type Child, element, moveWithArrows, redraw, withCode } from '../dom';
import { isIncident, type State } from '../state';
import type { Store } from '../store';
import { symbol } from '../symbols';
import { withHealth } from './headline';

/** More would push the timeline off a laptop's screen. */
const FIRST_EPISODES = 5;

export function drawEpisodes(root: HTMLElement, { headline, detail, unfolded }: State, store: Store): void {
  const { episodes = [], moreEpisodes = 0, text } = headline ?? {};
  const selected = isIncident(detail) ? detail.key : undefined;
  const toggle = (key: string, label: Child[], kind: string, isOpen: boolean): HTMLElement =>
    button(kind, label, () => store.choose({ unfolded: { ...unfolded, [key]: !isOpen } }), {
      'data-key': key,
      'aria-expanded': isOpen,
    });

  const row = ({ key, severity, title, when, place }: IncidentLink): HTMLElement =>
    button(
      'incident',
      [symbol(severity, severity), element('span.title', {}, title), ' ', element('span.when', {}, when)],
      () => store.selectIncident(key, place),
      { 'data-key': key, 'aria-current': key === selected },
    );

  const group = ({ name, incidents, more }: IncidentGroup, key: string): Child[] => {
    if (incidents.length + more === 1) return incidents.map(row);
    const rows = unfolded[key] ? incidents.map(row) : [];
    moveWithArrows(rows);
    return [
      toggle(key, [name], 'fold.link', unfolded[key] === true),
      ...rows,
      unfolded[key] && more > 0 && element('p.muted', {}, `The timeline has ${formatCount(more)} more.`),
    ];
  };

  const body = ({ cause, root: first, repeats, effects, facts, checks }: EpisodeItem): HTMLElement => {
    const evidence = button('link', 'Evidence', () => store.selectIncident(first.key, first.place), {
      'data-key': `evidence ${first.key}`,
    });
    const parts: [string, Child[]][] = [
      ['Cause', [cause, ' ', evidence]],
      ['Repeats', repeats ? group(repeats, `repeats ${first.key}`) : []],
      ['Effects', effects.flatMap((effect, at) => group(effect, `effects ${at} ${first.key}`))],
      ...facts.map(({ name, value }): [string, Child[]] => [name, [value]]),
      ['Next', checks.map((check) => element('p', {}, ...withCode(check)))],
    ];
    return element(
      'dl.story',
      {},
      ...parts.flatMap(([name, children]) =>
        children.length > 0 ? [element('dt', {}, name), element('dd', {}, ...children)] : [],
      ),
    );
  };

  root.hidden = episodes.length === 0;
  redraw(root, [episodes, moreEpisodes, text, selected, unfolded], () => {
    const harmful = episodes.filter(({ health }) => health !== 'healthy').length;
    const first = Math.min(FIRST_EPISODES, harmful || FIRST_EPISODES);
    const isFolded = episodes.length > first + 1;
    const rest = episodes.length + moreEpisodes - first;
    const cardOf = (episode: EpisodeItem, at: number): HTMLElement => {
      // The page's headline is already that of the worst.
      if (at === 0 && episode.headline === text) return element('div.episode', {}, body(episode));
      const key = `episode ${episode.root.key}`;
      const isOpen = unfolded[key] ?? (at === 0 && harmful > 0);
      return element(
        'div.episode',
        {},
        toggle(key, [element('span', {}, ...withHealth(episode.health, episode.headline))], 'fold', isOpen),
        isOpen && body(episode),
      );
    };
    const cards = (unfolded.rest || !isFolded ? episodes : episodes.slice(0, first)).map(cardOf);
    return [
      ...cards.slice(0, first),
      isFolded &&
        toggle(
          'rest',
          [countOf(rest, harmful > first ? 'more episode' : 'minor episode')],
          'fold.link',
          unfolded.rest === true,
        ),
      ...cards.slice(first),
      unfolded.rest &&
        moreEpisodes > 0 &&
        element('p.muted', {}, `The timeline has ${formatCount(moreEpisodes)} more.`),
    ];
  });
}
