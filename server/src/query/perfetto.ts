// `export --format perfetto`: which requests, incidents and events of etcd go on which track.
import type { Case } from '../case/case';
import { groupBy } from '../common/rows';
import { countOf, formatCount } from '../common/words';
import { finish } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import { cite } from '../export/facts';
import { toJson } from '../export/json';
import { type Slice, traceEvents, type Track } from '../export/perfetto/lanes';
import {
  addPart,
  placeText,
  shifted,
  sliceOfEtcdEvent,
  sliceOfIncident,
  sliceOfRequest,
  sliceOfTrace,
} from '../export/perfetto/slices';
import { requestRow } from '../export/request-rows';
import type { IndexOptions } from '../index/log-index';
import type { Incident } from '../model/incident';
import { TraceRole } from '../model/trace';
import { Shelf } from '../sources/shelf';
import { type FilterOptions, filterOf } from './period';
import { ranIn, type RequestFilter } from './requests/filter';
import { queryRequests } from './requests/query';

/** An incident shows best beside the calm around it. */
const AROUND_INCIDENT_MS = 1000;
const APISERVER = 'kube-apiserver';

type Placed = Omit<Track, 'slices'> & { slice: Slice };

export interface Timeline {
  tracks: Track[];
  /** Sentences on what it lacks. */
  leftOut: string[];
}

/** Puts the phases of traces aside while the logs are read, and lays them out afterwards. */
export class PerfettoExport {
  private readonly traces = new Shelf<Slice>();

  readonly indexOptions: IndexOptions = {
    forEditor: false,
    everyRequest: 'whole',
    onTrace: (trace) => this.traces.add(sliceOfTrace(trace)),
  };

  /** Of more than `limit` requests the slowest are kept, and so for each of the other things. */
  timeline({ theCase, incidents }: Diagnosis, filter: FilterOptions, limit: number, incident?: Incident): Timeline {
    const wanted = incident
      ? {
          ...filter,
          period: { fromMs: incident.startMs - AROUND_INCIDENT_MS, toMs: incident.endMs + AROUND_INCIDENT_MS },
        }
      : filterOf(theCase, filter);
    const leftOut: string[] = [];
    const fitting = <Item>(items: Item[], noun: string, spanOf: (item: Item) => [number, number]): Item[] => {
      const kept = items.filter((item) => Number.isFinite(spanOf(item)[0]) && ranIn(wanted.period, ...spanOf(item)));
      if (kept.length <= limit) return kept;
      leftOut.push(`Only the longest ${formatCount(limit)} of ${countOf(kept.length, noun)} are exported.`);
      return kept.sort((a, b) => (spanOf(b)[1] || 0) - (spanOf(a)[1] || 0)).slice(0, limit);
    };
    const { traces, messages } = theCase.index;
    const etcdRows = theCase.rules
      .flatMap(({ code }) => (code === 'etcd-member' ? [] : theCase.messagesOf(code)))
      .filter((row) => isEtcds(theCase, row));
    const others = otherTraces(theCase).filter((row) => traces.totalMs[row] >= (filter.minDuration ?? 0));
    const placed = [
      ...fitting(incidents, 'incident', ({ startMs, endMs }) => [startMs, endMs - startMs]).map((one) => ({
        process: 'incidents',
        name: one.kind,
        slice: sliceOfIncident(theCase, one),
      })),
      ...fitting(etcdRows, 'etcd event', (row) => [
        messages.timeMs[row] - (messages.durationMs[row] || 0),
        messages.durationMs[row],
      ]).map((row) => placeEtcdEvent(theCase, row)),
      ...this.placeRequests(theCase, wanted, limit, leftOut),
      ...fitting(others, 'other trace', (row) => [traces.timeMs[row], traces.totalMs[row]]).map((row) =>
        this.placeOtherTrace(theCase, row),
      ),
    ];
    const tracks = finish(groupBy(placed, ({ process, name }) => `${process}\n${name}`)).values();
    return { tracks: Array.from(tracks, (all) => ({ ...all[0], slices: all.map(({ slice }) => slice) })), leftOut };
  }

