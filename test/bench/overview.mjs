/* global window, requestAnimationFrame -- for the functions that run in the browser */
import { NoEditorError } from '../../client/launch/find-editor.mjs';
import { dragTimeline, showOverview, whenDrawn } from '../editor/harness/overview.mjs';
import { openWorkbench } from '../editor/harness/workbench.mjs';

const ANALYSIS_TIMEOUT_MS = 10 * 60_000;
const ZOOMS = 5;

/**
 * Times the real panel once the log is analysed. `firstDrawMs` runs from the command to the first frame with every
 * answer drawn, and so includes VS Code's making of the webview. `zoomMs` runs from the end of a drag over 60% of the
 * log to the same, and is the median of five. Undefined where there is no editor.
 * @param {string} logPath
 * @returns {Promise<{ firstDrawMs: number, zoomMs: number, largestMessageBytes: number } | undefined>}
 */
export async function measureOverview(logPath) {
  let workbench;
  try {
    workbench = await openWorkbench({ file: logPath });
  } catch (error) {
    if (error instanceof NoEditorError) return undefined;
    throw error;
  }
  try {
    const { page } = workbench;
    await page.locator('.statusbar-item', { hasText: /\d incidents?/ }).waitFor({ timeout: ANALYSIS_TIMEOUT_MS });
    await page.evaluate(whenIdle);
    await page.evaluate(() => window.addEventListener('click', () => (window.commandAtMs = Date.now()), true));
    const panel = await showOverview(workbench);
    const firstDrawMs = (await lastDrawnAtMs(panel)) - (await page.evaluate(() => window.commandAtMs));

    await panel.evaluate(watchPanel);
    const zoomsMs = [];
    for (let round = 0; round < ZOOMS; round++) {
      await dragTimeline(panel, 0.1 + round * 0.05, 0.7 + round * 0.05);
      await panel.getByText('Open these lines').waitFor();
      zoomsMs.push((await lastDrawnAtMs(panel)) - (await panel.evaluate(() => window.releasedAtMs)));
      await panel.getByText('Reset zoom').click();
      await whenDrawn(panel);
    }
    return {
      firstDrawMs: Math.round(firstDrawMs),
      zoomMs: Math.round(zoomsMs.sort((a, b) => a - b)[ZOOMS >> 1]),
      largestMessageBytes: await panel.evaluate(() =>
        Math.max(...window.messages.map((message) => new Blob([JSON.stringify(message)]).size)),
      ),
    };
  } finally {
    await workbench.close();
  }
}

/** The editor is busy for a while yet with a large file that it has just opened. */
async function whenIdle() {
  for (let quietPeriods = 0; quietPeriods < 40;) {
    const idleMs = await new Promise((resolve) => window.requestIdleCallback((idle) => resolve(idle.timeRemaining())));
    if (idleMs > 10) quietPeriods++;
  }
}

function watchPanel() {
  window.messages = [];
  window.addEventListener('message', ({ data }) => window.messages.push(data));
  window.addEventListener('mouseup', () => (window.releasedAtMs = Date.now()), true);
}

/** The panel marks the first frame after it has drawn all its answers. */
async function lastDrawnAtMs(panel) {
  await whenDrawn(panel);
  return panel.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.timeOrigin + performance.getEntriesByName('drawn').at(-1).startTime;
  });
}
