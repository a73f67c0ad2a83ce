// Where a period stands in a log. The rows of the index are its landmarks, so little of a large log is read again.
import { eachRow, type Work } from '../common/work';
import { extentOfRow, type RecordTable } from '../index/tables';
import type { Span } from '../model/source';
import type { ParsedLog } from '../sources/analysed-log';
import { EVIDENCE_TABLES } from './entries';

/** Reading this much takes a few milliseconds, and trusts in no order. */
const ALWAYS_READ_CHARS = 1_000_000;
/** Records are written a little out of order. */
const SLACK_MS = 5000;

interface Landmark extends Span {
  startMs: number;
  loggedMs: number;
}

/** The part of `whole`, one log, that holds the period and a record on either side. All of it if it is newest first. */
export function* spanOfPeriod(log: ParsedLog, whole: Span, fromMs: number, toMs: number): Work<Span> {
  if (whole.end - whole.start <= ALWAYS_READ_CHARS) return whole;
  let [notEarlyFrom, notLateUntil] = [whole.end, whole.start];
  let first = { start: Infinity, loggedMs: NaN };
  let last = { start: -Infinity, loggedMs: NaN };
  yield* eachLandmark(log, whole, (mark) => {
    if (mark.loggedMs >= fromMs - SLACK_MS) notEarlyFrom = Math.min(notEarlyFrom, mark.start);
    if (mark.startMs <= toMs + SLACK_MS) notLateUntil = Math.max(notLateUntil, mark.end);
    if (mark.start < first.start) first = mark;
    if (mark.start > last.start) last = mark;
  });
  if (!(first.loggedMs < last.loggedMs)) return whole;

  const span = { ...whole };
  yield* eachLandmark(log, whole, ({ start, end }) => {
    if (start < notEarlyFrom) span.start = Math.max(span.start, start);
    if (end > notLateUntil) span.end = Math.min(span.end, end);
  });
  return span.start < span.end ? span : whole;
}

function* eachLandmark({ index }: ParsedLog, whole: Span, visit: (mark: Landmark) => void): Work<void> {
  for (const name of EVIDENCE_TABLES) {
    const table: RecordTable & { totalMs?: ArrayLike<number> } = index[name];
    yield* eachRow(table.length, (row) => {
      if (table.offset[row] < whole.start || table.offset[row] >= whole.end) return;
      // A watch's row has its arrival, and not when it was written.
      const loggedMs = table.timeMs[row] + (table.totalMs?.[row] ?? 0);
      if (!Number.isNaN(loggedMs)) visit({ ...extentOfRow(table, row), startMs: table.timeMs[row], loggedMs });
    });
  }
}