  close(): void {
    this.traces.close();
  }

  private placeRequests(theCase: Case, filter: RequestFilter, limit: number, leftOut: string[]): Placed[] {
    const { requests } = theCase;
    const slowest = finish(queryRequests(requests, { filter, order: 'duration' }));
    const timed = slowest.filter((row) => !Number.isNaN(requests.totalMs[row]));
    const untimed = slowest.length - timed.length;
    if (timed.length > limit)
      leftOut.push(
        `Only the slowest ${formatCount(limit)} of ${countOf(timed.length, 'request')} are exported; narrow them, or raise --limit.`,
      );
    if (untimed > 0)
      leftOut.push(`Watches and other requests without a latency are left out: ${formatCount(untimed)}.`);
    const placed: Placed[] = [];
    for (const row of timed.subarray(0, limit)) {
      const [request, startMs, trace] = [requestRow(theCase, row), requests.timeMs[row], requests.traceOf(row)];
      if (!Number.isFinite(startMs)) continue;
      const slice = sliceOfRequest(request, startMs, trace < 0 ? undefined : this.phasesOf(theCase, trace));
      placed.push({ process: [APISERVER, request.node].filter(Boolean).join(' '), name: 'requests', slice });
    }
    return placed;
  }

  private placeOtherTrace(theCase: Case, row: number): Placed {
    const { writers, traces } = theCase.index;
    const node = theCase.components.nodeOfLog[writers.list[traces.writer[row]].log];
    const slice = { ...this.sliceOf(theCase, row), children: this.phasesOf(theCase, row) };
    return { process: [APISERVER, node].filter(Boolean).join(' '), name: 'other traces', slice };
  }

  private phasesOf(theCase: Case, row: number): Slice[] {
    const phases = this.sliceOf(theCase, row).children ?? [];
    for (const part of theCase.blocksOf(row)) if (part !== row) addPart(phases, this.sliceOf(theCase, part));
    return phases;
  }

  private sliceOf(theCase: Case, row: number): Slice {
    const { shelved, timeMs } = theCase.index.traces;
    return {
      ...shifted(this.traces.get(shelved[row]), timeMs[row]),
      args: { evidence: placeText(cite(theCase, { table: 'traces', row })) },
    };
  }
}

/** In pieces, one event a line. Time zero is the first thing shown, whose time on the log's clock is `otherData.start`. */
export function* perfettoJson(theCase: Case, { tracks, leftOut }: Timeline): Generator<string> {
  const firstMs = tracks.flatMap(({ slices }) => slices).reduce((min, { startMs }) => Math.min(min, startMs), Infinity);
  const originMs = Math.floor(firstMs);
  let separator = '';
  yield '{"traceEvents":[';
  for (const event of traceEvents(tracks, originMs)) {
    yield `${separator}\n${toJson(event)}`;
    separator = ',';
  }
  yield `\n],"displayTimeUnit":"ms","otherData":${toJson({ start: theCase.index.clock.format(originMs), leftOut })}}\n`;
}

/** The apiserver's own work, and parts whose request was not traced. */
function otherTraces(theCase: Case): number[] {
  const { role, length } = theCase.index.traces;
  return Array.from({ length }, (_, row) => row).filter(
    (row) => role[row] !== TraceRole.Request && theCase.requestOf(row) === row && theCase.isOwnTrace(row),
  );
}

function isEtcds({ index }: Case, messageRow: number): boolean {
  return index.writers.list[index.messages.writer[messageRow]].component === 'etcd';
}

function placeEtcdEvent(theCase: Case, row: number): Placed {
  const slice = sliceOfEtcdEvent(theCase, row);
  const member = theCase.components.labelOf[theCase.index.messages.writer[row]];
  return { process: `etcd ${member}`.trim(), name: slice.endMs > slice.startMs ? slice.name : 'events', slice };
}
