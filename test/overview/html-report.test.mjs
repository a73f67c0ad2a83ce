// The file that the built command writes, in Chromium with the network off.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, describe, expect, test } from 'vitest';
import { findChromium } from '../editor/harness/browser.mjs';
import { event, jsonLines } from '../support/audit';
import { commandInFolder } from '../support/cli';
import { get, startLine, update, webhookFailure } from './write-log.mjs';

const { folder, run, file } = commandInFolder();
const HOSTILE = '</script><img/src=x/onerror=document.title=1><!--';
const LOG = [
  startLine(0),
  update({ id: 1, startMs: 30_000, durationMs: 3000 }),
  get({ id: 2, startMs: 32_200, durationMs: 800, client: HOSTILE }),
  webhookFailure(60_000, 'policy.zqcorp.com'),
  update({ id: 3, startMs: 99_000, durationMs: 1000 }),
].join('');

describe.skipIf(!findChromium() && !process.env.CI)('the HTML report', { timeout: 120_000 }, () => {
  let browser;
  afterAll(() => browser?.close());

  async function open(args, input) {
    const { stdout: html, stderr } = run(['report', '--format=html', ...args], input);
    expect(html, stderr).not.toBe('');
    browser ??= await chromium.launch({ executablePath: findChromium(), args: ['--disable-background-networking'] });
    const page = await browser.newPage({ offline: true });
    const url = pathToFileURL(join(folder, file('report.html', html))).href;
    const troubles = [];
    page.on('request', (request) => request.url() !== url && troubles.push(request.url()));
    page.on('pageerror', ({ message }) => troubles.push(message));
    page.on('console', (message) => troubles.push(message.text()));
    await page.goto(url);
    const texts = async (selector) => {
      await page.locator('main[aria-busy="false"]').waitFor();
      return page.locator(selector).allTextContents();
    };
    return { html, page, texts, troubles };
  }

  test('from standard input zooms, quotes its evidence and keeps log text as text', async () => {
    const { page, texts, troubles } = await open(['-'], LOG);
    expect((await texts('.headline .health'))[0]).toMatch(/^Degraded/);
    expect((await texts('.story dt')).slice(0, 2)).toEqual(['Cause', 'Repeats']);
    expect(await texts('td.duration')).toEqual(['3.00 s', '1.00 s', '800 ms']);
    await page.locator('.trace-table tbody tr').last().click();
    expect((await texts('.quote pre'))[0]).toContain(HOSTILE);
    expect(await page.locator('.waterfall button.step').count()).toBeGreaterThan(1);
    await page.getByText('Zoom to it').click();
    expect(await texts('td.duration')).toEqual(['3.00 s', '800 ms']);
    await page.locator('.episode > .fold', { hasText: 'policy.zqcorp.com' }).click();
    await page.locator('.story', { hasText: 'policy.zqcorp.com' }).getByText('Evidence').click();
    expect((await texts('.quote pre'))[0]).toContain('failing closed policy.zqcorp.com');
    expect([troubles, await page.locator('img').count()]).toEqual([[], 0]);
  });

  test('the keyboard reaches and opens every mark, and keeps the focus when a zoom takes its lane away', async () => {
    const { page, texts } = await open(['-'], LOG);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.locator('.plots').focus();
    const opened = [];
    for (const keys of [['Home'], ['ArrowRight'], ['ArrowRight'], ['ArrowDown'], ['ArrowLeft'], ['ArrowDown']]) {
      await press(...keys, 'Enter');
      opened.push(...(await texts('.detail h2')));
    }
    expect(opened).toEqual(
      ['object-1', 'pod-2', 'object-3', 'stall, 1.00 s', 'stall, 3.00 s', 'Evidence'].map((words) =>
        expect.stringContaining(words),
      ),
    );
    await page.locator('.lane-names button', { hasText: 'policy.zqcorp.com' }).focus();
    await press('+', '+', '+', '+', '+', '+');
    expect(await texts('.lane-names .name')).not.toContain('policy.zqcorp.com');
    await press('0');
    expect(await texts('.lane-names .name')).toContain('policy.zqcorp.com');
  });

  test('at half width keeps the column that it is sorted by, and folds raw JSON', async () => {
    const { page, texts } = await open(['-'], jsonLines([event({ verb: 'update', ms: 900 })]));
    await page.setViewportSize({ width: 480, height: 900 });
    for (const order of ['Total time', 'Errors', 'Slowest', 'Requests']) {
      await page.getByLabel('Sort by').selectOption(order);
      expect(await page.locator('.top th[aria-sort]:visible').allTextContents()).toEqual([`${order} ↓`]);
    }
    expect(await page.locator('td.by-verb').evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
    await page.locator('.top tbody tr').click();
    expect(await texts('.detail > :last-child summary')).toEqual(['Raw JSON']);
    expect(await page.locator('.detail pre').isVisible()).toBe(false);
  });

  test('keeps to --redact and --since, and shows what a gate set aside', async () => {
    const { html, texts } = await open([file('a.log', LOG), '--redact', '--since=10:00:50', '--ignore=webhook-outage']);
    expect(html).not.toContain('zqcorp');
    expect(await texts('td.duration')).toEqual(['1.00 s']);
    expect((await texts('.notice.warning')).join()).toContain('Ignored webhook-outage: 1 incident');
  });

  test('of a large case stays under 3 MB, keeps the slowest and the counts, and says what it left out', async () => {
    const traces = Array.from({ length: 7000 }, (_, id) =>
      get({ id, startMs: id * 5000, durationMs: id === 4321 ? 4500 : 600, client: `${'<'.repeat(40)}${id}` }),
    );
    const body = { requestObject: { data: 'zqsecret' } };
    const events = Array.from({ length: 12_000 }, (_, id) =>
      event({ id: id + 1, at: id * 2000, user: `user-${id % 900}`, ...body }),
    );
    const inputs = [file('large.log', startLine(0) + traces.join('')), file('audit.log', jsonLines(events))];
    const { html, texts, troubles } = await open(inputs);
    expect(Buffer.byteLength(html)).toBeLessThan(3_000_000);
    expect(html).not.toContain('zqsecret');
    expect((await texts('td.duration'))[0]).toBe('4.50 s');
    expect((await texts('.notice')).at(-1)).toMatch(/leaves out [\d,]+ of 7,000 traces/);
    expect((await texts('.top .heading'))[0]).toContain('12,000 requests');
    expect(troubles).toEqual([]);
  });
});

test('several apiserver logs, or none, give a reason and no file', () => {
  const several = run(['report', '--format=html', file('b.log', LOG), file('c.log', LOG)]);
  expect(several).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('--together') });
  const missing = run(['report', '--format=html', 'gone.log']);
  expect(missing).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('no such file') });
}, 60_000);
