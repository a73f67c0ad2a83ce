import { copyOf } from '../common/strings';
import type { Diagnosis } from '../diagnosis/diagnose';
import { isRecognized } from '../diagnosis/refusal';
import { toJson } from '../export/json';
import {
  CSV_HEADING,
  csvLine,
  placeTraceRow,
  tableCells,
  tableHeading,
  type TraceRow,
  traceRow,
} from '../export/trace-rows';
import type { LogIndex } from '../index/log-index';
import type { Trace } from '../model/trace';
import { type FilterOptions, periodTest } from '../query/period';
import { traceTestOf } from '../query/requests/traces';
import { isBundle } from '../sources/bundle/bundle';
import { Shelf } from '../sources/shelf';
import { openOrRefuse } from './open';
import { Output, warn } from './output';

export interface TracesOptions extends Omit<FilterOptions, 'user' | 'code' | 'node'> {
  format: 'table' | 'jsonl' | 'csv';
  sort: 'line' | 'duration' | 'time';
  limit?: number;
}

/** A row as it will be printed. The text is a copy, so holding it does not keep the log in memory. */
interface Held {
  text: string;
  startMs: number;
  totalMs: number;
  /** For sorting across files, each of which has a timeline of its own. */
  start: string;
}

export async function listTraces(paths: string[], options: TracesOptions): Promise<void> {
  const { format, sort, since, until, limit = Infinity } = options;
  const output = new Output();
  const hasPeriod = since !== undefined || until !== undefined;
  const canStream = format !== 'table' && sort === 'line' && !hasPeriod;
  const areBundles = await Promise.all(paths.map(isBundle));
  const hasSeveralFiles = paths.length > 1 || areBundles[0];
  const render = (row: TraceRow): string =>
    format === 'csv'
      ? copyOf(csvLine(row))
      : format === 'jsonl'
        ? `${toJson(row)}\n`
        : JSON.stringify(tableCells(row, hasSeveralFiles));
  const best = (rows: Held[]): Held[] => {
    if (sort === 'duration') rows.sort((a, b) => b.totalMs - a.totalMs);
    if (sort === 'time') rows.sort((a, b) => (a.start < b.start ? -1 : Number(a.start > b.start)));
    return rows.slice(0, limit);
  };

  let kept: Held[] = [];
  let printed = 0;
  let isAnyRead = false;
  const print = (rows: Held[]): void => {
    if (!isAnyRead && format === 'csv') output.add(CSV_HEADING);
    isAnyRead = true;
    for (const row of rows) if (printed++ < limit) output.add(row.text);
  };

  let held: Held[] = [];
  const isWanted = traceTestOf(options);
  const hold = (facts: TraceRow, index: LogIndex, at: number): void => {
    const row = placeTraceRow(facts, index, at);
    held.push({
      text: render(row),
      startMs: index.traces.timeMs[at],
      totalMs: row.totalMs ?? -1,
      start: row.start ?? '~',
    });
    if (!hasPeriod && held.length > 2 * limit + 1000) held = best(held);
  };
  const readFile = async (path: string): Promise<Diagnosis | undefined> => {
    let index: LogIndex;
    const onTrace = (trace: Trace): void => {
      if (isWanted(trace)) hold(traceRow(trace), index, index.traces.length - 1);
    };
    const afterChunk = (): Promise<void> | undefined => {
      if (!canStream || held.length === 0 || !isRecognized(index)) return undefined;
      print(held.splice(0));
      return output.flush();
    };
    const onLog = (feed: { index: LogIndex }): unknown => (index = feed.index);
    return (await openOrRefuse([path], { index: { forEditor: false, onTrace }, onLog, afterChunk }))?.diagnosis;
  };
  // Only the whole case has the times of its traces, so they are put aside until then.
  const readBundle = async (path: string): Promise<Diagnosis | undefined> => {
    const shelf = new Shelf<TraceRow>();
    const onTrace = (trace: Trace): number => (isWanted(trace) ? shelf.add(traceRow(trace)) + 1 : 0);
    const read = await openOrRefuse([path], { index: { forEditor: false, onTrace, withoutSums: true } });
    const index = read?.diagnosis.theCase.index;
    index?.traces.shelved.forEach((number, row) => number > 0 && hold(shelf.get(number - 1), index, row));
    shelf.close();
    return read?.diagnosis;
  };

  for (const [at, path] of paths.entries()) {
    held = [];
    const diagnosis = await (areBundles[at] ? readBundle(path) : readFile(path));
    if (!diagnosis) continue;
    for (const notice of diagnosis.notices) warn(path, notice.message);
    const isInPeriod = periodTest(diagnosis.theCase, options);
    held = held.filter(({ startMs, totalMs }) => isInPeriod(startMs, totalMs));
    print(canStream ? held : []);
    if (!canStream) kept = best(kept.concat(held));
  }

  if (format !== 'table') await output.writeAll(kept.map((row) => row.text));
  else if (kept.length > 0) {
    const rows = kept.map((row) => JSON.parse(row.text) as string[]);
    await output.writeAll([`${output.terminal.table([tableHeading(hasSeveralFiles), ...rows], 0)}\n`]);
  } else if (isAnyRead) process.stderr.write('apiserver-log: no trace matches\n');
}
