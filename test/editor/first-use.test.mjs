import { expect, onTestFinished, test } from 'vitest';
import { skipWithoutEditor } from './harness/editors.mjs';
import { findOverview, whenDrawn } from './harness/overview.mjs';
import { openWorkbench } from './harness/workbench.mjs';

/** A first run also installs the editor. */
const options = { timeout: 10 * 60_000 };

test("the walkthrough's buttons lead from no log to a trace and the verdict", options, async (context) => {
  const { page, runCommand, close } = await skipWithoutEditor(context, openWorkbench());
  onTestFinished(close);
  async function follow(step, button) {
    await page.locator('.getting-started-step', { hasText: step }).locator('.step-title').click();
    await page.locator('.monaco-button', { hasText: button }).click();
  }

  await runCommand('View: Close All Editors');
  await runCommand('Welcome: Open Walkthrough...');
  await page.locator('.quick-input-list').getByText('Get Started with API Server Log').click();
  await follow('See where the time went', 'Go to Slowest Trace');
  await page.locator('.notification-toast', { hasText: 'Open a kube-apiserver log first' }).waitFor();

  await follow('Open the example log', 'Open Example Log');
  await page.locator('.statusbar-item', { hasText: /\d incidents/ }).waitFor();
  await follow('See where the time went', 'Go to Slowest Trace');
  await page.locator('.breadcrumbs-control', { hasText: 'Delete pods demo/obj-47' }).waitFor();

  await follow('Read the verdict', 'Show Overview');
  await whenDrawn(await findOverview(page));
  expect(await page.locator('.tab.active .label-name').allTextContents()).toEqual([
    'Overview: kube-apiserver.log',
    'kube-apiserver.log',
  ]);
});

test("the editor's title leads to a filtered view", options, async (context) => {
  const { page, close } = await skipWithoutEditor(context, openWorkbench());
  onTestFinished(close);
  await page.locator('.editor-actions').getByLabel('Open Filtered View…').click();
  await page.locator('.quick-input-list').getByText('Everything but the routine lines').click();
  await page.locator('.tab.active', { hasText: 'without routine lines' }).waitFor();
});
