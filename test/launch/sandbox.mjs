import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** A temporary folder for one test, with a `bin` folder of fake programs that record how they were called. */
export function createSandbox() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'launch-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const bin = path.join(root, 'bin');

  function write(name, text = '', mode = 0o644) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode });
    return file;
  }

  const callLog = write('calls.jsonl');

  /** `script` is JavaScript, with `fs` and the program's `args` in scope. */
  function fakeProgram(name, script = '', folder = 'bin') {
    const source = write(
      `${name}.cjs`,
      `const fs = require('node:fs');
      const args = process.argv.slice(2);
      fs.appendFileSync(${JSON.stringify(callLog)}, JSON.stringify([${JSON.stringify(name)}, ...args]) + '\\n');
      ${script}`,
    );
    const command = `"${process.execPath}" "${source}"`;
    return process.platform === 'win32'
      ? write(`${folder}/${name}.CMD`, `@${command} %*\r\n`)
      : write(`${folder}/${name}`, `#!/bin/sh\nexec ${command} "$@"\n`, 0o755);
  }

  /** Each call so far, as the program's name and then its arguments. */
  function calls() {
    const lines = fs.readFileSync(callLog, 'utf8').split('\n').filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  return { root, bin, write, fakeProgram, calls };
}
