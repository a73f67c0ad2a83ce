import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { analyse, open, reportOf, ROOT } from '../support/analyse';
import { casesIn } from './verdicts.mjs';

const [failures, reports] = ['failures', 'reports'].map((set) => casesIn(join(ROOT, 'test', 'logs', set)));
const textOf = ({ path }) => readFileSync(path, 'utf8');

it.each([...failures, ...reports])('judges $name rightly, in the editor as on the command line', async (one) => {
  const report = analyse(textOf(one));
  expect(one.judge(report)).toEqual([]);
  const { diagnosis } = (await open(textOf(one))).log;
  expect(diagnosis.refusal).toBeUndefined();
  expect({ ...reportOf(diagnosis), traces: report.traces }).toEqual(report);
});

it("finds fault with the report of another scenario's log", () => {
  const other = analyse(textOf(failures.find(({ name }) => name.endsWith('port-in-use'))));
  expect(failures.filter((one) => one.judge(other).length === 0).map(({ name }) => name)).toEqual([
    '1.34.3-port-in-use',
  ]);
});

it.each(failures.filter(({ name }) => !name.includes('json')))(
  'quotes the examples of $name as the log has them',
  (one) => {
    for (const { example } of analyse(textOf(one)).incidents) expect(textOf(one)).toContain(example.replace(/…$/, ''));
  },
);
