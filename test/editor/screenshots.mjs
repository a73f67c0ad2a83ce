// Writes the README's pictures from the example log. Build first, then: node test/editor/screenshots.mjs
import fs from 'node:fs';
import path from 'node:path';
import { EXAMPLE_LOG, PROJECT_ROOT } from '../../client/launch/project.mjs';
import { showOverview, whenDrawn } from './harness/overview.mjs';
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

async function save(page, name) {
  const clip = await page.locator('.part.editor').boundingBox();
  const picture = withSmallPalette(await page.screenshot({ clip, animations: 'disabled' }));
  if (picture.length > MAX_BYTES) throw new Error(`${name} would be ${picture.length} bytes.`);
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(path.join(FOLDER, name), picture);
  console.log(`docs/images/${name}: ${Math.round(picture.length / 1000)} KB`);
}

async function pictureEditor({ page, goTo, runCommand }) {
  const { line, column } = firstStalledTrace();
  await goTo(line, column);
  await page.locator('.codelens-decoration', { hasText: 'Storage stall' }).first().waitFor();
  await page.locator('.squiggly-warning').first().waitFor();
  // An inlay hint. It moves the text when it comes, which would close the hover.
  await page.locator('.view-line [class*="dyn-rule"]').first().waitFor();
  await runCommand('Show or Focus Hover');
  await page.locator('.monaco-hover table').waitFor();
  await save(page, 'editor.png');
  await page.keyboard.press('Escape');
}

async function pictureOverview(workbench) {
  const { page } = workbench;
  await page.setViewportSize({ width: 1500, height: 1180 });
  const panel = await showOverview(workbench);
  await panel.locator('.sentences li', { hasText: 'Storage stalled' }).getByText('Evidence').first().click();
  await panel.locator('.waterfall').waitFor();
  await whenDrawn(panel);
  await page.mouse.move(0, 0);
  await save(page, 'overview.png');
}

const workbench = await openWorkbench({ settings: SETTINGS, viewport: { width: 1100, height: 600 } });
try {
  await workbench.page.locator('.statusbar-item', { hasText: /\d incidents/ }).waitFor({ timeout: 120_000 });
  await pictureEditor(workbench);
  await pictureOverview(workbench);
} finally {
  await workbench.close();
}
