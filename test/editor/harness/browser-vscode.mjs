#!/usr/bin/env node
// Takes the place of the VS Code executable for @vscode/test-electron, and runs the suite in code-server.
import { parseArgs } from 'node:util';
import { exitWithParent } from '../../../client/launch/cleanup.mjs';
import { workbenchAddress } from '../../../client/launch/workbench-address.mjs';
import { startBrowserEditor } from './browser.mjs';

const { values: options } = parseArgs({ strict: false });
const { extensionDevelopmentPath, extensionTestsPath } = options;
const timeoutMs = Number(options['timeout-ms']);

const LOGGER_PREFIX = /^%c *(INFO|WARN|ERR) color: #\w+ /;
const WORKBENCH_CHATTER = new RegExp(
  [
    'Resolv(ing|ed) connection token',
    'Creating a socket',
    'Creation of workbench contribution',
    '(Ignoring fetching|Updating) additional builtin extensions',
    '\\[(reconnection-grace-time|Service Worker)\\]',
  ].join('|'),
);

/** The suite's console output arrives through the workbench's logger, mixed with the workbench's own. */
function relay(message) {
  const text = message.text();
  if (LOGGER_PREFIX.test(text) && !WORKBENCH_CHATTER.test(text)) console.log(text.replace(LOGGER_PREFIX, ''));
}

exitWithParent();
const { page, server, close } = await startBrowserEditor({
  codeServer: options['code-server'],
  chromiumExecutable: options.chromium,
});
try {
  page.on('console', relay);
  process.exitCode = await new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`The suite did not finish within ${timeoutMs} ms.`)), timeoutMs).unref();
    server.ended.then(reject);
    page.on('crash', () => reject(new Error('The browser page crashed.')));
    const address = workbenchAddress(server.origin, { extensionDevelopmentPath, extensionTestsPath });
    page
      .exposeFunction('codeAutomationExit', (status) => resolve(status))
      .then(() => page.goto(address, { timeout: 0 }))
      .catch(reject);
  });
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await close();
}
