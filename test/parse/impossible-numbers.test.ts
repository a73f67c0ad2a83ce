// A number that cannot be costs its own record, and reaches no output.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { keyOf } from '../../server/src/case/evidence';
import { finish } from '../../server/src/common/work';
import { markdownReport } from '../../server/src/export/markdown';
import { Terminal } from '../../server/src/export/terminal';
import { textReport } from '../../server/src/export/text';
import { csvLine, tableCells } from '../../server/src/export/trace-rows';
import { codeLenses } from '../../server/src/features/code-lenses';
import { foldingRanges } from '../../server/src/features/folding';
import { hover } from '../../server/src/features/hover';
import { inlayHints } from '../../server/src/features/inlay-hints';
import { references } from '../../server/src/features/navigation';
import { outline } from '../../server/src/features/outline';
import { semanticTokens } from '../../server/src/features/semantic-tokens';
import { buildView } from '../../server/src/features/views';
import { answerQuery } from '../../server/src/query/overview/answer';
import { analyse, open, recorded } from '../support/analyse';
import { logOf, routine, version, write } from '../support/lines';

const NUMBERS = [
  '9999999999999999',
  '9'.repeat(400),
  '-5',
  '-0',
  `1.${'7'.repeat(20)}`,
  `0.${'0'.repeat(400)}1`,
  '1e309',
  '99',
];
const IMPOSSIBLE = /NaN|Infinity|undefined|(?<![\w.:/)\]"-])-\d[\d.]* (?:ms|s|min|h)\b|\de\+\d/;

function* impossibleIn(value, at = '') {
  if (
    typeof value === 'number' ? !(value >= 0 && value < Infinity) : typeof value === 'string' && IMPOSSIBLE.test(value)
  )
    yield `${at}: ${String(value).slice(0, 300)}`;
  if (typeof value === 'object' && value !== null)
    for (const [key, item] of Object.entries(value)) yield* impossibleIn(item, `${at}.${key}`);
}

/** Every format of the command line, and every feature of the editor on each of these lines. */
async function outputsOf(text, lines) {
  const { traces, ...report } = analyse(text);
  const { log, diagnostics } = await open(text);
  const logs = [{ path: 'a.log', diagnosis: log.diagnosis }];
  const whole = log.rangeOf({ start: 0, end: text.length });
  const queries = [
    { topic: 'headline' },
    { topic: 'timeline', filter: {}, showsAllWebhooks: true },
    { topic: 'traces', filter: {}, sort: { column: 'duration', isDescending: true }, start: 0 },
    ...log.diagnosis.incidents.map((incident) => ({ topic: 'incident', key: keyOf(log.index, incident) })),
    ...Array.from(log.index.traces.offset.subarray(0, log.index.traces.length), (place) => ({ topic: 'trace', place })),
  ];
  const positions = lines.flatMap((line) => [3, 25, 52].map((character) => ({ line, character })));
  finish(buildView(log, { kind: 'readable' }));
  return {
    report,
    traces: traces.map((row) => [row, csvLine(row), tableCells(row, false)]),
    text: [...textReport([...logs, ...logs], new Terminal(100, false), Infinity)],
    markdown: markdownReport(logs, Infinity),
    editor: [diagnostics(), finish(outline(log, log)), codeLenses(log), inlayHints(log, whole), foldingRanges(log)],
    tokens: semanticTokens(log, whole),
    cursor: positions.map((position) => [hover(log, position), references(log, position)]),
    // A stall can start before the first request that is drawn under it.
    overview: queries.map((query) => ({ ...finish(answerQuery(log, query)), stall: undefined })),
  };
}

it.each(['1.17.5-default', '1.22.4-json', '1.25.3-default', '1.29.4-default'])(
  'gets none from %s, whatever its numbers become',
  async (name) => {
    const all = recorded(name).split('\n');
    const traced = all.flatMap((line, at) => (line.includes('total time') ? at : []));
    const change = fc.tuple(fc.nat(11), fc.nat(), fc.boolean(), fc.constantFrom(...NUMBERS));
    await fc.assert(
      fc.asyncProperty(fc.nat(), fc.array(change, { minLength: 1, maxLength: 3 }), async (point, changes) => {
        const first = traced[point % traced.length];
        const lines = all.slice(first, first + 16);
        for (const [at, nth, isDuration, number] of changes) {
          const line = lines[at] ?? '';
          const found = [...line.matchAll(isDuration ? /[\d.]+(?=[mµ]?s\b)/g : /\d+/g)];
          const { 0: old, index } = found[nth % found.length] ?? { 0: '', index: line.length };
          lines[at] = line.slice(0, index) + number + line.slice(index + old.length);
        }
        expect([
          ...impossibleIn(
            await outputsOf(
              logOf(lines),
              changes.map(([at]) => at),
            ),
          ),
        ]).toEqual([]);
      }),
      { seed: 16, numRuns: 60 },
    );
  },
);

it('starts no step before its trace', async () => {
  const fragment = logOf(
    'Trace[1]: [9999999999999999ms] [782ms] Object stored in database',
    'Trace[1]: [783ms] [1ms] END',
  );
  expect([...impossibleIn(await outputsOf(fragment, [0]))]).toEqual([]);
});

it('keeps the other blocks when one has an impossible total', () => {
  const damaged = write({ id: 1 })
    .replace(/total time: \d+/, 'total time: 9999999999999999')
    .replace(/\[1\.002s\]/g, '[9999999999999s]');
  const { traces, notices } = analyse(logOf(version(0), damaged, write({ id: 2, startMs: 9000 }), routine(20_000)));
  expect(traces.map(({ totalMs }) => totalMs)).toEqual([null, 1002]);
  expect(notices.map(({ code }) => code)).toEqual(['blocks-cut-off']);
});
