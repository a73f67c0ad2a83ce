import type { RuleCode } from '../../components/components';
import { withoutContent } from '../../formats/audit/shape';
import { readHttpLine } from '../../formats/klog/http-line';
import { attribute } from '../../formats/klog/traces/attribution';
import { requestOfTrace } from '../../formats/klog/traces/logged-request';
import type { Request } from '../../formats/klog/traces/request';
import { readEtcdCall, readTimeoutLine } from '../../formats/request-mentions';
import { bareRecord, footprintOf, type LogRecord, messageOf } from '../../model/record';
import {
  BASES,
  type Basis,
  isMention,
  latencyOf,
  type LoggedRequest,
  REQUEST_PHASES,
  type RequestShape,
  SLOW_REQUEST_MS,
  Trait,
} from '../../model/request';
import type { Line } from '../../model/source';
import { CATEGORIES, type Phase, type Trace, TraceRole } from '../../model/trace';
import type { AuditIds } from '../audit-ids';
import { type Examples, sortOf } from '../examples';
import { Names, OVERFLOW_ID } from '../names';
import { addRecordRow, type Tables } from '../tables';
import { Repeats } from './repeats';
import { Shapes } from './shapes';
import { DETAIL_NAMES, type RequestSource } from './tables';
import { Tally } from './tally';

/**
 * Past this many rows, like requests (those of one `RequestShape`) get one row a second. Past twice as many, only the
 * first of a shape gets one.
 */
export const MAX_KEPT = 150_000;
/** The most that a Map holds. */
export const ANY_NUMBER_OF_NAMES = 2 ** 24;
/** A pause has no record of its own, so the last before it and the first after it are kept. A quiet log must not fill the room with those. */
const SILENCE_MS = 1000;
/** The rest of the room for examples is for messages. */
const MAX_EXAMPLES = 5000;
/** The first line of a pretty-printed event says nothing. */
const MIN_EXAMPLE_CHARS = 20;
const RECENT_TRACES = 1021;
const SLOW_ETCD_CALLS: RuleCode[] = ['etcd-slow', 'etcd-slow-call', 'etcd-large-read'];
/** One timeout can log two lines. They are taken for the same request if they are this near in time and in rows. */
const SAME_TIMEOUT = { withinMs: 100, rows: 64 };

export interface RequestOptions {
  /** Keep a row for every request, for a query that must be exact. `brief` rows have no object name and no phases. */
  everyRequest?: 'brief' | 'whole';
  /** Keep no sums of requests by the second, for a caller that reads no incident. */
  withoutSums?: boolean;
}

interface Latest {
  timeMs: number;
  /** Set if the request has not been given a row yet. */
  request?: LoggedRequest;
  record?: () => LogRecord;
}

/** The requests of one log: sums of all, and rows for the slow, the failed and the rare. It only appends. */
export class Traffic {
  readonly shapes: Shapes;
  readonly names: Names;
  readonly tally = new Tally();
  sources: RequestSource[] = [];
  /** By writer and basis. */
  private sourceIds: number[] = [];
  /** By shape: one more than the slowest row of `requests` that has it, unless that was taken back. */
  private readonly slowestOfShape: number[] = [];
  /** By source: its latest request that is no watch. */
  private latest: Latest[] = [];
  /** By a hash of its verb, resource and client: one more than the row of a trace. */
  private recentTraces: Uint32Array | undefined;
  readonly repeats = new Repeats();

  constructor(
    private readonly index: Tables & { auditIds: AuditIds; examples: Examples },
    private readonly options: RequestOptions,
  ) {
    this.shapes = new Shapes(options.everyRequest && ANY_NUMBER_OF_NAMES);
    this.names = new Names(options.everyRequest ? ANY_NUMBER_OF_NAMES : 150_000);
  }

  /** Other components print HTTP lines too, but only of their health checks and metrics. */
  get isOfApiserver(): boolean {
    const isOfResource = ({ basis, version }: RequestShape): boolean => basis === 'http' && version !== '';
    return this.sources.some(({ basis }) => basis === 'audit') || this.shapes.list.some(isOfResource);
  }

