// Several logs as one index: their texts end to end, their times on one clock and their names in one table.
import { appendRows } from '../common/table';
import { eachRow, type Work } from '../common/work';
import { LogIndex } from '../index/log-index';
import type { Names } from '../index/names';
import type { CommonClock } from './common-clock';
import { mergeRequests } from './requests/merge';

export function* mergeIndexes(logs: readonly LogIndex[], { clock, alignments }: CommonClock): Work<LogIndex> {
  const merged = new LogIndex({ forEditor: false, everyRequest: logs[0].options.everyRequest });
  merged.clock = clock;
  merged.files = [];
  for (const [number, log] of logs.entries()) yield* addLog(merged, log, number, alignments[number].shiftMs);
  return merged;
}

function* addLog(merged: LogIndex, log: LogIndex, number: number, shiftMs: number): Work<void> {
  const plus = (added: number) => (value: number) => value + added;
  const [offset, line, timeMs] = [plus(merged.end.offset), plus(merged.end.line), plus(shiftMs)];
  const trace = plus(merged.traces.length);
  const record = { offset, line, timeMs, writer: plus(merged.writers.list.length) };
  const word = yield* renumber(log.words, merged.words);
  const client = yield* renumber(log.clients, merged.clients);
  const subject = yield* renumber(log.subjects, merged.subjects);

  const shared = yield* mergeRequests(merged, log, record, yield* renumber(log.traffic.names, merged.traffic.names));
  yield* appendRows(merged.traces, log.traces, {
    ...record,
    ...shared,
    name: word,
    verb: word,
    resource: word,
    namespace: word,
    client,
  });
  merged.auditIds.adopt(merged.traces, trace(0), log.auditIds);
  yield* appendRows(merged.waits, log.waits, { trace, startMs: timeMs });
  yield* appendRows(merged.webhookCalls, log.webhookCalls, { trace, startMs: timeMs, webhook: subject });
  const service = yield* renumber(log.services, merged.services);
  yield* appendRows(merged.webhookLines, log.webhookLines, { ...record, webhook: subject, service });
  yield* appendRows(merged.messages, log.messages, { ...record, subject, detail: word });

  merged.examples.adopt(log.examples, shiftMs);

  for (const file of structuredClone(log.files)) {
    for (const part of Object.values(file.formats))
      Object.assign(part, { firstMs: timeMs(part.firstMs), lastMs: timeMs(part.lastMs) });
    merged.files.push({
      ...file,
      log: number,
      fromOffset: offset(file.fromOffset),
      offset: offset(file.offset),
      line: line(file.line),
      firstMs: timeMs(file.firstMs),
      lastMs: timeMs(file.lastMs),
    });
  }
  for (const writer of structuredClone(log.writers.list)) {
    for (const time of ['firstMs', 'beganMs', 'lastMs', 'lastWithPidMs', 'lastTraceMs'] as const)
      writer[time] += shiftMs;
    for (const skipped of Object.values(writer.skipped))
      Object.assign(skipped, { offset: offset(skipped.offset), line: line(skipped.line) });
    merged.writers.list.push({ ...writer, log: number, firstResetOffset: offset(writer.firstResetOffset) });
  }
  merged.end = { offset: offset(log.end.offset) + 1, line: line(log.end.line) + 1 };
}

function* renumber(names: Names, into: Names): Work<(id: number) => number> {
  const ids = new Uint32Array(names.size);
  yield* eachRow(names.size, (id) => (ids[id] = into.idOf(names.nameOf(id))));
  into.hasOverflowed ||= names.hasOverflowed;
  return (id) => ids[id];
}
