import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { runProgram } from './programs.mjs';
import { PROJECT_ROOT } from './project.mjs';

const VERSION = '4.114.0';

function cacheFolder() {
  const userCache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  const candidates = [path.resolve(userCache, 'apiserver-log'), path.join(PROJECT_ROOT, '.vscode-test')];
  // The package's start script splits its own path at spaces.
  const folder = candidates.find((candidate) => !/\s/.test(candidate));
  if (!folder) throw new Error('it needs a folder without spaces in its path; set XDG_CACHE_HOME to one');
  return folder;
}

/** @param {string} environment */
const executableIn = (environment) => path.join(environment, 'bin', 'code-server');

/**
 * A conda environment cannot be renamed, so it is built under a unique name and linked into place when complete.
 * An interrupted install is then never taken for a finished one, and test files that run at once do not collide.
 * @param {string} micromamba
 * @param {string} link
 */
async function install(micromamba, link) {
  const environment = `${link}-${randomUUID().slice(0, 8)}`;
  const packages = ['--override-channels', '--channel', 'conda-forge', `code-server=${VERSION}`];
  console.log(`Installing code-server ${VERSION} from conda-forge into ${path.dirname(link)} (first run only)...`);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  try {
    await runProgram('micromamba', micromamba, ['create', '--yes', '--quiet', '--prefix', environment, ...packages]);
    if (fs.existsSync(executableIn(link))) {
      fs.rmSync(environment, { recursive: true });
      return;
    }
    fs.rmSync(link, { force: true });
    fs.symlinkSync(environment, link, 'junction');
  } catch (error) {
    fs.rmSync(environment, { recursive: true, force: true });
    throw error;
  }
}

/** The executable of conda-forge's code-server, which is installed on first use. */
export async function condaCodeServer() {
  const link = path.join(cacheFolder(), `code-server-${VERSION}`);
  if (!fs.existsSync(executableIn(link))) {
    const micromamba = await which('micromamba', { nothrow: true });
    if (!micromamba) throw new Error('micromamba is not on PATH');
    await install(micromamba, link);
  }
  return executableIn(link);
}
