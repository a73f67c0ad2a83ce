import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect } from 'vitest';
import { skipWithoutEditor } from './editors.mjs';
import { openWorkbench } from './workbench.mjs';

/** A first run also installs the editor. */
const SET_UP_TIMEOUT_MS = 8 * 60_000;
const PATIENCE_MS = Number(process.env.EDITOR_PATIENCE_MS) || 60_000;
const VIEWPORT = { width: 1400, height: 850 };
let opening;
/** They last as long as the window, whose dialogs begin in the folder that was last used. */
const folders = new Set();

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS, interval: 100 });

/**
 * Gives the tests of a `describe` the one window, with no editor, case, side bar or notification open. `setUp` gets its
 * workbench before the first of them. Returns a function that writes a file for them, and gives its path.
 */
export function useSharedWindow(setUp, viewport = VIEWPORT) {
  let folder, preparing;

  async function prepare() {
    const workbench = await (opening ??= openWorkbench());
    const { page } = workbench;
    page.setDefaultTimeout(PATIENCE_MS);
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.setViewportSize(viewport);
    await clear(workbench);
    await setUp(workbench);
  }

  beforeEach((context) => skipWithoutEditor(context, (preparing ??= prepare())), SET_UP_TIMEOUT_MS);
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    const picture = path.join(os.tmpdir(), `apiserver-log-failed-${task.id}.png`);
    await (await opening).page.screenshot({ path: picture });
    process.stderr.write(`The window after "${task.name}": ${picture}\n`);
  });
  return (name, contents) => {
    folder ??= fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'apiserver-log-window-')));
    folders.add(folder);
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, contents);
    return file;
  };
}

export async function closeSharedWindow() {
  await (await opening?.catch(() => undefined))?.close();
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
}

async function clear({ page, runCommand }) {
  await page.keyboard.press('Escape');
  while (await page.locator('.tab.dirty').count()) {
    await page.locator('.tab.dirty').first().click();
    await runCommand('View: Revert and Close Editor');
  }
  await runCommand('View: Close All Editors');
  if (await page.locator('.part.sidebar').getByLabel('Close Case').count())
    await runCommand('API Server Log: Close Case');
  if (await page.locator('.part.panel').isVisible()) await runCommand('View: Toggle Panel Visibility');
  if (await page.locator('.part.sidebar').isVisible()) await runCommand('View: Toggle Primary Side Bar Visibility');
  await runCommand('Notifications: Clear All Notifications');
}
