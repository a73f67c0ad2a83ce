import path from 'node:path';
import { startCodeServer } from './code-server.mjs';
import { findEditor } from './find-editor.mjs';
import { createProfile } from './profile.mjs';
import { runProgram } from './programs.mjs';
import { PROJECT_ROOT } from './project.mjs';
import { workbenchAddress } from './workbench-address.mjs';

/**
 * A development window loads the extension without installing it.
 * @param {string} executable
 * @param {string} file
 * @param {string[]} args
 */
async function openOnDesktop(executable, file, args = []) {
  console.log(`Opening ${file} in VS Code.`);
  await runProgram('VS Code', executable, [
    ...args,
    '--new-window',
    `--extensionDevelopmentPath=${PROJECT_ROOT}`,
    file,
  ]);
}

/**
 * @param {string} executable
 * @param {string} file
 */
async function openInDownload(executable, file) {
  const { userDataFolder, extensionsFolder } = createProfile(path.join(PROJECT_ROOT, '.vscode-test', 'start'));
  await openOnDesktop(executable, file, [
    `--user-data-dir=${userDataFolder}`,
    `--extensions-dir=${extensionsFolder}`,
    '--disable-workspace-trust',
    '--disable-updates',
    '--skip-welcome',
    // Chromium's sandbox helper must belong to root there, which an unpacked archive cannot arrange.
    ...(process.platform === 'linux' ? ['--no-sandbox'] : []),
  ]);
}

/**
 * @param {string} executable
 * @param {string} file
 */
async function serveToBrowser(executable, file) {
  const server = await startCodeServer(executable, { extensionRoot: PROJECT_ROOT });
  console.log(`\nTo see ${path.basename(file)} in VS Code, open this address in a browser on this machine:\n`);
  console.log(`  Address:  ${workbenchAddress(server.origin, { openFile: file })}`);
  console.log(`  Password: ${server.password}\n`);
  console.log('Press Ctrl+C to stop.');
  const failure = await server.ended;
  server.stop();
  throw failure;
}

const OPENERS = { code: openOnDesktop, 'code-server': serveToBrowser, download: openInDownload };

/** @param {string} file An absolute path. */
export async function openInEditor(file) {
  const { kind, executable } = await findEditor();
  await OPENERS[kind](executable, file);
}
