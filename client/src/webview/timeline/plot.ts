import uPlot from 'uplot';
import type { Period } from '../../../../server/src/protocol/overview';
import { Canvas, xOf } from './canvas';

/** A shorter drag is a click. */
const LEAST_DRAG_PX = 5;
/** Room for half of the last label of the time axis. */
const RIGHT_PADDING_PX = 28;

interface PlotOptions<Item> {
  axes: [time: uPlot.Axis, vertical: uPlot.Axis];
  isLogarithmic: boolean;
  paddingTopPx: number;
  draw(canvas: Canvas, plot: uPlot): void;
  /** What is drawn at a spot of the plotting area. */
  itemAt(plot: uPlot, x: number, y: number): Item | undefined;
  onHover(item: Item | undefined, event: MouseEvent): void;
  onClick(item: Item): void;
  onZoom(period: Period | undefined): void;
}

/** A uPlot chart over a period. uPlot has the scales, axes, cursor and drag; the marks are drawn by `options.draw`. */
export class Plot<Item> {
  private readonly plot: uPlot;
  private period: Period = { fromMs: 0, toMs: 1 };
  private range: [number, number] = [1, 10];

  constructor(
    private readonly root: HTMLElement,
    options: PlotOptions<Item>,
  ) {
    this.plot = new uPlot(
      {
        width: 0,
        height: 0,
        padding: [options.paddingTopPx, RIGHT_PADDING_PX, 0, 0],
        legend: { show: false },
        cursor: {
          y: false,
          points: { show: false },
          drag: { x: true, y: false, setScale: false, dist: LEAST_DRAG_PX },
        },
        scales: {
          x: { time: false, range: () => [this.period.fromMs, this.period.toMs] },
          y: { distr: options.isLogarithmic ? 3 : 1, range: () => this.range },
        },
        axes: options.axes,
        series: [{}, { paths: () => null, points: { show: false } }],
        hooks: {
          draw: [(plot) => Canvas.draw(plot, (canvas) => options.draw(canvas, plot))],
          setSelect: [(plot) => zoomToSelection(plot, options)],
        },
      },
      this.corners(),
      root,
    );
    const { over } = this.plot;
    const itemAt = ({ clientX, clientY }: MouseEvent): Item | undefined => {
      const { left, top } = over.getBoundingClientRect();
      return options.itemAt(this.plot, clientX - left, clientY - top);
    };
    over.addEventListener('mousemove', (event) => {
      const item = event.buttons === 0 ? itemAt(event) : undefined;
      over.classList.toggle('is-over-item', item !== undefined);
      options.onHover(item, event);
    });
    over.addEventListener('mouseleave', (event) => options.onHover(undefined, event));
    // uPlot holds back the click that ends a drag.
    over.addEventListener('click', (event) => {
      const item = itemAt(event);
      if (item !== undefined) options.onClick(item);
    });
    over.addEventListener('dblclick', (event) => itemAt(event) === undefined && options.onZoom(undefined));
    new ResizeObserver(() => this.fit()).observe(root);
  }

  show(period: Period, range: [number, number], heightPx: number): void {
    this.period = period;
    this.range = range;
    this.root.style.height = `${heightPx}px`;
    this.plot.batch(() => {
      this.fit();
      this.plot.setData(this.corners());
    });
  }

  /** Where a value at a time is drawn, in the window. */
  spotOf(timeMs: number, value: number): { clientX: number; clientY: number } {
    const { left, top } = this.plot.over.getBoundingClientRect();
    return { clientX: left + xOf(this.plot, timeMs), clientY: top + this.plot.valToPos(value, 'y') };
  }

  private corners(): uPlot.AlignedData {
    return [[this.period.fromMs, this.period.toMs], this.range];
  }

  private fit(): void {
    const { clientWidth: width, clientHeight: height } = this.root;
    if (width > 0) this.plot.setSize({ width, height });
  }
}

function zoomToSelection<Item>(plot: uPlot, options: PlotOptions<Item>): void {
  const { left, width } = plot.select;
  if (width < LEAST_DRAG_PX) return;
  plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  options.onZoom({ fromMs: plot.posToVal(left, 'x'), toMs: plot.posToVal(left + width, 'x') });
}
