import type { Statement } from '../../../../server/src/protocol/overview';
import { button, element, redraw } from '../dom';
import { hasEditor, send } from '../host';
import { needsPlaceholder } from './placeholder';
import type { State } from '../state';
import type { Store } from '../store';
import { symbol } from '../symbols';

/** More would push the timeline off a laptop's screen. An error is never folded away. */
const FIRST_SENTENCES = 3;

export function drawHeader(root: HTMLElement, state: State): void {
  const scope = needsPlaceholder(state) ? undefined : state.headline?.scope;
  redraw(root, [state.name, scope], () => [
    element('h1', {}, state.name),
    scope !== undefined &&
      hasEditor() &&
      element(
        'div.actions',
        {},
        button('link', 'Open without routine lines', () =>
          send({ type: 'open-view', view: { kind: 'without-routine' } }),
        ),
        button('secondary', 'Copy report', () => send({ type: 'copy-report' }), { title: 'Copy Report as Markdown' }),
      ),
    scope !== undefined && element('p.scope.muted', {}, scope),
  ]);
}

export function drawVerdict(root: HTMLElement, { headline, showsWholeVerdict }: State, store: Store): void {
  const { verdict = [], notices = [] } = headline ?? {};
  const first = Math.max(FIRST_SENTENCES, verdict.findLastIndex(({ severity }) => severity === 'error') + 1);
  const foldable = verdict.length > first + 1 ? verdict.length - first : 0;
  const shown = showsWholeVerdict ? verdict : verdict.slice(0, verdict.length - foldable);
  redraw(root, [headline?.health, headline?.text, verdict, notices, showsWholeVerdict], () => [
    headline &&
      element(
        'p.headline',
        {},
        element(`strong.health.${headline.health}`, {}, headline.text.replace(/:.*/s, '')),
        headline.text.replace(/^[^:]*:/, ''),
      ),
    element(
      'ul.sentences',
      {},
      ...shown.map((sentence, at) =>
        element('li', {}, symbol(sentence.severity, sentence.severity), words(sentence, `sentence ${at}`, store)),
      ),
    ),
    foldable > 0 &&
      button(
        'link.more',
        showsWholeVerdict ? 'Show less' : `Show ${foldable} more`,
        () => store.choose({ showsWholeVerdict: !showsWholeVerdict }),
        { 'aria-expanded': showsWholeVerdict, 'data-key': 'more' },
      ),
    ...notices.map((notice, at) =>
      element('div.notice', { role: 'note' }, element('strong', {}, 'Notice'), words(notice, `notice ${at}`, store)),
    ),
  ]);
}

function words({ text, place, incident }: Statement, key: string, store: Store): HTMLElement {
  const show = (): void =>
    store.select(incident === undefined ? undefined : { topic: 'incident', key: incident }, place);
  const link = place !== undefined && button('link', 'Evidence', show, { 'data-key': key });
  return element('span', {}, text, ' ', link);
}
