import { expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { viewChoices } from '../../server/src/features/view-choices';
import { ViewDocument } from '../../server/src/features/view-document';
import { buildView } from '../../server/src/features/views';
import { viewSpecOf, viewUriOf } from '../../server/src/protocol/views';
import { open } from '../support/analyse';
import { allocation, failure, logOf, read, routine, write } from '../support/lines';
import { WRAPPERS } from '../support/wrappers';

const parts = {
  routine: routine(0),
  write: write({ id: 1, startMs: 1000 }),
  read: read({ id: 2, startMs: 1000, readMs: 1002, agent: 'kubelet/v1' }),
  allocation: allocation(5000),
  failure: failure(9000),
  other: failure(70_000, { webhook: 'b', service: 'b.b', policy: 'closed' }),
};
const TEXT = logOf(Object.values(parts));
const viewOf = async (text, filter) => finish(buildView((await open(text)).log, filter));

it.each([
  'journal',
  'CRI with partial lines',
  'docker',
  'csv',
  'a pretty-printed export',
  'newest line first',
  'ANSI colour, also inside the text',
])('gives back the log from %s', async (name) =>
  expect((await viewOf(WRAPPERS[name](TEXT), { kind: 'readable' })).text).toBe(TEXT),
);

it.each(['journal', 'docker', 'csv', 'newest line first', 'flattened'])(
  'leads from the words of a view to those of %s, and back',
  async (name) => {
    const source = WRAPPERS[name](TEXT);
    const { log } = await open(source);
    const { text, lines } = finish(buildView(log, { kind: 'readable' }));
    const view = new ViewDocument('', log, lines);
    const line = text.split('\n').findIndex((words) => words.includes('Txn call completed'));
    const character = text.split('\n')[line].indexOf('completed');
    const start = source.indexOf('completed', source.indexOf('Txn call completed'));
    expect(view.offsetAt({ line, character })).toBe(start);
    expect(view.rangeOf({ start, end: start + 9 })).toEqual({
      start: { line, character },
      end: { line, character: character + 9 },
    });
  },
);

it('restores line breaks and nesting, and leads each line back to its place', async () => {
  const flat = WRAPPERS.flattened(TEXT);
  const { text, sourceLines, lines: shown } = await viewOf(flat, { kind: 'readable' });
  expect(text).toBe(TEXT.replaceAll('       1 ', ' 1 '));
  const lines = text.trimEnd().split('\n');
  expect(sourceLines).toEqual(lines.map(() => 0));
  expect(lines.map((line, at) => flat.startsWith(line.replace(/ +/g, ' '), shown[at].start))).not.toContain(false);
});

it.each([
  [{ kind: 'without-routine' }, ['write', 'read', 'allocation', 'failure', 'other']],
  [{ kind: 'client', client: 'kubelet' }, ['read']],
  [{ kind: 'webhook', webhook: 'a.example.com' }, ['allocation', 'failure']],
  [{ kind: 'time', from: '10:00:01.5', to: '10:00:05' }, ['write', 'read', 'allocation']],
  [{ kind: 'time', from: '03-05 10:01', to: '10:01' }, ['other']],
])('keeps whole records for %j', async (filter, names) =>
  expect((await viewOf(TEXT, filter)).text).toBe(logOf(names.map((name) => parts[name]))),
);

it('shows one incident', async () => {
  const { log } = await open(TEXT);
  const { filter } = viewChoices(log, 'incident').find(({ label }) => label.startsWith('Storage stall'));
  expect(finish(buildView(log, filter)).text).toBe(logOf(parts.write, parts.read));
});

it('cuts a window out of a long log between blocks, with true line numbers', async () => {
  const text = logOf(Array.from({ length: 8000 }, (_, id) => write({ id, startMs: id * 2000 })));
  const view = await viewOf(text, { kind: 'around', line: 16_000, character: 0 });
  const [note, ...lines] = view.text.trimEnd().split('\n');
  const source = text.split('\n');
  expect([note, lines[0], lines.at(-1)]).toEqual([
    expect.stringContaining('part of a larger log'),
    expect.stringMatching(/^I0305/),
    expect.stringMatching(/END$/),
  ]);
  expect(lines).toEqual(view.sourceLines.slice(1).map((line) => source[line]));
  expect([view.sourceLines.includes(16_000), lines.length < 20_000]).toEqual([true, true]);
});

it('keeps any filter in a URI', () => {
  const spec = { source: 'file:///c%3A/my%20logs/a%231.log', filter: { kind: 'client', client: 'a/b?c#d é%' } };
  expect(viewSpecOf(viewUriOf(spec))).toEqual(spec);
});
