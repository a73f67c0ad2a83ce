import type { Page } from '../../../../server/src/protocol/overview';
import { formatCount } from '../../shared/counts';
import { button, type Child, element } from '../dom';

export function pager({ start, size, total }: Page<unknown>, noun: string, goTo: (start: number) => void): Child {
  const end = Math.min(total, start + size);
  return (
    total > size &&
    element(
      'div.pager',
      {},
      element('span.muted', {}, `${formatCount(start + 1)}–${formatCount(end)} of ${formatCount(total)}`),
      button('icon', '‹', () => goTo(start - size), { 'aria-label': `Previous ${noun}`, 'aria-disabled': start === 0 }),
      button('icon', '›', () => goTo(end), { 'aria-label': `Next ${noun}`, 'aria-disabled': end === total }),
    )
  );
}
