// Tabs, scrolling, Problems and notifications. The tests run in order.
import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { get, record, startLine, update, webhookFailure } from '../../overview/write-log.mjs';
import { findOverview, showOverview, whenDrawn } from '../harness/overview.mjs';
import { eventually, useSharedWindow } from '../harness/shared-window.mjs';

const CLIENT = 'kube-controller-manager';
const logOf = (traces) =>
  startLine(0) +
  Array.from({ length: traces }, (_, at) =>
    update({ id: at + 1, startMs: 60_000 * at, durationMs: 900, client: CLIENT }),
  ).join('');

describe('the editor in use', { timeout: 240_000 }, () => {
  let workbench, page, gzipped;
  const write = useSharedWindow((opened) => {
    ({ page } = workbench = opened);
    return workbench.openFile(write('node-a/apiserver.log', logOf(2)));
  });

  const tabs = () => page.locator('.tab .label-name').allTextContents();
  const status = async () => (await page.locator('[id$="apiserverLog.status"]').allTextContents()).join();
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());

  /** Whether the first editor has these words between its left and right edges. */
  const shows = (words) =>
    page
      .locator('.editor-instance .monaco-editor')
      .first()
      .evaluate((editor, words) => {
        const { left, right } = editor.querySelector('.editor-scrollable').getBoundingClientRect();
        return [...editor.querySelectorAll('.view-line span span')].some((span) => {
          const box = span.getBoundingClientRect();
          return span.textContent.includes(words) && box.left >= left && box.right <= right;
        });
      }, words);

  test('tells two logs of one name apart in tabs, headings, reports and the status bar', async () => {
    await showOverview(workbench);
    await workbench.runCommand('View: Focus First Editor Group');
    await workbench.openFile(write('node-b/apiserver.log', logOf(3)));
    await eventually(status).toContain('3 traces');
    await workbench.runCommand('API Server Log: Show Overview');

    for (const [node, traces] of [
      ['a', 2],
      ['b', 3],
      ['a', 2],
    ]) {
      const name = `node-${node}/apiserver.log`;
      await page.locator('.tab', { hasText: `Overview: ${name}` }).click();
      await eventually(status).toContain(`${traces} traces`);
      const panel = await findOverview(page, name);
      await panel.getByRole('button', { name: 'Copy report' }).click();
      await eventually(clipboard).toContain(`${traces} traces`);
    }
  });

  test('keeps the overviews and the other logs over a reload at the address that names a file', async () => {
    const before = await tabs();
    expect(before).toHaveLength(4);
    await workbench.reload({ keepsAddress: true });
    await eventually(tabs).toEqual(before);
  });

  test('on a one-line log, shows the record that Reveal in Source File or Evidence leads to from its time on', async () => {
    const log =
      logOf(6) + webhookFailure(420_123, 'policy.example.com') + get({ id: 7, startMs: 500_000, durationMs: 600 });
    await workbench.runCommand('View: Close All Editors');
    await workbench.openFile(write('one-line.log', log.replaceAll('\n', ' ')), 'one-line.log (readable)');
    await page.locator('.codelens-decoration').nth(1).waitFor();
    await workbench.goTo(log.slice(0, log.indexOf('Trace[4]')).split('\n').length);
    await workbench.runCommand('API Server Log: Reveal in Source File');
    await page.locator('.tab.active', { hasText: /one-line.log$/ }).waitFor();
    await eventually(() => shows('10:03:00.900000')).toBe(true);

    const panel = await showOverview(workbench);
    await panel.locator('.lane-names button', { hasText: 'policy.example.com' }).click();
    await eventually(() => shows('10:07:00.123000')).toBe(true);
  });

  test('shows the clients whole in a narrow panel', async () => {
    const panel = await findOverview(page);
    const isCut = (cells) => cells.map((cell) => cell.scrollWidth > cell.clientWidth);
    expect(await panel.locator('td.client').first().textContent()).toBe(CLIENT);
    expect(await panel.locator('td.client').evaluateAll(isCut)).not.toContain(true);
  });

  test("draws no colour swatch on gRPC's channel numbers", async () => {
    const swatches = () => page.locator('.colorpicker-color-decoration').count();
    const line = record('I', 0, 'logging.go:39', '[core] [Channel #102] Channel created');
    await workbench.runCommand('View: Close All Editors');
    await workbench.openFile(write('other-grpc.log', line));
    await eventually(swatches).toBe(1);
    await workbench.openFile(write('channels.log', line + logOf(2)));
    await page.locator('.codelens-decoration').first().waitFor();
    await eventually(swatches).toBe(0);
  });

  test('offers the readable view for blocks that cannot fold', async () => {
    await workbench.runCommand('View: Close All Editors');
    // A count that the last test's log does not have, as the status bar may still show that log.
    await workbench.openFile(write('newest-first.log', logOf(5).split('\n').reverse().join('\n')));
    await eventually(status).toContain('5 traces');
    await workbench.runCommand('API Server Log: Fold All Traces');
    const offer = page.locator('.notification-toast', { hasText: '5 blocks cannot fold' });
    await offer.getByText('Open Readable View').click();
    await page.locator('.tab.active', { hasText: 'readable' }).waitFor();
    await page.locator('.editor-instance .codicon-folding-expanded').first().waitFor({ state: 'attached' });
  });

  test('refuses a reversed time range', async () => {
    await workbench.runCommand('API Server Log: Open Filtered View…');
    await page.locator('.quick-input-list').getByText('A time range…').click();
    await page.getByPlaceholder('10:27:01 to').fill('10:01 to 10:00:30');
    await page.locator('.quick-input-message', { hasText: 'ends before it starts' }).waitFor();
    await page.keyboard.press('Escape');
  });

  test('offers to analyse a gzipped log, and opens the line of its row in Problems', async () => {
    const log = logOf(3);
    await workbench.runCommand('View: Close All Editors');
    await workbench.openFile((gzipped = write('rotated.log.gz', gzipSync(log))));
    await page.locator('.notification-toast').getByText('Analyze It').click();
    await eventually(status).toContain('3 traces');
    await whenDrawn(await findOverview(page, 'rotated.log.gz'));
    await workbench.runCommand('Problems: Focus on Problems View');
    await page.locator('.markers-panel .monaco-list-row', { hasText: 'object-3' }).click();
    await page.locator('.tab.active', { hasText: /^rotated\.log$/ }).waitFor();
    const line = log.slice(0, log.indexOf('Trace[3]:  ---')).split('\n').length;
    await eventually(() => page.locator('.editor-instance .active-line-number').allTextContents()).toEqual([`${line}`]);
  });

  test('says that a file is gone only for as long as it is', async () => {
    const file = gzipped;
    await page.locator('.tab', { hasText: 'Overview' }).click();
    const panel = await findOverview(page);
    fs.renameSync(file, `${file}.1`);
    await panel.getByText('no such file').waitFor();
    await eventually(status).toContain('not analysed');
    fs.writeFileSync(file, gzipSync(logOf(4)));
    await eventually(status).toContain('4 traces');
    expect(await page.getByText('no such file').count()).toBe(0);
    await panel.getByText('no such file').waitFor({ state: 'hidden' });
  });
});