  /** Whether every slow or failed request has a row. */
  get hasRoom(): boolean {
    return this.index.requests.length < MAX_KEPT || this.options.everyRequest !== undefined;
  }

  addAuditEvent(request: LoggedRequest, line: Line, timeMs: number, writer: number): void {
    if (this.repeats.isRepeat(request, timeMs, writer, line.map.startOf(line.index))) return;
    const recordOf = (own: Line): LogRecord => bareRecord(own, '', request.stamp, 'audit');
    if (this.add(request, timeMs, writer, () => recordOf(line)) && line.text.length >= MIN_EXAMPLE_CHARS)
      this.offerExample(() => recordOf({ ...line, text: withoutContent(line.text) }));
  }

  addHttpLine(record: LogRecord, timeMs: number, writer: number): void {
    const { text, messageStart, continuation } = record;
    const request = continuation ? readHttpLine(messageOf(record), 0) : readHttpLine(text, messageStart);
    // What follows on further lines is a stack.
    if (request && this.add(request, timeMs, writer, () => record))
      this.offerExample(() => ({ ...record, continuation: undefined }));
  }

  /** For a record that a rule has taken. */
  addMention(record: LogRecord, code: RuleCode, durationMs: number, timeMs: number, writer: number): void {
    if ((code !== 'request-timeout' && !SLOW_ETCD_CALLS.includes(code)) || !this.sources.every(isMention)) return;
    const { mentions, auditIds } = this.index;
    const timeout = code === 'request-timeout' ? readTimeoutLine(messageOf(record)) : undefined;
    const request = code === 'request-timeout' ? timeout?.request : readEtcdCall(messageOf(record), durationMs);
    if (!request) return;
    const [shape, endMs] = [this.shapes.idOfRequest(request), timeMs - (timeout?.agoMs ?? 0)];
    // A timeout can get one line when it is aborted, and one when its handler ends.
    const isAbort = timeout?.agoMs === 0;
    for (let row = mentions.length - 1; timeout && row >= Math.max(0, mentions.length - SAME_TIMEOUT.rows); row--) {
      const isTwin =
        mentions.shape[row] === shape &&
        mentions.isAbort[row] !== Number(isAbort) &&
        Math.abs(mentions.timeMs[row] - endMs) <= SAME_TIMEOUT.withinMs &&
        this.names.nameOf(mentions.objectName[row]) === request.name;
      if (isTwin) return auditIds.write(mentions, row, request.auditId);
    }
    this.keep(mentions, request, shape, this.sourceOf(writer, request.basis), endMs, record);
    mentions.objectName[mentions.length - 1] = this.names.idOf(request.name);
    mentions.isAbort[mentions.length - 1] = Number(isAbort);
  }

  /** Fills in the row that the trace has in `traces`. */
  addTrace(row: number, trace: Trace, request: Request, phases: Phase[]): void {
    const { traces, traceShares } = this.index;
    const { everyRequest } = this.options;
    traces.shape[row] = this.shapeOfTrace(row, trace, request);
    if (everyRequest === 'whole') traces.objectName[row] = this.names.idOf(requestOfTrace(trace, request).name);
    else if (request.resource === 'leases' || request.resource === 'namespaces')
      traces.objectName[row] = this.names.idOf(request.name);
    if (traces.role[row] !== TraceRole.Request) return;
    traces.source[row] = this.sourceOf(traces.writer[row], 'trace');
    if (!everyRequest) return;
    traces.userAgent[row] = this.names.idOf(request.userAgent);
    traces.address[row] = this.names.idOf(request.address);
    for (const { label, category, durationMs } of everyRequest === 'whole' ? attribute(trace, phases) : []) {
      const share = traceShares.addRow();
      traceShares.trace[share] = row;
      traceShares.label[share] = this.names.idOf(label);
      traceShares.category[share] = CATEGORIES.indexOf(category);
      traceShares.durationMs[share] = durationMs;
    }
  }

