import { describe, expect, test } from 'vitest';
import { findOverview, whenDrawn } from '../harness/overview.mjs';
import { useSharedWindow } from '../harness/shared-window.mjs';

describe('first use', { timeout: 240_000 }, () => {
  let page, runCommand;
  useSharedWindow((workbench) => ({ page, runCommand } = workbench));

  test("the walkthrough's buttons lead from no log to a trace and the verdict", async () => {
    async function follow(step, button) {
      await page.locator('.getting-started-step', { hasText: step }).locator('.step-title').click();
      await page.locator('.monaco-button', { hasText: button }).click();
    }

    await runCommand('Welcome: Open Walkthrough...');
    await page.locator('.quick-input-list').getByText('Get Started with API Server Log').click();
    await follow('See where the time went', 'Go to Slowest Trace');
    await page.locator('.notification-toast', { hasText: 'Open a kube-apiserver log first' }).waitFor();

    await follow('Open the example log', 'Open Example Log');
    await page.locator('.statusbar-item', { hasText: /\d episodes/ }).waitFor();
    await follow('See where the time went', 'Go to Slowest Trace');
    await page.locator('.breadcrumbs-control', { hasText: 'Patch pods demo/pod-294' }).waitFor();

    await follow('Read the verdict', 'Show Overview');
    await whenDrawn(await findOverview(page));
    expect(await page.locator('.tab.active .label-name').allTextContents()).toEqual([
      'Overview: kube-apiserver.log',
      'kube-apiserver.log',
    ]);
  });

  test("the editor's title leads to a filtered view", async () => {
    await page.locator('.tab', { hasText: /^kube-apiserver\.log$/ }).click();
    await page.locator('.editor-actions').getByLabel('Open Filtered View…').click();
    await page.locator('.quick-input-list').getByText('Everything but the routine lines').click();
    await page.locator('.tab.active', { hasText: 'without routine lines' }).waitFor();
  });
});
