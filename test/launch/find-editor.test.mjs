import fs from 'node:fs';
import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findEditor, NoEditorError } from '../../client/launch/find-editor.mjs';
import { createSandbox } from './sandbox.mjs';

vi.mock('@vscode/test-electron', () => ({ downloadAndUnzipVSCode: vi.fn() }));

const INSTALL_CODE_SERVER = `
  const bin = args[args.indexOf('--prefix') + 1] + '/bin';
  fs.mkdirSync(bin, { recursive: true });
  fs.writeFileSync(bin + '/code-server', '');`;

let sandbox;
let cacheFolder;

beforeEach(() => {
  sandbox = createSandbox();
  cacheFolder = path.join(sandbox.root, 'cache', 'apiserver-log');
  vi.stubEnv('PATH', sandbox.bin);
  vi.stubEnv('XDG_CACHE_HOME', path.dirname(cacheFolder));
  vi.stubEnv('DISPLAY', ':0');
  vi.spyOn(console, 'log').mockImplementation(() => {});
  downloadAndUnzipVSCode.mockReset().mockResolvedValue('downloaded');
});

afterEach(() => vi.unstubAllEnvs());

test("the user's code comes first", async () => {
  const executable = sandbox.fakeProgram('code');
  sandbox.fakeProgram('code-server');
  expect(await findEditor()).toEqual({ kind: 'code', executable });
});

test('a code-server on PATH comes before installing one', async () => {
  const executable = sandbox.fakeProgram('code-server');
  sandbox.fakeProgram('micromamba', INSTALL_CODE_SERVER);
  expect(await findEditor()).toEqual({ kind: 'code-server', executable });
  expect(sandbox.calls()).toEqual([]);
});

test('an editor that the caller cannot use is passed over', async () => {
  sandbox.fakeProgram('code');
  sandbox.fakeProgram('code-server');
  expect((await findEditor(['code-server', 'download'])).kind).toBe('code-server');
  expect((await findEditor(['download'])).kind).toBe('download');
});

test("the stand-in for code in a remote window's terminal is passed over", async () => {
  const standIn = sandbox.fakeProgram('code', '', 'remote-cli');
  const executable = sandbox.fakeProgram('code');
  vi.stubEnv('PATH', [path.dirname(standIn), sandbox.bin].join(path.delimiter));
  expect(await findEditor()).toEqual({ kind: 'code', executable });
});

test('micromamba comes before a download, and installs only once', async () => {
  sandbox.fakeProgram('micromamba', INSTALL_CODE_SERVER);
  const editor = await findEditor();
  expect(editor.kind).toBe('code-server');
  expect(editor.executable).toContain(cacheFolder);
  expect(await findEditor()).toEqual(editor);
  expect(sandbox.calls()).toEqual([expect.arrayContaining(['conda-forge', 'code-server=4.114.0'])]);
});

test('two installs at once leave one code-server', async () => {
  sandbox.fakeProgram('micromamba', INSTALL_CODE_SERVER);
  const [first, second] = await Promise.all([findEditor(), findEditor()]);
  expect(second).toEqual(first);
  expect(fs.existsSync(first.executable)).toBe(true);
  expect(fs.readdirSync(cacheFolder, { withFileTypes: true }).filter((entry) => entry.isDirectory())).toHaveLength(1);
});

test('a failed install leaves nothing behind and gives way to the download', async () => {
  sandbox.fakeProgram('micromamba', `${INSTALL_CODE_SERVER} process.exit(1);`);
  expect(await findEditor()).toEqual({ kind: 'download', executable: 'downloaded' });
  expect(fs.readdirSync(cacheFolder)).toEqual([]);
});

test.runIf(process.platform === 'linux')('nothing is downloaded where it could not be shown', async () => {
  vi.stubEnv('DISPLAY', undefined);
  vi.stubEnv('WAYLAND_DISPLAY', undefined);
  await expect(findEditor()).rejects.toThrow('no display');
  expect(downloadAndUnzipVSCode).not.toHaveBeenCalled();
});

test('with no editor, the error gives the reason for each source', async () => {
  downloadAndUnzipVSCode.mockRejectedValue(new Error('offline'));
  const error = await findEditor().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NoEditorError);
  expect(error.message.split('\n')).toEqual([
    'No editor could be found or installed.',
    '  code: not on PATH',
    '  code-server: not on PATH',
    '  code-server from conda-forge: micromamba is not on PATH',
    '  a download of VS Code: offline',
  ]);
});
