import fs from 'node:fs';
import path from 'node:path';
import { variablesFor } from '../../../client/launch/open-in-editor.mjs';
import { EXAMPLE_LOG, PROJECT_ROOT } from '../../../client/launch/project.mjs';
import { workbenchAddress } from '../../../client/launch/workbench-address.mjs';
import { startBrowserEditor } from './browser.mjs';
import { findBrowserEditor } from './editors.mjs';

const LOAD_TIMEOUT_MS = 120_000;
const COMMAND_TIMEOUT_MS = 30_000;
const RETRY_AFTER_MS = 2000;

async function typeInQuickInput(page, text, options) {
  await page.keyboard.press('F1');
  await page.locator('.quick-input-box input').fill(text, options);
}

async function runCommand(page, title) {
  const entry = page.locator('.quick-input-list .label-name').getByText(title, { exact: true }).first();
  const deadlineMs = Date.now() + COMMAND_TIMEOUT_MS;
  // An open palette does not learn of a command that becomes available, as one does when its extension starts.
  for (;;) {
    try {
      // The palette also closes when it loses the focus, which a webview takes a moment after its tab is clicked.
      await typeInQuickInput(page, `>${title}`, { timeout: RETRY_AFTER_MS });
      await entry.waitFor({ timeout: RETRY_AFTER_MS });
      return await entry.evaluate(clickIfShown, undefined, { timeout: RETRY_AFTER_MS });
    } catch (cause) {
      await page.keyboard.press('Escape');
      if (Date.now() > deadlineMs) throw new Error(`The Command Palette has no "${title}".`, { cause });
    }
  }
}

/** A real click would leave the pointer over the editor, where it brings up hovers. A closed palette ignores any. */
function clickIfShown(element) {
  if (!element.checkVisibility()) throw new Error('The Command Palette has closed.');
  element.click();
}

async function goTo(page, line, column) {
  await typeInQuickInput(page, `:${line}:${column}`);
  await page.locator('.quick-input-list .label-name', { hasText: `line ${line}` }).waitFor();
  await page.keyboard.press('Enter');
  await page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
}

async function openFile(page, file, tab) {
  // The box closes when it loses the focus, which a webview takes a moment after it opens.
  await typeInQuickInput(page, file, { timeout: 2 * RETRY_AFTER_MS }).catch(() => typeInQuickInput(page, file));
  await page
    .locator('.quick-input-list .label-name', { hasText: path.basename(file) })
    .first()
    .waitFor();
  await page.keyboard.press('Enter');
  await page.locator(`.tab.active [aria-label*="${path.basename(path.dirname(file))}"]`, { hasText: tab }).waitFor();
}

/** By the editor's command, since the browser's own reload loses the tabs of the last few seconds. */
async function reload(page, origin, keepsAddress) {
  // The address asks for a file, which would be opened again.
  if (!keepsAddress)
    await page.evaluate((address) => globalThis.history.replaceState(null, '', address), workbenchAddress(origin, {}));
  await Promise.all([
    page.waitForEvent('load', { timeout: LOAD_TIMEOUT_MS }),
    runCommand(page, 'Developer: Reload Window'),
  ]);
  await page.locator('.part.editor').waitFor({ timeout: LOAD_TIMEOUT_MS });
}

/**
 * Opens a file in code-server and a headless Chromium, with this project's built extension installed.
 * Resolves once the text is on screen; the extension may still be starting.
 *
 * `runCommand` takes a title exactly as the Command Palette shows it, such as `View: Close All Editors`, and
 * does not wait for the command's effect. `goTo` counts from 1, as the status bar does.
 *
 * @param {object} [options]
 * @param {string} [options.file] The example log by default.
 * @param {string} [options.bundle] A folder or an archive to analyse, as `npm start` does.
 * @param {Record<string, unknown>} [options.settings] User settings.
 * @param {string[]} [options.otherExtensions] Their folders.
 * @param {{ width: number, height: number }} [options.viewport] In CSS pixels.
 * @param {number} [options.deviceScaleFactor]
 */
export async function openWorkbench({
  file = EXAMPLE_LOG,
  bundle,
  settings,
  otherExtensions = [],
  viewport = { width: 1400, height: 850 },
  deviceScaleFactor,
} = {}) {
  // VS Code would show a missing file as a new, empty one.
  fs.accessSync(file);
  const { executable, chromiumExecutable } = await findBrowserEditor();
  const { page, server, close } = await startBrowserEditor({
    codeServer: executable,
    chromiumExecutable,
    extensionRoots: [PROJECT_ROOT, ...otherExtensions],
    settings,
    variables: variablesFor({ bundle }),
    pageOptions: { viewport, deviceScaleFactor },
  });
  try {
    await page.goto(workbenchAddress(server.origin, { openFile: path.resolve(file) }), { timeout: LOAD_TIMEOUT_MS });
    await page.locator('.editor-instance .view-line').first().waitFor({ timeout: LOAD_TIMEOUT_MS });
  } catch (error) {
    await close();
    throw error;
  }
  return {
    page,
    /** @param {string} title */
    runCommand: (title) => runCommand(page, title),
    /** @param {number} line */
    goTo: (line, column = 1) => goTo(page, line, column),
    /** @param {string} file `tab` names the tab that is to come of it. */
    openFile: (file, tab = path.basename(file)) => openFile(page, file, tab),
    reload: ({ keepsAddress = false } = {}) => reload(page, server.origin, keepsAddress),
    close,
  };
}
