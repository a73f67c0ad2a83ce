// What the user types, picks and sets.
import { expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { hover } from '../../server/src/features/hover';
import { references } from '../../server/src/features/navigation';
import { refusalOfPeriod } from '../../server/src/features/period';
import { readSettings } from '../../server/src/features/settings';
import { viewChoices } from '../../server/src/features/view-choices';
import { buildView } from '../../server/src/features/views';
import { DocumentText } from '../../server/src/sources/document-text';
import { partAt, spanOfPart } from '../../server/src/sources/text-parts';
import { cursorIn, open } from '../support/analyse';
import { klog, logOf, routine, write } from '../support/lines';

const HOUR_MS = 3_600_000;

it.each([
  ['10:00:49.7', [49_700, 49_799]],
  ['10:00:49.70', [49_700]],
  ['10:00:49', [49_700, 49_799, 49_800]],
  ['10:00', [49_700, 49_799, 49_800, 50_000]],
])('includes the whole of the last digit in a range to %s', async (to, kept) => {
  const { log } = await open(logOf([49_700, 49_799, 49_800, 50_000, 60_000].map(routine)));
  expect(finish(buildView(log, { kind: 'time', from: '10:00', to })).text).toBe(logOf(kept.map(routine)));
});

it.each([
  ['10:05', '10:03', 1, 'The range ends before it starts.'],
  ['03-05 10:05', '03-04 11:00', 1, 'The range ends before it starts.'],
  ['13-05 10:05', '11:00', 1, 'There is no such date.'],
  ['10:05:30', '10:05', 1, null],
  ['23:50', '00:10', 15, null],
])('judges the range %s to %s in a log of %i hours', async (from, to, hours, refusal) => {
  const { log } = await open(logOf(routine(0), routine(hours * HOUR_MS)));
  expect(refusalOfPeriod(log.diagnosis.theCase, from, to)).toBe(refusal);
});

it('finds and offers a webhook that only denies', async () => {
  const denial = (atMs, name) => klog('W', atMs, `rejected by webhook "${name}": &errors.StatusError{Code:403}`);
  const text = logOf(denial(0, 'no.example.com'), denial(1, 'other.example.com'), denial(2, 'no.example.com'));
  const { log, cursor } = await open(cursorIn(text, 'no.example.com'));
  expect(references(log, cursor).map(({ start }) => start.line)).toEqual([0, 2]);
  const choice = viewChoices(log, 'webhook').find(({ label }) => label === 'no.example.com');
  expect(choice.description).toBe('2 denials');
  expect(finish(buildView(log, choice.filter)).sourceLines).toEqual([0, 2]);
});

it.each([
  [{ informationMs: 1000, warningMs: 500, errorMs: 5000 }, [2, 1]],
  [{ informationMs: 7000 }, []],
  [{ warningMs: 7000 }, [3, 3, 3]],
  [{ errorMs: 200 }, [1, 1, 1]],
])('lets a threshold at its default give way to %j', async (slowTxn, severities) => {
  const { diagnostics } = await open(
    logOf([700, 2000, 6000].map((txnMs, id) => write({ id, txnMs, startMs: id * 9000 }))),
  );
  const txns = diagnostics({ slowTxn }).filter(({ code }) => code === 'slow-txn');
  expect(txns.map(({ severity }) => severity)).toEqual(severities);
  expect(readSettings({ slowTxn }).complaint).toBeUndefined();
});

it('complains of thresholds that were set against each other', () => {
  expect(readSettings({ slowTxn: { informationMs: 900, warningMs: 800 } }).complaint).toMatch(
    /informationMs \(900\) has no effect.*warningMs \(800\)/,
  );
});

it('cuts a large text into parts of whole lines that add up to it', () => {
  const whole = logOf(write()).repeat(20_000);
  const text = new DocumentText(whole);
  const spans = Array.from({ length: partAt(text, whole.length) + 1 }, (_, part) => spanOfPart(text, part));
  expect(spans.length).toBeGreaterThan(1);
  expect(spans.map(({ start, end }) => whole.slice(start, end)).join('') === whole).toBe(true);
  spans.forEach(({ start, end }, part) =>
    expect([whole[end - 1], partAt(text, start), partAt(text, end - 1)]).toEqual(['\n', part, part]),
  );
});

it("keeps etcd's records in a view beside the apiserver's, and explains them", async () => {
  const etcd =
    '{"level":"warn","ts":"2026-03-05T10:00:02.000Z","caller":"wal/wal.go:805","msg":"slow fdatasync","took":"1.5s","expected-duration":"1s"}';
  const { log, cursor } = await open(cursorIn(logOf(write(), etcd), 'slow fdatasync'));
  expect(finish(buildView(log, { kind: 'readable' })).sourceLines).toEqual([0, 1, 2, 3, 4]);
  expect(hover(log, cursor).contents.value).toMatch(/disk/i);
});
