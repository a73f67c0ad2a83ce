// Five real logs that cannot be shipped. The expected values are those in the expected.md beside them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { foldingRanges } from '../../server/src/features/folding';
import { buildView } from '../../server/src/features/views';
import { analyse, hasSharedLogs, open, SHARED_LOGS } from '../support/analyse';

const sample = (name) => readFileSync(join(SHARED_LOGS, 'samples', `${name}.log`), 'utf8');
const stallsOf = (name) =>
  analyse(sample(name))
    .incidents.filter(({ kind }) => kind === 'storage-stall')
    .sort((a, b) => a.start.localeCompare(b.start));

describe.skipIf(!hasSharedLogs)('the samples', () => {
  // A webhook has one diagnostic for each cause: in 003, 16 of the 20 failed calls are alike, and so are two more.
  it.each([
    ['000', 170, 2, 559.5, 1, 2, [1, 1]],
    ['001', 180, 13, 1721.4, 4, 2, [4, 4]],
    ['002', 277, 107, 2179.4, 17, 2, [7, 9]],
    ['003', 292, 2, 538.8, 0, 4, [0, 0]],
    ['004', 176, 8, 1430.9, 6, 2, [3, 3]],
  ])('%s', async (name, records, traces, slowestMs, txns, failures, [fewestStalls, mostStalls]) => {
    const report = analyse(sample(name));
    expect(report.counts).toMatchObject({ records, traces });
    expect(Math.max(...report.traces.map((trace) => trace.totalMs))).toBeCloseTo(slowestMs, 1);
    expect(stallsOf(name).length).toBeGreaterThanOrEqual(fewestStalls);
    expect(stallsOf(name).length).toBeLessThanOrEqual(mostStalls);
    expect(report.incidents.find(({ subject }) => subject?.includes('envoy'))).toMatchObject({
      installRace: true,
      severity: 'info',
    });
    expect(report.verdict.join(' ')).not.toMatch(/was down|disk|caused|leadership|p99/);

    const { log, diagnostics } = await open(sample(name));
    expect(
      diagnostics()
        .map(({ code }) => code)
        .sort(),
    ).toEqual([...Array(txns).fill('slow-txn'), ...Array(failures).fill('webhook-failure')]);
    const view = await open(finish(buildView(log, { kind: 'readable' })).text);
    expect(foldingRanges(view.log).filter(({ kind }) => kind === 'region')).toHaveLength(traces);
  });

  it.each([
    ['000', 'healthy'],
    ['001', 'degraded'],
    ['002', 'degraded'],
    ['003', 'healthy'],
    ['004', 'degraded'],
  ])('%s is %s, in a verdict of at most 80 words', (name, health) => {
    const report = analyse(sample(name));
    expect(report.health).toBe(health);
    expect(report.verdict.join(' ').split(' ').length).toBeLessThanOrEqual(80);
  });

  it('000 ends on a webhook failure', () =>
    expect(analyse(sample('000')).verdict.join(' ')).toContain('recovery is unknown'));

  it('001 has its four stalls', () => {
    expect(stallsOf('001').map(({ start }) => start.slice(11, 19))).toEqual([
      '05:48:37',
      '05:48:39',
      '05:48:59',
      '05:50:55',
    ]);
    expect(stallsOf('001')[3].title).toMatch(/^Storage stall, 1\.1\d s: 5 requests, 2 lease renewals$/);
  });

  it('002 has 95 traces in its start-up', () => {
    expect(stallsOf('002')[0]).toMatchObject({
      duringStartUp: true,
      evidenceCount: 95,
      start: '2026-07-03T18:43:43.555',
    });
  });

  it('003 starts with cert-manager', () =>
    expect(analyse(sample('003')).verdict[0]).toMatch(/^Webhook webhook.cert-manager.io failed closed twice/));
});
