import fs from 'node:fs';
import path from 'node:path';
import { runNpm } from './programs.mjs';
import { PROJECT_ROOT } from './project.mjs';

/** @typedef {Record<string, { version?: string, optional?: boolean }>} PackagesByFolder */

/**
 * @param {string} lockFile
 * @returns {PackagesByFolder}
 */
function readPackages(lockFile) {
  return JSON.parse(fs.readFileSync(lockFile, 'utf8')).packages;
}

/** Compares with npm's own record of what it installed. File times would not do: Git resets them. */
function dependenciesAreCurrent() {
  const installRecord = path.join(PROJECT_ROOT, 'node_modules', '.package-lock.json');
  if (!fs.existsSync(installRecord)) return false;
  const installed = readPackages(installRecord);
  return Object.entries(readPackages(path.join(PROJECT_ROOT, 'package-lock.json')))
    .filter(([folder]) => folder.startsWith('node_modules/'))
    .every(([folder, wanted]) => (installed[folder] ? installed[folder].version === wanted.version : wanted.optional));
}

/** @param {string[]} npmFlags */
export async function ensureDependencies(npmFlags = []) {
  if (dependenciesAreCurrent()) return;
  console.log('Installing dependencies with npm ci...');
  await runNpm(['ci', '--include=dev', '--include=optional', '--no-audit', '--no-fund', ...npmFlags]);
}
