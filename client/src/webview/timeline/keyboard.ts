// What the pointer can do on the timeline, by the keyboard.
import type { Mark, Period, Point, Timeline } from '../../../../server/src/protocol/overview';

export const KEYS =
  'Drag to zoom. With the keyboard: ← and → go from mark to mark, ↑ and ↓ from lane to lane, and Enter opens one. + and − zoom, Shift with ← or → moves, and 0 resets.';
/** The row of the slow requests, above the lanes. */
export const CHART = -1;

/** Where the keyboard is. It is kept as a lane's name and a time, so that it survives a zoom and a growing log. */
export class Cursor {
  private lane: string | undefined;
  private spot: { timeMs: number; place: number | undefined } | undefined;

  /** Undefined until an arrow key has picked a mark, and once that has left the view. */
  find(timeline: Timeline): { row: number; item: Mark | Point } | undefined {
    const { spot } = this;
    const row = this.rowIn(timeline);
    const items = itemsOf(timeline, row);
    const item =
      spot &&
      (items.find((one) => spot.place !== undefined && placeOf(one) === spot.place) ??
        items.find(
          (one) =>
            periodOf(one).fromMs <= spot.timeMs && spot.timeMs < Math.max(periodOf(one).toMs, periodOf(one).fromMs + 1),
        ));
    return item && { row, item };
  }

  /** Returns whether the key was one of its own. */
  move(timeline: Timeline, key: string): boolean {
    const rows = [CHART, ...timeline.lanes.keys()].filter((row) => itemsOf(timeline, row).length > 0);
    const current = this.find(timeline);
    let row = rows.includes(this.rowIn(timeline)) ? this.rowIn(timeline) : rows[0];
    if (current && key === 'ArrowUp') row = rows[rows.indexOf(row) - 1] ?? row;
    if (current && key === 'ArrowDown') row = rows[rows.indexOf(row) + 1] ?? row;
    const items = row === undefined ? [] : itemsOf(timeline, row);
    const distanceOf = (item: Mark | Point): number =>
      Math.abs(periodOf(item).fromMs - (this.spot?.timeMs ?? timeline.period.fromMs));
    const nearest = items.reduce((best, item, at) => (distanceOf(item) < distanceOf(items[best]) ? at : best), 0);
    const [at, step] = current?.row === row ? [items.indexOf(current.item), 1] : [nearest, 0];
    const to = {
      ArrowLeft: at - step,
      ArrowRight: at + step,
      ArrowUp: at,
      ArrowDown: at,
      Home: 0,
      End: items.length - 1,
    }[key];
    if (to === undefined) return false;
    if (items[to]) this.put(timeline, row, items[to]);
    return true;
  }

  put(timeline: Timeline, row: number, item: Mark | Point): void {
    this.lane = nameOf(timeline, row);
    this.spot = { timeMs: periodOf(item).fromMs, place: placeOf(item) };
  }

  private rowIn(timeline: Timeline): number {
    return timeline.lanes.findIndex((_, row) => nameOf(timeline, row) === this.lane);
  }
}

export function periodOf(item: Mark | Point): Period {
  return Array.isArray(item) ? { fromMs: item[0], toMs: item[0] + item[1] } : item;
}

/** Every node has lanes of the same labels. */
export function nameOf({ lanes }: Timeline, row: number): string | undefined {
  return (
    lanes[row] && `${lanes.slice(0, row).findLast(({ kind }) => kind === 'node')?.label ?? ''} ${lanes[row].label}`
  );
}

function placeOf(item: Mark | Point): number | undefined {
  return Array.isArray(item) ? item[3] : item.place;
}

function itemsOf({ points, lanes }: Timeline, row: number): (Mark | Point)[] {
  return [...(row === CHART ? points : lanes[row].marks)].sort((a, b) => periodOf(a).fromMs - periodOf(b).fromMs);
}
