// Cases that change, close, or are open side by side.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { failure, logOf, routine, version } from '../../support/lines';
import { findOverview, whenDrawn } from '../harness/overview.mjs';
import { eventually, useSharedWindow } from '../harness/shared-window.mjs';
import { analyze, sideBarRows } from '../harness/side-bar.mjs';

const calm = (release) =>
  logOf(
    version(0, release),
    [1, 2, 3].map((minutes) => routine(minutes * 60_000)),
  );
const OUTAGE = logOf(Array.from({ length: 40 }, (_, at) => failure(200_000 + at * 2000, { policy: 'closed' })));

describe('cases over time', { timeout: 240_000 }, () => {
  let workbench, page, member;
  const write = useSharedWindow((opened) => ({ page } = workbench = opened));
  const rows = (text) => sideBarRows(page, text);
  const textOf = async (selector) => (await page.locator(selector).allTextContents()).join().trim();
  const status = () => textOf('[id$="apiserverLog.status"]');
  const message = () => textOf('.part.sidebar .message');
  const problems = async () => (await textOf('[id="status.problems"]')).match(/\d+/g).map(Number);
  const openFolderOf = (file) => analyze(workbench, `${path.dirname(path.dirname(file))}/`, 'A folder…');

  test('leave no problem behind after a reload, though a view of theirs was open', async () => {
    await workbench.runCommand('API Server Log: Open Example Case');
    await whenDrawn(await findOverview(page));
    await eventually(async () => (await problems())[0]).toBeGreaterThan(0);
    const before = await problems();
    await page.locator('.part.sidebar .monaco-list').press('End');
    await rows(/audit\.log.*records/).click();
    await page.locator('.tab.active', { hasText: 'audit.log' }).click();
    await workbench.runCommand('API Server Log: Open Readable View');
    await page.locator('.codelens-decoration:visible', { hasText: 'Back to the original' }).waitFor();
    expect(await problems()).toEqual(before);
    await page.locator('.tab', { hasText: /^audit\.log$/ }).click({ button: 'middle' });
    await workbench.reload();
    await eventually(problems).toEqual(before);
    await workbench.runCommand('API Server Log: Close Case');
    await eventually(problems).toEqual([0, 0]);
  });

  test('follow an outage that is appended, and say when they are out of date', async () => {
    member = write('first/cp-1/kube-apiserver.log', calm());
    await openFolderOf(member);
    await eventually(status).toMatch(/^first: Healthy/);
    fs.appendFileSync(member, OUTAGE);
    await eventually(status).toMatch(/^first: Degraded ·/);
    await rows(/^Cause: Webhook a\.example\.com/).waitFor();
    fs.appendFileSync(member, logOf(routine(400_000)));
    await eventually(status).toContain('(out of date)');
    await eventually(message).toContain('Out of date');
    await page.locator('.tab', { hasText: 'Overview: first (out of date)' }).waitFor();
  });

  test('are named where the side bar shows one and the editor another', async () => {
    await openFolderOf(write('second/cp-1/kube-apiserver.log', calm()));
    await eventually(status).toMatch(/^second: Healthy/);
    await whenDrawn(await findOverview(page, 'second'));
    await workbench.openFile(member);
    await eventually(status).toMatch(/^first: Degraded/);
    await eventually(message).toMatch(/^This is second; the editor and the status bar show first\./);
  });

  test('warn in plain sight of two clusters in one folder, and open each', async () => {
    await workbench.runCommand('View: Close All Editors');
    write('both/old/kube-apiserver.log', calm('v1.25.3'));
    await openFolderOf(write('both/new/kube-apiserver.log', calm('v1.30.1') + OUTAGE));
    await rows(/several clusters/).waitFor();
    await page.locator('.notification-toast').getByRole('button', { name: 'Open Each' }).click();
    await eventually(() => page.locator('.tab .label-name').allTextContents()).toEqual([
      'Overview: new',
      'Overview: old',
    ]);
  });
});
