// Which traces the panel shows. A request stands once, however many blocks it printed.
import { dominantPhases } from '../../analysis/dominant-phases';
import type { LogIndex } from '../../analysis/index/log-index';
import { TraceRole } from '../../analysis/index/tables';
import { filterRows, selectRows } from '../../analysis/rows';
import { findIncident, type Summary } from '../../analysis/summary';
import type { Work } from '../../analysis/work';
import { CATEGORIES } from '../../model/trace';
import { FACETS, type TraceFilter } from '../../protocol/overview';
import type { AnalysedLog } from '../../sources/analysed-log';
import { overlaps } from './places';
import { findText } from './text-search';

const listed = new WeakMap<Summary, Uint32Array>();

export function* selectTraces(log: AnalysedLog, filter: TraceFilter): Work<Uint32Array> {
  const { index, summary } = log;
  const { timeMs, totalMs } = index.traces;
  const { period, minDurationMs, category, incident, text } = filter;
  let rows = yield* listedRows(summary);

  if (period) rows = yield* filterRows(rows, (row) => overlaps(period, timeMs[row], timeMs[row] + (totalMs[row] || 0)));
  // The column holds 32-bit floats, so an equal duration must be rounded in the same way.
  if (minDurationMs) rows = yield* filterRows(rows, (row) => totalMs[row] >= Math.fround(minDurationMs));
  if (category) {
    const [dominant, id] = [yield* dominantPhases(summary), CATEGORIES.indexOf(category)];
    rows = yield* filterRows(rows, (row) => dominant[row] === id);
  }
  for (const facet of FACETS) {
    const value = filter[facet];
    if (value === undefined) continue;
    const id = index.namesFor(facet).find(value);
    rows = yield* filterRows(rows, (row) => index.idOf(row, facet) === id);
  }
  if (incident !== undefined) {
    const isCaught = new Uint8Array(index.traces.length);
    for (const row of findIncident(summary, incident)?.traceRows ?? []) isCaught[summary.context.requestOf[row]] = 1;
    rows = yield* filterRows(rows, (row) => isCaught[row] === 1);
  }
  if (text?.trim()) {
    const hasText = yield* findText(log, text, rows);
    rows = yield* filterRows(rows, (row) => hasText[row] === 1);
  }
  return rows;
}

/** False for the apiserver's own work, and for a block whose header is missing. */
export function isRequest({ traces }: LogIndex, row: number): boolean {
  return traces.role[row] === TraceRole.Request || traces.role[row] === TraceRole.Part;
}

function* listedRows(summary: Summary): Work<Uint32Array> {
  const { context } = summary;
  const { requestOf } = context;
  const rows =
    listed.get(summary) ??
    (yield* selectRows(requestOf.length, (row) => requestOf[row] === row && context.isOwnTrace(row)));
  listed.set(summary, rows);
  return rows;
}
