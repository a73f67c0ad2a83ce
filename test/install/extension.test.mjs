import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json';
import { environmentFor } from '../../client/launch/code-server.mjs';
import { workbenchAddress } from '../../client/launch/workbench-address.mjs';
import { startBrowserEditor } from '../editor/harness/browser.mjs';
import { findBrowserEditor, skipWithoutEditor } from '../editor/harness/editors.mjs';
import { findOverview, whenDrawn } from '../editor/harness/overview.mjs';
import { startLine, update } from '../overview/write-log.mjs';
import { copyProject, lendDependencies, run } from './project-copy.mjs';

const MAX_BYTES = 3_000_000;
const LOAD_TIMEOUT_MS = 120_000;
/** A first run also installs the editor. */
const options = { timeout: 10 * 60_000 };

const { folder, project } = copyProject(afterAll);
const vsix = path.join(project, 'apiserver-log.vsix');

beforeAll(async () => {
  lendDependencies(project);
  await run('npm', ['run', 'package'], { cwd: project });
}, options.timeout);

test('the .vsix is small, and holds only what it needs', options, async () => {
  expect(fs.statSync(vsix).size).toBeLessThan(MAX_BYTES);

  const { grammars, languages, walkthroughs } = manifest.contributes;
  const needed = [
    ...['CHANGELOG.md', 'LICENSE', 'package.json', 'docs/marketplace.md', 'docs/third-party-notices.md'],
    'docs/diagnostics.md',
    ...['kube-apiserver.log', 'audit.log.gz', 'etcd.log'].map((name) => `docs/example/case/cp-1/${name}`),
    ...['dist/server.js', 'dist/cli.js', 'dist/mcp.js', 'dist/overview.js', 'dist/overview.css'],
    ...[manifest.main, manifest.icon, grammars[0].path, languages[0].configuration],
    ...walkthroughs[0].steps.map((step) => step.media.markdown),
  ];
  const list = ['exec', '--no', '--', 'vsce', 'ls', '--no-dependencies', '--readme-path', 'docs/marketplace.md'];
  const listed = (await run('npm', list, { cwd: project })).trim().split(/\r?\n/);
  expect(listed.sort()).toEqual(needed.map((file) => path.posix.normalize(file)).sort());
});

test('the .vsix installs into a clean editor, and works there', options, async (context) => {
  const { executable, chromiumExecutable } = await skipWithoutEditor(context, findBrowserEditor());
  // The paths are relative because conda-forge's start script splits its arguments at spaces.
  const profile = ['--config', 'config.yaml', '--user-data-dir', 'data', '--extensions-dir', 'extensions'];
  await run(executable, [...profile, '--install-extension', path.relative(folder, vsix)], {
    cwd: folder,
    env: environmentFor(executable, folder),
  });
  fs.rmSync(project, { recursive: true, maxRetries: 5 });

  const extensionRoot = path.join(folder, 'extensions', `${manifest.publisher}.${manifest.name}-${manifest.version}`);
  const { page, server, close } = await startBrowserEditor({
    codeServer: executable,
    chromiumExecutable,
    extensionRoots: [extensionRoot],
  });
  onTestFinished(close);
  const openFile = path.join(folder, '0.log');
  fs.writeFileSync(openFile, startLine(0) + update({ id: 7, startMs: 30_000, durationMs: 2000 }));
  page.setDefaultTimeout(LOAD_TIMEOUT_MS);
  await page.goto(workbenchAddress(server.origin, { openFile }));

  await page.locator('.squiggly-warning').waitFor({ state: 'attached' });
  await page.locator('.statusbar-item', { hasText: '1 trace' }).click();
  const panel = await findOverview(page);
  await whenDrawn(panel);
  await panel.getByText('object-7').first().waitFor();
});
