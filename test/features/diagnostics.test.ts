import { expect, it } from 'vitest';
import { open } from '../support/analyse';
import { block, failure, klog, logOf, version, write } from '../support/lines';

const [ERROR, WARNING, INFORMATION] = [1, 2, 3];
const diagnosticsOf = async (records, settings = {}) =>
  (await open(logOf(version(-60_000), records))).diagnostics(settings);
const writes = (...durations) => durations.map((txnMs, id) => write({ id, startMs: id * 10_000, txnMs }));

it('grades a Txn by its duration, and by the settings', async () => {
  const log = writes(99, 100, 499, 500, 4999, 5000);
  const grades = async (settings) => (await diagnosticsOf(log, settings)).map(({ severity }) => severity);
  expect(await grades({})).toEqual([INFORMATION, INFORMATION, WARNING, WARNING, ERROR]);
  expect(await grades({ slowTxn: { informationMs: 500, warningMs: 600, errorMs: 1000 } })).toEqual([
    INFORMATION,
    ERROR,
    ERROR,
  ]);
  expect(await grades({ slowTxn: { informationMs: 'soon' }, severities: { 'slow-txn': 'hint' } })).toEqual([
    4, 4, 4, 4, 4,
  ]);
  expect(await grades({ severities: { 'slow-txn': 'off' } })).toEqual([]);
});

it('gives duration, share, verb, object and client', async () => {
  const text = block({ totalMs: 2000, items: (at) => [`---"Txn call completed" 1500ms ${at(1900)}`] });
  expect(await diagnosticsOf(text)).toMatchObject([
    {
      code: 'slow-txn',
      codeDescription: { href: 'file:///docs.md#slow-txn' },
      message:
        'etcd Txn took 1.50 s, 75% of this 2.00 s request: Update (PUT) leases kube-system/kube-scheduler from kube-scheduler (10.0.0.7).',
    },
  ]);
});

it.each([
  ['"Txn call failed" err:etcdserver: no leader', ERROR],
  ['"Txn call finished" err:context deadline exceeded', ERROR],
  ['"Txn call finished" err:<nil>', undefined],
])('takes %s at 3 ms for %s', async (step, severity) =>
  expect((await diagnosticsOf(write({ txnMs: 3, step })))[0]?.severity).toBe(severity),
);

it('names the request of a Txn that is printed in a block of its own', async () => {
  const store = block({
    id: 1,
    name: 'GuaranteedUpdate etcd3',
    fields: 'type:*coordination.Lease',
    totalMs: 900,
    items: (at) => [`---"Transaction committed" 890ms ${at(899)}`],
  });
  const request = block({
    id: 2,
    totalMs: 901,
    fields: 'url:/apis/coordination.k8s.io/v1/namespaces/a/leases/b,user-agent:kubelet/v1,client:10.0.0.3',
  });
  expect((await diagnosticsOf([store, request]))[0].message).toContain('leases a/b from kubelet (10.0.0.3)');
});

it('grades a failed call by its consequence, and counts its two lines as one', async () => {
  const twinOf = (...args) => failure(...args).split('\n')[1];
  const canceled = [
    klog('W', 4000, 'Context canceled when calling webhook e.example.com'),
    twinOf(4000, { webhook: 'e.example.com', error: 'context canceled' }),
  ];
  const found = await diagnosticsOf([
    failure(0, { webhook: 'b.example.com' }),
    failure(1000, { policy: 'closed' }),
    twinOf(2000, { webhook: 'c.example.com' }),
    failure(3000, { webhook: 'd.example.com', policy: 'closed', error: 'context canceled' }),
    ...canceled,
  ]);
  expect(
    found.map(({ severity, range, relatedInformation }) => [
      severity,
      range.start.line,
      relatedInformation?.[0].location.range.start.line,
    ]),
  ).toEqual([
    [WARNING, 1, 2],
    [ERROR, 3, undefined],
    [WARNING, 4, undefined],
    [INFORMATION, 5, undefined],
    [INFORMATION, 6, 7],
  ]);
  expect(found[1].message).toBe(
    'Call to webhook a.example.com failed: connection refused. It fails closed, so the request was rejected.',
  );
});

it('gives one diagnostic for a webhook and its cause, with its count and its other calls', async () => {
  const found = await diagnosticsOf([failure(0), failure(2), failure(4, { error: 'EOF' }), failure(8)]);
  expect(found.map(({ message }) => message)).toEqual([
    '3 calls to webhook a.example.com failed at 10:00:00: connection refused. It fails open, so the requests went ahead without it.',
    expect.stringMatching(/^Call to webhook a.example.com failed: it dropped/),
  ]);
  expect(found[0].relatedInformation.map(({ location }) => location.range.start.line)).toEqual([3, 7]);
});

it('gives mere information one diagnostic for its rule', async () => {
  const found = await diagnosticsOf([
    klog('W', 0, 'the frobnicator is tired'),
    klog('W', 900_000, 'a widget went astray'),
  ]);
  expect(found).toMatchObject([{ severity: INFORMATION, message: expect.stringMatching(/nor 1 other \(2 lines/) }]);
});

it('keeps the most serious 500, and says how many are left out', async () => {
  const found = await diagnosticsOf(writes(...Array(3000).fill(200), 700, 6000));
  expect(found).toHaveLength(500);
  expect(found.slice(-2).map(({ severity }) => severity)).toEqual([WARNING, ERROR]);
  expect(found.find(({ code }) => code === 'problems-omitted').message).toMatch(
    /^2,503 less serious problems were left out/,
  );
  expect((await diagnosticsOf(writes(...Array(500).fill(200)))).filter(({ code }) => code === 'slow-txn')).toHaveLength(
    500,
  );
});

it('shows a notice, and nothing at all for an empty file', async () => {
  expect((await open(logOf(version(0, 'v1.32.0')))).diagnostics()).toMatchObject([
    { code: 'traces-disabled', severity: INFORMATION },
  ]);
  expect((await open('')).diagnostics()).toEqual([]);
});

it('counts no slow list or delete among the Txns', async () => {
  const deletes = Array.from({ length: 600 }, (_, id) =>
    block({
      id,
      name: 'Delete',
      verb: 'DELETE',
      items: (at) => [`---"Object deleted from database" 999ms ${at(999)}`],
    }),
  );
  const { diagnostics } = await open(logOf(deletes, write({ id: 600, txnMs: 600 })));
  expect(diagnostics().map(({ code }) => code)).toEqual(['slow-txn']);
});
