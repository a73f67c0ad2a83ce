import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Assembler } from '../../server/src/formats/klog/assembler';
import { BlockWindow } from '../../server/src/formats/klog/blocks';
import { LogParser } from '../../server/src/formats/parser';
import { LogIndex } from '../../server/src/index/log-index';
import { analyse, open, recordedLogs } from '../support/analyse';
import { allocation, block, failure, klog, logOf, read, routine, version, write } from '../support/lines';

const LAYOUTS = {
  lines: (text) => text,
  'CRLF lines': (text) => text.replaceAll('\n', '\r\n'),
  flattened: (text) => text.replaceAll('\n', ' '),
  'flattened and collapsed': (text) => text.replace(/\s+/g, ' '),
};

/** All that is read of a text, and how many of its blocks were skimmed. */
function indexOf(chunks, { skims }) {
  const index = new LogIndex({ forEditor: false });
  const traces = [];
  const segmented = vi.spyOn(BlockWindow.prototype, 'add');
  if (!skims) vi.spyOn(Assembler.prototype, 'closeFinishedBlocks').mockReturnValue(false);
  const parser = new LogParser({
    record: (record) => index.record(record),
    trace: (trace) => (traces.push(JSON.stringify(trace)), index.trace(trace)),
    skipped: (skipped) => index.skipped(skipped),
    counter: index,
  });
  const positions = chunks.map((chunk) => (parser.push(chunk), parser.position));
  parser.end();
  const longWay = segmented.mock.calls.filter(([line]) => line.kind === 'header').length;
  vi.restoreAllMocks();
  const columnsOf = (table) =>
    Object.entries(table).flatMap(([name, column]) =>
      ArrayBuffer.isView(column) ? `${name} ${column.slice(0, table.length)}` : [],
    );
  const tables = [index.traces, index.waits, index.webhookCalls, index.webhookLines, index.messages].map(columnsOf);
  const names = [index.words, index.clients, index.traffic.names, index.subjects].map((all) =>
    Array.from({ length: all.size }, (_, id) => all.nameOf(id)),
  );
  // Of the last record's time only the second counts.
  const writers = index.writers.list.map((writer) => ({ ...writer, previousMs: Math.floor(writer.previousMs / 1000) }));
  return { content: { traces, tables, names, writers, positions }, skimmed: index.traces.length - longWay };
}

function expectSameIndex(chunks) {
  const { content, skimmed } = indexOf(chunks, { skims: true });
  expect(content).toEqual(indexOf(chunks, { skims: false }).content);
  return skimmed;
}

it.each(recordedLogs())('gives $name the same blocks and the same index as the segmenter', ({ path }) => {
  for (const layOut of Object.values(LAYOUTS)) expectSameIndex([layOut(readFileSync(path, 'utf8'))]);
});

it.each(['lines', 'flattened', 'flattened and collapsed'])(
  'skims the blocks between the first and the last record of %s',
  (name) => {
    const blocks = Array.from({ length: 20 }, (_, id) => write({ id, startMs: id * 2000 }));
    expect(expectSameIndex([LAYOUTS[name](logOf(version(0), blocks, routine(50_000)))])).toBe(20);
  },
);

it('skims for the editor and for the list of traces too', async () => {
  const segmented = vi.spyOn(BlockWindow.prototype, 'add');
  const text = logOf(version(0), write(), routine(50_000));
  expect([analyse(text).traces.length, (await open(text)).log.index.traces.length]).toEqual([1, 1]);
  expect(segmented).not.toHaveBeenCalled();
  segmented.mockRestore();
});

it.each(['lines', 'flattened'])('gives the same index with a stray bracket anywhere in a block of %s', (name) => {
  const whole = write({ fields: 'a:b' });
  for (let at = 0; at <= whole.length; at++) {
    for (const bracket of '[]')
      expectSameIndex([LAYOUTS[name](logOf(version(0), whole.slice(0, at) + bracket + whole.slice(at), routine(0)))]);
  }
});

it('gives the same index for any mix of records, damage and chunks', () => {
  const request = (atMs, status) =>
    klog('I', atMs, `"HTTP" verb="GET" URI="/a" latency="7µs" apf_pl="x" resp=${status}`);
  const recordOf = ([kind, atMs, durationMs, pid], id) =>
    [
      write({ id, startMs: atMs, txnMs: durationMs, pid }),
      write({ id, startMs: atMs, txnMs: durationMs, step: '"Txn call failed" err:context canceled', agent: 'Ā[1]/v1' }),
      read({ id, startMs: atMs, readMs: durationMs, audit: '' }),
      block({ id: 7, startMs: atMs, totalMs: 60_000 + durationMs, items: (at) => [`---"Ready" -3ms ${at(9)}`] }),
      failure(atMs),
      allocation(atMs),
      version(atMs, 'v1.29.4', { pid }),
      request(atMs, durationMs % 3 ? 200 : 429),
      klog('I', atMs, 'Serving securely on [::]:6443', { pid }),
      klog('W', atMs, 'Skipping API a/v1 because it has no resources.'),
    ][kind] ?? routine(atMs);
  const records = fc.array(
    fc.tuple(fc.nat(14), fc.nat(2500), fc.integer({ min: 1, max: 3000 }), fc.constantFrom(1, 1, 1, 12, 1_234_567)),
    { minLength: 3, maxLength: 25, size: 'max' },
  );
  const inserts = [
    '',
    '\n',
    '\r',
    ' ',
    '"',
    '\\',
    ']',
    '[',
    '-',
    '7',
    'ı',
    '…',
    '\u015d',
    '\u00a0',
    'Trace[1]: ',
    ' {"level":"warn"} ',
    routine(0),
  ];
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...inserts)), { maxLength: 6 });
  fc.assert(
    fc.property(
      records,
      fc.constantFrom(...Object.values(LAYOUTS)),
      damage,
      fc.array(fc.nat(), { maxLength: 4 }),
      (all, layOut, edits, points) => {
        let text = layOut(logOf(all.map(recordOf)));
        for (const [at, length, insert] of edits)
          text = text.slice(0, at % text.length) + insert + text.slice((at % text.length) + length);
        const cuts = [0, ...points.map((point) => point % text.length).sort((a, b) => a - b)];
        expectSameIndex(cuts.map((start, at) => text.slice(start, cuts[at + 1])));
      },
    ),
    { seed: 11, numRuns: 400 },
  );
});
