import type { Health, Statement } from '../../../../server/src/protocol/overview';
import { countOf } from '../../shared/counts';
import { button, type Child, element, redraw } from '../dom';
import { hasEditor, send } from '../host';
import { needsPlaceholder } from './placeholder';
import type { State } from '../state';
import type { Store } from '../store';
import { symbol } from '../symbols';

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

export function drawVerdict(root: HTMLElement, { headline }: State, store: Store): void {
  const { verdict = [], notices = [] } = headline ?? {};
  const warnings = notices.filter(({ severity }) => severity !== 'info');
  redraw(root, [headline?.health, headline?.text, verdict, warnings], () => [
    headline && element('p.headline', {}, ...withHealth(headline.health, headline.text)),
    ...warnings.map((notice, at) => noticeOf(notice, `warning ${at}`, store)),
    element(
      'ul.sentences',
      {},
      ...verdict.map((sentence, at) =>
        element('li', {}, symbol(sentence.severity, sentence.severity), words(sentence, `sentence ${at}`, store)),
      ),
    ),
  ]);
}

/** What limits the result without changing its meaning. It can only matter much where nothing was found. */
export function drawNotes(root: HTMLElement, { headline, unfolded }: State, store: Store): void {
  const notes = headline?.notices.filter(({ severity }) => severity === 'info') ?? [];
  const isOpen = unfolded.notes ?? (headline?.health === 'healthy' || headline?.health === 'unknown');
  const toggle = (): void => store.choose({ unfolded: { ...unfolded, notes: !isOpen } });
  root.hidden = notes.length === 0;
  redraw(root, [notes, isOpen], () => [
    button('fold.link', `${countOf(notes.length, 'note')} on these logs`, toggle, {
      'aria-expanded': isOpen,
      'data-key': 'notes',
    }),
    element(
      'div',
      { hidden: isOpen ? undefined : true },
      ...notes.map((notice, at) => noticeOf(notice, `note ${at}`, store)),
    ),
  ]);
}

/** A headline opens with its health and state, up to a colon. */
export function withHealth(health: Health, headline: string): Child[] {
  return [element(`strong.health.${health}`, {}, headline.replace(/:.*/s, '')), headline.replace(/^[^:]*:/, '')];
}

function noticeOf(notice: Statement, key: string, store: Store): HTMLElement {
  const label = notice.severity !== 'info' && symbol(notice.severity, notice.severity);
  return element(`div.notice.${notice.severity}`, { role: 'note' }, label, words(notice, key, store));
}

function words({ text, place, incident }: Statement, key: string, store: Store): HTMLElement {
  const show = (): void =>
    store.select(incident === undefined ? undefined : { topic: 'incident', key: incident }, place);
  const link = place !== undefined && button('link', 'Evidence', show, { 'data-key': key });
  return element('span', {}, text, ' ', link);
}
