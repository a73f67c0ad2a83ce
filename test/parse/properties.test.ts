import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { foldingRanges } from '../../server/src/features/folding';
import { hover } from '../../server/src/features/hover';
import { inlayHints } from '../../server/src/features/inlay-hints';
import { definition, references } from '../../server/src/features/navigation';
import { outline } from '../../server/src/features/outline';
import { semanticTokens } from '../../server/src/features/semantic-tokens';
import { buildView } from '../../server/src/features/views';
import { isControlPlaneLog } from '../../server/src/components/claim';
import { LogFeed } from '../../server/src/sources/feed';
import { analyse, open, recorded, reportOf } from '../support/analyse';
import { allocation, failure, logOf, read, routine, version, write } from '../support/lines';
import { recordsOf, WRAPPERS } from '../support/wrappers';

const seeded = (numRuns) => ({ seed: 20_260_305, numRuns });
const LOGS = ['1.17.5-default', '1.25.3-default', '1.29.4-default', '1.34.3-vmodule'];

const smallLog = fc
  .array(fc.tuple(fc.nat(5), fc.integer({ min: 1, max: 3000 })), { minLength: 1, maxLength: 12 })
  .map((choices) =>
    logOf(
      version(0),
      choices.map(([kind, ms], id) => {
        const startMs = 5000 + id * 4000;
        const records = [
          write({ id, startMs, txnMs: ms }),
          read({ id, startMs, readMs: ms }),
          failure(startMs),
          failure(startMs, { policy: 'closed', error: 'EOF' }),
          allocation(startMs),
        ];
        return records[kind] ?? [routine(startMs), routine(startMs), routine(startMs), routine(startMs + 1)].join('\n');
      }),
    ),
  );
const wrappedLog = fc
  .tuple(
    smallLog,
    fc.constantFrom((text) => text, ...Object.values(WRAPPERS)),
  )
  .map(([text, wrap]) => wrap(text));
const cut = (text, points) =>
  [0, ...points.map((point) => point % (text.length + 1)).sort((a, b) => a - b)].map((start, at, all) =>
    text.slice(start, all[at + 1]),
  );

/** What must not depend on the wrapping or on the order of the records. */
function factsOf(text) {
  const { traces, webhooks, incidents } = analyse(text);
  const byKey = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  return {
    traces: byKey(
      traces.map(({ id, name, totalMs, txnMs, start, object, client, auditId, phases }) => [
        id,
        name,
        totalMs,
        txnMs,
        start,
        object,
        client,
        auditId,
        phases,
      ]),
    ),
    webhooks: byKey(
      webhooks.map(({ name, failures, causes, first, last }) => [
        name,
        failures,
        Object.entries(causes).sort(),
        first,
        last,
      ]),
    ),
    incidents: byKey(
      incidents
        .filter(({ kind }) => /stall|webhook|restart/.test(kind))
        .map(({ kind, severity, start, end, subject }) => [kind, severity, start, end, kind === 'restart' || subject]),
    ),
  };
}

