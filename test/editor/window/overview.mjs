// The real panel in code-server. The tests run in order.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { get, startLine, update, webhookFailure } from '../../overview/write-log.mjs';
import { dragTimeline, findOverview, showOverview, whenDrawn } from '../harness/overview.mjs';
import { eventually, useSharedWindow } from '../harness/shared-window.mjs';

const HOSTILE = '<img src=x onerror=document.body.dataset.pwned=1>';
const LOG = [
  startLine(0),
  update({ id: 1, startMs: 30_000, durationMs: 3000, resource: 'secrets', client: 'Helm/3' }),
  update({ id: 2, startMs: 31_000, durationMs: 2000 }),
  get({ id: 3, startMs: 32_200, durationMs: 800, client: HOSTILE }),
  webhookFailure(60_000, 'policy.example.com'),
  update({ id: 4, startMs: 99_000, durationMs: 1000, idleMs: 400 }),
].join('');

const lineOf = (text) => LOG.slice(0, LOG.indexOf(text)).split('\n').length;

describe('the overview panel', { timeout: 120_000 }, () => {
  let file, workbench, panel;
  const write = useSharedWindow(async (opened) => {
    workbench = opened;
    await workbench.openFile((file = write('kube-apiserver.log', LOG)));
    panel = await showOverview(workbench);
  });

  const texts = (selector) => panel.locator(selector).allTextContents();
  const listed = async () => (await texts('td.resource')).map((title) => Number(/\d+$/.exec(title)[0]));
  const cursorLine = async () =>
    Number((await workbench.page.locator('.editor-instance .active-line-number').allTextContents())[0]);
  const tabs = () => workbench.page.locator('.tab .label-name').allTextContents();
  const statusItem = () => workbench.page.locator('[id$="apiserverLog.status"]');
  const statusBar = () => statusItem().textContent();
  const control = (name) => panel.getByRole('button', { name, exact: true });

  test('opens with the episodes, the lanes and the traces', async () => {
    await eventually(listed).toEqual([1, 2, 4, 3]);
    expect((await texts('.story dd'))[0]).toContain('Storage stalled twice');
    expect(await texts('.lane-names .name')).toContain('policy.example.com');
    expect(await texts('.episode > .fold')).toEqual([expect.stringContaining('policy.example.com')]);
  });

  test('opens with the health and the headline, as the tooltip of the status bar does', async () => {
    const [headline] = await texts('.headline');
    const [health] = await texts('.headline .health');
    expect(health).toMatch(/^Degraded/);
    await eventually(statusBar).toContain('Degraded');
    await statusItem().hover();
    await eventually(() => workbench.page.locator('.workbench-hover p').first().textContent()).toBe(
      headline.replace(health, `${health}:`),
    );
    await workbench.page.mouse.move(0, 0);
  });

  test('leads from a cause, a row and a step to their lines', async () => {
    await control('Evidence').first().click();
    await eventually(cursorLine).toBe(lineOf('Trace[1]'));
    await panel.locator('tr', { hasText: 'object-4' }).click();
    await eventually(cursorLine).toBe(lineOf('Trace[4]'));
    await panel.locator('.step', { hasText: 'Txn call completed' }).click();
    await eventually(cursorLine).toBe(lineOf('Trace[4]:  ---"Txn'));
    expect(await texts('.waterfall button .number')).toEqual(['1.00 s', '600 ms', '600 ms', '400 ms']);
  });

  test('shows a stall under the pointer, and its requests on a click', async () => {
    const lanes = panel.locator('.lanes .u-over');
    // The stall is a third of the way through the log, in the first lane.
    const position = { x: (await lanes.boundingBox()).width * 0.32, y: 9 };
    await lanes.hover({ position });
    await eventually(() => panel.locator('.tooltip').textContent()).toContain('Storage stall, 3.00 s');
    await lanes.click({ position });
    await eventually(() => texts('.waterfall button .number')).toEqual(['3.00 s', '2.00 s', '800 ms']);
    await eventually(cursorLine).toBe(lineOf('Trace[1]'));
    await control('Filter to its requests').click();
    await eventually(listed).toEqual([1, 2, 3]);
    await control('Clear filters').click();
    await eventually(listed).toEqual([1, 2, 4, 3]);
  });

  test('filters and sorts', async () => {
    await panel.getByLabel('Filter by text').fill('object-2');
    await eventually(listed).toEqual([2]);
    await control('Clear filters').click();
    await panel.getByLabel('Client', { exact: true }).selectOption({ label: 'kubelet' });
    await eventually(listed).toEqual([2, 4]);
    await control('Duration').click();
    await eventually(listed).toEqual([4, 2]);
    await control('Duration').click();
    await control('Clear filters').click();
    await eventually(listed).toEqual([1, 2, 4, 3]);
  });

  test('shows hostile text as text', async () => {
    await panel.locator('tr', { hasText: 'pod-3' }).click();
    await eventually(() => texts('.facts dd')).toContain(HOSTILE);
    expect(await texts('td.client')).toContain(HOSTILE);
    expect(await panel.locator('img').count()).toBe(0);
  });

  test('works from the keyboard', async () => {
    const { keyboard } = workbench.page;
    await panel.locator('tbody tr').first().focus();
    await keyboard.press('ArrowDown');
    await keyboard.press('Enter');
    await eventually(cursorLine).toBe(lineOf('Trace[2]'));
    await keyboard.press('ArrowDown');
    await keyboard.press('Enter');
    await eventually(cursorLine).toBe(lineOf('Trace[4]'));
    await keyboard.press('Escape');
    await panel.locator('.detail').waitFor({ state: 'hidden' });
    await panel.locator('.plots').press('+');
    await eventually(listed).toEqual([1, 2, 3]);
    await keyboard.press('0');
    await eventually(listed).toEqual([1, 2, 4, 3]);
    await control('Zoom in').click();
    await eventually(listed).toEqual([1, 2, 3]);
    await keyboard.press('0');
    await eventually(listed).toEqual([1, 2, 4, 3]);
  });

  test('opens a mark by the keyboard, and keeps the focus while the editor shows it', async () => {
    const { keyboard } = workbench.page;
    await panel.locator('.plots').press('Home');
    await keyboard.press('Enter');
    await eventually(cursorLine).toBe(lineOf('Trace[1]'));
    await keyboard.press('ArrowRight');
    await keyboard.press('Enter');
    await eventually(cursorLine).toBe(lineOf('Trace[2]'));
    await keyboard.press('Escape');
  });

  test('copies the selected trace', async () => {
    const { page } = workbench;
    await panel.locator('tr', { hasText: 'object-4' }).click();
    await eventually(() => texts('.detail h2')).toEqual(['Update configmaps default/object-4']);
    await control('Copy trace').click();
    await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toContain('Trace[4]: "Update"');
  });

  test('selects the trace under the cursor', async () => {
    await workbench.runCommand('View: Focus First Editor Group');
    await workbench.goTo(lineOf('Trace[2]') + 2);
    await eventually(() => texts('.detail h2')).toEqual(['Update configmaps default/object-2']);
    expect(await texts('tr[aria-selected=true] td.resource')).toEqual(['Update configmaps default/object-2']);
  });

  test('zooms on a drag, and keeps zoom and selection while the log grows and the panel is hidden', async () => {
    await dragTimeline(panel, 0.2, 0.5);
    await eventually(listed).toEqual([1, 2, 3]);
    await whenDrawn(panel);
    const period = await texts('.period');
    fs.appendFileSync(file, get({ id: 5, startMs: 150_000, durationMs: 9000 }));
    await eventually(() => panel.locator('.scope').textContent()).toContain('5 traces');

    await workbench.runCommand('File: New Untitled Text File');
    await workbench.page.locator('iframe.webview').waitFor({ state: 'hidden' });
    fs.appendFileSync(file, get({ id: 6, startMs: 170_000, durationMs: 8000 }));
    await workbench.page.locator('.tab', { hasText: 'Overview' }).click();
    await eventually(() => panel.locator('.scope').textContent()).toContain('6 traces');
    await whenDrawn(panel);
    expect(await texts('.period')).toEqual(period);
    expect(await listed()).toEqual([1, 2, 3]);
    expect(await texts('.detail h2')).toEqual(['Update configmaps default/object-2']);
  });

  test('opens the period as a view, and resets the zoom in one click', async () => {
    await control('Open these lines').click();
    await eventually(() => workbench.page.locator('.editor-instance .view-line').allTextContents()).toSatisfy(
      (lines) => lines.join().includes('Trace[1]') && !lines.join().includes('Trace[4]'),
    );
    await control('Reset zoom').click();
    await eventually(listed).toEqual([5, 6, 1, 2, 4, 3]);
  });

  test('follows the file on disk once its editor is closed: replaced, emptied, gone and back', async () => {
    await workbench.page.locator('.tab', { hasText: 'Overview' }).click();
    await workbench.runCommand('View: Close Editors in Other Groups');
    await eventually(() => workbench.page.locator('.editor-group-container').count()).toBe(1);
    fs.writeFileSync(file, startLine(0, 'v1.34.3'));
    await eventually(() => texts('.notice')).toEqual([expect.stringContaining('--vmodule=trace=2')]);
    expect(await panel.locator('.detail').isHidden()).toBe(true);
    fs.writeFileSync(file, '');
    await panel.getByText('The file is empty').waitFor();
    fs.writeFileSync(file, Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 1]));
    await panel.getByText('Not a text file').waitFor();
    await eventually(statusBar).toContain('Not a text file');
    fs.writeFileSync(file, 'Dear diary\n');
    await panel.getByText('Not an apiserver log').waitFor();
    fs.rmSync(file);
    await control('Try again').waitFor();
    fs.writeFileSync(file, LOG);
    await eventually(listed).toEqual([1, 2, 4, 3]);
  });

  test('comes back after a reload, with no editor to wake the extension, and is still the only one', async () => {
    await workbench.runCommand('View: Close Other Editors in Group');
    await eventually(tabs).toEqual(['Overview: kube-apiserver.log']);
    await workbench.reload();
    panel = await findOverview(workbench.page);
    await eventually(listed).toEqual([1, 2, 4, 3]);
    await showOverview(workbench);
    await panel.locator('tr', { hasText: 'object-4' }).click();
    await eventually(() => workbench.page.locator('.editor-instance .view-line').allTextContents()).toContainEqual(
      expect.stringContaining('Trace[4]'),
    );
    expect((await tabs()).filter((tab) => tab.startsWith('Overview'))).toHaveLength(1);
  });

  test('says after a reload that a pasted log is gone', async () => {
    const { page, runCommand } = workbench;
    await runCommand('View: Close All Editors');
    await runCommand('File: New Untitled Text File');
    await page.locator('.tab.active', { hasText: 'Untitled' }).waitFor();
    await page.evaluate((text) => navigator.clipboard.writeText(text), LOG);
    await page.keyboard.press('ControlOrMeta+v');
    await eventually(statusBar).toContain('Degraded');
    await showOverview(workbench);
    await runCommand('View: Focus First Editor Group');
    await runCommand('View: Revert and Close Editor');
    await eventually(tabs).toEqual(['Overview: Untitled-1']);
    await workbench.reload();
    await (await findOverview(page)).getByText('This log is no longer open').waitFor();
  });
});
