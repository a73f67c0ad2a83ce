import path from 'node:path';
import { startCodeServer } from './code-server.mjs';
import { findEditor } from './find-editor.mjs';
import { createProfile } from './profile.mjs';
import { runProgram } from './programs.mjs';
import { PROJECT_ROOT } from './project.mjs';
import { workbenchAddress } from './workbench-address.mjs';

/** @typedef {import('./log-argument.mjs').Opening} Opening */

/**
 * An editor can be asked only to open a file, so the extension learns of a case from its environment.
 * @param {Opening} opening
 */
export function variablesFor({ bundle }) {
  return bundle ? { APISERVER_LOG_CASE: bundle } : {};
}

/**
 * A development window loads the extension without installing it.
 * @param {string} executable
 * @param {Opening} opening
 * @param {string[]} args
 */
async function openOnDesktop(executable, opening, args = []) {
  console.log(`Opening ${opening.bundle ?? opening.file} in VS Code.`);
  const all = [
    ...args,
    '--new-window',
    `--extensionDevelopmentPath=${PROJECT_ROOT}`,
    ...(opening.file ? [opening.file] : []),
  ];
  await runProgram('VS Code', executable, all, { env: { ...process.env, ...variablesFor(opening) } });
}

/**
 * @param {string} executable
 * @param {Opening} opening
 */
async function openInDownload(executable, opening) {
  const { userDataFolder, extensionsFolder } = createProfile(path.join(PROJECT_ROOT, '.vscode-test', 'start'));
  await openOnDesktop(executable, opening, [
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
 * @param {Opening} opening
 */
async function serveToBrowser(executable, opening) {
  const server = await startCodeServer(executable, {
    extensionRoots: [PROJECT_ROOT],
    variables: variablesFor(opening),
  });
  const { file, bundle = file } = opening;
  console.log(`\nTo see ${path.basename(bundle ?? '')} in VS Code, open this address in a browser on this machine:\n`);
  console.log(`  Address:  ${workbenchAddress(server.origin, file ? { openFile: file } : {})}`);
  console.log(`  Password: ${server.password}\n`);
  console.log('Press Ctrl+C to stop.');
  const failure = await server.ended;
  server.stop();
  throw failure;
}

const OPENERS = { code: openOnDesktop, 'code-server': serveToBrowser, download: openInDownload };

/** @param {Opening} opening */
export async function openInEditor(opening) {
  const { kind, executable } = await findEditor();
  await OPENERS[kind](executable, opening);
}
