import { expect, it } from 'vitest';
import { analyse, recorded } from '../support/analyse';
import { block, callFields, logOf, read } from '../support/lines';

const STORE = '["GuaranteedUpdate etcd3" audit-id:a,key:/pods/a/b,type:*core.Pod,resource:pods';
const call = (kind, name) => `["Call ${kind} webhook" ${callFields(name)}`;

function sharesOf(text) {
  const [trace] = analyse(text).traces;
  return Object.fromEntries(trace.phases.map(({ phase, ms }) => [phase, ms]));
}

it.each([
  [
    'a Patch prints its Txn twice, and it counts once',
    {
      name: 'Patch',
      totalMs: 640.5,
      items: (at) => [
        `${STORE} 640ms ${at(0)}`,
        ` ---"Txn call completed" 600ms ${at(639)}]`,
        `---"About to check admission control" 37ms ${at(38)}`,
        `---"Object stored in database" 601ms ${at(639)}`,
      ],
    },
    { 'storage write': 600, 'handler work': 37, unattributed: 3.5 },
  ],
  [
    "a webhook's printed time includes the Txn after it",
    {
      name: 'Create',
      totalMs: 3600,
      items: (at) => [
        `${call('mutating', 'a')} 3600ms ${at(0)}`,
        ` ---"Request completed" 600ms ${at(600)}]`,
        `["Create etcd3" key:/a 3000ms ${at(600)}`,
        ` ---"Txn call succeeded" 3000ms ${at(3600)}]`,
      ],
    },
    { 'storage write': 3000, 'webhook a': 600 },
  ],
  [
    'a webhook that failed open ends where storage begins',
    {
      name: 'Create',
      totalMs: 3000,
      items: (at) => [
        `${call('mutating', 'a')} 3000ms ${at(0)}]`,
        `["Create etcd3" key:/a 2000ms ${at(1000)}`,
        ` ---"Txn call succeeded" 1900ms ${at(3000)}]`,
      ],
    },
    { 'storage write': 1900, 'webhook a': 1000, unattributed: 100 },
  ],
  [
    "on an update, webhooks run inside the store's trace",
    {
      totalMs: 2000,
      items: (at) => [
        `${STORE} 2000ms ${at(0)}`,
        ` ---"About to Encode" 1200ms ${at(1200)}`,
        ` ---"Txn call completed" 800ms ${at(2000)}]`,
        `${call('validating', 'a')} 1900ms ${at(100)}]`,
        `---"Write to database call succeeded" len:1 800ms ${at(2000)}`,
      ],
    },
    { 'webhook a': 1100, 'storage write': 800, 'admission or re-read': 100 },
  ],
  [
    'of validating webhooks side by side, the slowest has the time',
    {
      name: 'Create',
      totalMs: 1500,
      items: (at) => [
        `${call('validating', 'a')} 1500ms ${at(0)}`,
        ` ---"Request completed" 700ms ${at(700)}]`,
        `${call('validating', 'b')} 1500ms ${at(0)}`,
        ` ---"Request completed" 1500ms ${at(1500)}]`,
      ],
    },
    { 'webhook b': 1500 },
  ],
  [
    'a list ends where its response begins',
    {
      name: 'List',
      totalMs: 2000,
      items: (at) => [
        `["List(recursive=true) etcd3" key:/pods 2000ms ${at(0)}]`,
        `---"Writing http response done" count:9 1300ms ${at(2000)}`,
      ],
    },
    { response: 1300, 'storage read': 700 },
  ],
  [
    'at -v=4 a fast nested trace is printed with all the time after it',
    {
      name: 'Delete',
      totalMs: 700,
      items: (at) => [
        `---"About to delete object from database" 0ms ${at(0)}`,
        `["cacher.Get" key:/a,resource-version: 700ms ${at(0)}]`,
        `${call('mutating', 'a')} 697ms ${at(3)}`,
        ` ---"Request completed" 690ms ${at(693)}]`,
      ],
    },
    { 'webhook a': 690, 'storage read': 3, unattributed: 7 },
  ],
  [
    'the biggest step is not the cause',
    {
      name: 'Create',
      totalMs: 2200,
      items: (at) => [`---"Write to database call failed" len:6,err:already exists 70ms ${at(2200)}`],
    },
    { 'admission or storage': 70, unattributed: 2130 },
  ],
  ['a Get without steps shows nothing', { name: 'Get', totalMs: 900 }, { unattributed: 900 }],
  [
    'on a write, "About to write a response" is no read',
    { name: 'Patch', totalMs: 600, items: (at) => [`---"About to write a response" 600ms ${at(600)}`] },
    { 'handler work': 600 },
  ],
])('%s', (_, trace, shares) => expect(sharesOf(logOf(block(trace)))).toEqual(shares));

it('on a Get, "About to write a response" is the storage read', () => {
  expect(sharesOf(logOf(read({ readMs: 800 })))).toEqual({ 'storage read': 800, unattributed: 1 });
});

it('places steps whose clock lacks its seconds', () => {
  const items = () => [
    '---"Transaction prepared" 310ms (10:00:00.310)',
    '---"Transaction committed" 1904ms (10:00:00.214)',
  ];
  const text = logOf(
    block({ name: 'GuaranteedUpdate etcd3', fields: 'type:*core.Pod', startMs: 35_000, totalMs: 2215, items }),
  );
  expect(analyse(text).incidents).toMatchObject([{ start: '2026-03-05T10:00:35.310', end: '2026-03-05T10:00:37.214' }]);
});

it.each([
  ['/api/v1/namespaces/shop/pods/web/status', 'pods/status shop/web'],
  ['/api/v1/namespaces/shop/pods', 'pods in shop'],
  ['/api/v1/namespaces/shop', 'namespaces shop'],
  ['/api/v1/namespaces/shop/finalize', 'namespaces/finalize shop'],
  ['/apis/rbac.authorization.k8s.io/v1/clusterroles/system:a', 'clusterroles system:a'],
])('names the object of %s', (url, object) => expect(analyse(logOf(block({ url }))).traces[0].object).toBe(object));

it.each(['1.17.5-default', '1.25.3-default'])(
  'counts each request of %s once, though it prints several blocks',
  (name) => {
    const handlers = recorded(name).match(/\]: "(?:Get|List|Create|Update|Patch|Delete)" /g).length;
    const { counts } = analyse(recorded(name));
    expect(counts.requests).toBe(handlers);
    expect(counts.traces).toBeGreaterThan(handlers);
  },
);
