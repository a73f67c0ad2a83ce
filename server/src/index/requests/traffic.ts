import {
  BASES,
  type Basis,
  latencyOf,
  type LoggedRequest,
  REQUEST_PHASES,
  type RequestShape,
  SLOW_REQUEST_MS,
  Trait,
} from '../../model/request';
import type { Footprint } from '../../model/source';
import type { Trace } from '../../model/trace';
import type { AuditIds } from '../audit-ids';
import { type IndexedFile, placeAt } from '../files';
import { Names } from '../names';
import { createTable, type Table } from '../../common/table';
import { addRecordRow, type REQUESTS } from '../tables';
import { Shapes } from './shapes';
import { LEDGER, NAME_COLUMNS, type RequestSource, writeAccount } from './tables';
import { Tally } from './tally';

/** Past this many rows, one in each second stands for all of its shape. Past twice as many, only a new shape gets one. */
export const MAX_KEPT = 150_000;
/** A pause has no record of its own, so the first after it stands for it. A quiet log must not fill the room with those. */
const SILENCE_MS = 1000;

/** Gives a query's own number for a request, which the ledger keeps. `trace` is there if that is what tells of it. */
export type Tagger = (request: LoggedRequest, cite: () => Citation, trace?: Trace) => number;

/** What one log tells of requests: sums of all, and rows for the slow, the failed and the rare. It only appends. */
export class Traffic {
  readonly shapes = new Shapes();
  readonly names = new Names(150_000);
  readonly ledger = createTable(LEDGER);
  readonly tally = new Tally();
  sources: RequestSource[] = [];
  /** By writer and basis. */
  private sourceIds: number[] = [];
  /** By shape: one more than a row of `kept` that has it, unless that was taken back. */
  private readonly firstOfShape: number[] = [];

  constructor(
    private readonly kept: Table<typeof REQUESTS>,
    private readonly auditIds: AuditIds,
    private readonly keepsSums: () => boolean,
  ) {}

  /** Other components print HTTP lines too, but only of their health checks and metrics. */
  get isOfApiserver(): boolean {
    const isOfResource = ({ basis, version }: RequestShape): boolean => basis === 'http' && version !== '';
    return this.sources.some(({ basis }) => basis === 'audit') || this.shapes.list.some(isOfResource);
  }

  /** Counts a request that reached its stage at `timeMs`. If it keeps a row, it asks for `footprint` and returns the shape. */
  add(request: LoggedRequest, timeMs: number, writer: number, footprint: () => Footprint): RequestShape | undefined {
    const id = this.sourceOf(writer, request.basis);
    const source = this.sources[id];
    if (request.stage === 'arrived') return void source.arrivals++;
    const endsSilence = timeMs - source.lastMs >= SILENCE_MS;
    source.requests++;
    if (timeMs < source.firstMs) source.firstMs = timeMs;
    if (timeMs > source.lastMs) source.lastMs = timeMs;
    if (Number.isNaN(request.elapsedMs)) source.untimed++;
    source.hasOpenings ||= request.stage === 'opened';
    source.hasPhases ||= request.phases !== undefined;

    const startMs = timeMs - (request.elapsedMs || 0);
    const shape = this.shapes.idOfRequest(request);
    const inSecond = this.keepsSums() ? this.count(request, shape, id, timeMs) : 0;

    const { kept } = this;
    const first = (this.firstOfShape[shape] ?? 0) - 1;
    const isNew = first < 0 || first >= kept.length || kept.shape[first] !== shape;
    const isWanted = isRemarkable(request) || (endsSilence && kept.length < MAX_KEPT / 2);
    const hasRoom = kept.length < MAX_KEPT || (inSecond === 1 && kept.length < 2 * MAX_KEPT);
    if (isNew) this.firstOfShape[shape] = kept.length + 1;
    if (!isNew && !(hasRoom && isWanted)) return undefined;
    this.keep(request, shape, startMs, id, footprint());
    return this.shapes.list[shape];
  }

  enter(request: LoggedRequest, startMs: number, writer: number, tag: number): void {
    const { ledger } = this;
    const row = ledger.addRow();
    writeAccount(ledger, row, request, startMs, this.sourceOf(writer, request.basis));
    this.auditIds.write(ledger, row, request.auditId);
    ledger.tag[row] = tag;
  }

  /** Returns the function that takes back everything added from now on. */
  mark(): () => void {
    const tables = [this.ledger, this.tally.sums, this.tally.activity];
    const lengths = tables.map((table) => table.length);
    const [sources, sourceIds] = [this.sources.map((source) => ({ ...source })), this.sourceIds.slice()];
    const unseal = this.tally.seal();
    return () => {
      tables.forEach((table, at) => table.truncate(lengths[at]));
      Object.assign(this, { sources, sourceIds });
      unseal();
    };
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
    const inSecond = this.tally.count(source, shape, isLongRunning ? startMs : timeMs, latencyOf(request), isClosing);
    if (!isClosing || !this.sources[source].hasOpenings) this.tally.markActive(source, startMs, false);
    if (request.stage === 'ended') this.tally.markActive(source, timeMs, true);
    return inSecond;
  }

  private keep(request: LoggedRequest, shape: number, startMs: number, source: number, footprint: Footprint): void {
    const { kept } = this;
    const row = addRecordRow(kept, footprint, startMs, this.sources[source].writer);
    writeAccount(kept, row, request, startMs, source);
    this.auditIds.write(kept, row, request.auditId);
    kept.shape[row] = shape;
    for (const column of NAME_COLUMNS) kept[column][row] = this.names.idOf(request[column]);
    if (request.phases) for (const phase of REQUEST_PHASES) kept[phase][row] = request.phases[phase] ?? 0;
  }
}

/** A place as people name it: by its file's path, and counted from 1. */
export interface Citation {
  file: string;
  line: number;
  column: number;
}

export function citationAt(files: readonly IndexedFile[], footprint: Footprint): Citation {
  const { file, line, column } = placeAt(files, footprint.offset, footprint.line, footprint.column);
  return { file: files[file].path, line: line + 1, column: column + 1 };
}

export function newSource(writer: number, basis: Basis): RequestSource {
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

function isRemarkable(request: LoggedRequest): boolean {
  const { code } = request;
  const hasFailed = (code >= 400 && code !== 404) || request.failedOpen !== '';
  // One in 256, and the same ones in every log, which shows the logs that are of one apiserver.
  return hasFailed || latencyOf(request) >= SLOW_REQUEST_MS || request.auditId.endsWith('00');
}
