// Drawing on a plot in CSS pixels, counted from the corner of its plotting area.
import uPlot from 'uplot';
import type { Category, Period, Severity } from '../../../../server/src/protocol/overview';
import { SHAPES, SYMBOL_RADIUS } from '../symbols';

export function themeValue(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}

export class Canvas {
  readonly width: number;
  readonly height: number;
  private readonly context: CanvasRenderingContext2D;
  private readonly stamps = new Map<string, ImageBitmap>();
  private readonly colours = new Map<string, string>();

  private constructor(private readonly plot: uPlot) {
    this.context = plot.ctx;
    this.width = plot.bbox.width / uPlot.pxRatio;
    this.height = plot.bbox.height / uPlot.pxRatio;
  }

  static draw(plot: uPlot, draw: (canvas: Canvas) => void): void {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.translate(bbox.left, bbox.top);
    ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
    draw(new Canvas(plot));
    ctx.restore();
  }

  /** A stretch of time, cut to the plot and never too thin to see. */
  span(period: Period, top: number, height: number, colour: string, alpha = 1, leastWidth = 2): void {
    const { min = 0, max = 0 } = this.plot.scales.x;
    if (period.toMs < min || period.fromMs > max) return;
    const [left, right] = [xOf(this.plot, period.fromMs), xOf(this.plot, period.toMs)];
    this.fillWith(colour, alpha);
    this.context.fillRect(left, top, Math.max(leastWidth, right - left), height);
  }

  symbol(name: Category | Severity, x: number, y: number, scale: number): void {
    const key = `${name} ${scale}`;
    const stamp = this.stamps.get(key) ?? this.makeStamp(name, scale);
    this.stamps.set(key, stamp);
    const { pxRatio } = uPlot;
    const cornerOf = (middle: number): number => Math.round(middle * pxRatio - stamp.width / 2) / pxRatio;
    this.context.globalAlpha = 1;
    this.context.drawImage(stamp, cornerOf(x), cornerOf(y), stamp.width / pxRatio, stamp.height / pxRatio);
  }

  ring(x: number, y: number): void {
    const { context } = this;
    context.globalAlpha = 1;
    context.lineWidth = 2;
    context.strokeStyle = this.colourOf('vscode-foreground');
    context.beginPath();
    context.arc(x, y, SYMBOL_RADIUS + 2, 0, 2 * Math.PI);
    context.stroke();
  }

  /** Thousands of copies of a picture are drawn much faster than thousands of paths. */
  private makeStamp(name: Category | Severity, scale: number): ImageBitmap {
    const pxPerUnit = scale * uPlot.pxRatio;
    const radius = Math.ceil((SYMBOL_RADIUS + 1) * pxPerUnit);
    const stamp = new OffscreenCanvas(2 * radius, 2 * radius);
    const context = stamp.getContext('2d');
    if (!context) throw new Error('This browser has no 2D canvas.');
    const path = new Path2D(SHAPES[name]);
    context.setTransform(pxPerUnit, 0, 0, pxPerUnit, radius, radius);
    // A rim in the background's colour keeps symbols apart where they overlap.
    context.lineWidth = 1.2;
    context.strokeStyle = this.colourOf('background');
    context.stroke(path);
    context.fillStyle = this.colourOf(name);
    context.fill(path);
    return stamp.transferToImageBitmap();
  }

  private fillWith(colour: string, alpha: number): void {
    this.context.globalAlpha = alpha;
    this.context.fillStyle = this.colourOf(colour);
  }

  private colourOf(name: string): string {
    const colour = this.colours.get(name) ?? themeValue(name);
    this.colours.set(name, colour);
    return colour;
  }
}

/** What lies outside the period is put on its edge. */
export function xOf(plot: uPlot, timeMs: number): number {
  const { min = 0, max = 0 } = plot.scales.x;
  return plot.valToPos(Math.max(min, Math.min(max, timeMs)), 'x');
}
