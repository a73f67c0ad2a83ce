// Which traces the panel shows.
import { filterRows } from '../../common/rows';
import type { Work } from '../../common/work';
import { CATEGORIES } from '../../model/trace';
import { FACETS } from '../../protocol/facets';
import type { TraceFilter } from '../../protocol/overview';
import { queryRequests, type RequestTable } from '../requests/query';
import type { Labels, TraceSource } from './source';

export function* selectTraces(traces: TraceSource, filter: TraceFilter): Work<Uint32Array> {
  const { period, minDurationMs, category, incident, text, verb, resource, namespace, client } = filter;
  let rows = yield* queryRequests(tableOfTraces(traces, traces.listed), {
    filter: { period, minDuration: minDurationMs || undefined, exactly: { verb, resource, namespace, client } },
  });
  if (category) {
    const [dominant, id] = [traces.category, CATEGORIES.indexOf(category)];
    rows = yield* filterRows(rows, (row) => dominant[row] === id);
  }
  if (incident !== undefined) {
    const isCaught = new Uint8Array(traces.length);
    for (const row of traces.caughtBy(incident)) isCaught[row] = 1;
    rows = yield* filterRows(rows, (row) => isCaught[row] === 1);
  }
  if (text?.trim()) {
    const hasText = yield* traces.findText(text, rows);
    rows = yield* filterRows(rows, (row) => hasText[row] === 1);
  }
  return rows;
}

/** Of a trace, only its facets are known without reading it. */
export function tableOfTraces(traces: TraceSource, listed: Uint32Array): RequestTable {
  const labels = new Map<string, Labels>(FACETS.map((facet) => [facet, traces.labelsOf(facet)]));
  const valueOf: RequestTable['valueOf'] = (row, field) => {
    const names = labels.get(field);
    return names ? names.nameOf(names.idOf(row)) : '';
  };
  return { listed, timeMs: traces.timeMs, totalMs: traces.totalMs, valueOf };
}
