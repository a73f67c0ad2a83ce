// Who was hit: the requests in the table, by client and by resource.
import type { TraceTable } from '../../../../server/src/protocol/overview';
import { formatCount } from '../../shared/counts';
import { button, element, moveWithArrows, redraw } from '../dom';
import type { State } from '../state';
import type { Store } from '../store';

type Facet = keyof TraceTable['totals'];

export function drawTotals(root: HTMLElement, { traces, filter }: State, store: Store): void {
  redraw(root, [traces?.totals, filter.client, filter.resource], () =>
    traces?.totals.client.top.length
      ? (['client', 'resource'] as const).map((facet) => totalsOf(facet, traces.totals[facet], filter[facet], store))
      : [],
  );
}

function totalsOf(
  facet: Facet,
  { top, more }: TraceTable['totals'][Facet],
  chosen: string | undefined,
  store: Store,
): HTMLElement {
  const rows = top.map(({ value, label, count, slowest }) => {
    const name = element('span.name', {}, label);
    name.style.setProperty('--share', `${(count / top[0].count) * 100}%`);
    return button(
      'total',
      [name, element('span.number', {}, formatCount(count)), element('span.number', {}, slowest)],
      () => store.filterBy({ [facet]: value === chosen ? undefined : value }),
      { 'data-key': `${facet} ${value}`, 'aria-pressed': value === chosen, title: `Show only ${label}` },
    );
  });
  moveWithArrows(rows);
  return element(
    'div',
    { role: 'group', 'aria-label': `Slow requests by ${facet}` },
    element(
      'div.total.columns',
      {},
      element('span', {}, facet === 'client' ? 'Who was hit' : 'On which resource'),
      element('span.number', {}, 'Count'),
      element('span.number', {}, 'Slowest'),
    ),
    ...rows,
    more > 0 && element('p.muted.rest', {}, `and ${formatCount(more)} more`),
  );
}
