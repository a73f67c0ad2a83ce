import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { incidentLenses } from '../../server/src/features/code-lenses';
import { foldingRanges, routineFolds, traceFolds } from '../../server/src/features/folding';
import { buildView } from '../../server/src/features/views';
import { open, ROOT } from '../support/analyse';
import { failure, logOf, routine, version, write } from '../support/lines';

const shape = (name) => readFileSync(join(ROOT, 'test', 'logs', 'shapes', name), 'utf8');
const linesOf = (folds) => folds.map(({ startLine, endLine }) => [startLine, endLine]);
const [a, b] = [1, 2].map((id) => write({ id }).split('\n'));

it.each([
  ['two blocks that cross', [a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]], [], 2],
  ["another's END within a block", [a[0], a[1], a[2], b[0], a[3], b[1], b[2], b[3]], [], 2],
  ['a whole block within another', [a[0], ...b, a[1], a[2], a[3]], [[1, 4]], 1],
  ["a failure between a block's lines", [a[0], failure(0, { policy: 'closed' }), a[1], a[2], a[3], ...b], [[5, 8]], 1],
  ['a log that is newest first', [...a, ...b].reverse(), [], 2],
  ['blank lines within a block', a.flatMap((line) => [line, '']), [[0, 6]], 0],
])('hides only the lines of its own block, given %s', async (_, lines, folds, unfoldable) => {
  const { log } = await open(logOf(lines));
  expect(linesOf(foldingRanges(log).filter(({ kind }) => kind === 'region'))).toEqual(folds);
  expect(traceFolds(log.index).unfoldable).toBe(unfoldable);
});

it.each(['interleaved.log', 'newest-first.log'])('folds nothing of %s, and all of its readable view', async (name) => {
  const { log } = await open(shape(name));
  expect(foldingRanges(log)).toEqual([]);
  const view = await open(finish(buildView(log, { kind: 'readable' })).text);
  expect(traceFolds(view.log.index)).toMatchObject({ blocks: { length: 2 }, unfoldable: 0 });
});

it('takes no line of an incident for routine', async () => {
  const run = (atMs) => [routine(atMs), routine(atMs), routine(atMs)];
  const { log } = await open(
    logOf([0, 60_000, 120_000].flatMap((atMs) => [...run(atMs), version(atMs), ...run(atMs)])),
  );
  const labelled = incidentLenses(log).map(({ range }) => range.start.line);
  expect(labelled.length).toBeGreaterThan(0);
  const folds = routineFolds(log, log);
  expect(folds.length).toBeGreaterThan(0);
  const { sourceLines } = finish(buildView(log, { kind: 'without-routine' }));
  for (const line of labelled) {
    expect(folds.filter(({ startLine, endLine }) => startLine <= line && line <= endLine)).toEqual([]);
    expect(sourceLines).toContain(line);
  }
});