  /** Returns the function that takes back everything added from now on, but for the rows in the index's tables. */
  mark(): () => void {
    const tables = [this.tally.sums, this.tally.activity];
    const lengths = tables.map((table) => table.length);
    const [sources, sourceIds] = [this.sources.map((source) => ({ ...source })), this.sourceIds.slice()];
    const latest = this.latest.map((one) => ({ ...one }));
    const unseal = this.tally.seal();
    return () => {
      tables.forEach((table, at) => table.truncate(lengths[at]));
      Object.assign(this, { sources, sourceIds, latest });
      this.recentTraces = undefined;
      unseal();
    };
  }

  /** Counts a request that reached its stage at `timeMs`. Returns whether it got a row for being slow, failed or rare. */
  private add(request: LoggedRequest, timeMs: number, writer: number, record: () => LogRecord): boolean {
    const id = this.sourceOf(writer, request.basis);
    const source = this.sources[id];
    if (request.stage === 'arrived') {
      source.arrivals++;
      return false;
    }
    source.requests++;
    if (timeMs < source.firstMs) source.firstMs = timeMs;
    if (timeMs > source.lastMs) source.lastMs = timeMs;
    if (Number.isNaN(request.elapsedMs)) source.untimed++;
    source.hasOpenings ||= request.stage === 'opened';
    source.hasPhases ||= request.phases !== undefined;

    const shape = this.shapes.idOfRequest(request);
    const inSecond = this.options.withoutSums ? 0 : this.count(request, shape, id, timeMs);

    const { requests } = this.index;
    // A watch's row does not say when it ended.
    const latest = request.traits & Trait.LongRunning ? undefined : (this.latest[id] ??= { timeMs: -Infinity });
    const marksSilence = latest !== undefined && timeMs - latest.timeMs >= SILENCE_MS && requests.length < MAX_KEPT / 2;
    if (marksSilence) this.keepLate(latest, id);
    const slowest = (this.slowestOfShape[shape] ?? 0) - 1;
    const isNew = slowest < 0 || slowest >= requests.length || requests.shape[slowest] !== shape;
    const isSlowest = isNew || (latencyOf(request) > requests.totalMs[slowest] && this.hasRoom);
    const isWanted = isRemarkable(request) || marksSilence;
    const isNotable = isNew || (isWanted && (this.hasRoom || (inSecond === 1 && requests.length < 2 * MAX_KEPT)));
    if (isSlowest) this.slowestOfShape[shape] = requests.length + 1;
    const isKept = isNotable || isSlowest || this.options.everyRequest !== undefined;
    if (isKept) this.keep(requests, request, shape, id, timeMs, record());
    if (latest) {
      latest.timeMs = timeMs;
      latest.request = isKept ? undefined : request;
      latest.record = record;
    }
    return isNotable;
  }

  /** Its row already has numbers for most of its shape, and those compare faster than names. */
  private shapeOfTrace(row: number, trace: Trace, request: Request): number {
    const { verb, resource, client, namespace, shape } = this.index.traces;
    // Without a name it can be a list, whose shape has its namespace. Those have the odd slots.
    const scope = request.name === '' ? namespace[row] + 1 : 0;
    const hash = ((verb[row] * 31 + resource[row]) * 31 + client[row]) * 31 + scope + 7 * request.subresource.length;
    const slot = 2 * (hash % RECENT_TRACES) + Math.sign(scope);
    const like = (this.recentTraces ??= new Uint32Array(2 * RECENT_TRACES))[slot] - 1;
    const isAlike =
      like >= 0 &&
      verb[like] === verb[row] &&
      resource[like] === resource[row] &&
      client[like] === client[row] &&
      (scope === 0 || namespace[like] === namespace[row]) &&
      this.shapes.list[shape[like]].subresource === request.subresource;
    if (isAlike) return shape[like];
    const isNumbered = resource[row] !== OVERFLOW_ID && client[row] !== OVERFLOW_ID && scope !== OVERFLOW_ID + 1;
    if (isNumbered) this.recentTraces[slot] = row + 1;
    return this.shapes.idOfRequest(requestOfTrace(trace, request));
  }

  /** Rows must stay in the order of the text. */
  private keepLate({ request, record, timeMs }: Latest, source: number): void {
    const { requests } = this.index;
    if (request && record && footprintOf(record()).offset > requests.offset[requests.length - 1])
      this.keep(requests, request, this.shapes.idOfRequest(request), source, timeMs, record());
  }

