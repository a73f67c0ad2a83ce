// A log as a source of the overview. It copies no column.
import type { Case } from '../../case/case';
import { dominantPhases } from '../../case/dominant-phases';
import { selectRows } from '../../common/rows';
import { copyOf } from '../../common/strings';
import { formatDuration, printable } from '../../common/words';
import type { Work } from '../../common/work';
import { type Diagnosis, findIncident } from '../../diagnosis/diagnose';
import { titleOf } from '../../formats/klog/traces/request';
import { isOfKind } from '../../incidents/kind';
import { OVERLOAD } from '../../incidents/overload';
import type { LogIndex } from '../../index/log-index';
import type { AnalysedLog } from '../../sources/analysed-log';
import { BlockMemo } from './block-memo';
import { eventsOf } from './events';
import { checksOf, incidentLink } from './incident-list';
import { periodOf } from './periods';
import type { Labels, OverviewSource, TraceSource, Traffic } from './source';
import { findText } from './text-search';
import { TITLE_CHARS } from './trace-table';

const scanned = new WeakMap<Diagnosis, Pick<OverviewSource, 'events'> & Pick<TraceSource, 'listed'>>();
const knownTitles = new WeakMap<LogIndex, { ids: Map<string, number>; memo: BlockMemo }>();

export function* sourceOf(log: AnalysedLog): Work<OverviewSource> {
  const { diagnosis, index } = log;
  const { theCase, incidents } = diagnosis;
  const isListed = (row: number): boolean => theCase.requestOf(row) === row && theCase.isOwnTrace(row);
  const found = scanned.get(diagnosis) ?? {
    listed: yield* selectRows(index.traces.length, isListed),
    events: yield* eventsOf(diagnosis),
  };
  scanned.set(diagnosis, found);
  return {
    period: periodOf(theCase.firstMs, theCase.lastMs),
    stampOf: (timeMs) => index.clock.format(timeMs) ?? '',
    traces: tracesOf(log, found.listed, yield* dominantPhases(theCase)),
    incidents,
    linkOf: (at) => incidentLink(theCase, incidents[at]),
    checksOf: (at) => checksOf(theCase, incidents[at]),
    events: found.events,
    traffic: trafficOf(theCase),
  };
}

function tracesOf(log: AnalysedLog, listed: Uint32Array, category: Uint8Array): TraceSource {
  const { index, diagnosis } = log;
  const { theCase } = diagnosis;
  const { length, offset, timeMs, totalMs, role } = index.traces;
  return {
    listed,
    length,
    place: offset,
    timeMs,
    totalMs,
    role,
    category,
    culprits: [
      ...new Set(
        diagnosis.incidents.flatMap((incident) =>
          isOfKind(incident, OVERLOAD) ? incident.facts.ask.client || [] : [],
        ),
      ),
    ],
    labelsOf(facet) {
      const [names, column] = [index.namesFor(facet), index.traces[facet]];
      return { size: names.size, nameOf: (id) => names.nameOf(id), idOf: (row) => column[row] };
    },
    titlesOf: (rows) => titlesOf(log, rows),
    wordsOf(row) {
      const trace = log.traceOf(row);
      return {
        start: Number.isNaN(timeMs[row]) ? '' : theCase.calendar.timeOf(timeMs[row]),
        duration: Number.isNaN(totalMs[row]) ? '' : formatDuration(totalMs[row]),
        title: trace ? printable(titleOf(trace), TITLE_CHARS) : '',
      };
    },
    caughtBy: (key) => Array.from(findIncident(diagnosis, key)?.evidence.traces ?? [], (row) => theCase.requestOf(row)),
    findText: (text, rows) => findText(log, text, rows),
  };
}

/** The index keeps no object names, so the blocks are read, once. */
function* titlesOf(log: AnalysedLog, rows: Uint32Array): Work<Labels> {
  const known = knownTitles.get(log.index) ?? { ids: new Map<string, number>(), memo: new BlockMemo() };
  knownTitles.set(log.index, known);
  const { ids, memo } = known;
  const idOfRow = yield* memo.read(log.index.traces, rows, (row) => {
    const trace = log.traceOf(row);
    const title = trace ? titleOf(trace).slice(0, TITLE_CHARS).toLowerCase() : '';
    const id = ids.get(title) ?? ids.size;
    if (id === ids.size) ids.set(copyOf(title), id);
    return id;
  });
  const titles = [...ids.keys()];
  return { size: titles.length, nameOf: (id) => titles[id], idOf: (row) => idOfRow[row] };
}

function trafficOf({ requests }: Case): Traffic | undefined {
  // Traces are only of slow requests, which make no rate.
  const servers = requests.servers.map((server) => ({
    ...server,
    isCounted: server.hasAudit || server.hasHttpLines || requests.areMentions,
  }));
  if (!servers.some(({ isCounted }) => isCounted)) return undefined;
  const bySecond = { sums: requests.sums, stepMs: 1000 };
  return {
    isPartial: requests.areMentions,
    servers,
    shapes: requests.shapes,
    forLanes: bySecond,
    forTable: bySecond,
    examples: requests,
  };
}
