import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { PROJECT_ROOT } from '../../client/launch/project.mjs';

const NOT_COPIED = /^(?:node_modules|dist|\.git|\.vscode-test|.*\.(?:vsix|tgz))$/;

/** Packing builds, and other tests are using the checkout's dist/, so a test packs a copy. */
export function copyProject(whenDone = onTestFinished) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'install-')));
  whenDone(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const project = path.join(folder, 'project');
  fs.cpSync(PROJECT_ROOT, project, {
    recursive: true,
    filter: (source) => !NOT_COPIED.test(path.relative(PROJECT_ROOT, source)),
  });
  return { folder, project };
}

export function lendDependencies(project) {
  fs.symlinkSync(path.join(PROJECT_ROOT, 'node_modules'), path.join(project, 'node_modules'), 'junction');
}

/** Resolves to the standard output. On Windows `npm` and installed commands are batch files, which need a shell. */
export async function run(command, args, options) {
  const shell = process.platform === 'win32';
  const quote = (word) => (shell && /\s/.test(word) ? `"${word}"` : word);
  return (await promisify(execFile)(quote(command), args.map(quote), { ...options, shell })).stdout;
}

export const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .map((name) => name.replaceAll(path.sep, '/'))
    .sort();
