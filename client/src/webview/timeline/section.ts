import type { Mark, Period, Point, Timeline } from '../../../../server/src/protocol/overview';
import { countOf, formatCount } from '../../shared/counts';
import { button, type Child, element, redraw } from '../dom';
import { formatClock } from '../format';
import { hasEditor, send } from '../host';
import { hasFilters, type State, widened } from '../state';
import type { Store } from '../store';
import { symbol } from '../symbols';
import { DURATION_AXIS_PX, durationAxis, durationRange, timeAxis } from './axes';
import { CHART, Cursor, KEYS, nameOf, periodOf } from './keyboard';
import { drawLanes, drawPoints, LANE_PX, markAt, pointAt } from './marks';
import { Plot } from './plot';
import { Tooltip } from './tooltip';

const CHART_PX = 190;
const EMPTY_CHART_PX = 76;
/** No tick falls within it, so a log without traces gets no duration axis. */
const NO_DURATIONS: [number, number] = [8, 9];

/** The slow requests by time and duration, over the lanes of other events. */
export class TimelineSection {
  readonly root: HTMLElement;
  private readonly heading = element('div.heading');
  private readonly legend = element('div.legend', { role: 'group', 'aria-label': 'Phase that took longest' });
  private readonly laneNames = element('div.lane-names');
  private readonly remark = element('p.chart-remark.muted');
  private readonly footer = element('p.chart-footer.muted');
  private readonly frame: HTMLElement;
  private readonly tooltip = new Tooltip(() => this.drawn.timeline);
  private readonly cursor = new Cursor();
  private readonly ring = element('div.ring', { hidden: true });
  private readonly chart: Plot<Point>;
  private readonly lanes: Plot<Mark>;
  private drawn: Pick<State, 'timeline' | 'detail'> = {};

  constructor(private readonly store: Store) {
    const [chart, lanes] = [element('div.chart'), element('div.lanes')];
    const attributes = { tabindex: 0, role: 'group', 'aria-label': `Slow requests by time and duration. ${KEYS}` };
    this.frame = element('div.plots', attributes, this.legend, chart, this.remark, this.laneNames, lanes, this.ring);
    this.frame.addEventListener('focusout', () => this.hideCursor());
    const parts = [this.heading, this.frame, this.footer, this.tooltip.root];
    this.root = element('section.timeline', { 'aria-label': 'Timeline' }, ...parts);
    this.root.addEventListener('keydown', (event) => this.onKey(event));

    const current = (): Timeline | undefined => this.drawn.timeline;
    const shared = { onHover: this.tooltip.hover.bind(this.tooltip), onZoom: store.zoom.bind(store) };
    this.chart = new Plot<Point>(chart, {
      ...shared,
      axes: [timeAxis(current, true), durationAxis()],
      isLogarithmic: true,
      paddingTopPx: 6,
      draw: (canvas, plot) => this.drawn.timeline && drawPoints(canvas, plot, this.drawn.timeline, this.drawn.detail),
      itemAt: (plot, x, y) => pointAt(plot, current()?.points ?? [], x, y),
      onClick: ([, , , place]) => store.selectTrace(place),
    });
    this.lanes = new Plot<Mark>(lanes, {
      ...shared,
      axes: [timeAxis(current, false), { size: DURATION_AXIS_PX, splits: () => [] }],
      isLogarithmic: false,
      paddingTopPx: 0,
      draw: (canvas, plot) => this.drawn.timeline && drawLanes(canvas, plot, this.drawn.timeline),
      itemAt: (plot, x, y) => markAt(plot, current()?.lanes ?? [], x, y),
      onClick: (mark) => this.choose(mark),
    });
    // A canvas does not follow the theme by itself. VS Code sets a theme's colours on the root element.
    new MutationObserver(() => this.paint()).observe(document.documentElement, { attributeFilter: ['style'] });
  }

