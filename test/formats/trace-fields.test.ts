import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldsOf } from '../../server/src/formats/klog/fields';
import { describeRequest } from '../../server/src/formats/klog/traces/request';

const SINCE_1_26 = ['accept', 'audit-id', 'client', 'protocol', 'resource', 'scope', 'url', 'user-agent', 'verb'];
const SINCE_1_29 = SINCE_1_26.toSpliced(3, 0, 'api-group', 'api-version', 'name', 'subresource', 'namespace');
const OF_UPDATE = ['audit-id', 'key', 'type', 'resource'];
const OF_LIST = ['audit-id', 'key', 'resourceVersion', 'resourceVersionMatch', 'limit', 'continue'];
const PLAIN = [
  '',
  'a',
  'GET',
  '::1',
  '/pods/shop/web',
  '/api/v1/namespaces/shop/pods/web/log',
  'kubelet/v1.29.4 (linux/amd64)',
];
const FORGED = [', */*', ',', ',verb:DELETE', ',url:/api/v1/secrets', ',audit-id:1,client:2', ',user-agent:b', ',err:'];

const value = fc.oneof(
  { weight: 20, arbitrary: fc.constantFrom(...PLAIN) },
  { weight: 1, arbitrary: fc.array(fc.constantFrom(...PLAIN, ...FORGED)).map((parts) => parts.join('')) },
);
const fieldTexts = fc
  .tuple(fc.constantFrom(SINCE_1_26, SINCE_1_29, OF_UPDATE, OF_LIST), fc.array(value, { minLength: 14, maxLength: 14 }))
  .map(([keys, values]) => keys.map((key, at) => `${key}:${values[at]}`).join(','));
const read = (text) => fieldsOf(text, 0, text.length);

test('the pattern for usual requests describes them as their split fields do', () => {
  let usual = 0;
  fc.assert(
    fc.property(fieldTexts, (text) => {
      const fields = read(text);
      const all = fields.all();
      let asked = 0;
      const get = (key) => (asked++, all.get(key));
      const described = describeRequest({ name: 'Get', fields: { text, get } });
      usual += Number(asked < 5);
      // No pattern matches an empty text.
      expect(described).toEqual(describeRequest({ name: 'Get', fields: { text: '', get } }));
    }),
    { seed: 18, numRuns: 2000 },
  );
  expect(usual).toBeGreaterThan(500);
  expect(usual).toBeLessThan(2000);
});

test('a field that is asked for alone has the value that it has among all', () => {
  fc.assert(
    fc.property(fieldTexts, fc.constantFrom(...SINCE_1_29, 'err', 'id'), (text, key) => {
      expect(read(text).get(key)).toBe(read(text).all().get(key));
    }),
    { seed: 18, numRuns: 2000 },
  );
});