describe.each(Object.entries(WRAPPERS))('%s', (_, wrap) => {
  it.each(LOGS)('gives the facts of the plain %s', (name) => {
    expect(factsOf(wrap(recorded(name)))).toEqual(factsOf(recorded(name)));
    expect(isControlPlaneLog(wrap(recorded(name)))).toBe(true);
  });

  it('has every range on the right text', async () => {
    const text = logOf(version(0), write({ id: 7, startMs: 5000, txnMs: 1234 }), allocation(7000), failure(8000));
    const { log, document, diagnostics, textOf } = await open(wrap(text));
    // What the wrapper itself put inside the words: colour codes, escapes and the seams of partial lines.
    const words = (range) =>
      stripVTControlCharacters(textOf(range))
        .replace(/\n\S+ stderr [PF] |","stream.*\n\{"log":"/g, '')
        .replace(/(\\*")+/g, '"');
    const [txn, webhook] = ['slow-txn', 'webhook-failure'].map((code) =>
      diagnostics().find((diagnostic) => diagnostic.code === code),
    );
    expect(words(txn.range)).toBe('"Txn call completed" 1234ms');
    expect(words(webhook.range)).toBe('Failed calling webhook, failing open a.example.com');
    expect(words(webhook.relatedInformation[0].location.range)).toBe('failed calling webhook "a.example.com"');

    const lines = references(log, txn.range.start);
    expect(lines.map(words)).toEqual(Array(4).fill('Trace[7]'));
    for (const { start } of lines) expect(hover(log, start).contents.value).toContain('1.24 s');
    const header = definition(log, txn.range.start);
    expect(document.getText().slice(document.offsetAt(header.end))).toMatch(/^: [\\"]+Update/);
    const name = document.positionAt(document.offsetAt(webhook.range.end) - 1);
    expect(references(log, name).map(words)).toEqual(
      expect.arrayContaining(['a.example.com', expect.stringContaining('allocated clusterIPs')]),
    );
  });
});

it.each(LOGS)('gives the facts of %s whatever the order of its records', (name) => {
  const records = recordsOf(recorded(name));
  const facts = factsOf(recorded(name));
  fc.assert(
    fc.property(fc.shuffledSubarray(records, { minLength: records.length }), (shuffled) => {
      expect(factsOf(logOf(shuffled))).toEqual(facts);
    }),
    { ...seeded(8), endOnFailure: true },
  );
});

it('reads --logging-format=json inside a wrapper', () => {
  const text = recorded('1.22.4-json');
  for (const name of ['cri', 'docker', 'journal', 'logfmt', 'CSV with a line a cell'])
    expect(factsOf(WRAPPERS[name](text)), name).toEqual(factsOf(text));
});

it('gives the same result for any chunking as for one push', () => {
  fc.assert(
    fc.property(wrappedLog, fc.array(fc.nat(), { maxLength: 40 }), (text, points) => {
      expect(analyse(cut(text, points))).toEqual(analyse(text));
    }),
    seeded(300),
  );
  const text = recorded('1.34.3-default');
  expect(analyse([...text])).toEqual(analyse(text));
});

it('gives, after every push, what a fresh analysis of the text so far gives', () => {
  fc.assert(
    fc.property(wrappedLog, fc.array(fc.nat(), { maxLength: 8 }), (text, points) => {
      const feed = new LogFeed({ forEditor: true });
      for (const chunk of cut(text, points)) {
        feed.push(chunk);
        expect({ ...reportOf(finish(feed.diagnose())), traces: [] }).toEqual({
          ...analyse(text.slice(0, feed.length)),
          traces: [],
        });
      }
    }),
    seeded(200),
  );
});

it('survives random damage, with every range inside the text and every breakdown adding up', async () => {
  const debris = fc.constantFrom(
    '',
    '\n',
    '"',
    '\\',
    ']',
    '[',
    '{',
    '}',
    '\0',
    '\r',
    ' ',
    '-',
    '9999999999999',
    'Trace[1]: ',
    '] END',
    'I0305 10:00:00.000000 1 a.go:1] ',
  );
  const damage = fc.array(
    fc.tuple(fc.nat(), fc.nat(60), fc.oneof(debris, fc.string({ unit: 'binary', maxLength: 5 }))),
    { minLength: 1, maxLength: 8 },
  );
  await fc.assert(
    fc.asyncProperty(wrappedLog, damage, fc.nat(), async (whole, edits, place) => {
      const text = edits.reduce(
        (damaged, [at, length, insert]) =>
          damaged.slice(0, at % (damaged.length + 1)) + insert + damaged.slice((at % (damaged.length + 1)) + length),
        whole,
      );
      for (const { totalMs, phases } of analyse(text).traces) {
        if (totalMs !== null)
          expect(Math.abs(phases.reduce((sum, phase) => sum + phase.ms, 0) - totalMs)).toBeLessThanOrEqual(
            1e-4 + totalMs * 1e-12,
          );
      }
      const { log, document, diagnostics } = await open(text.replaceAll('‸', ''));
      const all = { start: document.positionAt(0), end: document.positionAt(text.length) };
      const cursor = document.positionAt(place % (text.length + 1));
      const inside = (inner, outer) =>
        document.offsetAt(outer.start) <= document.offsetAt(inner.start) &&
        document.offsetAt(inner.start) <= document.offsetAt(inner.end) &&
        document.offsetAt(inner.end) <= document.offsetAt(outer.end);
      const check = (symbols) =>
        symbols.every((symbol) => inside(symbol.selectionRange, symbol.range) && check(symbol.children ?? []));
      expect(check(finish(outline(log, log)))).toBe(true);
      for (const range of [...diagnostics().map((diagnostic) => diagnostic.range), ...references(log, cursor)])
        expect(inside(range, all)).toBe(true);
      expect(semanticTokens(log, all).data.every((number) => number >= 0)).toBe(true);
      const answers = [
        hover(log, cursor),
        inlayHints(log, all),
        foldingRanges(log),
        finish(buildView(log, { kind: 'readable' })).text,
        log.diagnosis.verdict.map(({ text }) => text),
      ];
      expect(JSON.stringify(answers)).not.toMatch(/NaN|undefined|Infinity/);
    }),
    seeded(500),
  );
});