  draw(state: State): void {
    const { timeline, detail, filter, headline, showsAllWebhooks } = state;
    this.root.hidden = !timeline || !headline?.period;
    if (!timeline || this.root.hidden) return;
    const { from, to, legend, lanes, undrawn, points } = timeline;
    const isZoomed = filter.period !== undefined;
    const isBucketed = points.some(([, , , , count]) => count > 1);
    const isFiltered = hasFilters(filter);
    const hadFocus = document.hasFocus() && this.root.contains(document.activeElement);
    const isFocused = isZoomed && filter.period === this.store.firstPeriod;
    redraw(this.heading, [isZoomed && [from, to], isFiltered, isFocused], () =>
      this.headingOf(timeline, isZoomed, isFiltered, isFocused),
    );
    redraw(this.legend, [legend, filter.category], () => this.legendOf(timeline, state));
    redraw(
      this.laneNames,
      [lanes.map(({ label, count, figure, marks }) => [label, count, figure, marks.at(0)?.place]), showsAllWebhooks],
      () => lanes.map((_, row) => this.laneName(timeline, row, showsAllWebhooks)),
    );
    redraw(this.footer, [isBucketed, points.length > 0, undrawn, showsAllWebhooks], () => [
      points.length > 0 &&
        element('span', {}, isBucketed ? 'A symbol is the slowest request near it.' : 'A symbol is a request’s start.'),
      undrawn > 0 && element('span', {}, `Not drawn, for lack of a time: ${countOf(undrawn, 'trace')}.`),
      element('span', {}, symbol('error'), 'error or failed closed'),
      element('span', {}, symbol('warning'), 'warning or failed open'),
      element('span', {}, symbol('info'), 'information'),
      element('span.keys', {}, '← → ↑ ↓ pick a mark, Enter opens it, + and − zoom'),
      showsAllWebhooks && button('link', 'Fewer webhooks', () => this.store.choose({ showsAllWebhooks: false })),
    ]);
    // A zoom can take away the lane or the button that had the focus.
    if (hadFocus && !this.root.contains(document.activeElement)) this.frame.focus({ preventScroll: true });
    this.remark.hidden = points.length > 0;
    this.remark.textContent = whyEmpty(state);
    if (timeline === this.drawn.timeline && detail === this.drawn.detail) return;
    if (timeline !== this.drawn.timeline) this.tooltip.hide();
    this.drawn = { timeline, detail };
    this.paint();
    // uPlot lays out in a microtask.
    if (!this.ring.hidden) requestAnimationFrame(() => this.showCursor());
  }

  private paint(): void {
    const { timeline } = this.drawn;
    if (!timeline) return;
    const hasTraces = this.store.state.headline?.traces !== 0;
    const range = hasTraces ? durationRange(timeline.points) : NO_DURATIONS;
    this.chart.show(timeline.period, range, hasTraces ? CHART_PX : EMPTY_CHART_PX);
    this.lanes.show(timeline.period, [0, 1], timeline.lanes.length * LANE_PX);
  }

  private headingOf(
    { period, from, to, dates }: Timeline,
    isZoomed: boolean,
    isFiltered: boolean,
    isFocused: boolean,
  ): Child[] {
    const ends = dates.length > 0 ? [from, to] : [formatClock(period.fromMs), formatClock(period.toMs)];
    const openView = (): void => send({ type: 'open-view', view: { kind: 'time', from, to } });
    return [
      element('h2', {}, 'Timeline'),
      element('span.muted.period', {}, isZoomed ? ends.join(' to ').replaceAll('T', ' ') : 'drag to zoom and filter'),
      isFocused && element('span.muted', {}, '· zoomed to the worst episode'),
      element(
        'div.actions',
        {},
        isFiltered && button('link', 'Filtered: show all', () => this.store.clearFilters()),
        isZoomed && hasEditor() && button('link', 'Open these lines', openView, { title: 'In a read-only view' }),
        button('icon', '+', () => this.move(0, -0.25), { 'aria-label': 'Zoom in', title: KEYS }),
        button('icon', '−', () => this.move(0, 0.5), { 'aria-label': 'Zoom out', 'aria-disabled': !isZoomed }),
        button('secondary', 'Reset zoom', () => this.store.zoom(), { 'aria-disabled': !isZoomed }),
      ),
    ];
  }

  private legendOf({ legend }: Timeline, { filter }: State): Child[] {
    return [
      legend.length > 0 && element('span.muted', {}, 'Mostly spent on'),
      ...legend.map(({ category, label, count }) =>
        button(
          'entry',
          [symbol(category), element('span.name', {}, label), element('span.number.muted', {}, formatCount(count))],
          () => this.store.filterBy({ category: category === filter.category ? undefined : category }),
          { 'data-key': category, 'aria-pressed': category === filter.category, title: `Show only ${label}` },
        ),
      ),
    ];
  }

