/* global window, requestAnimationFrame -- for the functions that run in the browser */
import { join } from 'node:path';
import { NoEditorError } from '../../client/launch/find-editor.mjs';
import { dragTimeline, findOverview, whenDrawn } from '../editor/harness/overview.mjs';
import { openWorkbench } from '../editor/harness/workbench.mjs';
import { median } from './server.mjs';

const ANALYSIS_TIMEOUT_MS = 10 * 60_000;
const ROUNDS = 3;
const ZOOMS = 5;

/**
 * Times the real panel once the log is analysed, and an empty webview beside the same log. Each is the first webview of
 * a new editor, and they take turns. A first draw runs from the command to the first frame with every answer drawn, and
 * a zoom from the end of a drag over 60% of the log to the same. Undefined where there is no editor.
 * @param {string} logPath
 * @returns {Promise<Record<'firstDrawMs' | 'emptyMs' | 'zoomMs' | 'largestMessageBytes', number> | undefined>}
 */
export async function measureOverview(logPath) {
  const rounds = [];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      const empty = await measureWebview(logPath, 'Show Empty Webview');
      const overview = await measureWebview(logPath, 'API Server Log: Show Overview', measureZooms);
      rounds.push({ ...overview, emptyMs: empty.firstDrawMs });
    }
  } catch (error) {
    if (error instanceof NoEditorError) return undefined;
    throw error;
  }
  return Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, median(rounds.map((round) => round[key]))]));
}

async function measureWebview(logPath, command, measureMore) {
  const otherExtensions = [join(import.meta.dirname, 'empty-webview')];
  const { page, runCommand, close } = await openWorkbench({ file: logPath, otherExtensions });
  try {
    await page.locator('.statusbar-item', { hasText: /\d traces/ }).waitFor({ timeout: ANALYSIS_TIMEOUT_MS });
    await page.evaluate(whenIdle);
    await page.evaluate(() => window.addEventListener('click', () => (window.commandAtMs = Date.now()), true));
    await runCommand(command);
    const panel = await findOverview(page);
    const firstDrawMs = (await lastDrawnAtMs(panel)) - (await page.evaluate(() => window.commandAtMs));
    return { firstDrawMs, ...(await measureMore?.(panel)) };
  } finally {
    await close();
  }
}

async function measureZooms(panel) {
  await panel.evaluate(watchPanel);
  const zoomsMs = [];
  for (let round = 0; round < ZOOMS; round++) {
    // A long log can open zoomed in.
    await panel.getByText('Reset zoom').dispatchEvent('click');
    await whenDrawn(panel);
    await dragTimeline(panel, 0.1 + round * 0.05, 0.7 + round * 0.05);
    await panel.getByText('Open these lines').waitFor();
    zoomsMs.push((await lastDrawnAtMs(panel)) - (await panel.evaluate(() => window.releasedAtMs)));
  }
  const largestMessageBytes = await panel.evaluate(() =>
    Math.max(...window.messages.map((message) => new Blob([JSON.stringify(message)]).size)),
  );
  return { zoomMs: median(zoomsMs), largestMessageBytes };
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
