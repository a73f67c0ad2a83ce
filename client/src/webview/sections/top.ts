// All requests of the period, by the keys that the user has chosen.
import type { TopChoice, TopItem, TopKey } from '../../../../server/src/protocol/overview';
import { formatCount } from '../../shared/counts';
import { button, element, moveWithArrows, redraw } from '../dom';
import type { State } from '../state';
import type { Store } from '../store';
import { pager } from './pager';
import { chooseWith } from './trace-table';

const KEYS: Record<TopKey, string> = {
  user: 'User',
  client: 'Client',
  verb: 'Verb',
  resource: 'Resource',
  code: 'Code',
};
const FIGURES: Record<TopChoice['order'], string> = {
  requests: 'Requests',
  errors: 'Errors',
  totalMs: 'Total time',
  maxMs: 'Slowest',
};

export function drawTop(root: HTMLElement, { top: page, topChoice: choice }: State, store: Store): void {
  root.hidden = !page;
  // Rows that were counted by other keys must not stand under the new headings.
  if (!page || page.items.some(({ values }) => values.length !== choice.keys.length)) return;
  const choose = (change: Partial<TopChoice>): void => store.choose({ topChoice: { ...choice, start: 0, ...change } });
  const [keys, figures] = [Object.keys(KEYS) as TopKey[], Object.keys(FIGURES) as TopChoice['order'][]];
  redraw(root, [page, choice], () => {
    const toggles = keys.map((key) => {
      const toggled = keys.filter((other) => choice.keys.includes(other) !== (other === key));
      return button('secondary', KEYS[key], () => toggled.length > 0 && choose({ keys: toggled }), {
        'aria-pressed': choice.keys.includes(key),
      });
    });
    const sorters = figures.map((order) =>
      element(
        `th.number.${order}`,
        { scope: 'col', 'aria-sort': order === choice.order ? 'descending' : undefined },
        button('sort', [FIGURES[order], order === choice.order && ' ↓'], () => choose({ order }), {
          'data-key': order,
          title: order === 'errors' ? 'Codes from 400 on' : undefined,
        }),
      ),
    );
    // A narrow page has no room for every heading.
    const sortBy = element(
      'select.sort-by',
      { 'aria-label': 'Sort by', 'data-key': 'sort by' },
      ...figures.map((order) => element('option', {}, FIGURES[order])),
    );
    sortBy.selectedIndex = figures.indexOf(choice.order);
    sortBy.addEventListener('change', () => choose({ order: figures[sortBy.selectedIndex] }));
    const rows = page.items.map((item) => rowOf(item, choice.keys, store));
    moveWithArrows(rows);
    return [
      element(
        'div.heading',
        {},
        element('h2', {}, 'Top requests'),
        element('span.muted', { role: 'status' }, page.caption),
        element(
          'div.actions',
          { role: 'group', 'aria-label': 'Count by' },
          element('span.muted', {}, 'By'),
          ...toggles,
          sortBy,
        ),
      ),
      element(
        `table.sorted-${choice.order}`,
        { role: 'grid', 'aria-label': 'Top requests' },
        element(
          'thead',
          {},
          element(
            'tr',
            {},
            ...choice.keys.map((key) => element(`th.by-${key}`, { scope: 'col' }, KEYS[key])),
            ...sorters,
          ),
        ),
        element('tbody', {}, ...rows),
      ),
      pager(page, 'requests', (start) => choose({ start })),
    ];
  });
}

function rowOf(
  { values, requests, errors, totalMs, maxMs, place, caveat }: TopItem,
  keys: TopKey[],
  store: Store,
): HTMLElement {
  const figures = Object.entries({ requests: formatCount(requests), errors: formatCount(errors), totalMs, maxMs });
  const row = element(
    'tr',
    {
      'data-key': values.join(' '),
      'aria-disabled': place === undefined,
      title: place === undefined ? 'This report holds none of these requests.' : undefined,
    },
    ...values.map((value, at) => element(`td.by-${keys[at]}`, { title: value }, ...withBreaks(value))),
    ...figures.map(([name, figure]) => element(`td.number.${name}`, {}, figure)),
  );
  return place === undefined ? row : chooseWith(row, () => store.selectTrace(place, caveat));
}

/** A long user name is broken after a colon, and not within a word. */
function withBreaks(name: string): (Node | string)[] {
  return name.split(/(?<=:)/).flatMap((part) => [part, element('wbr')]);
}
