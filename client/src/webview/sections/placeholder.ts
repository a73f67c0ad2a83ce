// What stands in for the overview while there is none.
import { button, type Child, element, redraw } from '../dom';
import type { State } from '../state';
import type { Store } from '../store';

export function needsPlaceholder({ status, headline }: State): boolean {
  const isKnown = status.state === 'ready' || status.state === 'analysing';
  return !isKnown || !headline || headline.records === 0;
}

export function drawPlaceholder(root: HTMLElement, { status, headline }: State, store: Store): void {
  const say = (title: string, text: string, action?: string): Child[] => [
    element('h2', {}, title),
    element('p', {}, text),
    action !== undefined && button('primary', action, () => store.retry()),
  ];
  redraw(root, [status, headline?.records], () => {
    if (status.state === 'failed')
      return say('This log could not be analysed', `The reason: ${status.message.replace(/\.$/, '')}.`, 'Try again');
    if (status.state === 'cancelled')
      return say('The analysis was cancelled', 'It can go on from where it stopped.', 'Resume');
    if (status.state === 'closed')
      return say('This log is no longer open', 'It has no file on disk to read. Open it again to see its overview.');
    if (status.state === 'analysing' || !headline)
      return say('Analysing the log…', 'The verdict, the timeline and the incidents appear when it has been read.');
    return say(
      'No kube-apiserver records',
      'The file is empty, or holds no klog line and no Trace block. The overview fills in if the file grows.',
    );
  });
}
