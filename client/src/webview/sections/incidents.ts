import type { IncidentItem } from '../../../../server/src/protocol/overview';
import { formatCount } from '../../shared/counts';
import { button, element, moveWithArrows, redraw } from '../dom';
import { isIncident, type State } from '../state';
import type { Store } from '../store';
import { symbol } from '../symbols';
import { pager } from './pager';

export function drawIncidents(root: HTMLElement, { incidents: page, filter, detail }: State, store: Store): void {
  const selected = isIncident(detail) ? detail.key : undefined;
  const isZoomed = filter.period !== undefined;
  redraw(root, [page, selected, isZoomed], () => {
    if (!page) return [];
    const rows = page.items.map((item) => incidentRow(item, item.key === selected, store));
    moveWithArrows(
      rows,
      page.items.findIndex((item) => item.key === selected),
    );
    const count = `${formatCount(page.total)}${isZoomed ? ' in this period' : ''}, most serious first`;
    return [
      element(
        'div.heading',
        {},
        element('h2', {}, 'Incidents'),
        element('span.muted', {}, page.total > 0 ? count : `none found${isZoomed ? ' in this period' : ''}`),
        pager(page, 'incidents', (incidentStart) => store.choose({ incidentStart })),
      ),
      ...rows,
    ];
  });
}

/** A check quotes commands in backticks. */
export function withCode(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? element('code', {}, part) : part));
}

function incidentRow(item: IncidentItem, isSelected: boolean, store: Store): HTMLElement {
  const { key, severity, title, when, checks, place } = item;
  const more = checks.length > 1 && element('span.more-checks', {}, ` +${checks.length - 1} more`);
  return button(
    'incident',
    [
      symbol(severity, severity),
      element('span.summary', {}, element('span.title', {}, title), element('span.when', {}, when)),
      checks.length > 0 && element('span.check', {}, ...withCode(checks[0]), more),
    ],
    () => store.selectIncident(key, place),
    { 'data-key': key, 'aria-current': isSelected },
  );
}
