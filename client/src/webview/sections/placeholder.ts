// What stands in for the overview while there is none.
import { explainRefusal } from '../../shared/refusals';
import { button, type Child, element, redraw, withCode } from '../dom';
import { send } from '../host';
import type { State } from '../state';
import type { Store } from '../store';

/** For the analysis, or for its first answer. */
export function isWaiting({ status, headline }: State): boolean {
  return status.state === 'analysing' || (status.state === 'ready' && !status.refusal && !headline);
}

/** A log that is read again keeps its overview, unless that takes long enough to have a progress. */
export function needsPlaceholder({ status, headline }: State): boolean {
  if (status.state === 'analysing') return !headline || status.percent !== undefined;
  return status.state !== 'ready' || status.refusal !== undefined || !headline;
}

export function drawPlaceholder(root: HTMLElement, { status }: State, store: Store): void {
  const say = (title: string, text: string, action?: string): Child[] => [
    element('h2', {}, title),
    element('p', {}, ...withCode(text)),
    action !== undefined && button('primary', action, () => store.retry()),
  ];
  // A button that is made anew for each percent would lose the click that began on it.
  redraw(root, { ...status, percent: undefined }, () => {
    if (status.state === 'failed')
      return say('This log could not be analysed', `The reason: ${status.message.replace(/\.$/, '')}.`, 'Try again');
    if (status.state === 'cancelled')
      return say('The analysis was cancelled', 'It can go on from where it stopped.', 'Resume');
    if (status.state === 'closed')
      return say('This log is no longer open', 'It has no file on disk to read. Open it again to see its overview.');
    if (status.state === 'ready' && status.refusal) {
      const { title, advice } = explainRefusal(status.refusal);
      return say(title, advice);
    }
    return [
      ...say('Analysing the log…', 'The episodes and the timeline appear when it has been read.'),
      element('progress', { max: 100, 'aria-label': 'Read so far' }),
      status.state === 'analysing' && button('secondary', 'Cancel', () => send({ type: 'cancel' })),
    ];
  });
  if (status.state === 'analysing' && status.percent !== undefined)
    root.querySelector('progress')?.setAttribute('value', String(status.percent));
}
