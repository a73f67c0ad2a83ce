import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { buildView } from '../../server/src/features/views';
import { isControlPlaneLog } from '../../server/src/components/claim';
import { readInput } from '../../server/src/sources/input';
import { analyse, open, ROOT } from '../support/analyse';

const folder = join(ROOT, 'test', 'logs', 'shapes');
const shapes = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
const sorted = (numbers) => numbers.toSorted((a, b) => a - b);

async function textOf(file) {
  let text = '';
  for await (const chunk of readInput(join(folder, file))) text += chunk;
  return text;
}

describe.each(shapes)('$file', ({ file, expect: facts }) => {
  it('gives its facts', async () => {
    const { counts, traces, webhooks } = analyse(await textOf(file));
    const slowest = (rows) => Math.max(...rows.filter((row) => row.name !== null).map((row) => row.totalMs));
    expect(counts.traces).toBe(facts.traces);
    expect(traces.flatMap((row) => row.txnMs)).toEqual(facts.txnStepsMs);
    expect(
      webhooks.map(({ name, failures }) => ({ name, count: failures })).sort((a, b) => a.name.localeCompare(b.name)),
    ).toEqual(facts.webhookFailures);
    // Where the header has whole milliseconds, so has the expected value.
    if (facts.slowestTraceMs) expect(Math.abs(slowest(traces) - facts.slowestTraceMs)).toBeLessThan(1);
    if (facts.apiserverTraces) {
      const own = traces.filter((row) => row.kind === 'apiserver' && row.name !== null);
      expect([own.length, Math.floor(slowest(own))]).toEqual([facts.apiserverTraces, facts.apiserverSlowestTraceMs]);
    }
  });

  it('is recognised, and has its diagnostics on the right words', async () => {
    const text = await textOf(file);
    expect(isControlPlaneLog(text)).toBe(true);
    const { diagnostics, textOf: wordsAt } = await open(text);
    const wordsOf = (code) =>
      diagnostics()
        .filter((diagnostic) => diagnostic.code === code)
        .map(({ range }) => wordsAt(range));
    expect(wordsOf('slow-txn')).toEqual(
      facts.txnStepsMs
        .filter((ms) => ms >= 100)
        .map(() => expect.stringMatching(/^[\\"]+(Txn call|Transaction c).* \d+ms$|^\[\S+\] Transaction committed$/)),
    );
    const names = facts.webhookFailures.flatMap(({ name, count }) => Array(count).fill(name));
    // One row stands for the calls that failed for one cause.
    const calls = diagnostics()
      .filter(({ code }) => code === 'webhook-failure')
      .flatMap(({ range, message }) => Array(parseInt(message) || 1).fill(wordsAt(range)));
    expect(calls.map((words) => /^[Ff]ailed calling .*?([\w.]+\.com)"?$/.exec(words)?.[1]).sort()).toEqual(names);
  });

  it('has a readable view that is plain and oldest first', async () => {
    const view = finish(buildView((await open(await textOf(file))).log, { kind: 'readable' })).text;
    expect(view).not.toMatch(/\\"Txn|""Txn|stderr [PF]/);
    expect(sorted(analyse(view).traces.flatMap((row) => row.txnMs))).toEqual(sorted(facts.txnStepsMs));
    const seconds = view.match(/(?<=[IWE]0305 )\d\d:\d\d:\d\d/g) ?? [];
    expect(seconds).toEqual(seconds.toSorted());
  });
});
