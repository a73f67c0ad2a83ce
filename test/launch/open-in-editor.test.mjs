import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startCodeServer } from '../../client/launch/code-server.mjs';
import { openInEditor } from '../../client/launch/open-in-editor.mjs';
import { PROJECT_ROOT } from '../../client/launch/project.mjs';
import { createSandbox } from './sandbox.mjs';

let sandbox;

beforeEach(() => {
  sandbox = createSandbox();
  vi.stubEnv('PATH', sandbox.bin);
  vi.spyOn(console, 'log').mockImplementation(() => {});
});

afterEach(() => vi.unstubAllEnvs());

test("the user's code gets the file and the extension, and is asked to install nothing", async () => {
  sandbox.fakeProgram('code');
  const file = sandbox.write('my logs/a & b.log');
  await openInEditor({ file });
  expect(sandbox.calls()).toEqual([['code', '--new-window', `--extensionDevelopmentPath=${PROJECT_ROOT}`, file]]);
});

test("the user's code learns of a folder from its environment, and does not open it as a workspace", async () => {
  const seenFile = path.join(sandbox.root, 'seen');
  sandbox.fakeProgram('code', `fs.writeFileSync(${JSON.stringify(seenFile)}, process.env.APISERVER_LOG_CASE);`);
  await openInEditor({ bundle: sandbox.root });
  expect(sandbox.calls()).toEqual([['code', '--new-window', `--extensionDevelopmentPath=${PROJECT_ROOT}`]]);
  expect(fs.readFileSync(seenFile, 'utf8')).toBe(sandbox.root);
});

test('a code-server that cannot start is reported with its output', async () => {
  sandbox.fakeProgram('code-server', 'console.error("wrong Node"); process.exitCode = 3;');
  await expect(openInEditor({ file: sandbox.write('a.log') })).rejects.toThrow(
    'code-server ended (status 3).\nwrong Node',
  );
});

test("code-server ignores the user's port and password; stopping it removes only its own files", async () => {
  vi.stubEnv('PORT', '8080');
  vi.stubEnv('PASSWORD', 'weak');
  const seenFile = path.join(sandbox.root, 'seen.json');
  const executable = sandbox.fakeProgram(
    'code-server',
    `const config = fs.readFileSync(args[args.indexOf('--config') + 1], 'utf8');
    const { PORT, PASSWORD } = process.env;
    fs.writeFileSync(${JSON.stringify(seenFile)}, JSON.stringify({ home: process.cwd(), config, PORT, PASSWORD }));
    console.log('HTTP server listening on http://127.0.0.1:4321/');
    setTimeout(() => {}, 120_000);`,
  );
  const manifest = sandbox.write('extension/package.json');

  const server = await startCodeServer(executable, { extensionRoots: [path.dirname(manifest)] });
  server.stop();
  await server.ended;

  const { home, ...seen } = JSON.parse(fs.readFileSync(seenFile, 'utf8'));
  expect(server.origin).toBe('http://127.0.0.1:4321');
  expect(sandbox.calls()).toEqual([expect.arrayContaining(['--bind-addr', '127.0.0.1:0'])]);
  expect(seen).toEqual({ config: `auth: password\npassword: "${server.password}"\n` });
  expect(fs.existsSync(home)).toBe(false);
  expect(fs.existsSync(manifest)).toBe(true);
});
