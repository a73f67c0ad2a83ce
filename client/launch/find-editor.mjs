import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import which from 'which';
import { condaCodeServer } from './conda-code-server.mjs';
import { LaunchError } from './failure.mjs';
import { PROJECT_ROOT } from './project.mjs';

/**
 * `code` is the command line of the user's VS Code; `download` is the Electron executable of a private copy.
 * @typedef {'code' | 'code-server' | 'download'} EditorKind
 * @typedef {{ kind: EditorKind, executable: string }} Editor
 */

export class NoEditorError extends LaunchError {}

/** @param {string} name */
async function onPath(name) {
  const matches = (await which(name, { all: true, nothrow: true })) ?? [];
  // The terminal of a remote VS Code window has a stand-in of the same name, which cannot load an extension.
  const executable = matches.find((match) => path.basename(path.dirname(match)) !== 'remote-cli');
  if (!executable) throw new Error('not on PATH');
  return path.resolve(executable);
}

async function downloadVsCode() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error('there is no display to show it on');
  }
  return downloadAndUnzipVSCode({ cachePath: path.join(PROJECT_ROOT, '.vscode-test') });
}

/** @type {{ kind: EditorKind, name: string, locate: () => Promise<string> }[]} */
const SOURCES_BY_PREFERENCE = [
  { kind: 'code', name: 'code', locate: () => onPath('code') },
  { kind: 'code-server', name: 'code-server', locate: () => onPath('code-server') },
  { kind: 'code-server', name: 'code-server from conda-forge', locate: condaCodeServer },
  { kind: 'download', name: 'a download of VS Code', locate: downloadVsCode },
];

/**
 * The most preferred editor that can be had, installed if need be.
 * @param {EditorKind[]} kinds Those that the caller can use.
 * @returns {Promise<Editor>}
 * @throws {NoEditorError} With the reason for each source that was tried.
 */
export async function findEditor(kinds = ['code', 'code-server', 'download']) {
  const reasons = [];
  for (const { kind, name, locate } of SOURCES_BY_PREFERENCE.filter((source) => kinds.includes(source.kind))) {
    try {
      return { kind, executable: await locate() };
    } catch (error) {
      reasons.push(`  ${name}: ${error instanceof Error ? error.message : error}`);
    }
  }
  throw new NoEditorError(['No editor could be found or installed.', ...reasons].join('\n'));
}
