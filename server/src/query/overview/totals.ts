import { formatDuration, printable } from '../../common/words';
import type { Work } from '../../common/work';
import type { Facet, Total } from '../../protocol/overview';
import { queryRequests } from '../requests/query';
import { tableOfTraces } from './selection';
import type { TraceSource } from './source';

export const NAME_CHARS = 80;

/** The `most` frequent names among `rows`, and how many others there are. */
export function* totalsBy(
  traces: TraceSource,
  facet: Facet,
  rows: Uint32Array,
  most: number,
): Work<{ top: Total[]; more: number }> {
  const groups = yield* queryRequests(tableOfTraces(traces, rows), { groupBy: [facet], order: 'requests' });
  const isCulprit = (value: string): boolean => facet === 'client' && traces.culprits.includes(value);
  groups.sort((a, b) => Number(isCulprit(a.values[0])) - Number(isCulprit(b.values[0])));
  const top = groups.slice(0, most).map(({ values: [value], requests, maxMs }) => ({
    value,
    label: `${printable(value, NAME_CHARS) || '(not given)'}${isCulprit(value) ? ' (caused the overload)' : ''}`,
    count: requests,
    slowest: maxMs > 0 ? formatDuration(maxMs) : '',
  }));
  return { top, more: groups.length - top.length };
}