  private laneName(timeline: Timeline, row: number, showsAllWebhooks: boolean): HTMLElement {
    const { kind, label, count, figure, marks } = timeline.lanes[row];
    if (kind === 'node') return element('span.entry.node', {}, element('span.name', { title: label }, label));
    const words = [element('span.name', {}, label), element('span.number.muted', {}, figure ?? formatCount(count))];
    if (kind === 'other-webhooks' && !showsAllWebhooks) {
      const expand = (): void => this.store.choose({ showsAllWebhooks: true });
      return button('entry.expand', words, expand, { title: 'Give each webhook a lane' });
    }
    const slowest = marks.toSorted((a, b) => (b.level ?? 0) - (a.level ?? 0));
    const target = (kind === 'latency' ? slowest : marks).find(({ place }) => place !== undefined);
    if (!target) return element(marks.length > 0 ? 'span.entry' : 'span.entry.muted', {}, ...words);
    const title = `${label}\nGo to the ${kind === 'latency' ? 'slowest' : 'first'} in view`;
    return button(
      'entry',
      words,
      () => {
        this.cursor.put(timeline, row, target);
        this.choose(target);
      },
      { 'data-key': nameOf(timeline, row), title },
    );
  }

  private choose({ incident, place, level }: Mark): void {
    if (place === undefined) return;
    if (incident !== undefined) this.store.selectIncident(incident, place);
    else if (level !== undefined) this.store.selectTrace(place);
    else this.store.reveal(place);
  }

  private onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isZoomed = this.store.state.filter.period !== undefined;
    const { timeline } = this.drawn;
    const current = timeline && !this.ring.hidden ? this.cursor.find(timeline)?.item : undefined;
    if (event.key === '+' || event.key === '=') this.zoomIn(current && periodOf(current).fromMs);
    else if (event.key === '-') this.move(0, 0.5);
    else if (event.key === 'ArrowLeft' && event.shiftKey) this.move(isZoomed ? -0.25 : 0, 0);
    else if (event.key === 'ArrowRight' && event.shiftKey) this.move(isZoomed ? 0.25 : 0, 0);
    else if (event.key === '0') this.store.zoom();
    else if (event.key === 'Enter' && current) {
      if (Array.isArray(current)) this.store.selectTrace(current[3]);
      else this.choose(current);
    } else if (timeline && this.frame.contains(event.target as Node) && this.cursor.move(timeline, event.key)) {
      this.frame.focus({ preventScroll: true });
      this.showCursor();
    } else return;
    event.preventDefault();
  }

  private showCursor(): void {
    const { timeline } = this.drawn;
    const found = timeline && this.cursor.find(timeline);
    if (!found) return this.hideCursor();
    const { fromMs, toMs } = periodOf(found.item);
    const spotOf = (): { clientX: number; clientY: number } =>
      found.row === CHART
        ? this.chart.spotOf(fromMs, Math.max(1, toMs - fromMs))
        : this.lanes.spotOf(fromMs, 1 - (found.row + 0.5) / timeline.lanes.length);
    const [{ clientX, clientY }, { left, top }] = [spotOf(), this.frame.getBoundingClientRect()];
    this.ring.hidden = false;
    this.ring.style.translate = `${clientX - left}px ${clientY - top}px`;
    this.ring.scrollIntoView({ block: 'nearest' });
    this.tooltip.hover(found.item, spotOf());
  }

  private hideCursor(): void {
    this.ring.hidden = true;
    this.tooltip.hide();
  }

  /** A time that is given stays where it is drawn. */
  private zoomIn(aroundMs: number | undefined): void {
    const period = this.store.state.filter.period ?? this.drawn.timeline?.period;
    const share = period && aroundMs !== undefined ? (aroundMs - period.fromMs) / (period.toMs - period.fromMs) : 0.5;
    this.move((Math.max(0, Math.min(1, share)) - 0.5) / 2, -0.25);
  }

  /** Shifts the period and widens each side of it, both by a fraction of its length. */
  private move(shift: number, widen: number): void {
    const { filter, timeline, headline } = this.store.state;
    const period: Period | undefined = filter.period ?? timeline?.period;
    if (!period || !headline?.period) return;
    const lengthMs = period.toMs - period.fromMs;
    const moved = { fromMs: period.fromMs + shift * lengthMs, toMs: period.toMs + shift * lengthMs };
    if (moved.toMs < headline.period.fromMs || moved.fromMs > headline.period.toMs) return;
    this.store.zoom(widened(moved, widen * lengthMs));
  }
}

function whyEmpty({ headline, filter }: State): string {
  if (headline?.traces === 0 && headline.hasTraffic) return 'No traces to draw. The lanes below show the requests.';
  if (headline?.traces !== 0)
    return hasFilters(filter) ? 'No slow request here passes the filters.' : 'No slow request in this period.';
  return headline.mayHaveTracesOff
    ? 'No traces to draw: they may be off, so slow requests cannot be ruled out.'
    : 'The log holds no slow request.';
}
