const LOAD_TIMEOUT_MS = 120_000;

/**
 * The page of the overview panel that is open, once its script runs. `name` picks one of several by its heading.
 * @param {import('playwright-core').Page} page
 */
export async function findOverview(page, name = '') {
  const deadlineMs = Date.now() + LOAD_TIMEOUT_MS;
  while (Date.now() < deadlineMs) {
    for (const frame of page.frames()) {
      // Frames come and go while VS Code sets a webview up.
      if (
        await frame
          .locator('main > .masthead', { hasText: name })
          .count()
          .catch(() => 0)
      )
        return frame;
    }
    await page.waitForTimeout(50);
  }
  throw new Error('The overview panel did not open.');
}

/**
 * Waits until the panel has drawn the answers to all that it has asked.
 * @param {import('playwright-core').Frame} panel
 */
export async function whenDrawn(panel) {
  await panel.locator('main[aria-busy="false"]').waitFor({ timeout: LOAD_TIMEOUT_MS });
}

/** Runs "Show Overview" in a workbench from `openWorkbench`, and returns the panel's page once it is drawn. */
export async function showOverview({ page, runCommand }) {
  await runCommand('API Server Log: Show Overview');
  const panel = await findOverview(page);
  await whenDrawn(panel);
  return panel;
}

/**
 * Drags across the timeline, between two fractions of its width.
 * @param {import('playwright-core').Frame} panel
 */
export async function dragTimeline(panel, from, to) {
  const area = panel.locator('.chart .u-over');
  // At the bottom, a notification can lie over it.
  await area.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const { x, y, width, height } = await area.boundingBox();
  const { mouse } = panel.page();
  await mouse.move(x + width * from, y + height / 2);
  await mouse.down();
  await mouse.move(x + width * to, y + height / 2, { steps: 4 });
  await mouse.up();
}
