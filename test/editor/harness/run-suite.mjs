import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { cleanUpAtExit } from '../../../client/launch/cleanup.mjs';
import { createProfile } from '../../../client/launch/profile.mjs';
import { PROJECT_ROOT } from '../../../client/launch/project.mjs';

const PASSED = 'passed';
const onWindows = process.platform === 'win32';

/** On Windows `runTests` joins its arguments into a shell command, without quoting them. */
const quoted = (file) => (onWindows ? `"${file}"` : file);

/** VS Code reports success when its extension host is killed, so the bundle records the real outcome in a file. */
async function bundleSuite(suiteFile, bundleFile, outcomeFile) {
  const contents = `
    import { writeFileSync } from 'node:fs';
    const loadSuite = () => require(${JSON.stringify(suiteFile)});
    const record = (outcome) => writeFileSync(${JSON.stringify(outcomeFile)}, outcome);
    export async function run() {
      try {
        await loadSuite().run();
      } catch (error) {
        record(String(error?.stack ?? error));
        throw error;
      }
      record(${JSON.stringify(PASSED)});
    }`;
  await build({
    stdin: { contents, resolveDir: PROJECT_ROOT },
    outfile: bundleFile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    logLevel: 'silent',
  });
}

function launchOptions(editor, folder, timeoutMs) {
  if (editor.kind === 'code-server') {
    return {
      vscodeExecutablePath: path.join(import.meta.dirname, onWindows ? 'browser-vscode.cmd' : 'browser-vscode.mjs'),
      launchArgs: [
        `--code-server=${quoted(editor.executable)}`,
        `--chromium=${quoted(editor.chromiumExecutable)}`,
        `--timeout-ms=${timeoutMs}`,
      ],
    };
  }
  const { userDataFolder, extensionsFolder } = createProfile(folder);
  return {
    vscodeExecutablePath: editor.executable,
    launchArgs: [`--user-data-dir=${quoted(userDataFolder)}`, `--extensions-dir=${quoted(extensionsFolder)}`],
  };
}

/** Runs the `run()` that `suiteFile` exports inside `editor`, and rejects unless it resolves there. */
export async function runSuite({ editor, suiteFile, timeoutMs }) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'suite-')));
  const removeFolder = cleanUpAtExit(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  try {
    const bundleFile = path.join(folder, 'suite.cjs');
    const outcomeFile = path.join(folder, 'outcome');
    const scratchFolder = path.join(folder, 'scratch');
    fs.mkdirSync(scratchFolder);
    await bundleSuite(suiteFile, bundleFile, outcomeFile);

    let editorError;
    await runTests({
      ...launchOptions(editor, folder, timeoutMs),
      extensionDevelopmentPath: quoted(PROJECT_ROOT),
      extensionTestsPath: quoted(bundleFile),
      // A terminal inside VS Code may set ELECTRON_RUN_AS_NODE, which would start the editor as plain Node.
      extensionTestsEnv: { PROJECT_ROOT, SCRATCH_DIR: scratchFolder, ELECTRON_RUN_AS_NODE: undefined },
    }).catch((error) => (editorError = error));

    if (!fs.existsSync(outcomeFile)) {
      throw new Error('The suite did not run to its end: it hung, or the editor or its extension host stopped.', {
        cause: editorError,
      });
    }
    const outcome = fs.readFileSync(outcomeFile, 'utf8');
    if (outcome !== PASSED) throw new Error(`The suite failed in the editor.\n${outcome}`);
    if (editorError) throw editorError;
  } finally {
    removeFolder();
  }
}
