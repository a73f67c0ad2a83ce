import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../support/analyse';
import { commandInFolder } from '../support/cli';
import { scoreCase, truthOf } from './cases.mjs';

const folder = join(ROOT, 'test', 'logs', 'cases', '1.34.3-default');
const truth = truthOf(folder);
const { report, run } = commandInFolder();
const reportOf = (...args) => report(args).files[0];
const rootsOf = ({ incidents }) => incidents.filter(({ causedBy, severity }) => !causedBy && severity !== 'info');
const timeOf = (kind, edge) => truth.injections.find((fault) => fault.kind === kind)[edge].slice(11, 23);

it('finds every fault of a control plane without traces, and invents none', () => {
  const whole = reportOf(folder);
  expect(scoreCase(whole, truth)).toEqual({ due: 8, missed: [], invented: [] });
  const swapped = truth.injections.map((fault, at, all) => ({ ...fault, kind: all.at(at - 1).kind }));
  expect(scoreCase(whole, { ...truth, injections: swapped }).invented.length).toBeGreaterThan(3);
});

it('finds in the audit log alone all that needs no other log', () => {
  const { missed, invented } = scoreCase(reportOf(join(folder, 'cp-1', 'audit.log.gz')), truth);
  // It shows that requests waited for etcd, but neither that its disk was slow nor that it was down.
  expect(missed).toEqual(['slow-disk', 'etcd-down']);
  expect(invented).toEqual([expect.stringMatching(/^storage-stall/)]);
});

it('tells the story in sequence', () => {
  const { incidents } = reportOf(folder, '--order=time');
  expect(incidents.map(({ start }) => start)).toEqual(incidents.map(({ start }) => start).sort());
  expect(run(['report', folder, '--order=time', '--all']).stdout).toMatch(
    /disk.*Apiserver pause.*Throttling.*Overload/s,
  );
});

it('judges only the period that was asked for', () => {
  const part = reportOf(folder, '--since', timeOf('apiserver-pause', 'start'), '--until', timeOf('throttled', 'end'));
  expect(
    rootsOf(part)
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(['server-pause', 'throttling']);
  expect(part).toMatchObject({ health: 'degraded', webhooks: [] });
  expect(part.episodes.map(({ headline }) => headline).join()).toContain('stood still');

  const calm = [folder, '--since', '08:34:14', '--until', '08:34:20'];
  expect(reportOf(...calm)).toMatchObject({
    health: 'healthy',
    incidents: [],
    headline: expect.stringContaining('from 08:34:14'),
  });
  expect(run(['report', ...calm, '--fail-on=warning']).status).toBe(0);
  expect(reportOf(folder, '--since', '2027-01-01T00:00').health).toBe('unknown');
});
