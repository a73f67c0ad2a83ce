import { findEditor, NoEditorError } from '../../../client/launch/find-editor.mjs';
import { findChromium } from './browser.mjs';

/** @param {import('../../../client/launch/find-editor.mjs').EditorKind[]} kindsWithoutBrowser */
async function findWithChromium(kindsWithoutBrowser) {
  const chromiumExecutable = findChromium();
  if (chromiumExecutable) return { ...(await findEditor(['code-server', ...kindsWithoutBrowser])), chromiumExecutable };
  return findEditor(kindsWithoutBrowser).catch((error) => {
    error.message += '\n  code-server: it needs Chromium, which is neither on PATH nor named by CHROMIUM';
    throw error;
  });
}

/** An editor that Playwright can drive. */
export const findBrowserEditor = () => findWithChromium([]);

/** An editor for the suite. The user's `code` is of no use: it returns at once, with no output and no result. */
export const findSuiteEditor = () => findWithChromium(['download']);

/**
 * Resolves as `attempt` does. If that finds no editor, the test is skipped with the reason, or under CI fails.
 * @template T
 * @param {import('vitest').TestContext} context
 * @param {Promise<T>} attempt
 * @returns {Promise<T>}
 */
export async function skipWithoutEditor(context, attempt) {
  try {
    return await attempt;
  } catch (error) {
    if (!(error instanceof NoEditorError) || process.env.CI) throw error;
    // The default reporter counts skipped tests but does not show their notes.
    process.stderr.write(`Skipped "${context.task.name}". ${error.message}\n`);
    return context.skip(error.message);
  }
}
