import fs from 'node:fs';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { LaunchError } from './failure.mjs';
import { EXAMPLE_LOG } from './project.mjs';

const USAGE_STATUS = 2;

/**
 * @param {string} file
 * @returns {string | undefined}
 */
function whyUnreadable(file) {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) return stats.isDirectory() ? 'it is a folder, not a file' : 'it is not a regular file';
    fs.accessSync(file, fs.constants.R_OK);
    return undefined;
  } catch (error) {
    const { errno, message } = /** @type {NodeJS.ErrnoException} */ (error);
    return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
  }
}

/**
 * The absolute path of the log that `npm start` was asked to open.
 * @param {string[]} args
 */
export function logToOpen(args) {
  const [name = EXAMPLE_LOG, ...others] = args;
  if (others.length > 0 || name.startsWith('-')) throw new LaunchError('Usage: npm start [-- FILE]', USAGE_STATUS);
  // npm runs scripts in the project's folder, and keeps the user's own in INIT_CWD.
  const file = path.resolve(process.env.INIT_CWD ?? '', name);
  const reason = whyUnreadable(file);
  if (reason) throw new LaunchError(`Cannot open ${file}: ${reason}.`, USAGE_STATUS);
  return file;
}
