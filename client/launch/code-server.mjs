import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cleanUpAtExit } from './cleanup.mjs';
import { LaunchError } from './failure.mjs';
import { createProfile } from './profile.mjs';
import { startProgram } from './programs.mjs';

const START_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT_CHARS = 4000;
/** Variables that would overrule the address or the password, or hand the request to an editor that is running. */
const OVERRULING_VARIABLE = /^(PORT|PASSWORD|HASHED_PASSWORD|CODE_SERVER_.*|VSCODE_IPC_HOOK_CLI)$/;

/**
 * @typedef {object} CodeServer
 * @property {string} origin Such as `http://127.0.0.1:41234`.
 * @property {string} password
 * @property {Promise<LaunchError>} ended Resolves when the server is gone, to an error that holds its last output.
 * @property {() => void} stop Ends the server and removes its files. Also happens when this process exits.
 */

/**
 * @param {string} executable
 * @param {string} home
 */
export function environmentFor(executable, home) {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OVERRULING_VARIABLE.test(name))),
    // conda-forge's start script takes `node` from PATH, and needs the newer one that is installed beside it.
    PATH: [path.dirname(executable), process.env.PATH].join(path.delimiter),
    XDG_DATA_HOME: home,
    EXTENSIONS_GALLERY: '{}',
  };
}

/** @param {number} pid */
function killWithChildren(pid) {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ESRCH') throw error;
  }
}

/**
 * @param {import('node:child_process').ChildProcess} child
 * @returns {Promise<Pick<CodeServer, 'origin' | 'ended'>>}
 */
function whenListening(child) {
  let output = '';
  /** @param {string} what */
  const failure = (what) => new LaunchError(`code-server ${what}.\n${output}`.trim());
  /** @type {Promise<LaunchError>} */
  const ended = new Promise((resolve) => {
    child.on('error', (error) => resolve(failure(`could not be started: ${error.message}`)));
    child.on('close', (status, signal) => resolve(failure(`ended (${signal ?? `status ${status}`})`)));
  });
  return new Promise((resolve, reject) => {
    /** @param {Buffer} chunk */
    const read = (chunk) => {
      output += chunk;
      const origin = /listening on (http:\/\/127\.0\.0\.1:\d+)\D/.exec(output)?.[1];
      if (origin) resolve({ origin, ended });
      output = output.slice(-KEPT_OUTPUT_CHARS);
    };
    child.stdout?.on('data', read);
    child.stderr?.on('data', read);
    ended.then(reject);
    setTimeout(() => reject(failure('did not start in time')), START_TIMEOUT_MS).unref();
  });
}

/**
 * Starts code-server on a free loopback port, behind a new password, with a temporary profile.
 * @param {string} executable
 * @param {{ extensionRoots?: string[], settings?: Record<string, unknown>, variables?: NodeJS.ProcessEnv }} options
 *   The extensions are linked into the profile, and so load like any installed one.
 * @returns {Promise<CodeServer>}
 */
export async function startCodeServer(executable, { extensionRoots = [], settings, variables } = {}) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'apiserver-log-'));
  const { userDataFolder, extensionsFolder } = createProfile(home, settings);
  for (const [at, root] of extensionRoots.entries())
    fs.symlinkSync(root, path.join(extensionsFolder, `extension-${at}`), 'junction');
  const password = randomBytes(12).toString('hex');
  fs.writeFileSync(path.join(home, 'config.yaml'), `auth: password\npassword: "${password}"\n`, { mode: 0o600 });

  // The paths are relative because conda-forge's start script splits its arguments at spaces.
  const args = [
    ...['--config', 'config.yaml', '--bind-addr', '127.0.0.1:0'],
    ...['--user-data-dir', path.relative(home, userDataFolder)],
    ...['--extensions-dir', path.relative(home, extensionsFolder)],
    ...['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'],
  ];
  const child = startProgram(executable, args, {
    cwd: home,
    env: { ...environmentFor(executable, home), ...variables },
    stdio: ['ignore', 'pipe', 'pipe'],
    // In a process group of its own, it can be ended together with its extension hosts.
    detached: process.platform !== 'win32',
  });
  const stop = cleanUpAtExit(() => {
    if (child.pid) killWithChildren(child.pid);
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  try {
    return { ...(await whenListening(child)), password, stop };
  } catch (error) {
    stop();
    throw error;
  }
}
