import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-languageserver-protocol/node';
import { describe, expect, test } from 'vitest';
import { startLine, update } from '../overview/write-log.mjs';
import { copyProject, filesIn, lendDependencies, run } from './project-copy.mjs';

const LOG = startLine(0) + update({ id: 7, startMs: 30_000, durationMs: 2000 });
const onWindows = process.platform === 'win32';

async function installAndUse(folder, specifier) {
  const prefix = path.join(folder, 'prefix');
  const flags = ['--global', '--prefix', prefix, '--prefer-offline', '--no-audit', '--no-fund'];
  await run('npm', ['install', ...flags, specifier], { cwd: folder });
  fs.rmSync(path.join(folder, 'project'), { recursive: true, maxRetries: 5 });

  const installed = path.join(prefix, onWindows ? '' : 'lib', 'node_modules', 'apiserver-log');
  expect(filesIn(installed).filter((file) => file !== 'README.md')).toEqual([
    'CHANGELOG.md',
    'LICENSE',
    'dist/cli.cache',
    'dist/cli.js',
    'dist/mcp.js',
    'dist/server.js',
    'docs/diagnostics.md',
    'docs/third-party-notices.md',
    'package.json',
  ]);

  const command = path.join(prefix, onWindows ? 'apiserver-log.cmd' : 'bin/apiserver-log');
  fs.writeFileSync(path.join(folder, 'a.log'), LOG);
  const trace = JSON.parse(await run(command, ['traces', 'a.log', '--format', 'jsonl'], { cwd: folder }));
  expect(trace).toMatchObject({ id: '7', totalMs: 2000 });
  expect(await run(command, ['report', 'a.log', '--format', 'html'], { cwd: folder })).toContain('Trace[7]');

  const [diagnostic] = await diagnosticsFrom(command);
  expect(diagnostic.code).toBe('slow-txn');
  expect(fs.readFileSync(fileURLToPath(diagnostic.codeDescription.href), 'utf8')).toContain('### slow-txn');
}

async function diagnosticsFrom(command) {
  const server = spawn(onWindows ? `"${command}"` : command, ['lsp'], { shell: onWindows });
  const connection = createMessageConnection(server.stdout, server.stdin);
  try {
    const published = new Promise((resolve) => connection.onNotification('textDocument/publishDiagnostics', resolve));
    connection.listen();
    await connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities: {} });
    const textDocument = { uri: 'untitled:a', languageId: 'apiserver-log', version: 1, text: LOG };
    await connection.sendNotification('textDocument/didOpen', { textDocument });
    return (await published).diagnostics;
  } finally {
    connection.dispose();
    server.stdin.end();
  }
}

describe('the command works outside the checkout', { timeout: 10 * 60_000 }, () => {
  test("installed from npm pack's tarball", async () => {
    const { folder, project } = copyProject();
    lendDependencies(project);
    await run('npm', ['pack', '--pack-destination', folder], { cwd: project });
    const tarball = fs.readdirSync(folder).find((name) => name.endsWith('.tgz'));
    await installAndUse(folder, path.join(folder, tarball));
  });

  test('installed from a git URL', async () => {
    const { folder, project } = copyProject();
    // In a Git hook, these variables would point the commands below at the checkout.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
    const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false'];
    const git = (...args) =>
      run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd: project, env });
    await git('init');
    await git('add', '.');
    await git('commit', '--quiet', '--message', 'Copy');
    await installAndUse(folder, `git+${pathToFileURL(project)}`);
  });
});
