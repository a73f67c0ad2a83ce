// Requests that waited for the same thing end about together. One slow read or delete proves nothing on its own.
import type { Case } from '../../case/case';
import { WaitKind } from '../../model/trace';

export const RELEASE_MS = 60;
/** Of the waits that ended nearest to one, so many are looked at on each side. */
const MAX_NEIGHBOURS = 64;
/** Copies of one client list the same resource at the same moment, and take equally long. */
const MIN_OTHER_RESOURCES = 3;

/** Whether others were released with `slow[at]` in a way that only storage explains. `slow` is sorted by `endMs`. */
export function wasReleasedWithOthers(theCase: Case, slow: Uint32Array, endMs: Float64Array, at: number): boolean {
  const { index, components } = theCase;
  const { trace, kind, startMs } = index.waits;
  const wait = slow[at];
  const { writer, resource } = index.traces;
  const process = components.processOf[writer[trace[wait]]];
  const request = theCase.requestOf(trace[wait]);
  let resources: number[] | undefined;
  for (let direction = -1; direction <= 1; direction += 2) {
    for (let step = 1; step <= MAX_NEIGHBOURS; step++) {
      const other = slow[at + step * direction];
      if (!(Math.abs(endMs[other] - endMs[wait]) <= RELEASE_MS)) break;
      if (components.processOf[writer[trace[other]]] !== process || theCase.requestOf(trace[other]) === request)
        continue;
      if (kind[wait] === WaitKind.List || kind[other] === WaitKind.List) {
        resources ??= [resource[trace[wait]]];
        if (!resources.includes(resource[trace[other]])) resources.push(resource[trace[other]]);
        if (resources.length > MIN_OTHER_RESOURCES) return true;
      } else {
        // Two deletes that also began together may only have taken the same time in admission.
        const areDeletes = kind[wait] === WaitKind.Delete && kind[other] === WaitKind.Delete;
        if (!areDeletes || Math.abs(startMs[other] - startMs[wait]) > 2 * RELEASE_MS) return true;
      }
    }
  }
  return false;
}
