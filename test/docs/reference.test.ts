import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../support/analyse';
import { writeReference } from './reference';

const page = writeReference();
const headings = page.match(/(?<=^### ).*/gm);

it('is up to date: `npm run reference` writes it anew', async () => {
  await expect(page).toMatchFileSnapshot(join(ROOT, 'docs', 'diagnostics.md'));
});

it('has no code twice', () => {
  expect(headings).toEqual([...new Set(headings)]);
});

// Rules, kinds and notices are listed by their types. These codes stand in the code that raises them.
it('has every code that the editor or a finding about a client gives', () => {
  const files = [
    ...readdirSync(join(ROOT, 'server', 'src', 'features')).map((name) => join('features', name)),
    'incidents/client-habit.ts',
    'incidents/failed-requests.ts',
  ];
  const codes = files.flatMap(
    (file) =>
      readFileSync(join(ROOT, 'server', 'src', file), 'utf8').match(/(?<=(?:code: |offer\(\s*)')[a-z-]+/g) ?? [],
  );
  expect(codes).toEqual(expect.arrayContaining(['slow-txn', 'slow-request', 'stale-token', 'conflict-burst']));
  expect(codes.filter((code) => !headings.includes(code))).toEqual([]);
});
