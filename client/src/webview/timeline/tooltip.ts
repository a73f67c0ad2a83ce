import type { Mark, Point, Timeline, TraceDetail } from '../../../../server/src/protocol/overview';
import { formatCount } from '../../shared/counts';
import { type Child, element } from '../dom';
import { dateOf, formatClock } from '../format';
import { ask } from '../host';
import { symbol } from '../symbols';

const GAP_PX = 14;
const MOST_SHARES = 3;

/** What the pointer is over. A point carries only numbers, so its words are asked for. */
export class Tooltip {
  readonly root = element('div.tooltip', { role: 'tooltip', 'aria-live': 'polite', hidden: true });
  private item: Point | Mark | undefined;
  private pointer = { clientX: 0, clientY: 0 };

  constructor(private readonly current: () => Timeline | undefined) {}

  hover(item: Point | Mark | undefined, pointer: Tooltip['pointer']): void {
    this.pointer = pointer;
    if (item === this.item) return this.place();
    this.hide();
    this.item = item;
    if (!item) return;
    if ('severity' in item) return this.show(describeMark(item, this.current()));
    const [, , , place, count] = item;
    ask({ topic: 'trace', place }, 'hover').then(
      (trace) => trace && this.item === item && this.show(describePoint(count, trace)),
      () => this.hide(),
    );
  }

  hide(): void {
    this.item = undefined;
    this.root.hidden = true;
  }

  private show(lines: Child[][]): void {
    this.root.replaceChildren(...lines.map((line) => element('div', {}, ...line)));
    this.root.hidden = false;
    this.place();
  }

  private place(): void {
    const { style, offsetWidth, offsetHeight } = this.root;
    const { clientX, clientY } = this.pointer;
    const fitsBelow = clientY + GAP_PX + offsetHeight < innerHeight;
    style.left = `${Math.max(0, Math.min(clientX + GAP_PX, innerWidth - offsetWidth - GAP_PX))}px`;
    style.top = `${fitsBelow ? clientY + GAP_PX : clientY - GAP_PX - offsetHeight}px`;
  }
}

function describePoint(count: number, { title, duration, client, waterfall, shares }: TraceDetail): Child[][] {
  return [
    [element('strong', {}, `${title} · ${duration}`)],
    [element('span.muted', {}, [client.label, `started ${waterfall.start}`].filter(Boolean).join(' · '))],
    ...shares
      .toSorted((a, b) => b.fraction - a.fraction)
      .slice(0, MOST_SHARES)
      .map((share) => [symbol(share.category), `${share.label} ${share.duration} (${share.percent})`]),
    [count > 1 && element('span.muted', {}, `The slowest of ${formatCount(count)} here. Zoom in to see them all.`)],
  ];
}

function describeMark(
  { label, severity, count, fromMs, toMs, level }: Mark,
  timeline: Timeline | undefined,
): Child[][] {
  const [fromDate, toDate] = [fromMs, toMs].map((timeMs) => timeline && dateOf(timeline, timeMs));
  const when = [
    fromDate,
    formatClock(fromMs),
    ...(toMs > fromMs ? ['to', toDate !== fromDate && toDate, formatClock(toMs)] : []),
  ]
    .filter(Boolean)
    .join(' ');
  return [
    [level === undefined && symbol(severity), element('strong', {}, label)],
    [element('span.muted', {}, count > 1 ? `The most serious of ${formatCount(count)}, ${when}` : when)],
  ];
}
