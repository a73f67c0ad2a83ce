import { withoutContent } from '../../formats/audit/shape';
import { readHttpLine } from '../../formats/klog/http-line';
import { requestOfTrace } from '../../formats/klog/traces/logged-request';
import { bareRecord, footprintOf, type LogRecord, messageOf } from '../../model/record';
import { latencyOf, type LoggedRequest, type RequestShape, SLOW_REQUEST_MS } from '../../model/request';
import type { Footprint, Line } from '../../model/source';
import type { Trace } from '../../model/trace';
import { type Examples, sortOf } from '../examples';
import type { IndexedFile } from '../files';
import { Repeats } from './repeats';
import { citationAt, type Tagger, type Traffic } from './traffic';

/** The rest of the room is for messages. */
const MAX_EXAMPLES = 5000;
/** The first line of a pretty-printed event says nothing. */
const MIN_EXAMPLE_CHARS = 20;

interface Index {
  readonly traffic: Traffic;
  readonly examples: Examples;
  readonly files: readonly IndexedFile[];
  readonly options: { tagOf?: Tagger };
}

/** Takes the records that tell of requests into an index. */
export class RequestReader {
  private repeats: Repeats | undefined;

  constructor(private readonly index: Index) {}

  auditEvent(request: LoggedRequest, line: Line, timeMs: number, writer: number): void {
    if ((this.repeats ??= new Repeats()).isRepeat(request, timeMs, writer, line.map.startOf(line.index))) return;
    const recordOf = (own: Line): LogRecord => bareRecord(own, '', request.stamp, 'audit');
    const shape = this.add(request, timeMs, writer, () => footprintOf(recordOf(line)));
    if (shape && line.text.length >= MIN_EXAMPLE_CHARS)
      this.offer(shape, request, timeMs, () => recordOf({ ...line, text: withoutContent(line.text) }));
  }

  httpLine(record: LogRecord, timeMs: number, writer: number): void {
    const { text, messageStart, continuation } = record;
    const request = continuation ? readHttpLine(messageOf(record), 0) : readHttpLine(text, messageStart);
    const shape = request && this.add(request, timeMs, writer, () => footprintOf(record));
    // What follows on further lines is a stack.
    if (shape) this.offer(shape, request, timeMs, () => ({ ...record, continuation: undefined }));
  }

  /** Of an API request. Traces have a table of their own, so only a query needs this. */
  trace(trace: Trace, footprint: Footprint, startMs: number, writer: number): void {
    if (this.index.options.tagOf) this.enter(requestOfTrace(trace), startMs, writer, () => footprint, trace);
  }

  /** Returns its shape if a row was kept. */
  private add(
    request: LoggedRequest,
    timeMs: number,
    writer: number,
    footprint: () => Footprint,
  ): RequestShape | undefined {
    if (request.stage !== 'arrived') this.enter(request, timeMs - (request.elapsedMs || 0), writer, footprint);
    return this.index.traffic.add(request, timeMs, writer, footprint);
  }

  private enter(
    request: LoggedRequest,
    startMs: number,
    writer: number,
    footprint: () => Footprint,
    trace?: Trace,
  ): void {
    const { options, traffic, files } = this.index;
    if (!options.tagOf) return;
    traffic.enter(
      request,
      startMs,
      writer,
      options.tagOf(request, () => citationAt(files, footprint()), trace),
    );
  }

  private offer(shape: RequestShape, request: LoggedRequest, timeMs: number, record: () => LogRecord): void {
    const { examples } = this.index;
    const sort = sortOfRequest(shape, latencyOf(request));
    const startMs = timeMs - (request.elapsedMs || 0);
    if (examples.size < MAX_EXAMPLES && examples.wants(sort, startMs)) examples.offer(sort, startMs, record());
  }
}

/** Requests that one example stands for. */
export function sortOfRequest(shape: RequestShape, totalMs: number): string {
  const { basis, user, client, verb, resource, code, traits, failedOpen } = shape;
  return sortOf(
    basis,
    user || client,
    `${verb} ${resource} ${code} ${traits} ${totalMs >= SLOW_REQUEST_MS} ${failedOpen}`,
  );
}