  private sourceOf(writer: number, basis: Basis): number {
    return (this.sourceIds[writer * BASES.length + BASES.indexOf(basis)] ??=
      this.sources.push(newSource(writer, basis)) - 1);
  }

  /** Returns how many of its shape its second now has. */
  private count(request: LoggedRequest, shape: number, source: number, timeMs: number): number {
    const startMs = timeMs - (request.elapsedMs || 0);
    const isLongRunning = (request.traits & Trait.LongRunning) !== 0;
    const isClosing = isLongRunning && request.stage === 'ended' && request.code !== 401;
    const latencyMs = latencyOf(request);
    const inSecond = isLongRunning
      ? this.tally.count(source, shape, startMs, NaN, isClosing)
      : this.tally.count(source, shape, timeMs, latencyMs, false);
    // A WatchList is counted when it opens, and how long it took is known only when it ends.
    if (isClosing && latencyMs >= 0) this.tally.count(source, shape, startMs + latencyMs, latencyMs, false, 0);
    if (!isClosing || !this.sources[source].hasOpenings) this.tally.markActive(source, startMs, false);
    if (request.stage === 'ended') this.tally.markActive(source, timeMs, true);
    return inSecond;
  }

  private keep(
    requests: Tables['requests'],
    request: LoggedRequest,
    shape: number,
    source: number,
    timeMs: number,
    record: LogRecord,
  ): void {
    const { auditIds } = this.index;
    const startMs = timeMs - (request.elapsedMs || 0);
    const row = addRecordRow(requests, footprintOf(record), startMs, this.sources[source].writer);
    auditIds.write(requests, row, request.auditId);
    requests.totalMs[row] = latencyOf(request);
    requests.source[row] = source;
    requests.shape[row] = shape;
    if (request.stage === 'opened') requests.isOpening[row] = 1;
    requests.userAgent[row] = this.names.idOf(request.userAgent);
    requests.address[row] = this.names.idOf(request.address);
    // A column that is never written takes no memory.
    for (const column of DETAIL_NAMES) if (request[column]) requests[column][row] = this.names.idOf(request[column]);
    if (this.options.everyRequest === 'brief') return;
    requests.objectName[row] = this.names.idOf(request.name);
    if (request.phases) for (const phase of REQUEST_PHASES) requests[phase][row] = request.phases[phase] ?? 0;
  }

  /** Of the latest row. */
  private offerExample(record: () => LogRecord): void {
    const { examples, requests } = this.index;
    if (examples.size >= MAX_EXAMPLES) return;
    const row = requests.length - 1;
    const sort = sortOfRequest(this.shapes.list[requests.shape[row]], requests.totalMs[row]);
    if (examples.wants(sort, requests.timeMs[row])) examples.offer(sort, requests.timeMs[row], record());
  }
}

/** A key that the requests share for which one example line is kept. */
export function sortOfRequest(shape: RequestShape, totalMs: number): string {
  const { basis, user, client, verb, resource, code, traits, failedOpen } = shape;
  return sortOf(
    basis,
    user || client,
    `${verb} ${resource} ${code} ${traits} ${totalMs >= SLOW_REQUEST_MS} ${failedOpen}`,
  );
}

/** A 404 is an answer like any other. */
export function hasFailed({ code, failedOpen }: Pick<RequestShape, 'code' | 'failedOpen'>): boolean {
  return (code >= 400 && code !== 404) || failedOpen !== '';
}

function isRemarkable(request: LoggedRequest): boolean {
  // An ID that ends in 00 samples the same one request in 256 from every log. Shared samples show which logs are of
  // one apiserver.
  return hasFailed(request) || latencyOf(request) >= SLOW_REQUEST_MS || request.auditId.endsWith('00');
}

function newSource(writer: number, basis: Basis): RequestSource {
  return {
    writer,
    basis,
    requests: 0,
    firstMs: Infinity,
    lastMs: -Infinity,
    untimed: 0,
    arrivals: 0,
    hasOpenings: false,
    hasPhases: false,
  };
}
