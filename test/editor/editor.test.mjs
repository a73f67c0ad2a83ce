import path from 'node:path';
import { test } from 'vitest';
import { findSuiteEditor, skipWithoutEditor } from './harness/editors.mjs';
import { runSuite } from './harness/run-suite.mjs';

const SUITE_TIMEOUT_MS = Number(process.env.EDITOR_SUITE_TIMEOUT_MS) || 5 * 60_000;
/** A first run also installs the editor. */
const SET_UP_TIMEOUT_MS = 5 * 60_000;

test('the suite passes inside VS Code', { timeout: SET_UP_TIMEOUT_MS + SUITE_TIMEOUT_MS }, async (context) => {
  const editor = await skipWithoutEditor(context, findSuiteEditor());
  await runSuite({ editor, suiteFile: path.join(import.meta.dirname, 'suite.ts'), timeoutMs: SUITE_TIMEOUT_MS });
});
