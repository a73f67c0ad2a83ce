import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { analyse, recordedLogs } from '../support/analyse';
import { misses, score, total } from './score.mjs';

const runs = recordedLogs().map(({ path }) => ({
  report: analyse(readFileSync(path, 'utf8')),
  truth: JSON.parse(readFileSync(path.replace(/apiserver\.log$/, 'truth.json'), 'utf8')),
}));

it('meets every target on the recorded logs', () => {
  const totals = total(runs.map(({ report, truth }) => score(report, truth)));
  expect(totals.stalls).toBeGreaterThan(10);
  expect(misses(totals)).toEqual([]);
});

it("misses them when a report is scored against another run's faults", () => {
  const totals = total(runs.map(({ report }, at) => score(report, runs[(at + 1) % runs.length].truth)));
  expect(misses(totals)).toEqual(expect.arrayContaining(['no stall invented', 'nothing above info on a healthy run']));
});

it('understands every line of them', () => {
  expect(
    runs.flatMap(({ report }) => report.notices.map(({ code }) => code)).filter((code) => code !== 'traces-disabled'),
  ).toEqual([]);
});
