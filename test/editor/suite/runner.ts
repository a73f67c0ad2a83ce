import { setTimeout as sleep } from 'node:timers/promises';
import { commands, window } from 'vscode';

const PATIENCE_MS = Number(process.env.EDITOR_PATIENCE_MS) || 60_000;
const POLL_MS = 50;
const tests = [];

export function test(name, body) {
  tests.push({ name, body });
}

/** Repeats `check` until it no longer throws, and returns its result. */
export async function eventually(check) {
  const deadlineMs = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadlineMs) throw error;
    }
    await sleep(POLL_MS);
  }
}

export async function closeAllEditors() {
  await commands.executeCommand('workbench.action.closeQuickOpen');
  // One at a time, because closing them all would ask whether to save.
  await eventually(async () => {
    if (window.tabGroups.all.every((group) => group.tabs.length === 0)) return;
    await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    throw new Error('An editor does not close.');
  });
}

/** EDITOR_SUITE_ONLY is a pattern for the names of the tests to run. */
export async function runTests() {
  const wanted = new RegExp(process.env.EDITOR_SUITE_ONLY ?? '');
  const chosen = tests.filter(({ name }) => wanted.test(name));
  const failures = chosen.length === 0 ? [`No test matches ${wanted}.`] : [];
  for (const { name, body } of chosen) {
    try {
      await body();
      console.log(`passed: ${name}`);
    } catch (error) {
      console.log(`FAILED: ${name}: ${error.message}`);
      failures.push(`${name}\n${error.stack}`);
    }
    await closeAllEditors();
  }
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
}
