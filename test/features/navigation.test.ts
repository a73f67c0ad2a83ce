import { expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { incidentLenses } from '../../server/src/features/code-lenses';
import { foldingRanges } from '../../server/src/features/folding';
import { inlayHints } from '../../server/src/features/inlay-hints';
import { definition, findTrace, incidentEvidence, references } from '../../server/src/features/navigation';
import { outline } from '../../server/src/features/outline';
import { semanticTokens, TOKEN_TYPES } from '../../server/src/features/semantic-tokens';
import { cursorIn, open } from '../support/analyse';
import { allocation, auditId, block, failure, klog, logOf, read, routine, write } from '../support/lines';

const everything = { start: { line: 0, character: 0 }, end: { line: 999, character: 0 } };
const linesOf = (ranges) => ranges.map((range) => range.start.line);

async function referencesAt(text, words, nth = 0) {
  const { log, cursor } = await open(cursorIn(text, words, nth));
  return linesOf(references(log, cursor));
}

it('leads from any place in a block to its own header, though two share an ID', async () => {
  const text = logOf(write({ id: 5, audit: 'a' }), write({ id: 5, startMs: 9000, audit: 'b' })).replace(
    /^(?=.)/gm,
    'prefix: ',
  );
  const { log } = await open(text);
  for (const character of [0, 10, 40]) {
    expect([0, 1, 2, 3, 4, 5, 6, 7].map((line) => definition(log, { line, character }).start.line)).toEqual([
      0, 0, 0, 0, 4, 4, 4, 4,
    ]);
  }
  expect(await referencesAt(text, 'Txn', 1)).toEqual([4, 5, 6, 7]);
});

it('joins records by audit ID, from either side', async () => {
  const http = (id) => klog('I', 0, `"HTTP" verb="PUT" URI="/x" latency="1s" userAgent="a" audit-ID="${id}" resp=200`);
  const timeout = klog('E', 0, `"Timeout or abort while handling" method="PUT" URI="/x" auditID="${auditId(1)}"`);
  const text = logOf(write({ id: 1 }), http(auditId(2)), http(auditId(1)), timeout);
  expect(await referencesAt(text, 'Trace[')).toEqual([0, 1, 2, 3, 5, 6]);
  expect(await referencesAt(text, 'Timeout or')).toEqual([0, 1, 2, 3, 5, 6]);
});

it('links nothing by an empty audit ID', async () => {
  const internal = (id) => block({ id, name: 'List etcd3', fields: 'audit-id:,key:/pods' });
  expect(await referencesAt(logOf(internal(1), internal(2), klog('I', 0, '"HTTP" audit-ID=""')), 'Trace[')).toEqual([
    0, 1,
  ]);
});

it('links the blocks of one request from before 1.26, and not those of its neighbour', async () => {
  const store = (id, startMs) =>
    block({
      id,
      name: 'GuaranteedUpdate etcd3',
      fields: 'type:*core.Pod',
      startMs: startMs + 1,
      totalMs: 2000 - startMs,
    });
  const request = (id, startMs) =>
    block({ id, fields: 'url:/api/v1/namespaces/a/pods/b,user-agent:x,client:y', startMs, totalMs: 2002 - startMs });
  const text = logOf(store(1, 0), store(2, 300), request(3, 300), request(4, 0));
  expect(await referencesAt(text, 'Trace[1]')).toEqual([0, 1, 6, 7]);
  expect(await referencesAt(text, 'Trace[3]')).toEqual([2, 3, 4, 5]);
});

it("gives a webhook's failures and the allocation of its Service", async () => {
  const text = logOf(
    failure(0),
    allocation(1),
    allocation(2, 'shop/other'),
    failure(3, { webhook: 'b' }),
    failure(4, { policy: 'closed' }),
  );
  expect(await referencesAt(text, 'a.example.com')).toEqual([0, 2, 6]);
});

it('jumps to the next, previous and slowest trace, and among those of an incident', async () => {
  const { log } = await open(
    logOf(routine(0), write({ id: 1 }), block({ id: 2, startMs: 5000, totalMs: 3000 }), read({ id: 3, readMs: 1001 })),
  );
  const jump = (line, target) => findTrace(log, { line, character: 0 }, target).range?.start.line;
  expect([jump(0, 'next'), jump(2, 'next'), jump(8, 'next')]).toEqual([1, 5, 1]);
  expect([jump(6, 'previous'), jump(0, 'previous'), jump(0, 'slowest')]).toEqual([1, 7, 5]);
  expect([jump(2, 'next-in-incident'), jump(7, 'next-in-incident'), jump(5, 'next-in-incident')]).toEqual([
    7,
    1,
    undefined,
  ]);
});

it('outlines incidents, and traces with their phases', async () => {
  const namesOf = (symbols) =>
    symbols.flatMap(({ name, children }) => (children?.length ? [name, namesOf(children)] : [name]));
  const { log } = await open(logOf(write({ txnMs: 1088 })));
  expect(namesOf(finish(outline(log, log)))).toEqual([
    'Storage stall, 1.09 s: 1 request, 1 lease renewal',
    'Update leases kube-system/kube-scheduler · 1.09 s',
    ['GuaranteedUpdate etcd3 · 1.09 s', ['Txn call completed · 1.09 s']],
  ]);
});

it('puts a hint right after the ID, and a lens on the incident that opens its evidence', async () => {
  const text = logOf(routine(0), write({ id: 7, txnMs: 698 }), read({ id: 8, readMs: 700 }));
  const { log } = await open(text);
  expect(inlayHints(log, everything)[0]).toMatchObject({
    label: '700 ms · storage write 100%',
    position: { line: 1, character: text.split('\n')[1].indexOf(']: "') + 1 },
  });
  const [{ range, command }] = incidentLenses(log);
  expect([range.start.line, linesOf(incidentEvidence(log, command.arguments[2]))]).toEqual([1, [1, 5]]);
});

it('folds blocks, nested traces, multi-line records and routine runs, but no warning among them', async () => {
  const text = logOf(
    routine(0),
    routine(0),
    routine(0),
    failure(0, { policy: 'closed' }),
    routine(0),
    routine(0),
    write(),
    klog('E', 0, '"x" err=<'),
    '\ta',
    ' >',
  );
  expect(foldingRanges((await open(text)).log).map(({ startLine, endLine }) => [startLine, endLine])).toEqual([
    [0, 2],
    [6, 9],
    [7, 8],
    [10, 12],
  ]);
});

it('colours a range that starts inside a block', async () => {
  const { log, document } = await open(logOf(routine(0), write({ id: 7 }), failure(0, { policy: 'closed' })));
  const { data } = semanticTokens(log, { start: { line: 3, character: 0 }, end: { line: 5, character: 9 } });
  const tokens = [];
  for (let at = 0, line = 0, character = 0; at < data.length; at += 5) {
    character = data[at + 1] + (data[at] === 0 ? character : 0);
    line += data[at];
    tokens.push([
      document.getText({ start: { line, character }, end: { line, character: character + data[at + 2] } }),
      TOKEN_TYPES[data[at + 3]],
    ]);
  }
  expect(tokens.slice(0, 3)).toEqual([
    ['Trace[7]', 'keyword'],
    ['"Txn call completed"', 'function'],
    ['1000ms', 'number'],
  ]);
  expect(tokens).toEqual(
    expect.arrayContaining([
      ['W0305', 'logWarning'],
      ['a.example.com', 'type'],
    ]),
  );
});
