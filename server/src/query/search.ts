// Finds a case's records by their words and their time. The index keeps no text, so the files are parsed again.
import { orLast } from '../common/rows';
import { printable } from '../common/words';
import type { Work } from '../common/work';
import { placeAt } from '../index/files';
import type { Place } from '../model/place';
import { footprintOf, type Level, type LogRecord } from '../model/record';
import type { ParsedLog } from '../sources/analysed-log';
import { type Period, periodTest } from './period';

export interface SearchQuery extends Period {
  /** Words that must all stand in the record, in any case. */
  text?: string;
  /** Part of the file's path. */
  file?: string;
  levels?: Level[];
}

export interface Match {
  place: Place;
  /** On the case's timeline. */
  timeMs: number;
  text: string;
}

export interface SearchResult {
  /** The earliest of all. */
  matches: Match[];
  /** How many there are in each of the index's files. */
  countByFile: number[];
  lastMs: number;
}

/** A record's lines without their wrappers, or those of a trace block. */
export function textOfRecords(records: readonly LogRecord[]): string {
  return records.flatMap((record) => [record, ...(record.continuation ?? [])].map(({ text }) => text)).join('\n');
}

export function* searchRecords(log: ParsedLog, query: SearchQuery, most: number): Work<SearchResult> {
  const { theCase, index } = log;
  const words = (query.text ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const holdsWords = (text: string): boolean => {
    const lowerCase = text.toLowerCase();
    return words.every((word) => lowerCase.includes(word));
  };
  const isInPeriod = periodTest(theCase, query);
  const result: SearchResult = { matches: [], countByFile: index.files.map(() => 0), lastMs: -Infinity };
  const keepEarliest = (): unknown =>
    (result.matches = result.matches.sort((a, b) => orLast(a.timeMs) - orLast(b.timeMs) || 0).slice(0, most));

  for (const [id, file] of index.files.entries()) {
    if (!file.path.includes(query.file ?? '') || !isInPeriod(file.firstMs, file.lastMs - file.firstMs)) continue;
    const { clock: ownClock, shiftMs } = theCase.alignments[file.log] ?? { clock: index.clock, shiftMs: 0 };
    const clock = ownClock.copy();
    const logOffset = index.files.find(({ log }) => log === file.log)?.fromOffset ?? 0;
    const onTimeline = ({ map, index }: LogRecord, wallMs: number, lastedMs?: number): number =>
      wallMs + clock.steps.shiftAt(map.startOf(index) - logOffset, wallMs, lastedMs) + shiftMs;
    let latestMs = NaN;
    const offer = (records: LogRecord[], timeMs: number, durationMs = 0): void => {
      // A panic has no time of its own.
      if (!Number.isNaN(timeMs)) latestMs = timeMs;
      if (!isInPeriod(latestMs, durationMs) || query.levels?.includes(records[0].level ?? 'I') === false) return;
      const text = textOfRecords(records);
      // Whether a search matches must not give away a credential that its answer would mask.
      if (!holdsWords(text) || (words.length > 0 && !holdsWords(printable(text)))) return;
      const { offset, line, column } = footprintOf(records[0]);
      result.countByFile[id]++;
      if (latestMs > result.lastMs) result.lastMs = latestMs;
      const place = placeAt(index.files, offset, line, column);
      if (result.matches.push({ place, timeMs: latestMs, text }) > 2 * most) keepEarliest();
    };
    yield* log.scan(
      { start: file.fromOffset, end: index.files[id + 1]?.fromOffset ?? log.text.length },
      {
        record: (record) =>
          offer(
            [record],
            // An audit event has UTC, whatever the clock of the log around it.
            record.syntax === 'audit'
              ? clock.place(record.stamp + (clock.zone?.aheadMs ?? 0)) + shiftMs
              : onTimeline(record, clock.place(record.stamp)),
          ),
        trace: (trace) =>
          offer(
            trace.lines,
            onTimeline(trace.lines[0], clock.placeTrace(trace), trace.totalMs ?? 0),
            trace.totalMs ?? 0,
          ),
        skipped: () => {},
      },
    );
  }
  keepEarliest();
  return result;
}
