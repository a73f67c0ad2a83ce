// Writes the README's pictures from the example log and the example case. Build first, then: node test/editor/screenshots.mjs
import fs from 'node:fs';
import path from 'node:path';
import { logToOpen } from '../../client/launch/log-argument.mjs';
import { EXAMPLE_CASE, EXAMPLE_LOG, PROJECT_ROOT } from '../../client/launch/project.mjs';
import { findOverview, whenDrawn } from './harness/overview.mjs';
import { sideBarRows } from './harness/side-bar.mjs';
import { withSmallPalette } from './harness/small-png.mjs';
import { openWorkbench } from './harness/workbench.mjs';

const FOLDER = path.join(PROJECT_ROOT, 'docs', 'images');
const MAX_BYTES = 300_000;
const SETTINGS = {
  // Both would show where the log lies on this machine.
  'breadcrumbs.enabled': false,
  'window.commandCenter': false,
  'window.title': 'kube-apiserver.log',
  'workbench.activityBar.location': 'hidden',
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'editor.occurrencesHighlight': 'off',
  'editor.fontSize': 12,
};

/** The line of the first trace that waited for a transaction, which is where the first stall shows. */
function firstStalledTrace() {
  const lines = fs.readFileSync(EXAMPLE_LOG, 'utf8').split('\n');
  const txn = lines.findIndex((line) => /"Txn call completed" \d{4}ms/.test(line));
  const header = lines.findLastIndex((line, at) => at < txn && line.includes('(total time'));
  return { line: header + 1, column: lines[header].indexOf('Trace[') + 3 };
}

async function save(page, name, { withSideBar = false } = {}) {
  const editors = await page.locator('.part.editor').boundingBox();
  const clip = withSideBar ? { ...editors, x: 0, width: editors.x + editors.width } : editors;
  const picture = withSmallPalette(await page.screenshot({ clip, animations: 'disabled' }));
  if (picture.length > MAX_BYTES) throw new Error(`${name} would be ${picture.length} bytes.`);
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, name), picture);
  console.log(`docs/images/${name}: ${Math.round(picture.length / 1000)} KB`);
}

async function pictureEditor({ page, goTo, openFile, runCommand }) {
  for (const title of ['View: Close All Editors', 'View: Toggle Primary Side Bar Visibility']) await runCommand(title);
  await page.setViewportSize({ width: 1100, height: 600 });
  await openFile(EXAMPLE_LOG);
  await page.locator('.statusbar-item', { hasText: /\d episodes/ }).waitFor();
  const { line, column } = firstStalledTrace();
  await goTo(line, column);
  await page.locator('.codelens-decoration:visible', { hasText: 'Storage stall' }).first().waitFor();
  await page.locator('.squiggly-warning').first().waitFor();
  // An inlay hint. It moves the text when it comes, which would close the hover.
  await page.locator('.view-line [class*="dyn-rule"]').first().waitFor();
  await runCommand('Show or Focus Hover');
  await page.locator('.monaco-hover table').waitFor();
  await save(page, 'editor.png');
  await page.keyboard.press('Escape');
}

/** What `npm start` opens, after a click on an incident. */
async function pictureCase({ page }) {
  const panel = await findOverview(page, path.basename(EXAMPLE_CASE));
  await whenDrawn(panel);
  await sideBarRows(page, /^Storage stalled twice/).click();
  await page.locator('.codelens-decoration:visible', { hasText: 'Storage stall' }).first().waitFor();
  await widen(page, '.part.sidebar', 110);
  await widen(page, '.editor-group-container', -80);
  await whenDrawn(panel);
  await page.mouse.move(0, 0);
  await save(page, 'overview.png', { withSideBar: true });
}

/** Drags the right edge of a part of the window. */
async function widen(page, selector, pixels) {
  const { x, y, width, height } = await page.locator(selector).first().boundingBox();
  await page.mouse.move(x + width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width + pixels, y + height / 2, { steps: 4 });
  await page.mouse.up();
}

const workbench = await openWorkbench({
  ...logToOpen([]),
  settings: SETTINGS,
  viewport: { width: 1800, height: 1050 },
});
try {
  await pictureCase(workbench);
  await pictureEditor(workbench);
} finally {
  await workbench.close();
}
