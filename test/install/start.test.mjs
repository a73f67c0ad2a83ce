import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createSandbox } from '../launch/sandbox.mjs';
import { startLine, webhookFailure } from '../overview/write-log.mjs';
import { copyProject, lendDependencies, run } from './project-copy.mjs';

test.each([
  [
    'prints the verdict, and then opens the log',
    startLine(0) + webhookFailure(60_000, 'a.example.com'),
    /a\.example\.com failed closed[^]*Opening/,
  ],
  ['opens a file that is no apiserver log', 'Nothing to see.\n', /^Opening/],
])('npm start %s', async (_, text, output) => {
  const { project } = copyProject();
  lendDependencies(project);
  // With nothing to install, `npm ci` cannot reach the checkout's packages through the link.
  fs.writeFileSync(path.join(project, 'package-lock.json'), '{"packages":{}}');
  const sandbox = createSandbox();
  sandbox.fakeProgram('code');
  const file = sandbox.write('a.log', text);

  const env = { PATH: sandbox.bin };
  expect(await run(process.execPath, ['client/launch/start.mjs', file], { cwd: project, env })).toMatch(output);
  expect(sandbox.calls()).toEqual([expect.arrayContaining(['code', file])]);
});
